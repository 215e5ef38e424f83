"""Mark one file's problems, so that one mistake costs once."""

from collections.abc import Callable, Iterator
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
            lists = bool(stood_in) and any(each.prefers_lists for each in self._attempts.values())
            self._attempts[problem_id, stood_in] = Attempt(
                self._oracle, question, self._runner, stood_in, lists=lists
            )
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

    def loses_marks(self, problem_id: str, unaided: bool = False) -> bool:
        """As `mark` would find, but judged no further than the first failure of each attempt."""
        question = self._oracle.question(self._spec_id, problem_id)
        return persistently(
            lambda: not (self._attempt(problem_id).is_right() if unaided else self._right_attempt(question))
        )

    def _options(self, question: Question) -> Iterator[Attempt]:
        """The student's code as it is; then with its faulty helpers stood in for; then with all of them."""
        own, uses = self._attempt(question.id), tuple(question.problem.uses)
        if self._oracle.course.is_kit or not uses:
            yield own
            return
        hung = tuple(used for used in uses if (used, ()) in self._attempts and self._attempt(used).has_hung())
        # Waiting out a helper's endless loop again would cost a time limit and tell nothing.
        if hung and (spared := self._attempt(question.id, hung)).is_right() and spared.relied_on():
            yield spared
        yield own
        suspects = self._suspects(question)
        if suspects:
            yield self._attempt(question.id, suspects)
        if roots := tuple(filter(self._is_faulty_itself, suspects)):
            yield self._attempt(question.id, roots)
        yield self._attempt(question.id, uses)

    def _is_faulty_itself(self, problem_id: str) -> bool:
        helpers = self._suspects(self._oracle.question(self._spec_id, problem_id))
        return not helpers or not self._attempt(problem_id, helpers).is_right()

    def _rescue(self, question: Question) -> Attempt | None:
        return next((attempt for attempt in self._options(question) if attempt.is_right()), None)

    def _right_attempt(self, question: Question) -> Attempt | None:
        attempt = self._rescue(question)
        return None if attempt and attempt.stood_in and self._heads_a_circle(question) else attempt

    def _heads_a_circle(self, question: Question) -> bool:
        """Functions that are each right once the other is still hide a mistake. The first one pays for it."""
        behind = self._suspects_behind(question.id)
        if question.id not in behind:
            return False
        circle = [
            key
            for key in question.spec.problems
            if key in behind and question.id in self._suspects_behind(key)
        ]
        rescued = (self._rescue(self._oracle.question(self._spec_id, key)) for key in behind)
        return circle[0] == question.id and all(attempt and attempt.stood_in for attempt in rescued)

    def _suspects_behind(self, problem_id: str) -> list[str]:
        found = list(self._suspects(self._oracle.question(self._spec_id, problem_id)))
        for key in found:
            found += [
                each
                for each in self._suspects(self._oracle.question(self._spec_id, key))
                if each not in found
            ]
        return found

    def _best(self, question: Question) -> Attempt:
        if right := self._right_attempt(question):
            return right
        # On a tie, show the failure that is the problem's own rather than a helper's.
        suspects = self._suspects(question)
        options = [attempt for attempt in self._options(question) if not attempt.is_right()]
        return max(options, key=lambda each: (each.score(), each.stood_in == suspects))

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
            if attempt.is_wrong():
                return f"cannot be checked until {_are_right(list(self._suspects(question)))}"
            return "cannot be fully checked without the reference; real marking will decide"
        if not (relied_on := attempt.relied_on()):
            return ""
        suspects = [key for key in self._suspects(question) if key in relied_on]
        behind = dict.fromkeys(each for key in suspects for each in (key, *self._suspects_behind(key)))
        roots = [key for key in behind if key != question.id and self.loses_marks(key)]
        noisy = [key for key in suspects if self._attempt(key).is_noisy]
        names = [name for used in roots or noisy or suspects or relied_on for name in self._shown_names(used)]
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
