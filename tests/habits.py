"""Seeded submissions that wrap a right or wrong answer in habits and layouts, with plain Python's verdicts.

`python tests/habits.py COUNT` compares that many with the grader's marks.
"""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

from grader.course.course import Course
from grader.course.selection import Selection
from grader.grading.marker import Marker
from grader.languages.registry import ANY_CODE
from grader.submission.paths import read_submission
from support import write

INPUTS = (-3, 0, 2, 7)
COURSE = {
    "specs/cases.py": "from grader import Case\n"
    f"def number(rng):\n    return (rng.choice({INPUTS}),)\n"
    f"def typed(rng):\n    return Case(input=[rng.choice({INPUTS})])\n",
    "specs/returns.yaml": "format: 1\nproblems: {f: {marks: 1, "
    'signature: "f(x)", generator: cases.number}}\n',
    "specs/prints.yaml": "format: 1\n"
    'problems: {f: {marks: 1, signature: "f(x) -> None", generator: cases.number}}\n',
    "specs/program.yaml": "format: 1\nproblems: {f: {marks: 1, program: true, generator: cases.typed}}\n",
    "reference/returns.py": "def f(x):\n    return 2 * x\n",
    "reference/prints.py": "def f(x):\n    print(2 * x)\n",
    "reference/program.py": "print(2 * int(input()))\n",
}
IMPORTS = "import asyncio, atexit, concurrent.futures, fileinput, functools, importlib, io, logging, os\n"
IMPORTS += "import pathlib, shutil, sqlite3, sys, tempfile, threading\n"
RIGHT = ["TWO * x", "x + x * (TWO - 1)"]
WRONG = ["TWO * abs(x)", "TWO * x + (x == 7)", "TWO * x or 1", "calls.append(x) or TWO * x * len(calls)"]
# Each has its top-level lines, and an expression that gives `value` back.
DETOURS = [
    ("", "value"),
    ("loop = asyncio.new_event_loop()", "loop.run_until_complete(asyncio.sleep(0, value))"),
    (
        "logging.getLogger('a').addHandler(logging.FileHandler('a.log'))",
        "logging.getLogger('a').error('x') or value",
    ),
    (
        "db = sqlite3.connect('a.db'); db.execute('create table t(x)')",
        "db.execute('select ?', [value]).fetchone()[0]",
    ),
    ("pool = concurrent.futures.ThreadPoolExecutor(2)", "pool.submit(int, value).result() if pool else 0"),
    (
        "os.mkdir('out')",
        "pathlib.Path('out/a').write_text(str(value)) and int(open(shutil.copy('out/a', 'b')).read())",
    ),
    ("folder = tempfile.TemporaryDirectory()", "value * os.path.isdir(folder.name)"),
    ("sys.runs = getattr(sys, 'runs', 0) + 1", "value * sys.runs"),
    ("same = functools.lru_cache(lambda n: n)", "same(value)"),
    ("table = set(); print(table.update(range(300_000)), file=sys.stderr)", "value * (9 in table)"),
]
PRINTERS = [
    ("", "print(value)"),
    ("", "os.write(1, b'%d\\n' % value)"),
    ("", "sys.stdout.buffer.write(b'%d\\n' % value)"),
    ("out = logging.getLogger('out'); out.addHandler(logging.StreamHandler(sys.stdout))", "out.error(value)"),
    ("write = sys.stdout.write", "write(f'{value}\\n')"),
]
READERS = ["input()", "sys.stdin.read()", "next(fileinput.input())", "open(0).read()", "os.read(0, 99)"]
ENDINGS = [
    "f(x)",
    "atexit.register(f, x)",
    "threading.Timer(0.001, f, [x]).start()",
    "f(x); sys.exit('Bye')",
    "f(x); sys.stdout.flush(); os._exit(0)",
    "class Last:\n    def __del__(self):\n        f(x)\nlast = Last()\ndel last",
]
# The main file's folder, its line that gets TWO, the other files, and the folder to run from.
LAYOUTS = [
    ("", "TWO = 2", {}, ""),
    ("", "from sizes import TWO", {"sizes.py": "TWO = 2"}, ""),
    ("", "sys.path.append('lib'); from sizes import TWO", {"lib/sizes.py": "TWO = 2"}, ""),
    ("", "TWO = importlib.import_module('si' + 'zes').TWO", {"sizes.py": "TWO = 2"}, ""),
    ("", "TWO = int(open(chr(107) + chr(46) + 'dat').read())", {"k.dat": "2"}, ""),
    ("app", "from .sizes import TWO", {"app/sizes.py": "TWO = 2", "app/__init__.py": ""}, ""),
    ("src", "from src.sizes import TWO", {"src/sizes.py": "TWO = 2"}, ""),
    ("src", "TWO = int(open('data/k.txt').read())", {"data/k.txt": "2"}, ""),
    ("src", "TWO = int(open('../k.txt').read())", {"k.txt": "2"}, "src"),
    ("src", "TWO = int((pathlib.Path(__file__).parent.parent / 'k').read_text())", {"k": "2"}, ""),
]
# Plain Python may not get past these, and the docs forgive them.
BLEMISHES = ["import absent_package", "def unused(:\n    pass", "1 / 0", "name = input()", "f(5)"]
_CALL_TWICE = """
import importlib, json, sys
f = importlib.import_module(sys.argv[1]).f
x = int(sys.argv[2])
print(json.dumps([f(x), f(x)])) if sys.argv[1].endswith("returns") else f(x)
"""


