"""One problem as the oracle and the marker see it: its plan, its criteria, and the course's code for each."""

from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import Any, NoReturn

from grader.cache import Memo
from grader.compare import Comparer
from grader.course.course import Course
from grader.course.helpers import Helpers, blamed_on
from grader.course.model import Criterion, Example, case_data
from grader.display import literal
from grader.errors import GraderError
from grader.oracle.draws import MAX_DRAWS, Draws, Overrun, Unsupported
from grader.oracle.plans import Answer, answer_of, parameter_names, plan_for
from grader.oracle.reference import reference_work
from grader.sandbox.messages import Message
from grader.sandbox.runner import CaseData
from grader.values import Case, decode

_REMEMBERED_EDITS = 3000


class Question:
    def __init__(self, course: Course, helpers: Helpers, spec_id: str, problem_id: str, seed: int) -> None:
        self.course, self.spec_id, self.id, self.seed = course, spec_id, problem_id, seed
        self.spec = course.spec(spec_id)
        self.problem = self.spec.problems[problem_id]
        self.criteria = self.problem.resolved_criteria()
        self.plan = plan_for(self.spec, self.problem)
        self.observed = self.problem.observed()
        self.parameters = parameter_names(self.problem)
        self.comparer = Comparer(self.problem.tolerance, self.problem.any_order)
        self.edits: Memo[Any] = Memo(_REMEMBERED_EDITS)  # What the shrinker's edited draws led to.
        self._helpers = helpers

    def answer(self, outcome: Message) -> Answer | None:
        return answer_of(outcome, self.plan, self.observed, self.parameters)

    def is_constant(self, criterion: Criterion) -> bool:
        """Whether there is just one input, as for a variable or a function without parameters."""
        problem = self.problem
        has_input = any(example.case() for example in criterion.examples)
        return not (criterion.generator or self.parameters or problem.methods or has_input)

    def draws(self, criterion: Criterion, number: int) -> Draws:
        return Draws(Random(f"{self.seed}/{self.spec_id}/{self.id}/{criterion.name}/{number}"))

    def generate(self, criterion: Criterion, draws: Draws) -> CaseData:
        generator = self.function(criterion.generator) if criterion.generator else None
        try:
            with blamed_on(f"the generator {criterion.generator or 'for ' + self.id}"):
                made = (generator or self._from_annotations)(draws)
                if not isinstance(made, (Case, tuple)):
                    raise TypeError(
                        f"it must return Case(...) or a tuple of arguments, not {literal(made, 60)}"
                    )
                return case_data(made if isinstance(made, Case) else Case(*made))
        except Overrun:
            raise GraderError(
                f"the generator {criterion.generator} drew more than {MAX_DRAWS:,} times"
            ) from None
        except GraderError as error:
            if isinstance(error.__cause__, Unsupported):
                self.fail("signature", str(error.__cause__))
            raise

    @cached_property
    def _from_annotations(self) -> Callable[[Random], Case]:
        from grader.oracle.annotations import Hints, generator_for

        work = reference_work(self.course, self.spec_id)
        return generator_for(self.spec, self.problem, Hints(self.problem, work.sources[work.main]))

    def case(self, data: CaseData) -> Case:
        """A case as the course's own functions receive it, with every variable filled in."""
        return Case(
            *map(decode, data.get("args", ())),
            set={name: decode(value) for name, value in (self.spec.variables | data.get("set", {})).items()},
            input=data.get("input", ()),
            calls=[map(decode, call) for call in data.get("calls", ())],
            times=data.get("times", 1),
        )

    def function(self, dotted: str) -> Callable[..., Any]:
        try:
            return self._helpers.function(dotted)
        except LookupError as error:
            for evidence, place in self._evidence():
                for key in ("generator", "answers", "accept"):
                    if getattr(evidence, key) == dotted:
                        self.course.fail(self.spec_id, (*place, key), str(error))
            self.fail("mistakes", str(error))

    def fail(self, key: str, message: str) -> NoReturn:
        self.course.fail(self.spec_id, ("problems", self.id, key), message)

    def fail_at_example(self, example: Example, message: str) -> NoReturn:
        for evidence, place in self._evidence():
            if example in evidence.examples:
                self.course.fail(
                    self.spec_id, (*place, "examples", evidence.examples.index(example)), message
                )
        self.fail("examples", message)

    def _evidence(self) -> list[Any]:
        from grader.course.rules import evidence_of

        return evidence_of(self.problem, ("problems", self.id))

    def call_text(self, case: CaseData, name: str = "") -> str:
        """One line that says what was run, for a message to the course's author."""
        shown = self.case(case)
        parts = [
            f"{name or self.plan.name or 'the program'}({', '.join(literal(arg, 200) for arg in shown.args)})"
        ]
        parts += [f"{key} = {literal(decode(value), 200)}" for key, value in case.get("set", {}).items()]
        parts += [
            f"{key} {literal(getattr(shown, key), 200)}" for key in ("input", "calls", "times") if key in case
        ]
        return " with ".join(parts)
