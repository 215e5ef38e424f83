"""Award the marks of one file's problems."""

from grader.display import listed
from grader.errors import GraderError, persistently
from grader.marking.attempt import Attempt
from grader.marking.check_results import CheckFailure
from grader.marking.rescue import Attempts, are_right
from grader.oracle.oracle import Oracle
from grader.results import CriterionResult, Failure, ProblemResult, Status, total
from grader.sandbox.packages import locate
from grader.sandbox.runner import Runner

APOLOGY = "The grader could not mark this problem. That is no fault of yours: tell your instructor."


class SectionMarker:
    """What words a failure is imported only once there is one."""

    def __init__(self, oracle: Oracle, spec_id: str, runner: Runner, explains: bool) -> None:
        self._oracle, self._spec_id, self._runner, self._explains = oracle, spec_id, runner, explains
        self._attempts = Attempts(oracle, spec_id, runner)

    def mark(self, problem_id: str) -> ProblemResult:
        problem = self._oracle.course.spec(self._spec_id).problems[problem_id]
        marks = problem.marks
        if problem.manual:
            return ProblemResult(
                problem_id, None, marks, "manual", pending=marks, note="to be marked by a person"
            )
        try:
            return persistently(lambda: self._result(self._attempts.best(problem_id)))
        except GraderError as error:
            return ProblemResult(problem_id, None, marks, "grader_error", note=APOLOGY, error=str(error))

    def _result(self, attempt: Attempt) -> ProblemResult:
        question = attempt.question
        self._require_packages(attempt)
        banned = self._forbidden(attempt)
        # A kit has no stand-ins, so it cannot tell a problem's own fault from its helper's.
        blockers = (
            self._attempts.suspects(question.id) if question.course.is_kit and attempt.is_wrong() else ()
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
            elif self._explains:
                from grader.marking.diagnose import diagnose

                result.failure = diagnose(attempt, index, verdict, in_depth=is_first_failure)
        statuses = {each.status for each in criteria}
        status: Status = (
            "unchecked" if "unchecked" in statuses else "partial" if len(statuses) > 1 else statuses.pop()
        )
        if status != "unchecked":
            note = "" if banned else self._attempts.note(attempt)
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
        from grader.marking.forbidden import forbidden_use

        outline = self._runner.outline()
        helpers = (
            self._oracle.question(self._spec_id, key)
            for key in question.problem.uses
            if key in question.spec.problems
        )
        paid_for = [
            helper.id
            for helper in helpers
            if question.id not in helper.problem.uses and forbidden_use(helper, outline, ())
        ]
        use = forbidden_use(question, outline, (*attempt.stood_in, *paid_for))
        return use and Explainer(question, self._runner).explain_forbidden(use)

    def _require_packages(self, attempt: Attempt) -> None:
        """A package that the spec allows but this machine lacks is no fault of the student's."""
        allowed = self._runner.program.allowed
        if not (absent := [name for name in allowed if name not in locate(allowed).folders]):
            return
        for verdict in filter(None, attempt.verdicts()):
            fault = verdict.fault if isinstance(verdict, CheckFailure) else verdict.outcome.fault
            if fault and {"NameError", "ImportError"} & set(fault.types):
                raise GraderError(f"the spec allows {listed(absent)}, which is not installed here")
