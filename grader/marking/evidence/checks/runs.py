"""Run pytest checks in a process of their own, since pytest keeps state from one run to the next."""

import threading
from collections.abc import Iterator
from functools import partial
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from grader import cache, child_process
from grader.course.check_files import file_of, is_junit, our_fixtures_in
from grader.errors import GraderError, WorkerLost
from grader.marking.evidence.checks import junit
from grader.marking.evidence.checks.credit import criterion_results, unsound
from grader.marking.evidence.checks.job import CHECK_PROBES, CheckJob, CheckRun, ChecksOf, TestResult
from grader.marking.evidence.verdict import FailedCheck, Verdict
from grader.oracle.key import Control
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.protocol.requests import Plan
from grader.sandbox.runner import Runner

MAX_CHECK_SECONDS = 900
is_inside_pytest = False  # The pytest plugin sets this, as a fork would inherit that run's state.

# The problems of one file share a run of their tests, so it is kept for as long as the file's runner.
_finished_runs: WeakKeyDictionary[Runner, dict[str, CheckRun]] = WeakKeyDictionary()


def check_verdicts(
    oracle: Oracle, question: Question, runner: Runner, plan: Plan, audits: bool = False
) -> dict[int, Verdict | None]:
    """Return a verdict for each criterion. The tests have a new worker, so a failure needs no confirming."""
    checks, runs = oracle.checks(question), []
    if _has_pytest(checks):
        fault = runner.survey()
        job = replace(_job_for(oracle, question, runner, plan), audits=audits, is_importable=not fault)
        if fault and not _uses_file(oracle, job, runner):
            return dict.fromkeys(checks, Verdict.of_load(fault))
        runs = [_run_in_suite(oracle, part, runner) for part in _parts(oracle, job)]
    runs += junit.student_runs(oracle, question, runner, plan)
    marks = [criterion.marks for criterion in question.criteria]
    verdicts: dict[int, Verdict | None] = {}
    for index, failure in criterion_results(checks, marks, _merged(runs)).items():
        if failure and failure.kind == "broken":
            raise GraderError(failure.message)
        if failure and failure.earned and checks[index] != question.check_criteria[index].checks:
            failure = None  # Only some of its tests are at hand, so their share is unknown.
        verdicts[index] = Verdict.of_check(failure) if failure else None
    return verdicts


def _has_pytest(checks: dict[int, list[str]]) -> bool:
    return not all(is_junit(check) for own in checks.values() for check in own)


def _uses_file(oracle: Oracle, job: CheckJob, runner: Runner) -> bool:
    """Say whether the tests read or run the file. They may then pass though it cannot simply be imported."""
    if not runner.language.shares_objects_with_checks:
        return False
    return any(_control_of(oracle, part).uses_file for part in _parts(oracle, job))


def _control_of(oracle: Oracle, job: CheckJob) -> Control:
    return job.control or _sound_reference_run(oracle, job, oracle.checks).control


def _job_for(oracle: Oracle, question: Question, runner: Runner, plan: Plan) -> CheckJob:
    return CheckJob(
        str(oracle.course.root),
        question.spec_id,
        str(oracle.seed),
        oracle.checks(question),
        replace(plan, probes=CHECK_PROBES),
        runner.surveyed_program(),
        [criterion.marks for criterion in question.criteria],
        test_files=question.spec.test_files,
        control=oracle.control(question),
    )


def control_for(oracle: Oracle, question: Question, checks_of: ChecksOf) -> Control:
    """Return what is needed to run the checks that `checks_of` picks where there is no reference."""
    job = _job_for(oracle, question, oracle.references.runner(question.spec_id), question.plan)
    parts = _parts(oracle, replace(job, checks=checks_of(question)))
    runs = [_sound_reference_run(oracle, part, checks_of) for part in parts]
    return _merged([*runs, *junit.visible_reference_runs(oracle, question, checks_of)]).control


def reference_results(oracle: Oracle, spec_id: str) -> dict[str, TestResult]:
    """Run all of a spec's pytest checks on the reference, without the cache, and return how each ended."""
    questions, runner = list(oracle.questions(spec_id).values()), oracle.references.runner(spec_id)
    suite = [checks for question in questions for checks in oracle.checks(question).values()]
    job = _of_whole_suite(_job_for(oracle, questions[0], runner, questions[0].plan), suite)
    job = replace(job, is_importable=not runner.survey(), control=None)
    return _merged([_run_to_the_end(oracle, part) for part in _parts(oracle, job)]).results


def _merged(runs: list[CheckRun]) -> CheckRun:
    merged = CheckRun()
    for run in runs:
        merged.collected += run.collected
        merged.results |= run.results
        merged.unimportable |= run.unimportable
        merged.collection_error = merged.collection_error or run.collection_error
        merged.control.sites += run.control.sites
        merged.control.names += run.control.names
        merged.control.excused += run.control.excused
        merged.control.suite += run.control.suite
        merged.control.tests |= run.control.tests
        merged.control.classes += run.control.classes
        merged.control.plain_names += run.control.plain_names
        merged.control.uses_file |= run.control.uses_file
        merged.control.is_script |= run.control.is_script
        merged.control.most_uses = max(merged.control.most_uses, run.control.most_uses)
    return merged


def _parts(oracle: Oracle, job: CheckJob) -> Iterator[CheckJob]:
    """Files that take our fixtures are run apart from the others, since `import` gives them the reference."""
    for takes_fixtures in (True, False):
        part = replace(job, takes_fixtures=takes_fixtures)
        chosen = {index: _in_part(oracle, part, checks) for index, checks in job.checks.items()}
        if any(chosen.values()):
            yield replace(part, checks={index: checks for index, checks in chosen.items() if checks})


