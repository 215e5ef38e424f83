"""Run one program in the sandbox, in as many workers as it takes."""

import contextlib
import re
from collections.abc import Callable, Generator, Sequence
from typing import Any

from msgspec.structs import replace

from grader.errors import GraderError, WorkerLost
from grader.sandbox.messages import Definition, Fault, Message, Plan, TopLevel
from grader.sandbox.pool import Needs, Sandbox
from grader.sandbox.program import Loading, Program
from grader.sandbox.worker import Ended, Worker

CaseData = dict[str, Any]
# Answers a worker's question. Raising Ended refuses it and ends the worker.
Responder = Callable[[Message], Any]

_MAX_FATAL_STATEMENTS = 40
_MAX_ENDLESS_STATEMENTS = 5
_RESERVE_BYTES = 2 << 30
_PACKAGE_IMPORT_SECONDS = 10
_STARTS_THREADS = re.compile(r"[Tt]hread|concurrent|asyncio|multiprocessing")


class Findings:
    """What is learnt of a program under one loading, in whichever worker."""

    def __init__(self) -> None:
        self.is_surveyed = False
        self.load_fault: Fault | None = None
        self.loads_only_alone = False
        self.prints_as_it_loads = False
        self.has_met_unloadable_code = False
        self.fatal: dict[tuple[str, int], Fault] = {}  # Statements that end the worker, and so are not run.
        self.survived: dict[tuple[str, int], Fault] = {}  # Those that raise, and the syntax errors.
        self.shortfalls: list[str] = []
        self.silenced: list[tuple[str, int]] = []

    def note(self, fault: Fault | None) -> None:
        if fault and (fault.kind == "syntax" or "ImportError" in fault.types):
            self.has_met_unloadable_code = True

    @property
    def skipped(self) -> list[tuple[str, int, Fault]]:
        return [(*place, fault) for place, fault in sorted((self.survived | self.fatal).items())]


