"""Run pytest checks in a process of their own, since pytest keeps state from one run to the next."""

import os
import select
import signal
import subprocess
import threading
import time

import msgspec
from msgspec.structs import replace

from grader import cache
from grader.errors import GraderError, WorkerLost
from grader.marking.evidence.checks.job import CHECK_PROBES, CheckJob, CheckResults
from grader.marking.evidence.verdict import FailedCheck, Verdict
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
        failed = FailedCheck(fault.kind, purpose="your file loads", call="loading the file", fault=fault)
        return dict.fromkeys(oracle.checks(question), Verdict.of_check(failed))
    results = run_checks(oracle, job_for(oracle, question, runner, plan))
    for failed in filter(None, results.values()):
        runner.notice(failed.fault)
        runner.require_fair_conditions()
    return {index: Verdict.of_check(failure) if failure else None for index, failure in results.items()}


def job_for(oracle: Oracle, question: Question, runner: Runner, plan: Plan) -> CheckJob:
    course, plan = str(oracle.course.root), replace(plan, probes=CHECK_PROBES)
    return CheckJob(
        course, question.spec_id, str(oracle.seed), oracle.checks(question), plan, runner.surveyed_program()
    )


def run_checks(oracle: Oracle, job: CheckJob) -> CheckResults:
    if job.plan.mistake:
        return _remembered(oracle, job)
    results = _run(oracle, job)
    if any(results.values()):
        # A failure counts against a student only if the reference passes the same check.
        reference = oracle.references.runner(job.spec_id).surveyed_program()
        plain = replace(job.plan, stand_ins=(), muted=(), bans=())
        control = _remembered(oracle, replace(job, program=reference, plan=plain))
        for index, failure in results.items():
            if failure and (fault := control[index]):
                raise GraderError(
                    f"the check {fault.test} fails on the reference: {fault.message or fault.kind}"
                )
    return results


def _remembered(oracle: Oracle, job: CheckJob) -> CheckResults:
    depends_on = ("checks", oracle.course.hash, job.spec_id, job.seed, job.checks, job.plan)
    return cache.remember(depends_on, CheckResults, lambda: _run(oracle, job))


def _run(oracle: Oracle, job: CheckJob) -> CheckResults:
    can_fork = oracle.sandbox.has_server and threading.active_count() == 1 and not is_inside_pytest
    output, code = _in_fork(oracle, job) if can_fork else _in_new_interpreter(job)
    if code < 0:
        oracle.sandbox.close()
        raise WorkerLost(f"the process that ran the checks was ended by signal {-code}")
    try:
        results = msgspec.json.decode(output, type=CheckResults)
    except msgspec.MsgspecError:
        raise GraderError("the checks ended without a report") from None
    for failure in filter(None, results.values()):
        if failure.kind in ("broken", "lost"):
            oracle.sandbox.close()  # A lost worker may mean a lost server.
            raise (WorkerLost if failure.kind == "lost" else GraderError)(failure.message)
    return results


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
            timeout=MAX_CHECK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GraderError(f"the checks ran for more than {MAX_CHECK_SECONDS} s") from None
    return done.stdout, done.returncode