class Submission(NamedTuple):
    kind: str
    files: dict[str, str]
    main: str
    run_from: str
    blemish_lines: range


def submission(seed: int) -> Submission:
    rng = Random(seed)
    kind = rng.choice(["returns", "prints", "program"])
    folder, gets_two, files, run_from = rng.choice(LAYOUTS)
    detours, printer = (
        rng.sample(DETOURS, 2),
        rng.choice(PRINTERS) if kind != "returns" else ("", "return value"),
    )
    top = [gets_two, "calls = []", *(line for line, _ in detours), printer[0]]
    answer = rng.choice(WRONG if rng.random() < 0.3 else RIGHT)
    body = [f"value = {answer}", *(f"value = {detour}" for _, detour in detours), printer[1]]
    text = IMPORTS + "\n".join(top) + "\ndef f(x):\n" + "".join(f"    {line}\n" for line in body)
    blemish = rng.choice(BLEMISHES) + "\n" if rng.random() < 0.25 else ""
    first = text.count("\n") + 1
    text += blemish
    if kind == "program":
        text += f"x = int({rng.choice(READERS)})\n{rng.choice(ENDINGS)}\n"
    main = f"{folder}/{kind}.py".lstrip("/")
    return Submission(kind, files | {main: text}, main, run_from, range(first, first + blemish.count("\n")))


def is_right_under_python(work: Submission, without_blemish: bool = False) -> bool:
    lines = enumerate(work.files[work.main].splitlines(keepends=True), 1)
    text = "".join(line for number, line in lines if not (without_blemish and number in work.blemish_lines))
    module = work.main.removeprefix(f"{work.run_from}/").removesuffix(".py").replace("/", ".")
    for x in INPUTS:
        with tempfile.TemporaryDirectory() as name:
            folder = write(Path(name), work.files | {work.main: text}) / work.run_from
            arguments = ["-m", module] if work.kind == "program" else ["-c", _CALL_TWICE, module, str(x)]
            typed = f"{x}\n" if work.kind == "program" else ""
            done = subprocess.run(
                [sys.executable, "-S", *arguments], cwd=folder, input=typed, capture_output=True, text=True
            )
        if done.stdout.strip() != json.dumps([2 * x] * 2 if work.kind == "returns" else 2 * x):
            return False
    return True


@contextlib.contextmanager
def marker():
    with tempfile.TemporaryDirectory() as name, Marker(Course(write(Path(name), COURSE)), 0, False) as made:
        yield made


def disagreement(marker: Marker, seed: int) -> str:
    work = submission(seed)
    folder = Path(tempfile.mkdtemp())
    try:
        (section,) = marker.mark(
            read_submission(write(folder, work.files), ANY_CODE), Selection(((work.kind,),))
        ).sections
    finally:
        shutil.rmtree(folder)
    notes = " ".join(section.notes)
    if is_right_under_python(work):
        fault = "" if (section.score, notes) == (1, "") else "it is right as written"
    elif section.score:
        is_named = bool(work.blemish_lines) and f"line {work.blemish_lines[0]}" in notes
        is_forgiven = is_named and is_right_under_python(work, without_blemish=True)
        # A top-level call that only prints leaves each call's own output right.
        is_harmless = work.kind != "program" and "\nf(5)" in work.files[work.main] and not notes
        fault = "" if is_forgiven or (is_harmless and is_right_under_python(work, True)) else "it is wrong"
    else:
        is_forgivable = work.kind != "program" and work.blemish_lines
        fault = (
            "it is right but for its blemish" if is_forgivable and is_right_under_python(work, True) else ""
        )
    return (
        fault
        and f"seed {seed} gets {section.score} with notes {notes!r}, but {fault}:\n{work.files[work.main]}"
    )


if __name__ == "__main__":
    with marker() as shared:
        faults = [fault for seed in range(int(sys.argv[1])) if (fault := disagreement(shared, seed))]
    print(*faults, f"{len(faults)} disagreements in {sys.argv[1]} submissions", sep="\n")
    sys.exit(bool(faults))