class Runner:
    """Cases share a worker, which is quick but leaves traces, unless the program runs `alone`."""

    def __init__(self, sandbox: Sandbox, program: Program) -> None:
        self.program = program
        self.findings = Findings()
        self._sandbox = sandbox
        self._worker: Worker | None = None
        self._origin = self
        self._reading: Message | None = None

    def alone(self) -> "Runner":
        twin = Runner(self._sandbox, replace(self.program, alone=True))
        twin.findings, twin._origin = self.findings, self._origin
        return twin

    def loaded(self, loading: Loading) -> "Runner":
        other = Runner(self._sandbox, replace(self.program, loading=loading))
        other._origin = self._origin
        return other

    def surveyed_program(self) -> Program:
        """For another process, which then need not find the fatal statements again."""
        self.survey()
        loading = self.program.loading
        return replace(self.program, loading=replace(loading, skip=(*loading.skip, *self.findings.fatal)))

    def cases(
        self, plan: Plan, cases: Sequence[CaseData], respond: Responder | None = None
    ) -> Generator[Message, None, None]:
        """One outcome a case. Stopping early ends the worker, since it has run ahead."""
        if plan.form != "program" and (fault := self.survey()):
            yield from (Message("stopped", fault=fault) for _ in cases)
            return
        is_alone, done = self.program.alone or self.findings.loads_only_alone, 0
        try:
            while done < len(cases):
                batch = cases[done : done + 1] if is_alone else cases[done:]
                request: Any = {"op": "cases", "plan": plan, "cases": batch}
                for case in batch:
                    calls = 2 * (case.get("times", 1) + len(case.get("calls", ())))
                    outcome = self._exchange(request, plan.seconds, respond, calls=calls)
                    request, done = None, done + 1
                    if is_alone:
                        self.close()
                    yield outcome
                    if not self._is_running():
                        break
        finally:
            if done < len(cases):
                self.close()

    def one(self, plan: Plan, case: CaseData, respond: Responder | None = None) -> Message:
        (outcome,) = self.cases(plan, [case], respond)
        return outcome

    def request(self, request: Any, seconds: float, respond: Responder | None = None) -> Message:
        """Send a request about the loaded module, and return the reply, or the reason there will be none."""
        return self._exchange(request, seconds, respond)

    def survey(self) -> Fault | None:
        """Why the module cannot be loaded, if it cannot."""
        findings = self.findings
        while not findings.is_surveyed:
            places: list[tuple[str, int]] = []
            request = {"op": "survey", "plan": Plan(self.program.seconds)}
            outcome = self._exchange(request, self.program.seconds, None, places)
            if outcome.fault or self.program.alone or findings.loads_only_alone:
                self.close()
            if outcome.fault and outcome.kind == "stopped" and places and self._may_skip_another():
                findings.fatal[places[-1]] = outcome.fault
            elif outcome.fault and not (self.program.alone or findings.loads_only_alone):
                findings.loads_only_alone = True
            else:
                if outcome.fault:
                    self.require_fair_conditions()
                findings.is_surveyed, findings.load_fault = True, outcome.fault
                findings.silenced, findings.prints_as_it_loads = outcome.silenced, bool(outcome.printed)
        return findings.load_fault

    def require_fair_conditions(self) -> None:
        """Before a failure counts: had the code all that the handout promises?"""
        if self.findings.shortfalls:
            flags = ", ".join(self.findings.shortfalls)
            raise GraderError(f"the inherited ulimit ({flags}) is below what the spec promises; raise it")
        self._sandbox.require_disk_space()

    def outline(self) -> dict[str, Definition]:
        return self._origin._read().outline

    def top_level(self) -> TopLevel:
        return self._origin._read().top_level

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with contextlib.suppress(WorkerLost):
                worker.stop()

    def _read(self) -> Message:
        """Asked of a worker that has run none of the program, so the answer can be trusted."""
        if self._reading is None:
            with contextlib.closing(Runner(self._sandbox, replace(self.program, preloaded=()))) as fresh:
                self._reading = fresh._exchange({"op": "outline", "plan": Plan(10.0)}, 10.0, None)
        return self._reading

    def _is_running(self) -> bool:
        return self._worker is not None and self._worker.is_running

    def _may_skip_another(self) -> bool:
        fatal = self.findings.fatal.values()
        endless = sum(fault.kind in ("time", "sleep") for fault in fatal)
        return len(fatal) < _MAX_FATAL_STATEMENTS and endless < _MAX_ENDLESS_STATEMENTS

    def _exchange(
        self,
        request: Any,
        seconds: float,
        respond: Responder | None,
        places: list[tuple[str, int]] | None = None,
        calls: int = 0,
    ) -> Message:
        try:
            outcome = self._converse(request, seconds, respond, places, calls)
        except Ended as ending:
            outcome = ending.last
        except BaseException:
            self.close()
            raise
        if outcome.kind == "stopped" or outcome.is_last:
            self.close()
        for file, line, fault in outcome.skipped:
            self.findings.survived.setdefault((file, line), fault)
        self.findings.note(outcome.fault)
        return outcome

    def _converse(
        self,
        request: Any,
        seconds: float,
        respond: Responder | None,
        places: list[tuple[str, int]] | None,
        calls: int,
    ) -> Message:
        """`calls` is how often the worker may say that a new call begins, and so renew its time."""
        if not self._is_running():
            if request is None:
                raise WorkerLost("a worker was stopped while it had work")
            self._start()
        worker, grace = self._worker, _PACKAGE_IMPORT_SECONDS if self.program.allowed else 0
        assert worker
        watch = worker.watch(seconds, grace)
        if request is not None:
            worker.send(request, watch)
        while True:
            message = worker.receive(watch)
            if message.kind in ("reply", "stopped"):
                return message
            if message.kind == "at" and places is not None:
                places[:] = [message.at]
            elif message.kind == "call" and calls:
                watch, calls = worker.watch(seconds, grace), calls - 1
            elif message.kind in ("stand_in", "input") and respond:
                answer = respond(message)
                if message.kind == "input":
                    watch = worker.watch(seconds, grace)
                worker.send(answer, watch)
            else:
                raise Ended("garbled")

    def _start(self) -> None:
        program = self._as_sent()
        has_reserve = program.alone and (
            program.allowed or any(map(_STARTS_THREADS.search, program.sources.values()))
        )
        reserve = _RESERVE_BYTES if has_reserve else 0
        needs = Needs(program.memory, program.seconds, program.allowed, program.preloaded, reserve)
        self._worker = self._sandbox.start(needs)
        self.findings.shortfalls = self._worker.shortfalls
        self._worker.send(program, self._worker.watch(program.seconds))

    def _as_sent(self) -> Program:
        program, loading = self.program, self.program.loading
        is_alone = program.alone or self.findings.loads_only_alone
        return replace(
            program,
            sources={key: text for key, text in program.sources.items() if key not in loading.without},
            files=program.unmentioned | program.files if is_alone else program.files,
            unmentioned={},
            loading=replace(loading, skip=(*loading.skip, *self.findings.fatal)),
            alone=is_alone,
        )
