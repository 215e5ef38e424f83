"""Mark those of a class whose results are not stored yet, and publish everyone's."""

import contextlib
import time
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from grader.cohort.adjustments.attempts import attempt_hold, counted_attempt, note_choice
from grader.cohort.cluster import Cluster
from grader.cohort.intake import Intake, attempts_of
from grader.cohort.jobs import Job, completed_keys, mark_job, voided
from grader.cohort.model.higher_marks import marks_to_keep, no_lower_than
from grader.cohort.people.handins import HandIn
from grader.cohort.people.person import Person
from grader.cohort.people.roster import Student
from grader.cohort.publish.publisher import Publisher
from grader.cohort.recount import recount
from grader.cohort.store import Store, fingerprint
from grader.display import plural
from grader.errors import GraderError
from grader.grading import processes
from grader.grading.marker import Marker
from grader.languages.registry import NAMES, language_named
from grader.results import Report
from grader.submission.bundle import Bundle
from grader.submission.entries import Unreachable

_BATCH_SECONDS = 0.2


class Workers(NamedTuple):
    processes: int | None = None
    scheduler: str | None = None
    trusts_code: bool = False  # If so, a cluster's worker needs no file isolation.


def _batches(results: Iterator[tuple[Job, Report]]) -> Iterator[list[tuple[Job, Report]]]:
    """Gather results that come in quick succession, since each commit waits for the disk."""
    batch, began = [], time.monotonic()
    for result in results:
        batch.append(result)
        if time.monotonic() - began >= _BATCH_SECONDS:
            yield batch
            batch, began = [], time.monotonic()
    if batch:
        yield batch


