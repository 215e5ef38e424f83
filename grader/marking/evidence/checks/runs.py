"""Run pytest checks in a process of their own, since pytest keeps state from one run to the next."""

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from grader import cache
from grader.course.check_files import file_of, our_fixtures_in
from grader.errors import GraderError, WorkerLost
from grader.marking.evidence.checks.job import CHECK_PROBES, CheckJob, CheckResults, CheckRun
from grader.marking.evidence.verdict import Verdict
from grader.oracle.key import Control
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.protocol.requests import Plan
from grader.sandbox import launch
from grader.sandbox.runner import Runner

MAX_CHECK_SECONDS = 900
is_inside_pytest = False  # Set by the pytest plugin: a fork would inherit that run's state.


def check_verdicts(
    oracle: Oracle, question: Question, runner: Runner, plan: Plan
) -> dict[int, Verdict | None]:
    """By criterion. Each test has a new worker, so its failure needs no confirming."""
    if fault := runner.survey():
        return dict.fromkeys(oracle.checks(question), Verdict.of_load(fault))
    results = run_checks(oracle, job_for(oracle, question, runner, plan))
    for failed in filter(None, results.values()):
        runner.notice(failed.fault)
        runner.require_fair_conditions()
    return {index: Verdict.of_check(failure) if failure else None for index, failure in results.items()}


def job_for(oracle: Oracle, question: Question, runner: Runner, plan: Plan) -> CheckJob:
    course, plan = str(oracle.course.root), replace(plan, probes=CHECK_PROBES)
    job = CheckJob(
        course, question.spec_id, str(oracle.seed), oracle.checks(question), plan, runner.surveyed_program()
    )
    return replace(job, control=oracle.control(question))


def run_checks(oracle: Oracle, job: CheckJob) -> CheckResults:
    """Ordinary files and those that take our fixtures are run apart. A criterion keeps its first failure."""
    results: CheckResults = dict.fromkeys(job.checks)
    for part in _parts(oracle, job):
        results |= {index: each for index, each in _judged(oracle, part).items() if not results[index]}
    return results


def control_for(oracle: Oracle, job: CheckJob) -> Control:
    """For a kit to keep."""
    controls = [_control_run(oracle, part).control for part in _parts(oracle, job)]
    return Control(
        [site for each in controls for site in each.sites],
        [name for each in controls for name in each.names],
        [test for each in controls for test in each.excused],
        max(each.most_uses for each in controls),
    )


def _parts(oracle: Oracle, job: CheckJob) -> Iterator[CheckJob]:
    for is_ordinary in (False, True):
        chosen = {
            index: [
                each
                for each in checks
                if is_ordinary != bool(our_fixtures_in(oracle.course.specs_folder / file_of(each)))
            ]
            for index, checks in job.checks.items()
        }
        if any(chosen.values()):
            yield replace(
                job, checks={index: each for index, each in chosen.items() if each}, is_ordinary=is_ordinary
            )


def _judged(oracle: Oracle, job: CheckJob) -> CheckResults:
    """A failure counts against a student only if the reference passes the same check."""
    if job.control:
        return _to_the_end(oracle, job)
    # Most files with fixtures compare no objects, and a right answer then needs no run of the reference.
    first = None if job.is_ordinary else _once(oracle, replace(job, control=Control()))
    if first and not first.control.sites and not any(first.results.values()):
        return first.results
    reference = _control_run(oracle, job)
    if first and not set(first.control.sites) & set(reference.control.sites):
        results = first.results
    else:
        _require_sound(reference, job.checks if job.is_ordinary else ())
        results = _to_the_end(oracle, replace(job, control=reference.control))
    _require_sound(reference, [index for index, failure in results.items() if failure])
    return results


def _require_sound(reference: CheckRun, criteria: Iterable[int]) -> None:
    for fault in filter(None, map(reference.results.get, criteria)):
        line = f" (line {fault.line})" if fault.line else ""
        reason = f"\nIt cannot work across the sandbox's wall: {fault.obstacle}." if fault.obstacle else ""
        raise GraderError(
            f"the check {fault.test} fails on the reference{line}: {fault.message or fault.kind}{reason}"
        )


def _control_run(oracle: Oracle, job: CheckJob) -> CheckRun:
    program = oracle.references.runner(job.spec_id).surveyed_program()
    plan = replace(job.plan, stand_ins=(), muted=(), bans=(), mistake=None, lists=False)
    return _remembered(oracle, replace(job, program=program, plan=plan, control=None, audits=False))


def _to_the_end(oracle: Oracle, job: CheckJob) -> CheckResults:
    results: CheckResults = {}
    while left := {index: checks for index, checks in job.checks.items() if index not in results}:
        if not (found := _once(oracle, replace(job, checks=left)).results):
            raise GraderError("the checks ended without a result")
        results |= found
    return results


def _once(oracle: Oracle, job: CheckJob) -> CheckRun:
    return _remembered(oracle, job) if job.plan.mistake else _run(oracle, job)


def _remembered(oracle: Oracle, job: CheckJob) -> CheckRun:
    depends_on = ("checks", oracle.course.hash, job.spec_id, job.seed, job.checks, job.plan, job.control)
    return cache.remember(depends_on, CheckRun, lambda: _run(oracle, job))


def _run(oracle: Oracle, job: CheckJob) -> CheckRun:
    can_fork = oracle.sandbox.has_server and threading.active_count() == 1 and not is_inside_pytest
    output, code = _in_fork(oracle, job) if can_fork else _in_new_interpreter(job)
    if code < 0:
        oracle.sandbox.close()
        raise WorkerLost(f"the process that ran the checks was ended by signal {-code}")
    try:
        run = msgspec.json.decode(output, type=CheckRun)
    except msgspec.MsgspecError:
        raise GraderError("the checks ended without a report") from None
    for failure in filter(None, run.results.values()):
        if failure.kind in ("broken", "lost"):
            oracle.sandbox.close()  # A lost worker may mean a lost server.
            raise (WorkerLost if failure.kind == "lost" else GraderError)(failure.message)
    return run


def _in_fork(oracle: Oracle, job: CheckJob) -> tuple[bytes, int]:
    from grader.marking.evidence.checks.session import serve  # pytest is slow to import.

    incoming, outgoing = os.pipe()
    parent = os.getpid()
    if not (pid := os.fork()):
        try:
            with oracle.sandbox.borrowed() as sandbox:
                serve(job, oracle.course, sandbox, outgoing, parent)
        finally:
            os._exit(0)
    os.close(outgoing)
    output, deadline = b"", time.monotonic() + MAX_CHECK_SECONDS
    try:
        while select.select([incoming], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (chunk := os.read(incoming, 1 << 16)):
                break
            output += chunk
        else:
            raise GraderError(f"the checks ran for more than {MAX_CHECK_SECONDS} s")
    except BaseException:
        os.kill(pid, signal.SIGKILL)
        raise
    finally:
        os.close(incoming)
        status = os.waitpid(pid, 0)[1]
    return output, os.waitstatus_to_exitcode(status)


def _in_new_interpreter(job: CheckJob) -> tuple[bytes, int]:
    try:
        done = subprocess.run(
            launch.trusted_command("grader.marking.evidence.checks.session"),
            input=msgspec.json.encode(job),
            capture_output=True,
            env=os.environ | {"PYTHONUTF8": "1"},  # As the worker reads and writes the files that they share.
            timeout=MAX_CHECK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GraderError(f"the checks ran for more than {MAX_CHECK_SECONDS} s") from None
    return done.stdout, done.returncode
