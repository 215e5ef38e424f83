"""Give pytest our fixtures and the student's module, and note how each test ends."""

import inspect
import os
import random
import sys
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from grader.course.check_files import file_of, is_doctest
from grader.course.course import Course
from grader.errors import GraderError
from grader.languages.registry import PYTHON
from grader.marking.evidence.checks.doctests import DoctestFile
from grader.marking.evidence.checks.gate import Gate
from grader.marking.evidence.checks.guards import guard
from grader.marking.evidence.checks.job import CHECK_PROBES, CheckJob, CheckRun
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.checks.module_import import StudentModules
from grader.marking.evidence.checks.outcomes import NEEDS_REFERENCE, Outcomes, described
from grader.marking.evidence.checks.surroundings import Surroundings
from grader.oracle.key import Control
from grader.oracle.reference import References
from grader.protocol.requests import Plan
from grader.sandbox.pool import Sandbox
from grader.sandbox.runner import Runner

_USES_ALLOWED = 100_000  # By one test, and ten times the reference's on top.
_MOST_USES = 2_000_000
_RECURSION_LIMIT = 20_000  # A callback costs some tens of frames.


class Plugin:
    def __init__(self, job: CheckJob, course: Course, sandbox: Sandbox) -> None:
        self._job, self._course, self._references = job, course, References(course, sandbox)
        folder, control = f"{course.root}{os.sep}", job.control
        stand_in = self._references.standing_in(job.spec_id, job.plan, True) if job.plan.stand_ins else None
        self._lending, self._gate = Lending(folder), Gate(folder, control.sites if control else None)
        surroundings = Surroundings() if job.is_ordinary else None
        runner = Runner(sandbox, job.program).alone()
        self._student = Link(runner, job.plan, stand_in, self._lending, self._gate, surroundings)
        is_known = control is not None and job.is_ordinary
        self._student.most_uses = (
            _USES_ALLOWED + 10 * control.most_uses if control and is_known else _MOST_USES
        )
        names = control.names if control else None
        self.modules = StudentModules(self._student, self._lending, job.spec_id, self._other_modules(), names)
        if surroundings:
            guard(self._student, self._lending, surroundings, lambda: names or self.modules.names())
        self._outcomes = Outcomes(job)
        self._ran_reference, self._most_uses = False, 0
        self._names: list[str] = []

    def run(self, report: dict[str, Any]) -> CheckRun:
        results = self._outcomes.results(report)
        control = Control(sorted(self._gate.met), self._names, self._outcomes.excused, self._most_uses)
        return CheckRun(results, control)

    def _other_modules(self) -> list[str]:
        """The student's own versions of the reference's other files."""
        job, course = self._job, self._course
        theirs = {
            PYTHON.module_name(key)
            for key in job.program.sources.keys() - course.given_files(job.spec_id).keys()
        }
        wanted = {PYTHON.module_name(name) for name in course.files_under("reference")}
        wanted |= {name.partition(".")[0] for name in (job.control.names if job.control else ())}
        return sorted(theirs & wanted - {job.spec_id})

    # Fixtures.

    @cached_property
    def _reference(self) -> Link:
        runner = self._references.runner(self._job.spec_id)
        runner.survey()
        plan = Plan(self._job.plan.seconds, probes=CHECK_PROBES, replace=self._job.plan.replace)
        return Link(runner.alone(), plan, None, self._lending, Gate(self._lending.folder, None))

    @pytest.fixture
    def submission(self, request: pytest.FixtureRequest) -> Any:
        return self._student.load(self._rng(request.node).getrandbits(31))

    @pytest.fixture
    def reference(self, request: pytest.FixtureRequest) -> Any:
        if self._course.is_kit:
            raise GraderError(NEEDS_REFERENCE)
        return self._reference.load(self._rng(request.node).getrandbits(31))

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> random.Random:
        return self._rng(request.node)

    def _rng(self, item: Any) -> random.Random:
        return random.Random(f"{self._job.seed}/{self._job.spec_id}/{item.nodeid}")

    # Collecting.

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
        others = yield
        if self._job.is_ordinary and parent.session.isinitpath(file_path) and is_doctest(file_path):
            return [
                DoctestFile.from_parent(parent, path=file_path, modules=self.modules, main=self._job.spec_id)
            ]
        return others

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        report = yield
        error = getattr(getattr(report, "call", None), "excinfo", None)
        if error and report.failed and self._student.uses and self._job.is_ordinary:
            failure = described(error, "collect", collector.path, self._student, self._lending, True)
            failure.test, failure.purpose = collector.nodeid, "the tests can use your file"
            self._outcomes.unimportable.setdefault(file_of(collector.nodeid), failure)
        self._student.last_call = ""
        return report

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        chosen = self._outcomes.choose([item.nodeid for item in items])
        items[:] = [item for item in items if item.nodeid in chosen]
        if self._job.is_ordinary:  # Not sooner: pytest unwraps `mock.call` as deep as the limit lets it.
            sys.setrecursionlimit(_RECURSION_LIMIT)

    def pytest_sessionfinish(self) -> None:
        if self._job.is_ordinary and not (self._job.control or self._student.stopped):
            self._names = self.modules.names()

    # Running.

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        random.seed(self._rng(item).random())
        student = self._student
        if student.stopped and self._job.is_ordinary:
            self._outcomes.postponed.add(item.nodeid)
            pytest.skip("what it imported is gone with the worker")
        student.stopped, student.uses, student.lets_exit = None, 0, self._job.is_ordinary
        self._ran_reference, self._lending.obstacle, self.modules.touched = False, "", None
        if "_reference" in vars(self):
            self._reference.uses = 0
        if self._job.audits:
            sys.setprofile(self._notice_reference)
        if self._outcomes.is_moot(item.nodeid):
            pytest.skip("its criterion has failed already")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        code = getattr(inspect.unwrap(getattr(item, "obj", print)), "__code__", None)
        if code and (absence := self.modules.absence_in(code)):
            self.modules.touched = absence
        self._gate.test = item.nodeid
        try:
            yield
        finally:
            self._gate.test, self._most_uses = "", max(self._most_uses, self._student.uses)
            sys.setprofile(None)
            self._student.raise_if_stopped()  # A check cannot excuse a hang by catching it.
            if self.modules.touched:
                raise self.modules.touched
        given, weight = (
            getattr(getattr(item, "obj", None), name, None) for name in ("__score__", "__weight__")
        )
        if given is not None and weight is not None and given < weight:
            pytest.fail(f"The test gave {given:g} of {weight:g}, and it is all or nothing.")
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

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        with self._student.quiet():
            report = yield  # By now, unittest's own record of a failure is in `call`.
            if call.excinfo and item.nodeid not in self._outcomes.failures:
                self._note(item, call)
        return report

    def _note(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        assert call.excinfo
        is_ordinary = self._job.is_ordinary
        failure = described(call.excinfo, call.when, item.path, self._student, self._lending, is_ordinary)
        stated = getattr(item, "purpose", None) or getattr(getattr(item, "obj", None), "__doc__", None) or ""
        plain = item.name.removeprefix("test_").partition("[")[0].replace("_", " ")
        failure.test, failure.purpose = item.nodeid, stated.strip().partition("\n")[0] or plain
        failure.line = getattr(item, "line", failure.line)
        self._outcomes.failures[item.nodeid] = failure
