"""Work out what one student may see of their attempts and marks. It takes no longer in a larger class."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from grader.cohort.adjustments.model import Adjustments
from grader.cohort.people.person import Person
from grader.cohort.publish.hidden_tests import labelled
from grader.cohort.receipts import Attempt
from grader.cohort.recount import counted, hand_ins_of
from grader.cohort.releases import Regrade, Release, Releases
from grader.cohort.store import Store
from grader.reports.student_view import for_student, without_held_out_inputs
from grader.reports.wording import is_withheld, running_total
from grader.results import Report, problems_by_name
from grader.server.offering import Offering
from grader.server.terms import Terms, terms_of


class Shown(NamedTuple):
    number: int  # This counts the student's own attempts from 1.
    attempt: Attempt
    report: Report | None

    @property
    def mark(self) -> str:
        if not self.report:
            return "in the queue"
        return "grader error" if self.attempt.state == "failed" else mark_text(self.report)


def mark_text(report: Report) -> str:
    if report.score is None and is_withheld(report):
        return "partly hidden"
    won, _, rest = running_total(report).partition(" so ")
    return f"{won} / {report.max}" + (" so far" if rest else "")


class StudentView:
    def __init__(
        self, offering: Offering, store: Store, student: str, team: list[str], now: datetime
    ) -> None:
        self.offering, self.student, self.now, self._store = offering, student, now, store
        self.terms: Terms = terms_of(offering, store, student, team)
        self._level = offering.course.settings.feedback

    def attempt(self, number: int) -> Shown:
        """An attempt shows only its automatic marks and its late penalty, and never a hidden test."""
        attempt = self.terms.attempts[number - 1]
        if attempt.state == "waiting" or not (report := self._store.attempt(attempt.result.fingerprint)):
            return Shown(number, attempt, None)
        person = Person(self.student, has_work=True, time=attempt.receipt.time)
        final = self.offering.policy.final(report, person, Adjustments(extension=self.terms.extension))
        seen = for_student(labelled(final, self.offering.course), self._level)
        return Shown(number, attempt, replace(without_held_out_inputs(seen), submission=f"attempt {number}"))

    def attempts(self) -> list[Shown]:
        return [self.attempt(number) for number in range(1, len(self.terms.attempts) + 1)]

    @cached_property
    def counting(self) -> int:
        """Return the number of the attempt that counts, or 0 if none does or that would give a mark away."""
        offering, attempts = self.offering, self.terms.attempts
        if not attempts or (offering.policy.attempt_rule == "best" and offering.has_hidden_tests):
            return 0
        hand_ins = hand_ins_of(attempts, offering.hand_ins, self.student)
        return counted(self._store, hand_ins, offering.policy, self.terms.extension) + 1

    @cached_property
    def release(self) -> Release | None:
        releases = Releases(self._store)
        if not (release := releases.of(self.student)):
            return None
        report = for_student(release.report, self._level, releases.revealed())
        can_hand_in = not self.terms.has_closed(self.now)  # A student with no attempts left has classmates.
        return release._replace(report=without_held_out_inputs(report) if can_hand_in else report)

    @cached_property
    def regrades(self) -> list[Regrade]:
        return [regrade for _, _, regrade in Releases(self._store).regrades(self.student)]

    @property
    def regrades_until(self) -> datetime | None:
        days = self.offering.schedule.regrade_days
        return self.release.time + timedelta(days=days) if self.release and days else None

    def open_to_regrade(self) -> list[str]:
        """Return the problems that a regrade can be asked for now. One request is open at a time for each."""
        if not (self.release and self.regrades_until and self.now <= self.regrades_until):
            return []
        asked = {regrade.problem for regrade in self.regrades if not regrade.reply}
        return [name for name in problems_by_name(self.release.report) if name not in asked]
