"""The reference solution, run in the sandbox under the same limits as a student's."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.cache import Memo
from grader.course.course import Course
from grader.errors import GraderError
from grader.oracle.plans import program_for
from grader.sandbox.messages import Fault, Message, Plan
from grader.sandbox.pool import Sandbox
from grader.sandbox.runner import Program, Runner
from grader.sandbox.worker import Ended
from grader.submission.locate import Work, gather
from grader.text import decode_text

_STAND_IN_TIME_FACTOR = 3
_REMEMBERED_OUTCOMES = 20_000
_LARGEST_REMEMBERED = 1500


def reference_work(course: Course, spec_id: str) -> Work:
    files, main = course.files_under("reference"), f"{spec_id}.py"
    if main not in files:
        raise GraderError(f"the course has no reference/{main}")
    return gather(files, main, decode_text(files[main]))


def reference_program(course: Course, spec_id: str) -> Program:
    """With the files of known mistakes, which only ever enter the reference's own workers."""
    problems = course.spec(spec_id).problems.values()
    has_program = any(problem.program for problem in problems)  # Its top level asks for input by design.
    program = program_for(course, spec_id, reference_work(course, spec_id), lenient=has_program)
    helpers = course.files_under("specs")
    for name in {f"{name.partition('.')[0]}.py" for problem in problems for name in problem.mistakes}:
        if name in helpers:
            program.sources = gather(helpers, name, decode_text(helpers[name])).sources | program.sources
    return program


def describe_fault(fault: Fault) -> str:
    place = f" ({fault.frames[-1][0]}:{fault.frames[-1][1]})" if fault.frames else ""
    causes = {
        "time": "it ran out of time",
        "input": "it asked for input, and the case has none left; a generator gives it as Case(input=[...])",
        "missing": f"it does not define {fault.message}",
    }
    name = fault.types[0] if fault.types else fault.kind
    return causes.get(fault.kind, f"{name}: {fault.message}".removesuffix(": ")) + place


class References:
    def __init__(self, course: Course, sandbox: Sandbox) -> None:
        self._course, self._sandbox = course, sandbox
        self._runners: dict[str, Runner] = {}
        self._outcomes: Memo[Message] = Memo(_REMEMBERED_OUTCOMES)

    def runner(self, spec_id: str) -> Runner:
        if spec_id not in self._runners:
            self._runners[spec_id] = Runner(self._sandbox, reference_program(self._course, spec_id))
        return self._runners[spec_id]

    def outcome(self, spec_id: str, plan: Plan, case: dict[str, Any]) -> Message:
        """Students of one class put the same questions, so small answers are remembered."""
        question = (spec_id, plan, case | {"seed": 0} if plan.serving else case)
        return self._outcomes.recall(
            question, lambda: self.runner(spec_id).one(plan, case), _is_worth_keeping
        )

    def standing_in(self, spec_id: str, plan: Plan) -> "StandIn":
        return StandIn(partial(self.outcome, spec_id), tuple(self._course.spec(spec_id).variables), plan)


def _is_worth_keeping(outcome: Message) -> bool:
    return not outcome.drew and len(msgspec.json.encode(outcome)) < _LARGEST_REMEMBERED


class StandIn:
    """Answers a student's worker when it calls one of the functions that the plan stands in for."""

    def __init__(
        self, ask: Callable[[Plan, dict[str, Any]], Message], variables: tuple[str, ...], plan: Plan
    ) -> None:
        self._ask = ask
        self._allowed = plan.stand_ins
        self._plan = Plan(
            plan.seconds,
            returns=True,
            prints=True,
            args=True,
            watch=variables,
            serving=True,
            replace=plan.replace,
        )
        self._spent = 0.0
        self._calls = 0
        self.called: set[str] = set()

    def renew(self) -> None:
        """Each of the student's calls has its own allowance of the reference's time."""
        self._spent = 0.0

    def respond(self, request: Message) -> dict[str, Any]:
        if request.kind != "stand_in" or request.name not in self._allowed:
            raise Ended("garbled")
        self._calls += 1
        self.called.add(request.name)
        variables = {name: data for name, data in request.left.items() if name in self._plan.watch}
        case = {"args": request.args, "kwargs": request.kwargs, "set": variables, "seed": self._calls}
        outcome = self._ask(replace(self._plan, name=request.name), case)
        self._spent += outcome.cpu
        fault = outcome.fault
        if fault and fault.kind == "missing" and fault.message == request.name:
            raise GraderError(f"the reference does not define {request.name}")
        if outcome.kind == "stopped" or self._spent > self._plan.seconds * _STAND_IN_TIME_FACTOR:
            raise Ended("time")
        return {
            "value": outcome.value,
            "printed": outcome.printed,
            "left": outcome.left,
            "args": outcome.args,
            "raises": fault.types if fault else [],
            "message": fault.message if fault else "",
        }
