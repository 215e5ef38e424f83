"""Work out, from what is stored, which mark the LMS should hold for each student."""

from datetime import datetime
from typing import NamedTuple

from grader.cohort.journal import CLASS
from grader.cohort.model.student import student_state
from grader.cohort.people.person import Person
from grader.cohort.releases import Release, Releases
from grader.cohort.store import Store
from grader.server.lti_state import Post
from grader.server.offering import Offering
from grader.server.student_view import StudentView

HELD_BACK = "It includes hidden tests, so it waits for the deadline."


class Mark(NamedTuple):
    score: float
    maximum: float
    handed_in: datetime | None

    def is_answered_by(self, post: Post | None) -> bool:
        return post is not None and (post.score, post.maximum) == (self.score, self.maximum)


def marks_due(offering: Offering, after_attempts: bool, now: datetime) -> dict[str, Mark | str]:
    """Return each student's mark, or the reason why none is to be posted."""
    with offering.opened() as store:
        return {
            person.id: _mark_of(
                StudentView(offering, store, person.id, [], now), store, person, after_attempts
            )
            for person in store.people()
        }


def _mark_of(view: StudentView, store: Store, person: Person, after_attempts: bool) -> Mark | str:
    if person.is_excused:
        return "They are excused."
    release = Releases(store).of(person.id)
    if after_attempts and _has_newer_total(view, release):
        # This is the report that the student can already read, so the LMS gives nothing away.
        report = view.attempt(view.counting).report if view.counting else None
        state = student_state(view.offering.policy, store, person, store.journal.entries(CLASS))
        if not report or report.score is None or state.score is None:
            return "The total is pending."
    elif not release:
        return "It is not published yet." if person.has_work else "Nothing was submitted."
    elif (report := release.report).score is None:
        return "The published total is pending."
    elif view.release and view.release.report.score is None:
        deadline = view.terms.closes or view.terms.due
        if deadline and view.now < deadline:
            return HELD_BACK
    assert report.score is not None
    return Mark(report.score, report.max, person.time) if report.max else "The assignment has no marks."


def _has_newer_total(view: StudentView, release: Release | None) -> bool:
    """Say whether an attempt has shown the student a total that takes the place of the published one."""
    latest_first = map(view.attempt, range(len(view.terms.attempts), 0, -1))
    newest = next((shown for shown in latest_first if shown.report and shown.report.score is not None), None)
    if not (newest and release) or release.report.score is None:
        return bool(newest)
    if any(step.what != "late" for step in release.report.steps or ()):  # A person changed it.
        return False
    counting = view.attempt(view.counting).report if view.counting else None
    if counting and counting.submission_hash == release.report.submission_hash:
        return False
    return newest.attempt.receipt.time > release.time
