"""Run the installed command as a Windows user would: in the system's code page, among awkward names."""

import json
import locale
import os
import subprocess
import sys

import pytest

from support import ROOT, Result, write

ONLY_ON_WINDOWS = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows; .ci/windows uses Wine")
GRADE = (sys.executable, "-m", "grader")
ELSEWHERE = ROOT / "tests/windows"  # From the root, `-m` would find the checkout and not the wheel.
AWKWARD = "Zoë's 作业 (1)"  # No code page but UTF-8 has all of this.


def grade(*arguments, env=None, encoding=None, command=GRADE, cwd=ELSEWHERE):
    """`encoding` is the one that the output must be in, if not the system's."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        input=b"",
        capture_output=True,
        timeout=600,
    )
    done.stdout = done.stdout.decode(encoding or locale.getpreferredencoding(False))
    done.stderr = done.stderr.decode(errors="replace")
    return Result(done)


def mark(path, *arguments, **options):
    return grade(path, "--format", "json", *arguments, **options)


def doubling_course(folder, names=("f",), top=""):
    """A problem of one mark for each name, with few cases."""
    problems = {
        name: {"marks": 1, "signature": f"{name}(x: int) -> int", "cases": 3, "generator": "cases.number"}
        for name in names
    }
    files = {
        "specs/stats.yaml": f"format: 1\n{top}\nproblems: {json.dumps(problems)}\n",
        "specs/cases.py": "def number(rng):\n    return (rng.randint(1, 999),)\n",
        "reference/stats.py": "".join(f"def {name}(x):\n    return 2 * x\n" for name in names),
    }
    return write(folder / "course", files)
