"""From how each test ended to a result for each criterion. pytest-json-report's record has the last word."""

import re
import unittest
from pathlib import Path
from typing import Any

import pytest

from grader.course.check_files import file_of
from grader.errors import GraderError, WorkerLost
from grader.marking.evidence.checks.job import CheckJob, CheckResults
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.verdict import FailedCheck
from grader.oracle.reference import describe_fault

NEEDS_REFERENCE = "it needs the reference"
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)
_SURPRISES = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)


def described(
    raised: pytest.ExceptionInfo[BaseException],
    stage: str | None,
    file: Path,
    student: Link,
    lending: Lending,
    is_ordinary: bool,
) -> FailedCheck:
    with student.quiet():
        failure = _failure(raised.value, stage, student, is_ordinary)
    own_frames = [entry for entry in raised.traceback if entry.path == file]
    failure.line = own_frames[-1].lineno + 1 if own_frames else 0
    is_refused = failure.fault and (failure.fault.refused or "/.pytest/" in failure.fault.message)
    refusal = (
        "the student's code can use only its own folder, and not tmp_path; give it a bare name, such as a.txt"
        if is_refused
        else ""
    )
    failure.obstacle = lending.obstacle or refusal
    return failure


def _failure(error: BaseException, stage: str | None, student: Link, is_ordinary: bool) -> FailedCheck:
    for each in filter(None, (error, error.__cause__ if is_ordinary else None)):
        if origin := student.origin_of(each):
            return FailedCheck(
                origin.fault.kind, message=describe_fault(origin.fault), call=origin.call, fault=origin.fault
            )
    text = re.sub(r" at 0x[0-9a-f]+", "", str(error)).encode(errors="backslashreplace").decode()
    named, call = f"{type(error).__name__}: {text}", student.last_call
    if isinstance(error, WorkerLost):
        return FailedCheck("lost", message=text)
    if isinstance(error, GraderError):
        return FailedCheck("unchecked" if text == NEEDS_REFERENCE else "broken", message=named)
    is_skip = isinstance(error, _SKIPS)
    if (
        isinstance(error, (AssertionError, pytest.fail.Exception))
        and not is_skip
        and (is_ordinary or stage != "teardown")
    ):
        return FailedCheck("check", message=text.partition("\nassert ")[0], call=call)
    if is_ordinary:  # Under plain pytest any error fails a test. One that the reference meets too is ours.
        return FailedCheck("check", message=named, call=call)
    is_ours = is_skip or isinstance(error, pytest.FixtureLookupError) or stage == "teardown" or not call
    if isinstance(error, _SURPRISES) and not is_ours:
        return FailedCheck(
            "check", message=f"The check could not use what your code gave it ({named}).", call=call
        )
    return FailedCheck("broken", message=named)


def _selects(check: str, test: str) -> bool:
    return test == check or test.startswith((f"{check}::", f"{check}["))


class Outcomes:
    def __init__(self, job: CheckJob) -> None:
        self._job = job
        self._tests: dict[int, list[str]] = {}
        self.failures: dict[str, FailedCheck] = {}  # By test.
        self.unimportable: dict[str, FailedCheck] = {}  # Test files that the student's code broke.
        self.postponed: set[str] = set()
        self.excused: list[str] = list(job.control.excused) if job.control else []

    def choose(self, collected: list[str]) -> set[str]:
        for index, checks in self._job.checks.items():
            self._tests[index] = [test for test in collected if any(_selects(each, test) for each in checks)]
        return {test for tests in self._tests.values() for test in tests} - set(self.excused)

    def is_moot(self, test: str) -> bool:
        """The reference's run goes on, as a test that it skips looks like a failure until the end."""
        is_control = self._job.is_ordinary and not self._job.control
        return not is_control and all(
            self.failures.keys() & set(each) for each in self._tests.values() if test in each
        )

    def results(self, report: dict[str, Any]) -> CheckResults:
        records = {test["nodeid"]: test for test in report.get("tests", ())}
        if self._job.is_ordinary and not self._job.control:
            passed_over = (
                test for test, each in records.items() if each["outcome"] in ("skipped", "xfailed")
            )
            self.excused = sorted(set(passed_over) - self.postponed)
        errors = [each["longrepr"] for each in report.get("collectors", ()) if each["outcome"] == "failed"]
        results: CheckResults = {}
        for index, checks in self._job.checks.items():
            tests = self._tests.get(index, [])
            counted = [test for test in tests if test not in self.excused and test not in self.postponed]
            if broken := sorted(set(map(file_of, checks)) & self.unimportable.keys()):
                results[index] = self.unimportable[broken[0]]
            elif unmatched := [check for check in checks if not any(_selects(check, test) for test in tests)]:
                cause = (
                    errors[0].strip().splitlines()[-1].removeprefix("E").strip() if errors else "no such test"
                )
                results[index] = FailedCheck(
                    "broken", message=f"the check {unmatched[0]} did not run: {cause}"
                )
            elif set(tests) <= set(self.excused):
                results[index] = FailedCheck("broken", message=f"the check {tests[0]} was skipped")
            elif failure := next(filter(None, (self._failure_of(test, records) for test in counted)), None):
                results[index] = failure
            elif not self.postponed.intersection(tests):
                results[index] = None
        return results

    def _failure_of(self, test: str, records: dict[str, Any]) -> FailedCheck | None:
        # An interrupted test is reported as passed with no call stage, so both must be read.
        record, failure = records.get(test, {}), self.failures.get(test)
        outcome, call = record.get("outcome"), record.get("call", {}).get("outcome")
        if outcome in ("passed", "xpassed")[: 1 + self._job.is_ordinary] and call == "passed" and not failure:
            return None
        if failure and (outcome in ("failed", "error", "passed") or self._job.is_ordinary):
            if failure.kind == "broken":
                failure.message = f"the check {test} is broken (line {failure.line}): {failure.message}"
            return failure
        state = outcome if outcome in ("skipped", "xfailed", "xpassed") else "not run to its end"
        return FailedCheck("broken", message=f"the check {test} was {state}")
