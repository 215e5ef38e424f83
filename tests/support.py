"""Run the real command, and build small courses and submissions for it."""

import contextlib
import csv
import json
import os
import re
import subprocess
import sys
import textwrap
import time
import zipfile
from functools import cache
from pathlib import Path

import pytest
from launcher import Launcher

from grader.course.course import Course as LoadedCourse
from grader.errors import GraderError
from grader.grading.marker import Marker
from grader.languages.java.jdk import find_jdk
from grader.sandbox.launch import can_fork

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
GRADE = str(Path(sys.executable).with_name("grade"))
INSTALLED = (GRADE,)
LIFE = (EXAMPLES / "right/life/life.py").read_text()
TREE = (EXAMPLES / "right/tree/tree.py").read_text()
NO_WRAP = (EXAMPLES / "wrong/only_neighbours_wrong/life.py").read_text()
SHARED_SEED = 7331  # A class that draws its own must build its own keys.
_COMMAND_SECONDS = 900
BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
in_both_browsers = pytest.mark.parametrize("browser", BROWSERS, indirect=True)

MEDIAN = """
def median(numbers):
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2
"""
MEDIAN_SPEC = """format: 1
title: Statistics
problems:
  median:
    marks: 4
    signature: "median(numbers: list[int]) -> float"
    examples:
      - {args: [[1, 2]], returns: 1.5}
"""


class Result:
    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout, done.stderr
        assert "Traceback" not in self.err and "a bug in Marksheet" not in self.err + self.out, (
            self.err + self.out
        )

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def problems(self):
        return {
            problem["id"]: problem for section in self.json["sections"] for problem in section["problems"]
        }

    @property
    def lost(self):
        return [name for name, problem in self.problems.items() if problem["score"] != problem["max"]]

    @property
    def score(self):
        return self.json["score"]

    @property
    def notes(self):
        return "\n".join(note for section in self.json["sections"] for note in section["notes"])

    def kinds(self, problem):
        """Return the ways in which a problem's criteria failed."""
        return {part["failure"]["kind"] for part in self.problems[problem]["criteria"] if part["failure"]}

    def feedback(self, problem):
        return self.problems[problem]["feedback"]


def trust():
    """Return the option that a class needs on a system without Landlock, and no other needs."""
    return [] if "landlock" in isolation() else ["--trust-code"]


