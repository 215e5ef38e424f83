"""Mark one file's problems, so that one mistake costs once."""

from collections.abc import Callable
from typing import TypeVar

from grader.display import listed
from grader.errors import GraderError, WorkerLost
from grader.marking.attempt import Attempt, Verdict
from grader.marking.check_results import CheckFailure
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.results import CriterionResult, Failure, ProblemResult, Status, total
from grader.sandbox.runner import Runner

T = TypeVar("T")
MAX_TRIES = 6


def persistently(work: Callable[[], T]) -> T:
    """Do work again if something outside ended one of its workers."""
    for _ in range(MAX_TRIES - 1):
        try:
            return work()
        except WorkerLost:
            continue
    return work()


class SectionMarker:
    def __init__(self, oracle: Oracle, spec_id: str, runner: Runner, explains: bool) -> None:
        self._oracle, self._spec_id, self._runner, self._explains = oracle, spec_id, runner, explains
        self._attempts: dict[tuple[str, tuple[str, ...]], Attempt] = {}

    def mark(self, problem_id: str) -> ProblemResult:
        question = self._oracle.question(self._spec_id, problem_id)
        marks = question.problem.marks
        if question.problem.manual:
            return ProblemResult(
                problem_id, None, marks, "manual", pending=marks, note="To be marked by a person."
            )
        try:
            return persistently(lambda: self._mark(question))
        except GraderError as error:
            return ProblemResult(problem_id, None, marks, "grader_error", note=_APOLOGY, error=str(error))

    def _attempt(self, problem_id: str, stood_in: tuple[str, ...] = ()) -> Attempt:
        if (problem_id, stood_in) not in self._attempts:
            question = self._oracle.question(self._spec_id, problem_id)
            self._attempts[problem_id, stood_in] = Attempt(self._oracle, question, self._runner, stood_in)
        return self._attempts[problem_id, stood_in]

    def _suspects(self, question: Question) -> tuple[str, ...]:
        """The helpers that fail on their own, or that print into an answer."""
        problems = question.spec.problems
        helpers = [
            self._attempt(used)
            for used in question.problem.uses
            if used in problems and not problems[used].manual
        ]
        return tuple(
            helper.question.id
            for helper in helpers
            if helper.is_wrong() or (helper.is_noisy and question.plan.prints)
        )

    def _best(self, question: Question) -> Attempt:
        own = self._attempt(question.id)
        if own.is_right() or not question.problem.uses or self._oracle.course.is_kit:
            return own
        # The faulty helpers alone come first, since the student's other helpers may suit their code better.
        suspects = self._suspects(question)
        options = dict.fromkeys(filter(None, (suspects, tuple(question.problem.uses))))
        helped = [self._attempt(question.id, stood_in) for stood_in in options]
        if right := next((attempt for attempt in helped if attempt.is_right()), None):
            return right
        return max([*helped, own] if suspects else [own, *helped], key=Attempt.score)

    def _mark(self, question: Question) -> ProblemResult:
        attempt = self._best(question)
        self._require_packages(attempt)
        banned = self._forbidden(attempt)
        is_doubtful = (
            self._oracle.course.is_kit and not banned and attempt.is_wrong() and self._suspects(question)
        )
        criteria: list[CriterionResult] = []
        for index, criterion in enumerate(question.criteria):
            verdict = None if banned else attempt.verdict(index)
            is_open = verdict is not None and (verdict.kind == "unchecked" or bool(is_doubtful))
            status: Status = "unchecked" if is_open else "failed" if verdict or banned else "passed"
            is_first = not any(each.failure for each in criteria)
            failure = banned or (
                self._explain(attempt, index, verdict, is_first) if status == "failed" else None
            )
            score = criterion.marks if status == "passed" else 0
            criteria.append(CriterionResult(criterion.name, score, criterion.marks, status, failure))
        statuses = {each.status for each in criteria}
        overall: Status = (
            "unchecked" if "unchecked" in statuses else "partial" if len(statuses) > 1 else statuses.pop()
        )
        return ProblemResult(
            question.id,
            total(each.score for each in criteria),
            question.problem.marks,
            overall,
            pending=total(each.max for each in criteria if each.status == "unchecked"),
            note=self._note(attempt, overall),
            criteria=criteria,
        )

    def _forbidden(self, attempt: Attempt) -> Failure | None:
        if not attempt.question.problem.forbid:
            return None
        from grader.marking.explain import Explainer
        from grader.marking.forbidden import forbidden_use

        use = forbidden_use(attempt.question, self._runner.outline(), attempt.stood_in)
        return use and Explainer(attempt.question, self._runner).explain_forbidden(use)

    def _require_packages(self, attempt: Attempt) -> None:
        """A package that the spec allows but this machine lacks is no fault of the student's."""
        if attempt.is_right() or not self._runner.program.allowed:
            return
        from grader.sandbox.packages import locate

        allowed = self._runner.program.allowed
        absent = [name for name in allowed if name not in locate(allowed).folders]
        faults = (
            v.fault if isinstance(v, CheckFailure) else v and v.outcome.fault for v in attempt.verdicts()
        )
        if absent and any(fault and {"NameError", "ImportError"} & set(fault.types) for fault in faults):
            raise GraderError(f"the spec allows {listed(absent)}, which is not installed here")

    def _explain(self, attempt: Attempt, index: int, verdict: Verdict, is_first: bool) -> Failure | None:
        if not self._explains or not verdict:
            return None
        from grader.marking.diagnose import diagnose

        return diagnose(attempt, index, verdict, in_depth=is_first)

    def _note(self, attempt: Attempt, status: Status) -> str:
        question = attempt.question
        if status == "unchecked":
            suspects = self._suspects(question) if attempt.is_wrong() else ()
            if suspects:
                return f"cannot be checked until {_are_right(list(suspects))}"
            return "cannot be fully checked without the reference; real marking will decide"
        if not attempt.stood_in:
            return ""
        suspects = self._suspects(question)
        roots = [
            name for name in suspects if not self._best(self._oracle.question(self._spec_id, name)).is_right()
        ]
        noisy = [name for name in suspects if self._attempt(name).is_noisy]
        names = [
            name
            for used in roots or noisy or suspects or attempt.stood_in
            for name in self._shown_names(used)
        ]
        if status != "passed":
            return f"marked with a working {listed(names)} in place of yours"
        if noisy and not roots:
            return f"right once {listed(names)} {'stops' if len(names) == 1 else 'stop'} printing"
        return (
            f"right once {_are_right(names)}" if suspects else f"right with the reference's {listed(names)}"
        )

    def _shown_names(self, used: str) -> list[str]:
        names = self._oracle.course.spec(self._spec_id).names_behind(used)
        return names if len(names) == 1 else [used]


_APOLOGY = "The grader could not mark this problem. That is no fault of yours: tell your instructor."


def _are_right(names: list[str]) -> str:
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'} right"
