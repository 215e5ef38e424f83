"""Inside the checks' own process: give pytest its fixtures, and read pytest-json-report's outcomes."""

import contextlib
import os
import random
import sys
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec
import pytest
from pytest_jsonreport.plugin import JSONReport

from grader.course.course import Course
from grader.course.helpers import Helpers
from grader.errors import GraderError, WorkerLost
from grader.marking.evidence.checks.job import CHECK_PROBES, CheckJob, CheckResults
from grader.marking.evidence.checks.module_import import StudentModule, takes_our_fixtures
from grader.marking.evidence.checks.proxy import Link, Proxy, StudentError
from grader.marking.evidence.verdict import FailedCheck
from grader.oracle.reference import References
from grader.protocol.requests import Plan
from grader.sandbox.parent import die_with_parent
from grader.sandbox.pool import Sandbox
from grader.sandbox.runner import Runner

_UNUSED_PLUGINS = ("cacheprovider", "doctest", "junitxml", "pastebin", "stepwise", "faulthandler", "logging")


def main() -> None:
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=CheckJob)
    course = Course(Path(job.course))
    with contextlib.closing(Sandbox(course.private_folders)) as sandbox:
        serve(job, course, sandbox, os.dup(1), os.getppid())


def serve(job: CheckJob, course: Course, sandbox: Sandbox, outgoing: int, parent: int) -> None:
    _isolate(parent)
    session, recorder = _Session(job, course, sandbox), JSONReport()
    files = sorted({check.partition("::")[0] for checks in job.checks.values() for check in checks})
    options = ["-c", os.devnull, "--rootdir", str(course.specs_folder), "--noconftest", "--capture=sys"]
    options += ["--confcutdir", str(course.specs_folder), "--import-mode=importlib", "--tb=line"]
    options += ["--continue-on-collection-errors"]
    options += ["-p", "pytest_jsonreport.plugin", "--json-report-file=none", "-o", "verbosity_subtests=0"]
    options += [word for name in _UNUSED_PLUGINS for word in ("-p", f"no:{name}")]
    with Helpers(course).importable():
        pytest.main([*options, *(str(course.specs_folder / name) for name in files)], [session, recorder])
    with open(outgoing, "wb", closefd=False) as pipe:
        pipe.write(msgspec.json.encode(session.results(recorder.report or {})))


