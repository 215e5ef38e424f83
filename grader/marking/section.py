"""Award the marks of one file's problems."""

from typing import TYPE_CHECKING

from grader.display import listed
from grader.errors import GraderError, persistently
from grader.marking.attempt import Attempt
from grader.marking.check_results import CheckFailure
from grader.marking.rescue import Attempts, are_right
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.results import CriterionResult, Failure, Marks, ProblemResult, Status, total
from grader.sandbox.packages import locate
from grader.sandbox.runner import Runner

if TYPE_CHECKING:
    from grader.marking.forbidden import Use

APOLOGY = "The grader could not mark this problem. That is no fault of yours: tell your instructor."


def grader_error(problem_id: str, marks: Marks, error: Exception) -> ProblemResult:
    return ProblemResult(problem_id, None, marks, "grader_error", note=APOLOGY, error=str(error))


class SectionMarker:
    """Under one loading of the file. What words a failure is imported only once there is one."""

    def __init__(self, oracle: Oracle, spec_id: str, runner: Runner) -> None:
        self._oracle, self._spec_id, self.runner = oracle, spec_id, runner
        self.attempts = Attempts(oracle, spec_id, runner)
        # Problems that owe marks to stand-ins for helpers that pass, each with its attempt without them.
        self.disputes: dict[str, Attempt] = {}
        self._bans: dict[Attempt, Use | None] = {}

    def question(self, problem_id: str) -> Question:
        return self._oracle.question(self._spec_id, problem_id)

    def mark(self, problem_id: str, explains: bool = False) -> ProblemResult:
        problem = self._oracle.course.spec(self._spec_id).problems[problem_id]
        marks = problem.marks
        if problem.manual:
            return ProblemResult(
                problem_id, None, marks, "manual", pending=marks, note="to be marked by a person"
            )
        try:
            return persistently(lambda: self._best_result(problem_id, explains))
        except GraderError as error:
            self.disputes.pop(problem_id, None)
            return grader_error(problem_id, marks, error)

    def _best_result(self, problem_id: str, explains: bool) -> ProblemResult:
        best = self.attempts.best(problem_id)
        result = self.result(best, explains)
        if result.score and problem_id not in self.disputes and (unaided := self.attempts.unaided(best)):
            self.disputes[problem_id] = unaided
        return result

    def result(self, attempt: Attempt, explains: bool) -> ProblemResult:
        question = attempt.question
        self._require_packages(attempt)
        banned = self._forbidden(attempt)
        # A kit has no stand-ins, so it cannot tell a problem's own fault from its helper's.
        blockers = (
            self.attempts.suspects(question.id) if question.course.is_kit and attempt.is_wrong() else ()
        )
        criteria: list[CriterionResult] = []
        for index, criterion in enumerate(question.criteria):
            result = CriterionResult(criterion.name, 0, criterion.marks, "failed", banned)
            is_first_failure = not any(each.failure for each in criteria)
            criteria.append(result)
            if banned:
                continue
            if not (verdict := attempt.verdict(index)):
                result.score, result.status = criterion.marks, "passed"
            elif blockers or verdict.kind == "unchecked":
                result.status = "unchecked"
            elif explains:
                from grader.marking.diagnose import diagnose

                result.failure = diagnose(attempt, index, verdict, in_depth=is_first_failure)
        statuses = {each.status for each in criteria}
        status: Status = (
            "unchecked" if "unchecked" in statuses else "partial" if len(statuses) > 1 else statuses.pop()
        )
        if status != "unchecked":
            note = "" if banned else self.attempts.note(attempt)
        elif blockers:
            note = f"cannot be checked until {are_right(list(blockers))}"
        else:
            note = "cannot be fully checked without the reference; real marking will decide"
        pending = total(each.max for each in criteria if each.status == "unchecked")
        score = total(each.score for each in criteria)
        return ProblemResult(
            question.id, score, question.problem.marks, status, pending=pending, note=note, criteria=criteria
        )

    def _forbidden(self, attempt: Attempt) -> Failure | None:
        question = attempt.question
        if not question.problem.forbid:
            return None
        from grader.marking.explain import Explainer
        from grader.marking.forbidden import broken_ban

        if attempt not in self._bans:
            self._bans[attempt] = broken_ban(attempt)
        use = self._bans[attempt]
        return use and Explainer(question, self.runner).explain_forbidden(use)

    def _require_packages(self, attempt: Attempt) -> None:
        """A package that the spec allows but this machine lacks is no fault of the student's."""
        program = self.runner.program
        absent = [name for name in program.allowed if name not in locate(program.allowed).folders]
        for verdict in filter(None, attempt.verdicts()) if absent else ():
            fault = verdict.fault if isinstance(verdict, CheckFailure) else verdict.outcome.fault
            if not fault or not {"NameError", "ImportError"} & set(fault.types):
                continue
            if needed := [name for name in absent if name in program.preloaded or name in fault.message]:
                raise GraderError(f"the spec allows {listed(needed)}, which is not installed here")
