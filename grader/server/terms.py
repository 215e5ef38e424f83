"""Work out when one student may hand in, and how often."""

from datetime import datetime
from typing import NamedTuple

from grader.cohort.adjustments.late import Extension
from grader.cohort.people.person import Person
from grader.cohort.receipts import Attempt, Receipts
from grader.cohort.store import Store
from grader.display import plural
from grader.server.limits import MOST_WAITING
from grader.server.offering import Offering


class Terms(NamedTuple):
    offering: Offering
    attempts: list[Attempt]
    extension: Extension
    allowed: int | None  # They may use this many attempts in all.
    team_has_the_last: bool  # Nobody has joined the team since the last attempt.

    @property
    def due(self) -> datetime | None:
        rule = self.offering.policy.rule
        return rule.due(self.extension) if rule else None

    @property
    def closes(self) -> datetime | None:
        rule = self.offering.policy.rule
        return rule.closes(self.extension) if rule else None

    @property
    def left(self) -> int | None:
        used = sum(not attempt.receipt.is_free and attempt.state != "failed" for attempt in self.attempts)
        return None if self.allowed is None else max(self.allowed - used, 0)

    def has_closed(self, now: datetime) -> bool:
        rule = self.offering.policy.rule
        return bool(rule and rule.is_past_cut_off(now, self.extension))

    def obstacle(self, now: datetime, is_repeat: bool = False) -> str:
        """Say why nothing can be handed in now, or return ""."""
        rule = self.offering.policy.rule
        if not self.offering.has_opened(now):
            return f"This assignment opens at {self.offering.schedule.opens}."
        if rule and self.closes and self.has_closed(now):
            return f"This assignment closed at {rule.shown(self.closes)}."
        if self.left == 0 and not is_repeat:
            return f"The limit is {plural(self.allowed or 0, 'attempt')}, and you have none left."
        if sum(attempt.state == "waiting" for attempt in self.attempts) >= MOST_WAITING:
            return f"The limit is {MOST_WAITING} attempts in the queue. Wait until one has been marked."
        return ""

    def lateness(self, now: datetime) -> str:
        """Say what it would mean to hand in late now, or return "" if it is not late."""
        rule = self.offering.policy.rule
        if not (rule and (days := rule.days_late(now, self.extension))):
            return ""
        if self.has_closed(now):  # Only staff get this far.
            return f"{self.obstacle(now)} Later work earns no marks unless the student has an extension."
        most = self.offering.policy.rubric.most
        cost = (
            f", which costs up to {penalty} of its {most} marks"
            if (penalty := rule.penalty(days, most))
            else ""
        )
        has_timely = any(
            not rule.days_late(attempt.receipt.time, self.extension) for attempt in self.attempts
        )
        effects = {
            "last": " It will count in place of your earlier attempt." if self.attempts else "",
            "on-time": " Your last attempt that was on time will still be the one that counts."
            if has_timely
            else "",
        }
        return f"This is {plural(days, 'day')} late{cost}.{effects.get(self.offering.schedule.attempt, '')}"


def terms_of(offering: Offering, store: Store, student: str, team: list[str]) -> Terms:
    """Extra attempts that one member of a team was given are the whole team's."""
    person, journal = store.person(student) or Person(student), store.journal
    allowed = offering.schedule.max_attempts
    if allowed is not None:
        grants = (journal.last(member, ("attempts",)) for member in team)
        allowed += max((grant.new or 0 for grant in grants if grant), default=0)
    receipts = Receipts(store)
    attempts = receipts.of(student)
    owners = receipts.owners(attempts[-1].number) if attempts else []
    return Terms(
        offering, attempts, offering.policy.extension_of(person, journal), allowed, {*team} <= {*owners}
    )
