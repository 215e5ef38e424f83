"""One problem as the oracle and the marker see it: how to call it, and what to observe."""

from grader.channels.distribution import SAMPLES
from grader.channels.registry import channels_for
from grader.course.model import Criterion, Spec
from grader.course.signature import Signature
from grader.oracle.key import Answer
from grader.protocol.replies import Outcome
from grader.protocol.requests import Form, Plan, Script, script_key
from grader.results import is_shown


class Question:
    def __init__(self, spec_id: str, spec: Spec, problem_id: str, reference_language: str = "python") -> None:
        self.spec_id, self.spec, self.id = spec_id, spec, problem_id
        self.problem = problem = spec.problems[problem_id]
        self.criteria = problem.resolved_criteria()
        self.signature = problem.called()
        self.parameters = [each.name for each in self.signature.parameters] if self.signature else []
        self.channels = channels_for(spec, problem, self.parameters, reference_language)
        kinds = [channel.probe.kind for channel in self.channels]
        is_variable = self.signature is not None and self.signature.is_variable
        # Like `main`, it takes nothing and only prints, so to exit is a way to finish.
        self._may_exit = kinds == ["output"] and not (self.parameters or problem.called_methods())
        is_scripted = bool(problem.inputs or problem.run) and not problem.program
        self.plan = Plan(
            seconds=spec.time_limit,
            name=spec.subject_of(problem),
            form="program" if problem.program else "variable" if is_variable else "function",
            methods={method.name: _form(method) for method in problem.called_methods()},
            probes=tuple(channel.probe for channel in self.channels),
            keeps_arguments=problem.keeps_arguments,
            twice=kinds == ["result"] and not is_variable,
            raises=tuple(problem.expected_errors()),
            replace=problem.replace,
            script=Script(script_key(problem_id), tuple(self.parameters), problem.run)
            if is_scripted
            else None,
            base=problem.extends,
            samples=SAMPLES if problem.random else 0,
        )

    def answer(self, outcome: Outcome) -> Answer | None:
        """None if the call ended in a way that is no answer at all."""
        if fault := outcome.fault:
            raised = next((kind for kind in fault.types if kind in self.plan.raises), None)
            if raised and fault.kind in ("exception", "exit"):
                return {"raises": raised}
            is_orderly_exit = fault.kind == "exit" and not outcome.is_last
            if not (self._may_exit and is_orderly_exit):
                return None
        return {channel.name: channel.capture(outcome) for channel in self.channels}

    def refusal(self, answer: Answer) -> str:
        """The exception, or the channel, by which an answer turns its input down. Empty if it does not."""
        settling = (each.name for each in self.channels if each.settles(answer.get(each.name)))
        return answer.get("raises") or next(settling, "")

    def is_visible(self, criterion: Criterion) -> bool:
        return is_shown(criterion.visibility or self.problem.visibility)

    def is_constant(self, criterion: Criterion) -> bool:
        """Whether there is just one input, as for a variable or a function without parameters."""
        has_input = any(example.case() for example in criterion.examples)
        return not (criterion.generator or self.parameters or self.plan.methods or has_input)


def _form(signature: Signature) -> Form:
    return "variable" if signature.is_variable else "procedure" if signature.is_procedure else "function"