def _isolate(parent: int) -> None:
    """From the terminal, and from any pytest settings of whoever runs the grader."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    sys.stdout = sys.stderr = open(null, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    die_with_parent(parent)


def _selects(check: str, test: str) -> bool:
    return test == check or test.startswith((f"{check}::", f"{check}["))


class _Session:
    def __init__(self, job: CheckJob, course: Course, sandbox: Sandbox) -> None:
        self._job = job
        self._course, self._references = course, References(course, sandbox)
        stand_in = self._references.standing_in(job.spec_id, job.plan, True) if job.plan.stand_ins else None
        self._student = Link(Runner(sandbox, job.program).alone(), job.plan, stand_in)
        self._module = StudentModule(job.spec_id, self._student)
        self._tests: dict[int, list[str]] = {}
        self._failed: set[str] = set()
        self._ran_reference = False
        self._unimportable: dict[str, FailedCheck] = {}  # Test files that the student's code broke.

    @cached_property
    def _reference(self) -> Link:
        runner = self._references.runner(self._job.spec_id)
        runner.survey()
        return Link(
            runner.alone(),
            Plan(self._job.plan.seconds, probes=CHECK_PROBES, replace=self._job.plan.replace),
            None,
        )

    @pytest.fixture
    def submission(self, request: pytest.FixtureRequest) -> Proxy:
        return self._student.load(self._rng(request.node).getrandbits(31))

    @pytest.fixture
    def reference(self, request: pytest.FixtureRequest) -> Proxy:
        return self._reference.load(self._rng(request.node).getrandbits(31))

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> random.Random:
        return self._rng(request.node)

    def _rng(self, item: Any) -> random.Random:
        return random.Random(f"{self._job.seed}/{self._job.spec_id}/{item.nodeid}")

    def _imports_for(self, path: Path) -> contextlib.AbstractContextManager[None]:
        is_ordinary = path.is_file() and not takes_our_fixtures(path)
        return self._module.importable() if is_ordinary else contextlib.nullcontext()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        with self._imports_for(collector.path):
            report = yield
        error = getattr(getattr(report, "call", None), "excinfo", None)
        if error and report.failed and self._student.uses and not takes_our_fixtures(collector.path):
            failure = self._describe(error.value, "collect", collector.path)
            failure.test, failure.purpose = collector.nodeid, "the tests can use your file"
            self._unimportable[collector.nodeid.partition("::")[0]] = failure
        self._student.forgive()
        self._student.last_call = ""
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        with self._imports_for(item.path):
            return (yield)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for index, checks in self._job.checks.items():
            self._tests[index] = [
                item.nodeid for item in items if any(_selects(c, item.nodeid) for c in checks)
            ]
        items[:] = [item for item in items if any(item.nodeid in tests for tests in self._tests.values())]

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        random.seed(self._rng(item).random())
        self._student.forgive()
        self._student.uses, self._ran_reference = 0, False
        if "_reference" in vars(self):
            self._reference.uses = 0
        if self._job.audits:
            sys.setprofile(self._notice_reference)
        if all(self._failed & set(tests) for tests in self._tests.values() if item.nodeid in tests):
            pytest.skip("its criterion has failed already")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        try:
            yield
        finally:
            sys.setprofile(None)
            self._student.raise_if_stopped()  # A check cannot excuse a hang by catching it.
        ran_reference = self._ran_reference or ("_reference" in vars(self) and self._reference.uses)
        if self._job.audits and ran_reference and not self._student.uses:
            raise GraderError(
                "it runs the reference and never the student's code; take the `submission` fixture"
            )

    def _notice_reference(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code.co_filename.startswith(
            f"{self._course.reference_folder}{os.sep}"
        ):
            self._ran_reference = True

    def pytest_json_runtest_metadata(self, item: pytest.Item, call: pytest.CallInfo[None]) -> dict[str, Any]:
        if not call.excinfo or item.nodeid in self._failed:
            return {}
        self._failed.add(item.nodeid)
        failure = self._describe(call.excinfo.value, call.when, item.path)
        own_frames = [entry for entry in call.excinfo.traceback if entry.path == item.path]
        failure.test, failure.line = item.nodeid, own_frames[-1].lineno + 1 if own_frames else 0
        purpose = (getattr(item, "obj", None).__doc__ or "").strip().partition("\n")[0]
        failure.purpose = purpose or item.name.removeprefix("test_").partition("[")[0].replace("_", " ")
        if failure.kind == "broken":
            failure.message = f"the check {item.nodeid} is broken (line {failure.line}): {failure.message}"
        return {"failure": msgspec.to_builtins(failure)}

    def _describe(self, error: BaseException, stage: str | None, file: Path) -> FailedCheck:
        text = str(error).encode(errors="backslashreplace").decode()
        if isinstance(error, WorkerLost):
            return FailedCheck("lost", message=text)
        if isinstance(error, StudentError) and error.link is self._student:
            return FailedCheck(error.fault.kind, message=text, call=error.call, fault=error.fault)
        is_ours = isinstance(error, (GraderError, NameError, ImportError, pytest.FixtureLookupError))
        is_skip = isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception))
        if isinstance(error, (AssertionError, pytest.fail.Exception)) and not is_skip and stage != "teardown":
            return FailedCheck("check", message=text.partition("\nassert ")[0], call=self._student.last_call)
        if not (is_skip or isinstance(error, GraderError) or takes_our_fixtures(file)):
            # Under plain pytest any error fails a test. One that the reference meets too is caught later.
            return FailedCheck(
                "check", message=f"{type(error).__name__}: {text}", call=self._student.last_call
            )
        if is_ours or is_skip or stage == "teardown" or not self._student.last_call:
            return FailedCheck("broken", message=f"{type(error).__name__}: {text}")
        if isinstance(
            error, (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
        ):
            message = f"The check could not use what your code gave it ({type(error).__name__}: {text})."
            return FailedCheck("check", message=message, call=self._student.last_call)
        return FailedCheck("broken", message=f"{type(error).__name__}: {text}")

    def results(self, report: dict[str, Any]) -> CheckResults:
        records = {test["nodeid"]: test for test in report.get("tests", ())}
        errors = [each["longrepr"] for each in report.get("collectors", ()) if each["outcome"] == "failed"]
        results: CheckResults = {}
        for index, checks in self._job.checks.items():
            tests = self._tests.get(index, [])
            files = {check.partition("::")[0] for check in checks}
            if broken := sorted(files & self._unimportable.keys()):
                results[index] = self._unimportable[broken[0]]
            elif unmatched := [check for check in checks if not any(_selects(check, test) for test in tests)]:
                cause = (
                    errors[0].strip().splitlines()[-1].removeprefix("E").strip() if errors else "no such test"
                )
                results[index] = FailedCheck(
                    "broken", message=f"the check {unmatched[0]} did not run: {cause}"
                )
            else:
                results[index] = next(filter(None, (_failure_in(records.get(t, {}), t) for t in tests)), None)
        return results


def _failure_in(record: dict[str, Any], test: str) -> FailedCheck | None:
    # An interrupted test is reported as passed with no call stage, so both must be read.
    outcomes = (record.get("outcome"), record.get("call", {}).get("outcome"))
    failure = record.get("metadata", {}).get("failure")
    if outcomes == ("passed", "passed") and not failure:
        return None
    if failure and outcomes[0] in ("failed", "error", "passed"):
        return msgspec.convert(failure, FailedCheck)
    state = outcomes[0] if outcomes[0] in ("skipped", "xfailed", "xpassed") else "not run to its end"
    return FailedCheck("broken", message=f"the check {test} was {state}")
