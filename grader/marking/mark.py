"""A `Mark` holds one problem's score and what it rests on, before anything is put into words."""

from typing import NamedTuple

from msgspec import Struct

from grader.marking.attempt import Attempt
from grader.marking.forbidden import Use
from grader.oracle.question import Question
from grader.reports.notes import Note
from grader.reports.remarks import Remark
from grader.results import Marks, Status, total


class Dispute(NamedTuple):
    """A problem has won marks only with stand-ins for helpers that pass their own cases."""

    unaided: "Mark"  # This is its mark without those stand-ins.
    remedies: list[tuple[str, ...]]  # Stand-ins for any one of these sets of helpers are enough.


class Mark(Struct):
    question: Question
    status: Status
    # Each criterion has passed, has failed, is unchecked, or is manual if it could not be run fairly.
    criteria: list[Status] = []
    note: Remark | None = None
    attempt: Attempt | None = None  # This attempt gave the mark.
    ban: Use | None = None  # A forbidden name fails every criterion.
    error: str = ""  # This says why there is a grader error.
    dispute: Dispute | None = None  # `settle_disputes` has yet to decide who pays.
    between: list[str] = []  # A settled dispute was with these helpers.
    caller: "Mark | None" = None  # A helper that pays in a dispute shows this failure of its caller.

    @classmethod
    def void(cls, question: Question, error: Exception) -> "Mark":
        return cls(question, "grader_error", note=Note.APOLOGY(), error=str(error))

    @property
    def score(self) -> Marks:
        """Deductions cannot take a problem below 0."""
        return 0 if self.status == "manual" else max(total(map(self.score_of, range(len(self.criteria)))), 0)

    def score_of(self, index: int) -> Marks:
        """Return one criterion's marks. One that failed can have partial credit or a deduction."""
        if self.criteria[index] == "failed" and self.attempt and not self.ban:
            return self.attempt.earned(index)
        return self.question.criteria[index].marks if self.criteria[index] == "passed" else 0

    @property
    def pending(self) -> Marks:
        if self.status == "manual":
            return self.question.problem.marks
        judged = zip(self.question.criteria, self.criteria, strict=False)
        return total(criterion.marks for criterion, status in judged if status == "unchecked")

    @property
    def is_final(self) -> bool:
        """Tell whether no other loading of the file could better it."""
        return self.question.problem.is_manual or (self.status == "passed" and not self.dispute)
