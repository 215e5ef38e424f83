"""Tests that the student wrote must pass on right versions of a module, and fail on faulty ones.

The tests run in one worker and the version in another, with calls passed between them. So a test can tell two
versions apart only by what they do. JUnit's tests cannot be parted from the code that they test.
"""

import contextlib
import io
import re
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.check_files import is_junit
from grader.course.folder import CODE_SUFFIX
from grader.course.kinds import StudentTestCriterion
from grader.display import one_line
from grader.errors import GraderError
from grader.marking.evidence.checks.comparison_allowlist import ComparisonAllowlist
from grader.marking.evidence.checks.junit import framework_of
from grader.marking.evidence.checks.junit_steps import failure_of, follow, request_for
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.checks.surroundings import NoSurroundings
from grader.marking.evidence.verdict import FailedCheck, Verdict
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.protocol.replies import Fault
from grader.protocol.requests import Loading, Plan, TestSuite
from grader.sandbox.runner import Runner
from grader.text import decode_python, decode_text

LIMITS_PER_RUN = 10  # All of the tests together have this many times the time limit.


class TestRun(NamedTuple):
    passed: int
    failure: str = ""  # It names the first test that failed, with its message.
    fault: Fault | None = None  # It says why the run did not finish.

    @property
    def has_failed(self) -> bool:
        return bool(self.failure or self.fault)


class StudentTests:
    """This is the `Evidence` of a criterion that the student's own tests win."""

    def __init__(self, oracle: Oracle, question: Question, runner: Runner) -> None:
        self._verdicts = cache(partial(_verdicts, oracle, question, runner))

    def verdict(self, index: int) -> Verdict | None:
        return self._verdicts()[index]

    def stand_ins_called(self) -> set[str]:
        return set()


def _verdicts(oracle: Oracle, question: Question, runner: Runner) -> dict[int, Verdict | None]:
    """Return a verdict for each criterion. One is unchecked if the course folder lacks its versions."""
    right, indexes = question.problem.passes_on, range(len(question.criteria))
    if not is_junit(right[0]) and (fault := runner.survey()):
        return dict.fromkeys(indexes, Verdict.of_load(fault))
    held = oracle.course.files_under("specs")
    run_on = partial(_run_junit if is_junit(right[0]) else _run, oracle, question, runner)
    for name in filter(held.__contains__, right):
        run = run_on(held[name], name)
        if run.has_failed or not run.passed:
            runner.require_fair_conditions()
            return dict.fromkeys(
                indexes, Verdict.of_check(_failure_on_right_version(run, right[0], name == right[0]))
            )
    verdicts: dict[int, Verdict | None] = {}
    for index, criterion in enumerate(question.criteria):
        assert isinstance(criterion, StudentTestCriterion)
        if not held.keys() >= {*right, *criterion.fails_on}:
            verdicts[index] = Verdict("unchecked")
        elif all(run_on(held[name], name).has_failed for name in criterion.fails_on):
            verdicts[index] = None
        else:
            summary = f"Your tests all pass on a faulty {right[0]}"
            if criterion.name:
                summary += f": {criterion.name}"
            verdicts[index] = Verdict.of_check(FailedCheck("check", test=criterion.name, summary=summary))
    return verdicts


def _failure_on_right_version(run: TestRun, module: str, is_given: bool) -> FailedCheck:
    if run.fault:
        tool = "JUnit" if is_junit(module) else "pytest"
        return FailedCheck(run.fault.kind, purpose="your tests finish", call=tool, fault=run.fault)
    if not run.failure:
        message = "pytest runs the functions whose names begin with test_."
        if is_junit(module):
            message = "JUnit runs the methods that have @Test before them."
        return FailedCheck("check", summary="No test was run", message=message)
    which = f"the given {module}" if is_given else f"a right {module} that is written in another way"
    return FailedCheck("check", summary=f"A test fails on {which}", message=run.failure, is_verbatim=True)


def _run(oracle: Oracle, question: Question, runner: Runner, source: bytes, name: str) -> TestRun:
    main = question.problem.passes_on[0]
    module, seconds = main.removesuffix(CODE_SUFFIX), question.spec.time_limit
    given = {key: text for key, text in runner.program.sources.items() if key in question.spec.files}
    program = replace(
        runner.language.toolchain.program(
            oracle.course, question.spec_id, runner.language.finder.gather({}, main, "")
        ),
        name=module,
        sources=given | {main: decode_python(source)},
    )
    folder = str(oracle.course.root)
    lending, allowlist = Lending(folder, relays=True), ComparisonAllowlist(folder, None)
    lenient = replace(runner.surveyed_program(), seconds=seconds * LIMITS_PER_RUN)
    with (
        contextlib.closing(runner.of(program).alone()) as version_runner,
        contextlib.closing(runner.of(lenient).alone()) as test_runner,
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        if fault := version_runner.survey():
            raise GraderError(f"specs/{name} cannot be loaded: {fault.text()}")
        version = Link(version_runner, Plan(seconds), None, lending, allowlist, NoSurroundings()).load(0)
        names = _public_definitions(given[main])
        if absent := [definition for definition in names if not hasattr(version, definition)]:
            raise GraderError(f"specs/{name} does not define {absent[0]}, as specs/{main} does")
        lent = tuple((definition, getattr(version, definition)) for definition in names)
        tests = Link(test_runner, Plan(lenient.seconds), None, lending, allowlist, NoSurroundings())
        try:
            match tests.ask("run_tests", tests.load(0), module, lent):
                case (int(passed), str(failure)):
                    return TestRun(passed, "\n".join(one_line(line, 200) for line in failure.split("\n")))
            return TestRun(0, fault=Fault("garbled"))
        except BaseException as error:
            if not (origin := tests.origin_of(error)):
                raise
            return TestRun(0, fault=origin.fault)


def _run_junit(oracle: Oracle, question: Question, runner: Runner, source: bytes, name: str) -> TestRun:
    """A version and the tests share a JVM, in which the version has the given one's name."""
    framework, main = framework_of(runner), question.problem.passes_on[0]
    given = {key: text for key, text in runner.program.sources.items() if key in question.spec.files}
    version = replace(
        runner.program, main=main, sources=given | {main: decode_text(source)}, loading=Loading()
    )
    classes = framework.classes_of(version.sources)
    own = framework.tests_among(runner.program.sources, classes)
    framework.require_libraries(version, {})
    tested = runner.of(framework.with_suite(version, TestSuite(own, classes)))
    built = tested.built()
    assert built and built.tests
    if built.fault:
        raise GraderError(f"specs/{name} cannot be compiled: {built.fault.message}")
    if built.tests.errors:
        return TestRun(0, fault=built.tests.errors[0])
    roots = {owner: owner.rpartition(".")[2] for owner in framework.classes_of(own)}
    request = request_for(Plan(question.spec.time_limit), built.tests, roots, oracle.seed)
    request.hides_code = True
    seen = follow(tested, request, is_enough=lambda step: step.step in ("failed", "broke"))
    for test, step in (seen.ended | seen.broken).items():
        if step.step in ("failed", "broke"):
            failure = failure_of(step, test, "", {})
            if failure.fault and (failure.kind != "exception" or failure.fault.refused):
                return TestRun(0, fault=failure.fault)
            return TestRun(0, f"{test}: {failure.fault.text() if failure.fault else failure.message}")
    return TestRun(sum(step.step == "passed" for step in seen.ended.values()))


def _public_definitions(source: str) -> list[str]:
    """Only the given module's names are lent, as any other name would tell the versions apart."""
    return re.findall(r"^(?:def|class) +([^\W_]\w*)", source, re.MULTILINE)
