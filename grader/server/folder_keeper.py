"""Store one assignment's results as they come, and keep its class up to date with them."""

import contextlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader import cache
from grader.cohort import results_folder
from grader.cohort.adjustments.final import MarkPolicy
from grader.cohort.jobs import Job, voided
from grader.cohort.journal import CLASS
from grader.cohort.model.higher_marks import no_lower_than
from grader.cohort.model.summary import mistake_handle
from grader.cohort.receipts import FOLDER_NAME, Receipt, Receipts, Result
from grader.cohort.recount import COURSE_HASH, recount
from grader.course.course import Course
from grader.course.selection import select
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.oracle.key import CourseKeys
from grader.results import Report, problems_by_name
from grader.server.course_copies import marking_hash
from grader.server.state import State

_RECOUNTED_AT_ONCE = 20  # Receipts wait meanwhile.


def fingerprint_of(course_hash: str, receipt: Receipt, owners: list[str]) -> str:
    """Students who hand in the same files each have their own report, so that one can be erased."""
    return cache.digest(course_hash, receipt.hash, owners)


class FolderKeeper:
    def __init__(
        self, name: str, course: Course, out: Path, state: State, stack: contextlib.ExitStack
    ) -> None:
        self.name, self._course, self._state, self._folder = name, course, state, out / name
        self._store = store = stack.enter_context(results_folder.opened(self._folder))
        self.receipts, self._selection = Receipts(store), select(course, name)
        self._hash = marking_hash(course, name)
        if store.fact(COURSE_HASH, str) != self._hash:  # Each new result would be found stale, without end.
            raise GraderError("a change to the course was cut short; restart the server")
        self._policy = MarkPolicy(store.settings(), *results_folder.recorded_class(store, self._folder))
        self.keys: bytes | None = None  # These are ready once the pool has completed them.
        self._journal_length = store.journal.length()
        self._to_recount = self.receipts.students()  # An earlier process may have been killed.
        self._unsaved: list[tuple[int, Result, Report]] = []

    def stored_keys(self) -> bytes:
        return msgspec.json.encode(self._store.keys(self._course, self._selection.spec_ids, self._state.seed))

    def take_keys(self, keys: bytes) -> None:
        self._store.save_keys(self._course, self._state.seed, msgspec.json.decode(keys, type=CourseKeys))
        self.keys = keys

    def job_for(self, number: int) -> Job | Report | GraderError | None:
        """Return the job, or its result if there is nothing to run, or None if the attempt has gone."""
        if not (attempt := self.receipts.get(number)):
            return None
        fingerprint = fingerprint_of(self._hash, attempt.receipt, self.receipts.owners(number))
        if (report := self._store.attempt(fingerprint)) and report.score is not None:
            return report
        if not attempt.receipt.is_whole_in(self._folder / FOLDER_NAME):
            return GraderError(f"the files of this attempt are damaged, or missing from {FOLDER_NAME}/")
        try:
            return Job(
                "", fingerprint, attempt.receipt.hand_in(self._folder / FOLDER_NAME).read(), self._selection
            )
        except (InputError, GraderError) as error:
            return GraderError(str(error))

    def take_result(self, number: int, outcome: Report | GraderError) -> bool:
        """Return whether the attempt now has a mark. One that had a mark keeps it if marking again fails."""
        if not (attempt := self.receipts.get(number)):
            return True
        report = outcome
        if isinstance(report, GraderError):
            report = voided(Marker(self._course, self._state.seed), "", self._selection, report)
        report = replace(report, course=self._policy.rubric.course)
        if attempt.state == "stale":
            if report.score is None:
                return False
            if self._state.keeps_higher and (before := self._store.attempt(attempt.result.fingerprint)):
                report = no_lower_than(before, report)
        owners = self.receipts.owners(number)
        mistakes = {
            mistake_handle(name, failure): f"{name}: {failure.hint or failure.summary}"
            for name, problem in problems_by_name(report).items()
            if problem.score != problem.max
            for failure in problem.failures()
        }
        result = Result(fingerprint_of(self._hash, attempt.receipt, owners), self._hash, mistakes)
        self._unsaved.append((number, result, report))
        self._to_recount += owners
        return report.score is not None

    def keep_up(self) -> bool:
        """Store the new results, and return whether there were any.

        In the same commit, choose again which attempt counts for each student who has one or a new extension.
        """
        journal, length = self._store.journal, self._store.journal.length()
        self._to_recount += journal.since(self._journal_length) - {CLASS}
        self._journal_length = length
        if not (self._to_recount or self._unsaved):
            return False
        unsaved, self._unsaved = self._unsaved, []
        with contextlib.ExitStack() as stack:
            may_recount = False
            # While the class is being published, its record must stay as it is. It is changed afterwards.
            with contextlib.suppress(results_folder.InUse):
                stack.enter_context(results_folder.locked(self._folder, seconds=0))
                may_recount = True
            with self._store.batch():
                for number, result, report in unsaved:
                    self.receipts.update(number, "failed" if report.score is None else "marked", result)
                    self._store.save_attempt(result.fingerprint, report)
                if may_recount:
                    self._recount_the_latest()
        return bool(unsaved)

    def _recount_the_latest(self) -> None:
        for _ in range(min(len(self._to_recount), _RECOUNTED_AT_ONCE)):
            if before := self._store.person(self._to_recount.pop()):
                person = replace(before)
                recount(self._store, person, self._folder / FOLDER_NAME, self._policy)
                if person != before:
                    self._store.save_person(person)