def _in_part(oracle: Oracle, part: CheckJob, checks: list[str]) -> list[str]:
    """Return those of the checks whose files are of the same kind as the part's."""
    folder = oracle.course.specs_folder
    return [
        check
        for check in checks
        if not is_junit(check) and bool(our_fixtures_in(folder / file_of(check))) == part.takes_fixtures
    ]


def _run_in_suite(oracle: Oracle, job: CheckJob, runner: Runner) -> CheckRun:
    """Run a problem's tests on the student's code, among the same tests as on the reference."""
    control = _control_of(oracle, job)
    suite = [own for checks in control.suite if (own := _in_part(oracle, job, checks))]
    plan = job.plan
    if plan.stand_ins or plan.muted or plan.bans or plan.mistake or plan.stubs or not suite:
        job = replace(job, alongside=[check for checks in suite for check in checks])
    else:
        job = _of_whole_suite(job, suite)
    return _student_run(oracle, replace(job, control=control), runner)


def _of_whole_suite(job: CheckJob, suite: list[list[str]]) -> CheckJob:
    """Return a job that is the same for every problem of the suite, so that it is run once."""
    plan = Plan(job.plan.seconds, probes=CHECK_PROBES, replace=job.plan.replace)
    return replace(job, checks=dict(enumerate(suite)), plan=plan, marks=[])


def _sound_reference_run(oracle: Oracle, job: CheckJob, checks_of: ChecksOf) -> CheckRun:
    """Find a suite in which the reference passes a problem's tests, and note it in the run's control."""
    failures: list[FailedCheck] = []
    for suite in _possible_suites(oracle, job, checks_of):
        run = _reference_run(oracle, job, suite)
        found = list(filter(None, criterion_results(job.checks, job.marks, run).values()))
        if not found:
            return replace(run, control=replace(run.control, suite=suite))
        failures += found
    raise unsound(failures[0])


def _possible_suites(oracle: Oracle, job: CheckJob, checks_of: ChecksOf) -> Iterator[list[list[str]]]:
    """Yield the sets of tests that a problem's own may be run with, best first.

    Tests that import the module share it, so the first choice is every such test that the spec names. One
    may also need a test that the spec leaves out, or may have been written for a module of its own.
    """
    if not job.takes_fixtures:
        named = [
            own
            for question in oracle.questions(job.spec_id).values()
            if question.plan.replace == job.plan.replace
            for checks in checks_of(question).values()
            if (own := _in_part(oracle, job, checks))
        ]
        yield named
        yield [*named, sorted({file_of(check) for check in job.all_checks()})]
    yield list(job.checks.values())


def _reference_run(oracle: Oracle, job: CheckJob, suite: list[list[str]]) -> CheckRun:
    job, runner = _of_whole_suite(job, suite), oracle.references.runner(job.spec_id)
    job = replace(job, program=runner.surveyed_program(), is_importable=not runner.survey())
    return _cached_run(oracle, replace(job, control=None, audits=False))


def _student_run(oracle: Oracle, job: CheckJob, runner: Runner) -> CheckRun:
    if job.plan.mistake:
        return _cached_run(oracle, job)
    finished, key = _finished_runs.setdefault(runner, {}), cache.digest(msgspec.json.encode(job))
    if key not in finished:
        run = _run_to_the_end(oracle, job)
        for failure in run.failures():
            runner.notice(failure.fault)
        if run.failures() or any(result.score is not None for result in run.results.values()):
            runner.require_fair_conditions()
        finished[key] = run
    return finished[key]


def _cached_run(oracle: Oracle, job: CheckJob) -> CheckRun:
    inputs = (job.spec_id, job.seed, job.checks, job.alongside, job.plan, job.control)
    depends_on = ("checks", oracle.course.hash, oracle.runtime(job.spec_id), inputs)
    return cache.remember(depends_on, CheckRun, lambda: _run_to_the_end(oracle, job))


def _run_to_the_end(oracle: Oracle, job: CheckJob) -> CheckRun:
    """A hang takes the module's state with it, so the other tests are run again from the first."""
    while (run := _run(oracle, job)).is_cut_short:
        if (run.stoppers, run.unimportable) == (job.earlier.stoppers, job.earlier.unimportable):
            raise GraderError("the checks ended without a result")
        job = replace(job, earlier=run)
    return run


def _run(oracle: Oracle, job: CheckJob) -> CheckRun:
    files = oracle.course.given_files(job.spec_id) | oracle.course.listed_files(job.spec_id, job.test_files)
    try:
        with child_process.working_folder(files) as folder:
            run = _run_in_child(oracle, job, folder)
        for failure in run.failures():
            if failure.kind == "lost":
                raise WorkerLost(failure.message)
    except GraderError:
        oracle.sandbox.close()  # The server may be lost too, or may still hold the child's workers.
        raise
    return run


def _run_in_child(oracle: Oracle, job: CheckJob, folder: str) -> CheckRun:
    what = "running the checks"
    if not oracle.sandbox.has_server or threading.active_count() > 1 or is_inside_pytest:
        return child_process.call_in_new_interpreter(
            f"{__package__}.session:run_in_new_interpreter",
            job,
            folder,
            oracle.sandbox.is_hurried,
            returns=CheckRun,
            what=what,
            seconds=MAX_CHECK_SECONDS,
            environment={"PYTHONUTF8": "1"},  # The worker has this too, and they share files.
        )
    from grader.marking.evidence.checks.session import run_in_fork  # pytest is slow to import.

    work = partial(run_in_fork, job, folder, oracle.course, oracle.sandbox)
    return child_process.call_in_fork(work, returns=CheckRun, what=what, seconds=MAX_CHECK_SECONDS)
