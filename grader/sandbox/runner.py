"""Run one program in the sandbox, in as many workers as it takes."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError, WorkerLost
from grader.sandbox.messages import Definition, Fault, Message, Plan
from grader.sandbox.pool import Sandbox
from grader.sandbox.worker import BLOCKED, Ended, Worker

CaseData = dict[str, Any]
# Answers a worker's question. Raising Ended refuses it and ends the worker.
Responder = Callable[[Message], Any]

_MAX_FATAL_STATEMENTS = 40
_MAX_ENDLESS_STATEMENTS = 5


class Program(Struct):
    """A module with its helpers and data files, and what the spec says of it."""

    name: str
    main: str
    sources: dict[str, str]
    files: dict[str, str]  # Bytes as Latin-1, which JSON can carry.
    variables: dict[str, Any]
    records: dict[str, dict[str, Any]]
    callables: list[str]
    procedures: list[str]
    lenient: bool
    seconds: float
    memory: int
    allowed: tuple[str, ...]
    skip: list[tuple[str, int]] = []


class Runner:
    def __init__(self, sandbox: Sandbox, program: Program) -> None:
        self.program = program
        self._sandbox = sandbox
        self._worker: Worker | None = None
        self._fatal: list[tuple[str, int, Fault]] = []
        self._survived: list[tuple[str, int, Fault]] = []
        self._load_fault: Fault | None = None
        self._is_surveyed = False
        self._reading: Message | None = None

    @property
    def skipped(self) -> list[tuple[str, int, Fault]]:
        """The top-level statements that loading passes over, and the syntax errors."""
        return sorted(self._fatal + self._survived, key=lambda entry: entry[:2])

    def cases(
        self, plan: Plan, cases: Sequence[CaseData], respond: Responder | None = None
    ) -> Generator[Message, None, None]:
        """One outcome a case. Stopping early ends the worker, since it has run ahead."""
        done, retried = 0, -1
        try:
            while done < len(cases):
                request: Any = {"op": "cases", "plan": plan, "cases": cases[done:]}
                while done < len(cases):
                    outcome = self.request(request, plan.seconds, respond, plan.form != "program")
                    request = None
                    if outcome.fault == BLOCKED and outcome.kind == "stopped" and retried != done:
                        retried = done  # The wall clock is not proof, so the case gets a second try.
                        break
                    done += 1
                    yield outcome
                    if not self._is_running():
                        break
        finally:
            if done < len(cases):
                self.close()

    def one(self, plan: Plan, case: CaseData, respond: Responder | None = None) -> Message:
        (outcome,) = self.cases(plan, [case], respond)
        return outcome

    def request(
        self, request: Any, seconds: float, respond: Responder | None = None, as_module: bool = True
    ) -> Message:
        """Send a request, if any, and return the reply, or the reason there will be none."""
        if request is not None and as_module:
            self.prepare()
        if as_module and self._load_fault:
            return Message("stopped", fault=self._load_fault)
        return self._exchange(request, seconds, respond)

    def prepare(self) -> None:
        """Find the statements to skip, so that a copy of `program` need not find them again."""
        if not (self._is_running() and self._is_surveyed):
            self._survey()

    def outline(self) -> dict[str, Definition]:
        return self._read().outline

    def trial_lines(self) -> list[int]:
        return self._read().trials

    def without_trials(self) -> "Runner":
        skip = [*self.program.skip, *((self.program.main, line) for line in self.trial_lines())]
        return Runner(self._sandbox, replace(self.program, skip=skip))

    def _read(self) -> Message:
        """Asked of a worker that has run none of the program, so the answer can be trusted."""
        if self._reading is None:
            with contextlib.closing(Runner(self._sandbox, self.program)) as fresh:
                self._reading = fresh._exchange({"op": "outline", "plan": Plan(10.0)}, 10.0, None)
        return self._reading

    def close(self) -> None:
        worker, self._worker, self._is_surveyed = self._worker, None, False
        if worker:
            with contextlib.suppress(WorkerLost):
                worker.stop()

    def _is_running(self) -> bool:
        return self._worker is not None and self._worker.is_running

    def _survey(self) -> None:
        """Load the module until no top-level statement ends the worker, skipping each that does."""
        while not self._load_fault:
            places: list[tuple[str, int]] = []
            request = {"op": "survey", "plan": Plan(self.program.seconds)}
            outcome = self._exchange(request, self.program.seconds, None, places)
            if not outcome.fault:
                self._survived, self._is_surveyed = outcome.skipped, True
                return
            self.close()
            endless = sum(fault.kind in ("time", "sleep") for _, _, fault in self._fatal)
            has_room = len(self._fatal) < _MAX_FATAL_STATEMENTS and endless < _MAX_ENDLESS_STATEMENTS
            if outcome.kind == "stopped" and places and self.program.lenient and has_room:
                self._fatal.append((*places[-1], outcome.fault))
                self.program.skip.append(places[-1])
            else:
                self._load_fault = outcome.fault

    def _exchange(
        self, request: Any, seconds: float, respond: Responder | None, places: list[Any] | None = None
    ) -> Message:
        try:
            outcome = self._converse(request, seconds, respond, places)
        except Ended as ending:
            outcome = ending.last
        except BaseException:
            self.close()
            raise
        if outcome.kind == "stopped":
            self.close()
        if outcome.fault and "[Errno 28]" in outcome.fault.message and self._sandbox.is_disk_full():
            self.close()
            raise GraderError("the disk that holds the scratch folders is full")
        return outcome

    def _converse(
        self, request: Any, seconds: float, respond: Responder | None, places: list[Any] | None
    ) -> Message:
        if not self._is_running():
            if request is None:
                raise WorkerLost("a worker was stopped while it had work")
            self._is_surveyed = False
            self._worker = self._sandbox.start(self.program.memory, self.program.allowed)
            self._worker.send(self.program, self._worker.watch(self.program.seconds))
        worker = self._worker
        assert worker
        watch = worker.watch(seconds)
        if request is not None:
            worker.send(request, watch)
        while True:
            message = worker.receive(watch)
            if message.kind in ("reply", "stopped"):
                return message
            if message.kind == "at" and places is not None:
                places[:] = [message.at]
            elif message.kind in ("stand_in", "input") and respond:
                answer = respond(message)
                if message.kind == "input":
                    watch = worker.watch(seconds)
                worker.send(answer, watch)
            else:
                raise Ended("garbled")