def grade(*arguments, cwd=ROOT, env=None, command=None, trusts=True, **options):
    """Run the command. It is forked from a launcher, unless the test bears on how a process starts.

    Pass `command=INSTALLED` for new interpreters, which have their own hash seed and addresses. The fixture
    `installed_command` does that for a whole test.
    """
    if trusts and arguments[:1] == ("class",):
        arguments += tuple(trust())
    line = [*(command or INSTALLED), *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    sets_foreign_variables = any(not name.startswith(("MARKSHEET_", "GITHUB_")) for name in env or ())
    if command or options or sets_foreign_variables or not can_fork():
        options |= {"capture_output": True, "encoding": "utf-8"}
        return Result(subprocess.run(line, cwd=cwd, env=environment, timeout=_COMMAND_SECONDS, **options))
    try:
        return Result(_launcher().run(line, cwd, environment, _COMMAND_SECONDS))
    except (OSError, ValueError):  # The command hung or the launcher died, so the next test needs a new one.
        _launcher().close()
        _launcher.cache_clear()
        raise


@cache
def _launcher():
    return Launcher()


def mark(path, *arguments, **options):
    return grade(path, "--format", "json", *arguments, **options)


def slow_if(is_slow, names):
    """Return a long table's names as parameters, of which some run only in `make test-slow`."""
    return [pytest.param(name, marks=pytest.mark.slow) if is_slow(name) else name for name in names]


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return folder


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def edited(source, old, new):
    assert old in source
    return source.replace(old, new, 1)


def numbered(source, number, names="f"):
    """Put a number after each of these one-letter names, so that variants can share a file."""
    return re.sub(rf"\b[{names}]\b(?!['\"])", rf"\g<0>{number}", source)


def life_with(body, function="check_state_str(state_str)"):
    """Return a right Life, with code put at the start of one function."""
    head = f"def {function}:\n"
    return edited(LIFE, head, head + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n")


def mark_life(folder, source, *arguments, **options):
    return mark(write(folder / "work", {"life.py": source}), "--spec", "life", *arguments, **options)


class Course:
    """This course has the one spec `stats`."""

    def __init__(self, folder):
        self.root, self.work = folder / "course", folder / "work"

    def make(self, spec=MEDIAN_SPEC, reference=MEDIAN, **helpers):
        files = {"specs/stats.yaml": spec, "reference/stats.py": reference}
        write(self.root, files | {f"specs/{name}.py": source for name, source in helpers.items()})
        return self

    def problem(self, keys, reference, top="", **helpers):
        """Make a course of one problem `f`, which is worth 4 marks."""
        body = textwrap.indent(textwrap.dedent(keys).strip("\n"), "    ")
        return self.make(f"format: 1\n{top}\nproblems:\n  f:\n    marks: 4\n{body}\n", reference, **helpers)

    def problems(self, keys, count, reference, top="", **helpers):
        """Make the problems `f0`, `f1` and so on, so that one run can mark a whole table of variants."""
        body = textwrap.indent(textwrap.dedent(keys).strip("\n"), "    ")
        listed = "".join(f"  f{n}:\n    marks: 4\n{numbered(body, n)}\n" for n in range(count))
        return self.make(f"format: 1\n{top}\nproblems:\n{listed}", reference, **helpers)

    def mark(self, source, *arguments, **options):
        return mark(write(self.work, {"stats.py": source}), "--course", self.root, *arguments, **options)

    def marker(self, seed=0):
        """Return a marker in this process, for a test of the core."""
        return Marker(LoadedCourse(self.root), seed)

    def run(self, *arguments, **options):
        return grade(*arguments, cwd=self.root, **options)


FLOORED_MEDIAN = edited(MEDIAN, ") / 2", ") // 2")


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def scores(out):
    return {student: row["score"] for student, row in rows(out).items()}


class Class:
    """Two students take a course with a marked problem of 4 and, if `manual`, an essay of 6."""

    def __init__(self, course, folder, manual=True):
        self.course = course.make(MEDIAN_SPEC + ("  essay: {marks: 6, manual: true}\n" if manual else ""))
        self.folder, self.out = folder, folder / "out"
        self.seed = SHARED_SEED
        self.source = write(folder / "in", {"0071/stats.py": MEDIAN, "Bo/stats.py": FLOORED_MEDIAN})

    def run(self, *arguments, **sheets):
        for name, content in sheets.items():
            arguments += (f"--{name}", write(self.folder, {f"{name}.csv": content}) / f"{name}.csv")
        if self.seed is not None and "--seed" not in arguments and not self.out.exists():
            arguments += ("--seed", self.seed)
        return self.course.run("class", self.source, "--out", self.out, *arguments)


@cache
def isolation():
    return mark(EXAMPLES / "right/life", "--problem", "print_state").json["isolation"]


def needs(protection):
    if protection not in isolation():
        pytest.skip(f"this system has no {protection}")


def processes_mentioning(text):
    """Every worker and fork server has its temporary folder on its command line."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if str(text).encode() in (line := (entry / "cmdline").read_bytes()):
                found[int(entry.name)] = line
        except OSError:
            continue
    return found


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


class Dask(contextlib.ExitStack):
    """Start a real cluster's processes on loopback. A scheduler that is started again keeps its address."""

    def __init__(self, folder, environment=None):
        super().__init__()
        self.folder, self.environment, self.address = folder, environment, ""

    def scheduler(self):
        (file := self.folder / "scheduler.json").unlink(missing_ok=True)
        port = self.address.rpartition(":")[2] or "0"
        process = self._start("scheduler", "--scheduler-file", file, "--port", port)
        assert eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return process

    def worker(self):
        return self._start(
            "worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder
        )

    def _start(self, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [Path(sys.executable).with_name("dask"), *arguments, *local]
        process = subprocess.Popen(command, cwd=self.folder, env=self.environment, stderr=subprocess.DEVNULL)
        self.enter_context(process)
        self.callback(process.kill)
        return process


@cache
def why_no_java():
    try:
        find_jdk()
    except GraderError as error:
        return str(error)
    return ""


@contextlib.contextmanager
def browser_page(browser, *homes, **options):
    """Give a page that must meet no error, load only from `homes`, and run no student's script."""
    context, trouble = browser.new_context(viewport={"width": 1280, "height": 800}, **options), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: trouble.append(error.error))
    inside = (*homes, "data:", "blob:", "chrome")
    context.on("request", lambda request: request.url.startswith(inside) or trouble.append(request.url))
    context.on("response", lambda response: response.status == 500 and trouble.append(response.url))
    yield context.new_page()
    assert trouble == [] and "1" not in [page.title() for page in context.pages]
    context.close()


@contextlib.contextmanager
def held_up(page, pattern):
    """Keep the requests for an address waiting, as a slow network would."""
    from playwright.sync_api import Error

    waiting, is_holding = [], True

    def let_through(route):
        with contextlib.suppress(Error):  # The page may have given up on it.
            route.continue_()

    page.route(pattern, lambda route: waiting.append(route) if is_holding else let_through(route))
    yield
    is_holding = False
    for route in waiting:
        let_through(route)
    page.unroute(pattern)


def verify(course):
    """Return the faults and the warnings of `grade verify`, without mutants, as two texts."""
    result = course.run("verify", "--no-mutation", "--format", "json")
    faults, warnings = (
        "\n".join(text for check in result.json["checks"] for text in check[key])
        for key in ("faults", "warnings")
    )
    assert result.code == (1 if faults else 0)
    return faults, warnings
