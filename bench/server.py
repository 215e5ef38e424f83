"""Measure the server against its targets. `server.py [SCALE] [rush] [size]` can shrink it, as by 0.1."""

import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from measure import GRADE, cost_of, run, table, times_of
from msgspec.structs import replace
from serving import DESK, INSTRUCTOR, PUBLISH, Server, Work, life_course, life_work

import classes
from grader import cache
from grader.cohort import results_folder
from grader.cohort.receipts import Receipts
from grader.cohort.store import to_json
from grader.desk.classroom import handle_of
from grader.server.state import read_state

RUSH, RUSH_SECONDS, LARGE, SMALL, ATTEMPTS, MAX_MEGABYTES = 500, 60, 2000, 40, 20, 300
RIGHT, WRONG, HANGING = (
    (classes.EXAMPLES / name / "life.py").read_bytes()
    for name in ("right/life", "wrong/only_neighbours_wrong", "unruly/loop_forever")
)
_numbers = count()


class Timing(NamedTuple):
    work: Work
    began: float
    receipt: float  # This and the wait are in seconds from the beginning.
    wait: float


def distinct(student: str, source: bytes = RIGHT, due: int = 30) -> Work:
    """A repeat would not be marked, so no two files are the same."""
    return Work(student, "life.py", source + b"\nnumber = %d\n" % next(_numbers), due)


def timed(server: Server, work: Work, at: float = 0, waits: bool = True) -> Timing:
    """A request that fails, or a mark that is not due, is an error and never a time."""
    time.sleep(max(at - time.perf_counter(), 0))
    began, reply = time.perf_counter(), server.hand_in(work)
    receipt = time.perf_counter() - began
    if reply.status != 201 or (waits and server.mark(work.student, reply.json) != work.due):
        raise RuntimeError(f"{work.student} did not get a receipt and their due mark: {reply}")
    return Timing(work, began, receipt, time.perf_counter() - began)


def rush(server: Server, works: list[Work], seconds: float) -> list[Timing]:
    """The students arrive evenly. Those whose work hangs do not wait for their mark."""
    start = time.perf_counter() + 0.5
    with ThreadPoolExecutor(len(works)) as threads:
        timings = [
            threads.submit(
                timed, server, work, start + seconds * turn / len(works), HANGING not in work.source
            )
            for turn, work in enumerate(works)
        ]
    return [timing.result() for timing in timings]


def ratio(what: str, ours: float, baseline: float, target: float, is_least: bool = False) -> list[object]:
    is_met = ours / baseline >= target if is_least else ours / baseline <= target
    goal = f"{'≥' if is_least else '≤'} {target}"
    return [what, f"{ours:.3g}", f"{baseline:.3g}", f"{ours / baseline:.2f}", goal, "yes" if is_met else "no"]


def idle(server: Server, students: list[str], seed: int) -> tuple[list[Timing], float]:
    """Return the timings of lone submissions, and the time of `grade PATH` between them."""
    (folder := server.folder / "one").mkdir()
    command = [GRADE, folder, "--course", server.folder / "course", "--seed", seed]
    timings, alone = [], []
    for student in students:
        (folder / "life.py").write_bytes((work := distinct(student)).source)
        timings.append(timed(server, work))
        alone.append(cost_of(partial(run, command, expect="30 / 30")).wall)
    return timings[1:], median(alone[1:])  # The first round builds the keys.


def class_seconds(folder: Path, everyone: list[classes.Person], seed: int) -> float:
    download = classes.write_download(folder / "download.zip", "folders", everyone)
    options = ["--course", folder / "course", "--out", folder / "class", "--seed", seed]
    return cost_of(partial(run, [GRADE, "class", download, *options], expect=f"Marked {len(everyone)}")).wall


def in_a_rush(folder: Path, scale: float) -> tuple[list[list[object]], int]:
    everyone = list(classes.people(size := round(RUSH * scale), 1 / 3))
    works = [life_work(person) for person in everyone]
    hanging = [
        distinct(work.student, HANGING if turn % 10 == 3 else work.source, work.due)
        for turn, work in enumerate(works)
    ]
    with Server(life_course(folder), [work.student for work in works]) as server:
        seed = read_state(server.out).seed
        quiet, alone = idle(server, [work.student for work in works[:12]], seed)
        marking = class_seconds(folder, everyone, seed)
        seconds = min(RUSH_SECONDS * scale, 0.7 * marking)  # The students must come faster than the marks.
        plain, with_hangs = rush(server, works, seconds), rush(server, hanging, seconds)
        peak = server.peak_megabytes()
    took = max(timing.began + timing.wait for timing in plain) - plain[0].began
    right = [
        turn for turn, work in enumerate(works) if work.due == 30 and HANGING not in hanging[turn].source
    ]
    waits = [median(timings[turn].wait for turn in right) for timings in (with_hangs, plain)]
    receipts = quantiles([timing.receipt for timing in plain], n=20)[-1], median(one.receipt for one in quiet)
    return [
        ratio("upload to report, s, against `grade PATH`", median(one.wait for one in quiet), alone, 1),
        ratio(
            f"marks a second in a rush of {size}, against `grade class`",
            size / took,
            size / marking,
            0.85,
            True,
        ),
        ratio("a receipt in the rush at the 95th percentile, s, against an idle one", *receipts, 10),
        ratio("a right answer's wait when a tenth hang, s, against none", waits[0], waits[1], 3),
    ], peak


