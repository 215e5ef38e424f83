"""Mark those of a class whose results are not stored yet, and publish everyone's."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader import cache
from grader.cohort.cluster import share_out_on_cluster
from grader.cohort.intake import Intake
from grader.cohort.jobs import Job, mark_job
from grader.cohort.people.roster import Student
from grader.cohort.publish.publisher import Publisher
from grader.cohort.store import Store
from grader.cohort.terms.adjust import adjusted
from grader.course.course import SCHEMA_PATH
from grader.course.selection import Selection
from grader.display import plural
from grader.errors import GraderError, persistently
from grader.grading.marker import Marker
from grader.grading.processes import share_out
from grader.languages.registry import PYTHON
from grader.protocol.requests import Program
from grader.reports.notes import Note
from grader.results import Report, summed, summed_section
from grader.sandbox.pool import Needs
from grader.submission.bundle import Bundle
from grader.submission.entries import Unreachable

_PROBE_MEMORY_BYTES = 1 << 28
_FINGERPRINT_VERSION = "1.0.0"  # Never to change: stored marks would be silently replaced.


class ClassRun:
    def __init__(self, intake: Intake, store: Store, publisher: Publisher, marks_again: bool) -> None:
        self._marks_again = marks_again
        self._kept_from_other_code = 0
        self._intake, self._store, self._publisher = intake, store, publisher
        self._seed = intake.settings.seed or 0
        self._course, self._selection = intake.course, intake.selection
        self._marker = Marker(intake.course, self._seed)
        self._keys = store.keys(self._course, self._selection.spec_ids, self._seed)
        self.isolation = self._prepare()
        self.marked = 0

    def mark(self, processes: int | None, scheduler: str | None, on_done: Callable[[], None]) -> None:
        self._store.save_settings(self._intake.settings)
        students = {each.id: each for each in self._intake.students}
        jobs = self._jobs(on_done)
        if scheduler:
            results = share_out_on_cluster(scheduler, self._course, self._seed, self._keys, jobs)
        else:
            results = share_out(self._course, self._seed, mark_job, jobs, processes, self._keys)
        with contextlib.closing(results):
            for job, result in results:
                report = self._voided(job.student, result) if isinstance(result, GraderError) else result
                report.course = self._course.title
                if self._marks_again and (before := self._store.report(job.student)):
                    self._publisher.note_remarking(job.student, before, report)
                # A grader error is kept under no fingerprint, so the next run tries again.
                self._store.save_report(job.student, "" if report.score is None else job.fingerprint, report)
                self.marked += 1
                self._publish(students[job.student], report)
                on_done()
        if count := self._kept_from_other_code:
            self._publisher.summary.concerns.append(
                f"{plural(count, 'submission')} kept the marks that another version of Marksheet gave; "
                "--remark marks all again and lists each mark that moved"
            )

    def _prepare(self) -> list[str]:
        """Build and keep the keys that the class lacks, and learn which protections this machine has."""
        probe = Program(
            language=PYTHON.name, name="", main="", sources={}, seconds=1, memory=_PROBE_MEMORY_BYTES
        )
        with self._marker as marker:
            persistently(
                lambda: marker.sandbox.start(
                    Needs(PYTHON.launch(probe), probe.memory, probe.seconds, 0)
                ).stop()
            )
            marker.oracle.adopt(self._keys)
            for spec_id, keys in self._keys.items():
                for name, question in marker.oracle.questions(spec_id).items():
                    with contextlib.suppress(GraderError):  # Each report will carry it.
                        keys[name] = persistently(partial(marker.oracle.key, question))
        self._store.save_keys(self._course, self._seed, self._keys)
        return marker.sandbox.isolation

    def _jobs(self, on_done: Callable[[], None]) -> Iterator[Job]:
        """Those who need marking. The others are published on the way."""
        selection = self._selection
        # The first release counted the editors' schema, which has since been rewritten.
        schemas = (
            b"",
            Path(__file__).with_name("first_schema.json").read_bytes(),
            self._course.files.get(SCHEMA_PATH, b""),
        )
        hashes = dict.fromkeys(self._course.hash_for(selection.spec_ids, schema) for schema in schemas)
        settings = [(_FINGERPRINT_VERSION, each, self._seed, selection) for each in hashes]
        for student in self._intake.students:
            try:
                bundle = student.hand_in.read() if student.hand_in else None
            except (Unreachable, GraderError) as error:
                self._publish(student, self._voided(student.id, error))
            else:
                work = bundle and bundle.digest()
                fingerprint, *older = (cache.digest(setting, work) for setting in settings)
                reports = (self._store.report(student.id, each) for each in (fingerprint, *older))
                stored = None if self._marks_again else next(filter(None, reports), None)
                if stored and not self._store.is_marked_by_this_code(student.id):
                    self._kept_from_other_code += 1
                if bundle and not stored:
                    yield Job(student.id, fingerprint, bundle, selection)
                    continue
                self._publish(student, stored or self._empty(student.id, selection))
            on_done()

    def _empty(self, student: str, selection: Selection) -> Report:
        return self._marker.mark(Bundle(student), selection)

    def _voided(self, student: str, error: Exception) -> Report:
        report = self._empty(student, self._selection)
        void = {"score": None, "status": "grader_error", "note": Note.APOLOGY().words(), "error": str(error)}
        for section in report.sections:
            section.notes = []
            section.problems = [replace(each, **void).with_feedback() for each in section.problems]
        return summed(replace(report, sections=list(map(summed_section, report.sections))))

    def _publish(self, student: Student, marked: Report) -> None:
        intake, own = self._intake, self._intake.adjustments(student)
        # An override may be for the choice that the grader found no file for.
        unmarked = {spec_id for spec_id, _ in own.problems} - {section.id for section in marked.sections}
        for spec_id in sorted(unmarked):
            marked.sections += self._empty(student.id, Selection(((spec_id,),))).sections
        report = adjusted(marked, self._selection, own, intake.late_rule, intake.time_of(student))
        self._publisher.add(student, report, has_marks=bool(student.hand_in or own.total or own.problems))
