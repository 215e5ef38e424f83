"""One problem as the oracle and the marker see it: how to call it, and what to observe."""

from functools import partial

from msgspec.structs import replace

from grader.channels.channel import Channel
from grader.channels.distribution import SAMPLES
from grader.channels.output import PRINTS
from grader.channels.registry import channels_for
from grader.course.keys import Example, Match
from grader.course.kinds import (
    CaseCriterion,
    CheckCriterion,
    Class,
    Function,
    NoSubject,
    ResolvedCriterion,
    Scenario,
    Variable,
    WholeProgram,
)
from grader.course.model import Spec
from grader.course.precondition import Precondition
from grader.oracle.key import Answer, ProblemKey
from grader.protocol.prompts import Prompts
from grader.protocol.replies import Outcome
from grader.protocol.requests import Plan, Script, script_key
from grader.results import is_shown


class Question:
    def __init__(self, spec_id: str, spec: Spec, problem_id: str, reference_language: str = "python") -> None:
        self.spec_id, self.spec, self.id = spec_id, spec, problem_id
        self.problem = problem = spec.problems[problem_id]
        self.criteria = list(problem.resolved_criteria)
        self.case_criteria: dict[int, CaseCriterion] = {}  # These two are keyed by the index in `criteria`.
        self.check_criteria: dict[int, CheckCriterion] = {}
        for index, criterion in enumerate(self.criteria):
            if isinstance(criterion, CaseCriterion):
                self.case_criteria[index] = criterion
            elif isinstance(criterion, CheckCriterion):
                self.check_criteria[index] = criterion
        self.signature = problem.called()
        self.parameters = [parameter.name for parameter in problem.parameters()]
        self._make_channels = partial(channels_for, spec, problem, self.parameters, reference_language)
        self.channels = self._make_channels(problem.match or Match())  # A criterion may have its own `match`.
        self._channels_by_match: dict[tuple[str, bool], list[Channel]] = {}
        self.plan = self._plan()
        self._place_examples()
        self.prompts = Prompts()
        # If, like `main`, the code takes nothing and only prints, then to exit is a way to finish.
        self._may_exit = self._observes_only("output") and not (self.parameters or self.plan.methods)

    def _place_examples(self) -> None:
        """Add each of the problem's own examples to one criterion that has cases."""
        if not self.case_criteria:
            return
        homes = list(map(self._home_of, self.problem.examples))
        for example, index in zip(self.problem.examples, homes, strict=True):
            criterion = self.case_criteria[index]
            criterion = replace(criterion, examples=[*criterion.examples, example])
            self.criteria[index] = self.case_criteria[index] = criterion

    def _home_of(self, example: Example) -> int:
        """Return the first criterion whose `requires` admits an example, or else the first of all."""
        first = min(self.case_criteria)
        # For any other criterion, to gain or lose an example would change where its inputs come from.
        varied = [index for index, criterion in self.case_criteria.items() if not self.is_constant(criterion)]
        if first in varied and varied[1:]:
            for index in varied:
                requires = self.problem.criteria[index].requires
                if Precondition(requires, self.spec, self.problem).holds(example.case()):
                    return index
        return first

    def channels_with(self, match: Match, key: ProblemKey | None = None) -> list[Channel]:
        """Return channels that compare text by this rule. The key shows which extra lines are not free."""
        name = repr(match), key is None
        if name not in self._channels_by_match:
            entries = (entry for entries in key or () for entry in entries if not entry.is_contrast)
            answers = [(entry.case, answer) for entry in entries for answer in entry.answers]
            self._channels_by_match[name] = self._make_channels(match, answers)
        return self._channels_by_match[name]

    def learn_prompts(self, key: ProblemKey) -> None:
        """Let the key show which printed lines are answers."""
        self.prompts = Prompts(
            lambda: [
                entry.sample(PRINTS) for entries in key for entry in entries if PRINTS in entry.answers[0]
            ]
        )

    def _observes_only(self, kind: str) -> bool:
        return [channel.probe.kind for channel in self.channels] == [kind]

    def _plan(self) -> Plan:
        problem = self.problem
        plan = Plan(
            seconds=self.spec.time_limit,
            name=next(iter(self.spec.names_of(problem)), ""),
            form="function",
            methods={
                method.name: "order" if problem.compares_with(method) else method.form
                for method in problem.called_methods()
            },
            probes=tuple(channel.probe for channel in self.channels),
            keeps_arguments=problem.keeps_arguments,
            twice=self._observes_only("result"),
            raises=tuple(problem.expected_errors()),
            replace=problem.replace,
            base=problem.base(),
            samples=SAMPLES if problem.random else 0,
        )
        match problem.subject:
            case Function() | Class() | NoSubject():
                return plan
            case Variable():
                return replace(plan, form="variable", twice=False)
            case Scenario(code=code):
                return replace(plan, script=Script(script_key(self.id), tuple(self.parameters), code))
            case WholeProgram():
                return replace(plan, form="program")

    def plan_with_stand_ins(self, helpers: tuple[str, ...]) -> Plan:
        """Return the plan in which the reference does the job of these entries of `uses`."""
        if not helpers:
            return self.plan
        names = self.spec.stood_in_names(self.problem, helpers)
        members = {
            name: {member.name: member.form for member in listed}
            for name, listed in self.spec.class_members().items()
            if name in names
        }
        return replace(self.plan, stand_ins=names, stand_in_members=members)

    def answer(self, outcome: Outcome) -> Answer | None:
        """Return the answer that an outcome gives, or None if the call ended without one."""
        if fault := outcome.fault:
            raised = next((kind for kind in fault.types if kind in self.plan.raises), None)
            if raised and fault.kind in ("exception", "exit"):
                return {"raises": raised}
            is_orderly_exit = fault.kind == "exit" and not outcome.is_last
            if not (self._may_exit and is_orderly_exit):
                return None
        return {channel.name: channel.capture(outcome) for channel in self.channels}

    def refusal(self, answer: Answer) -> str:
        """Return the exception or the channel by which an answer turns its input down, or an empty text."""
        settling = (channel.name for channel in self.channels if channel.settles(answer.get(channel.name)))
        return answer.get("raises") or next(settling, "")

    def is_visible(self, criterion: ResolvedCriterion) -> bool:
        return is_shown(criterion.visibility or self.problem.visibility)

    def is_constant(self, criterion: CaseCriterion) -> bool:
        """Say whether there is just one input, as for a variable or a function without parameters."""
        has_input = any(example.case() for example in criterion.examples)
        return not (criterion.generator or self.parameters or self.plan.methods or has_input)