def written_class(model: Path, folder: Path, size: int) -> list[str]:
    """Copy a server's folder, and give each student its attempts by writing rows. Each has its own report."""
    shutil.copytree(model, folder)
    students, now = [f"s{number}" for number in range(size)], datetime.now(timezone.utc)
    with results_folder.opened(folder / "disk/out/lab") as store, store.transaction():
        receipts = Receipts(store)
        models = [(own, store.attempt(own.result.fingerprint)) for own in receipts.of("model")]
        counting = {}
        for number in range(size * ATTEMPTS):
            student, fingerprint = students[number % size], cache.digest(number)
            attempt, report = models[(number // size + number % size) % len(models)]
            receipts.add(replace(attempt.receipt, time=now), [student])
            receipts.update(
                len(models) + number + 1, "marked", replace(attempt.result, fingerprint=fingerprint)
            )
            store.connection.execute("INSERT INTO attempts VALUES (?, ?)", [fingerprint, to_json(report)])
            assert report
            counting[student] = (student, fingerprint, report)
        store.save_reports(list(counting.values()))
    return students


def page(server: Server, who: str, path: str, body: bytes | None = None) -> None:
    if (reply := server.ask(who, path, body)).status != 200:
        raise RuntimeError(f"{path} gave {reply}")


def seconds_for(work: Callable[[], object]) -> str:
    return f"{cost_of(work).wall:.2f}"


def at_size(folder: Path, scale: float) -> tuple[list[list[object]], int]:
    with Server(life_course(folder / "model"), ["model"]) as server:
        for source, due in ((RIGHT, 30), (WRONG, 28), (RIGHT, 30)):
            timed(server, distinct("model", source, due))
    sizes = {"small": SMALL, "large": round(LARGE * scale)}
    students = {name: written_class(folder / "model", folder / name, size) for name, size in sizes.items()}
    with (
        Server(folder / "small", students["small"]) as small,
        Server(folder / "large", students["large"]) as large,
    ):
        large.stop(signal.SIGKILL)  # Its first start had a new roster to take up.
        steps = {"start": seconds_for(large.start)}
        live = partial(page, large, INSTRUCTOR, "/staff/assignments/lab")
        desk = partial(page, large, INSTRUCTOR, f"{DESK}/students/{handle_of('s7')}")
        steps["the live class page, the first time"] = seconds_for(live)
        steps["a student at the desk, the first time"] = seconds_for(desk)
        for name, visit in (("the live class page", live), ("a student at the desk", desk)):
            timed(large, distinct("s1"))
            steps[f"{name}, after a submission"] = seconds_for(visit)
        own = {server: partial(page, server, "s7", "/assignments/lab") for server in (large, small)}
        pages = times_of(41, {str(server.port): visit for server, visit in own.items()})
        steps["Publish"] = seconds_for(partial(page, large, INSTRUCTOR, *PUBLISH))
        intake, peak = intake_rate(large, students["large"][: round(400 * scale)]), large.peak_megabytes()
        steps["stop"] = seconds_for(large.stop)
    table((f"{sizes['large']:,} students with {ATTEMPTS} attempts each", "s"), list(steps.items()))
    table(("submissions a second, while marking goes on", "ms of the web process's CPU for each"), [intake])
    what = f"a student's page among {sizes['large']:,}, s, against {SMALL}"
    among_many, among_few = map(median, pages.values())
    return [ratio(what, among_many, among_few, 2)], peak


def intake_rate(server: Server, students: list[str]) -> tuple[str, str]:
    began, cpu = time.perf_counter(), server.cpu_seconds()
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(partial(timed, server, waits=False), map(distinct, students)))
    rate = len(students) / (time.perf_counter() - began)
    return f"{rate:.0f}", f"{1000 * (server.cpu_seconds() - cpu) / len(students):.1f}"


def main(scale: str = "1", *chosen: str) -> None:
    parts, rows, peaks = {"rush": in_a_rush, "size": at_size}, list[list[object]](), list[int]()
    with tempfile.TemporaryDirectory() as name:
        os.environ["MARKSHEET_CACHE"] = str(Path(name, "cache"))
        for part in chosen or parts:
            ratios, peak = parts[part](Path(name, part), float(scale))
            rows, peaks = rows + ratios, [*peaks, peak]
    rows.append(ratio("the web process's peak memory, MB, against its limit", max(peaks), MAX_MEGABYTES, 1))
    table(("on the server", "measured", "against", "ratio", "target", "met"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
