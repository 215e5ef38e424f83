"""Time whole processes, with all their children."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent
GRADE = str(BIN / "grade")


class Cost(NamedTuple):
    wall: float
    cpu: float


def cost_of(work: Callable[[], object]) -> Cost:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    work()
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def run(
    command: Sequence[object],
    cwd: Path = ROOT,
    expect: str = "",
    timeout: float | None = None,
    **variables: object,
) -> str:
    """A run that does not print what is expected is an error, never a time."""
    environment = (
        os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"} | {k: str(v) for k, v in variables.items()}
    )
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=timeout,
    )
    out = done.stdout.decode(errors="replace")
    if expect not in out:
        raise SystemExit(
            f"{command} did not print {expect!r}:\n{out[-2000:]}\n{done.stderr.decode()[-2000:]}"
        )
    return out


def times_of(rounds: int, works: dict[str, Callable[[], object]]) -> dict[str, list[float]]:
    """Interleaved, so that a slow spell of the machine falls on all alike."""
    times = [{name: cost_of(work).wall for name, work in works.items()} for _ in range(rounds)]
    return {name: [each[name] for each in times] for name in works}


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