class ClassRun:
    def __init__(
        self,
        intake: Intake,
        store: Store,
        publisher: Publisher,
        marks_again: Container[str] = (),
        may_lower: bool = False,
    ) -> None:
        """`marks_again` are the students whose stored results are not to be kept."""
        self._keeps_higher = () if may_lower else store.published()
        if may_lower:
            store.drop_kept_marks()
        self._marks_again, self._kept_from_other_code = marks_again, 0
        self._intake, self._store, self._publisher = intake, store, publisher
        self._seed = intake.settings.seed or 0
        self._course, self._selection = intake.course, intake.selection
        self._course_hash = intake.course.hash_for(intake.selection.spec_ids)
        self._marker = Marker(intake.course, self._seed)
        self._keys = store.keys(self._course, self._selection.spec_ids, self._seed)
        self._is_on_cluster = False
        self._with_several: set[str] = set()  # An attempt has been chosen for these students.
        self.marked = 0

    def mark(self, workers: Workers, on_done: Callable[[], None]) -> None:
        self._store.save_settings(self._intake.settings)
        self._is_on_cluster = bool(workers.scheduler)
        self._choose_attempts(workers)
        students = {student.id: student for student in self._intake.students}
        for batch in _batches(self._results(self._jobs(on_done), workers)):
            for job, report in batch:
                before = self._store.report(job.student)
                if before and (job.student in self._marks_again or self._is_from_another_jdk(before)):
                    self._publisher.note_remarking(job.student, before, report)
            self._save(batch)
            for job, _ in batch:
                self._publisher.add(students[job.student])
                on_done()
        if count := self._kept_from_other_code:
            self._publisher.concerns.append(
                f"{plural(count, 'submission')} kept the marks that another version of Marksheet gave; "
                "--remark marks all again and lists each mark that moved"
            )

    def mark_one(self, student: Student) -> Report:
        """Mark one student and store the report, but do not publish it."""
        self._choose_attempts(None)
        assert student.hand_in
        job = self._job(student.id, student.hand_in.read())
        ((_, report),) = self._results(iter([job]), Workers(processes=1))
        if student.hand_in.fingerprint and (before := self._store.attempt(student.hand_in.fingerprint)):
            # On the server, the student sees the attempt's own report, so a lower mark must not reach that.
            job = job._replace(fingerprint=student.hand_in.fingerprint)
            if report.score is None:
                raise GraderError("marking again met a grader error, so the earlier report stands")
            if before.score is not None and report.submission_hash != before.submission_hash:
                raise GraderError("the server's copy of the files is damaged, so the earlier report stands")
            report = no_lower_than(before, report)
            self._store.save_attempt(job.fingerprint, report)
        self._save([(job, report)])
        return report

    def publish_stored(self) -> None:
        """Mark nothing. Work that has come in since the last run has no mark."""
        self._choose_attempts(None)
        known = {person.id: person for person in self._store.people()}
        for student in self._intake.students:
            person = self._intake.people[student.id]
            if student.id in known and not self._intake.settings.is_served:
                person.doubt, person.unread = known[student.id].doubt, known[student.id].unread
            if student.hand_in and student.id in self._with_several:
                self._follow_choice(person, student.hand_in)
            self._publisher.add(student)

    def record_class(self) -> None:
        """Store the people and the rubric, and write no file. The server does this as it takes up a class."""
        self._choose_attempts(None)
        published = {person.id: person for person in self._store.people()}
        for person in (person for person in self._intake.people.values() if person.id in published):
            person.score, person.status = published[person.id].score, published[person.id].status
        self._store.save_people(list(self._intake.people.values()))
        self._store.save_fact("rubric", self._intake.policy.rubric)

    def _follow_choice(self, person: Person, chosen: HandIn) -> None:
        """An extension can make another attempt count than the one that was marked."""
        work = chosen.read()
        fingerprint = self._fingerprint(work)
        if self._store.report(person.id, fingerprint):
            return
        if report := self._store.attempt(fingerprint):
            self._store.save_reports([(person.id, fingerprint, report)])
        elif (stored := self._store.report(person.id)) and stored.submission_hash != work.digest():
            person.hold = "another attempt now counts, and is not marked yet"

    def _save(self, results: list[tuple[Job, Report]]) -> None:
        for job, report in results:
            if job.student in self._keeps_higher and (before := self._store.report(job.student)):
                kept = marks_to_keep(before, self._store.kept_marks(job.student), report)
                self._store.keep_marks(job.student, kept)
        # A grader error is kept under no fingerprint, so the next run tries again.
        self._store.save_reports(
            [
                (job.student, "" if report.score is None else job.fingerprint, report)
                for job, report in results
            ]
        )
        self.marked += len(results)

    def _results(self, jobs: Iterator[Job], workers: Workers) -> Iterator[tuple[Job, Report]]:
        setting = (self._course, self._seed, mark_job)
        pool: processes.Workers[Job, Report]
        if workers.scheduler:
            pool = Cluster(
                workers.scheduler, *setting, self._keys, () if workers.trusts_code else ("landlock",)
            )
        else:
            pool = processes.Pool(*setting, workers.processes, self._keys)
        results = processes.results_of(pool, jobs)
        with contextlib.closing(results):
            for job, result in results:
                report = self._voided(job.student, result) if isinstance(result, GraderError) else result
                report.course = self._course.title
                yield job, report

    def _choose_attempts(self, workers: Workers | None) -> None:
        """Choose the attempt to mark for each student.

        Without workers, an attempt that has not been marked is not chosen as the best.
        """
        intake, policy = self._intake, self._intake.policy
        if intake.settings.is_served:
            for student in intake.students:
                student.hand_in = recount(self._store, intake.people[student.id], intake.source, policy)
            return
        with_several = [
            student
            for student in intake.students
            if student.hand_in and student.hand_in.earlier and student.id not in self._with_several
        ]
        if policy.attempt_rule == "best" and workers:
            jobs = (
                self._job(student.id, attempt.read())
                for student in with_several
                for attempt in attempts_of(student)
            )
            wanted = (
                job for job in jobs if job.student in self._marks_again or not self._attempt(job.fingerprint)
            )
            for job, report in self._results(wanted, workers):
                if report.score is None:
                    raise GraderError(
                        f"an attempt of {job.student} met a grader error, so the best is not known; "
                        "run the same command again to resume"
                    )
                self._store.save_attempt(job.fingerprint, report)
        for student in with_several:
            person, attempts, rule = intake.people[student.id], attempts_of(student), intake.late_rule
            how, extension = policy.attempt_rule, policy.extension_of(person, self._store.journal)
            student.hand_in = counted_attempt(attempts, how, rule, extension, self._report_of)
            hold = attempt_hold(attempts, student.hand_in, how, rule, extension, self._report_of)
            person.hold = hold or person.hold
            note_choice(person, attempts, student.hand_in, rule)
            self._with_several.add(student.id)

    def _report_of(self, attempt: HandIn) -> Report | None:
        return self._store.attempt(self._fingerprint(attempt.read()))

    def _job(self, student: str, bundle: Bundle) -> Job:
        return Job(student, self._fingerprint(bundle), bundle, self._selection)

    def prepare(self) -> None:
        """Build and keep the keys that the class lacks."""
        with self._marker as marker:
            self._keys = completed_keys(marker, self._keys)
        self._store.save_keys(self._course, self._seed, self._keys)

    def _fingerprint(self, bundle: Bundle) -> str:
        return fingerprint(self._course_hash, self._seed, self._selection, bundle.digest())

    def _jobs(self, on_done: Callable[[], None]) -> Iterator[Job]:
        """Yield a job for each student who needs marking, and publish the others on the way."""
        for student in self._intake.students:
            try:
                bundle = student.hand_in.read() if student.hand_in else None
            except (Unreachable, GraderError) as error:
                self._store.save_reports([(student.id, "", self._voided(student.id, error))])
            else:
                if bundle and student.hand_in:
                    person = self._intake.people[student.id]
                    person.doubt = bundle.unreadable_archive()
                    person.unread = student.hand_in.hash_of_unread_files(bundle)
                    if not self._stored(student.id, bundle):
                        yield self._job(student.id, bundle)
                        continue
            self._publisher.add(student)
            on_done()

    def _stored(self, student: str, bundle: Bundle) -> Report | None:
        if student in self._marks_again:
            return None
        job = self._job(student, bundle)
        if stored := self._store.report(student, job.fingerprint):
            if self._is_from_another_jdk(stored):
                return None
            if not self._store.is_marked_by_this_code(student):
                self._kept_from_other_code += 1
        elif stored := self._attempt(job.fingerprint):
            self._save([(job, stored)])
        return stored

    def _attempt(self, fingerprint: str) -> Report | None:
        report = self._store.attempt(fingerprint)
        return None if report and self._is_from_another_jdk(report) else report

    def _is_from_another_jdk(self, report: Report) -> bool:
        """Say whether the report was made with another JDK than this machine's.

        On a cluster that is not known, since each worker has its own.
        """
        used = {section.runtime for section in report.sections if section.runtime}
        if not used or self._is_on_cluster:
            return False
        here = {language_named(name).toolchain.runtime() for name in NAMES} - {""}
        return bool(here and used - here)

    def _voided(self, student: str, error: Exception) -> Report:
        return voided(self._marker, student, self._selection, error)
