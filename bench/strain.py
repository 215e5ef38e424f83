"""Put Marksheet under strain. `strain.py [seeds] [layouts] [scale] [overload] [marking] [server]` picks."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import cycle
from pathlib import Path
from urllib.error import HTTPError

import desk
import server_faults
import serving
from measure import GRADE, ROOT, run, table

import classes
from grader.desk.classroom import handle_of


def require(is_true: object, fault: str) -> None:
    """Stop after a table that shows a fault, so that a run which ends well means that all was well."""
    if not is_true:
        raise SystemExit(fault)


def start_class(
    scratch: Path, layout: str, everyone: list[classes.Person]
) -> tuple[list[object], subprocess.Popen[bytes]]:
    download = classes.write_download(scratch / "download.zip", layout, everyone)
    gradebook = classes.write_gradebook(scratch / "gradebook.csv", layout, everyone)
    command: list[object] = [
        GRADE,
        "class",
        "--trust-code",
        download,
        "--out",
        scratch / "out",
        "--spec",
        "life",
        "--roster",
        gradebook,
    ]
    (scratch / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch / "tmp")}
    return command, subprocess.Popen(
        list(map(str, command)), cwd=ROOT, env=environment, stdout=subprocess.DEVNULL
    )


def marked_so_far(scratch: Path) -> int:
    return len(os.listdir(scratch / "out/students")) // 2 if (scratch / "out/students").is_dir() else 0


def count_due(scratch: Path, layout: str, everyone: list[classes.Person]) -> int:
    return len(
        classes.imported_marks(scratch / "out", layout).items() & classes.due_marks(layout, everyone).items()
    )


def layouts() -> None:
    everyone, rows = list(classes.people(1000, 0.1)), []
    for layout in classes.LAYOUTS:
        with tempfile.TemporaryDirectory() as name:
            command, process = start_class(scratch := Path(name), layout, everyone)
            while marked_so_far(scratch) < 400 and process.poll() is None:
                time.sleep(0.1)
            process.kill()
            process.wait()
            resumed = json.loads(run([*command, "--format", "json"]))["marked"]
            rows.append((layout, len(everyone) - resumed, resumed, count_due(scratch, layout, everyone)))
    table(
        ("1,000 submissions", "marked before kill -9", "marked on resuming", "due marks in the import file"),
        rows,
    )
    require(all(0 < resumed < len(everyone) for _, _, resumed, _ in rows), "a run was not resumed part way")
    require(all(due == len(everyone) for *_, due in rows), "a resumed class did not get its due marks")


def processes_mentioning(text: str) -> list[str]:
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if text.encode() in (entry / "cmdline").read_bytes():
                found.append(entry.name)
    return found


def scale() -> None:
    rows, is_sound = [], True
    for size in (1000, 10_000):
        everyone = list(classes.people(size, 0.05))
        with tempfile.TemporaryDirectory() as name:
            _, process = start_class(scratch := Path(name), "canvas", everyone)
            started, memory, descriptors, processes = time.perf_counter(), 0, 0, 0
            while process.poll() is None:
                with contextlib.suppress(OSError, IndexError):
                    memory = int(
                        Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                    )
                    processes = max(processes, len(members := processes_mentioning(name)))
                    descriptors = max(
                        descriptors, *(len(os.listdir(f"/proc/{pid}/fd")) for pid in [process.pid, *members])
                    )
                time.sleep(0.25)
            milliseconds = (time.perf_counter() - started) / size * 1000
            left = len(processes_mentioning(name)) + len(os.listdir(scratch / "tmp"))
            due = count_due(scratch, "canvas", everyone)
            rows.append((f"{size:,}", due, f"{milliseconds:.1f}", memory >> 10, processes, descriptors, left))
            is_sound &= due == size and not left
    table(
        (
            "submissions",
            "due marks",
            "ms each",
            "main process, MB",
            "most processes",
            "most descriptors",
            "left behind",
        ),
        rows,
    )
    require(is_sound, "a large class did not get its due marks, or left something behind")


def overload() -> None:
    expected = json.loads((ROOT / "tests/expected.json").read_text())
    options: dict[Path, list[object]] = {
        classes.EXAMPLES / name: ["--spec", due["spec"]]
        for name, due in expected.items()
        if due["spec"] not in ("othello", "critical_mass") or name.startswith("right")
    }
    options |= {path: [] for path in (ROOT / "tests/java/samples").glob("*/life__*")}
    options |= {
        path: ["--course", ROOT / "docs/workbook"] for path in ROOT.glob("docs/workbook/examples/wrong/*")
    }
    runs = list(options)

    def marks(sample: Path) -> object:
        report = json.loads(run([GRADE, sample, *options[sample], "--format", "json", "--feedback", "marks"]))
        return [problem["score"] for section in report["sections"] for problem in section["problems"]]

    quiet = {sample: marks(sample) for sample in runs}
    cores = len(os.sched_getaffinity(0))
    burners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * cores)]
    try:
        with ThreadPoolExecutor(4 * cores) as threads:
            same = sum(
                quiet[sample] == loaded for sample, loaded in zip(runs, threads.map(marks, runs), strict=True)
            )
    finally:
        for burner in burners:
            burner.kill()
    table(("runs", "busy processes for each core", "the same marks as when quiet"), [(len(runs), 6, same)])
    require(same == len(runs), "a mark changed under load")


def marking() -> None:
    """The desk saves comments, and is killed, while a class of Python and Java is marked again."""
    everyone, java = (
        list(classes.people(200, 0.1)),
        (classes.EXAMPLES / "java/life/GameOfLife.java").read_bytes(),
    )
    with tempfile.TemporaryDirectory() as name:
        download, out = (
            classes.write_download(Path(name, "download.zip"), "folders", everyone),
            Path(name, "out"),
        )
        due = {person.login: person.due for person in everyone} | {f"j{number}": 30 for number in range(40)}
        with zipfile.ZipFile(download, "a") as archive:
            for student in sorted(due)[:40]:
                archive.writestr(f"{student}/GameOfLife.java", java + f"// {student}\n".encode())
        command = [
            GRADE,
            "class",
            "--trust-code",
            str(download),
            "--out",
            str(out),
            "--spec",
            "life",
            "--format",
            "json",
        ]
        run(command)
        saved: list[tuple[str, str]] = []
        kills = 0
        with subprocess.Popen([*command, "--remark"], cwd=ROOT, stdout=subprocess.DEVNULL) as again:
            while again.poll() is None:
                saved += _saves_until_killed(out, sorted(due), kills)
                kills += 1
        totals = {line["student"]: line["score"] for line in json.loads(run(command))["students"]}
        kept = sum(text in (out / f"students/{student}.html").read_text() for student, text in saved)
        row = (len(due), len(totals.items() & due.items()), kills, len(saved), kept)
    table(("submissions", "due marks", "kills of the desk", "comments shown as saved", "published"), [row])
    require(totals == due, "the class did not get its due marks")
    require(saved and kept == len(saved), "no comment was saved, or one was lost")


def _saves_until_killed(out: Path, students: list[str], turn: int) -> Iterator[tuple[str, str]]:
    with desk.serving(out) as (server, address), contextlib.suppress(OSError, HTTPException):
        threading.Timer(0.5 + turn % 7 / 10, server.kill).start()
        for number, student in enumerate(cycle(students)):
            text = f"Comment {turn}-{number}."
            form = {"student": handle_of(student), "key": ["comment", text], "fields": {"text": text}}
            try:
                desk.fetch(f"{address}save", {"form": form})
            except HTTPError as refusal:  # A desk that answers is alive, so this is not the kill.
                raise SystemExit(f"the desk refused a comment: {refusal.read().decode()}") from None
            yield student, text


def seeds() -> None:
    """Right samples are marked whole; wrong ones on the problems that they must lose."""
    expected = json.loads((ROOT / "tests/expected.json").read_text())
    runs = [(name, seed) for seed in range(1, 21) for name in expected if name.startswith(("right", "wrong"))]

    def is_due(name: str, seed: int) -> bool:
        due = expected[name]
        options = ["--spec", due["spec"], "--seed", seed, "--format", "json", "--feedback", "marks"]
        options += [word for problem in due["loses"] for word in ("--problem", problem)]
        problems = json.loads(run([GRADE, classes.EXAMPLES / name, *options]))["sections"][0]["problems"]
        lost = [problem["id"] for problem in problems if problem["status"] in ("partial", "failed")]
        return bool(lost == due["loses"] and all(problem["score"] is not None for problem in problems))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        misses = [
            trial
            for trial, ok in zip(runs, threads.map(is_due, *zip(*runs, strict=True)), strict=True)
            if not ok
        ]
    table(
        ("samples × seeds", "as due", "not as due"), [(len(runs), len(runs) - len(misses), misses or "none")]
    )
    require(not misses, "a sample did not get its due marks")


def server() -> None:
    """Each of 100 students hands in twice while processes are killed, and 20 more while the disk fills."""
    everyone = list(classes.people(220, 1 / 3))
    works = [serving.life_work(person, f"s{person.number % 100}") for person in everyone[:200]]
    with tempfile.TemporaryDirectory() as killed, tempfile.TemporaryDirectory() as filled:
        kills = server_faults.under_kills(serving.life_course(Path(killed)), works, seed=1, rounds=6)
        works = [serving.life_work(person) for person in everyone[200:]]
        disk = server_faults.on_a_full_disk(serving.life_course(Path(filled)), works)
    faults = {"kills": kills, "a full disk": disk}
    table(
        ("the server under", "faults", "uploads with no receipt", "receipts", "with due mark", "due totals"),
        [(name, *outcome) for name, outcome in faults.items()],
    )
    is_whole = all(outcome.has_lost_nothing for outcome in faults.values())
    require(is_whole, "the server lost work, or gave a mark that was not due")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (seeds, layouts, scale, overload, marking, server)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
