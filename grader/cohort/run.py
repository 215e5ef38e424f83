"""One run of `grade class`."""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader import __version__, cache
from grader.cohort import gradebooks, publish
from grader.cohort.adjust import Adjustments, AdjustmentSheet, adjusted, late_rule
from grader.cohort.jobs import Job, mark_job
from grader.cohort.layouts import recognise
from grader.cohort.listing import list_download
from grader.cohort.page import class_page
from grader.cohort.roster import Roster, Student, enrol
from grader.cohort.similarity import Pair, similar_pairs
from grader.cohort.store import Settings, Store
from grader.cohort.summary import Summary
from grader.cohort.times import parse_time
from grader.course.course import Course
from grader.course.selection import Selection, select
from grader.display import listed
from grader.errors import GraderError, InputError, persistently
from grader.marking.marker import Marker, find_work
from grader.marking.section import APOLOGY
from grader.marking.workforce import share_out
from grader.reports.wording import problems_of
from grader.results import Report, summed, summed_section
from grader.submission.bundle import Bundle, Unreachable
from grader.submission.locate import Work
from grader.text import on_disk


class ClassRun:
    """Made only if all that was asked for is sound; until then nothing is stored."""

    def __init__(
        self,
        course: Course,
        source: Path,
        out: Path,
        store: Store,
        settings: Settings,
        stack: contextlib.ExitStack,
    ) -> None:
        self.course, self.out, self._store = course, out, store
        self.seed = secrets.randbits(48) if settings.seed is None else settings.seed
        self.settings = replace(settings, seed=self.seed)
        self.roster = Roster(settings.roster) if settings.roster else None
        known_ids = (
            {each for row in self.roster.rows for each in self.roster.ids(row)} if self.roster else set()
        )
        items = list_download(source, stack, [out, course.root, *course.private_folders])
        self.download = recognise(items, stack, source.is_file(), course.spec_ids, known_ids)
        if not self.download.hand_ins:
            raise InputError(
                f"{source} holds no submission; a class has a folder, file or zip for each student"
            )
        self.students = {each.id: each for each in enrol(self.download, self.roster)}
        self.selection = self._select(source)
        self._rule = late_rule(settings.deadline, settings.late_penalty)
        self._column = gradebooks.mark_column(self.roster, settings.column)
        self._adjustments: dict[str, Adjustments] = {}
        if settings.adjust:
            everyone = list(self.students.values())
            self._adjustments = AdjustmentSheet(
                settings.adjust, course, self.selection, everyone, self._rule
            ).by_student
        columns = {
            f"{key}.{name}": each.marks
            for key in self.selection.spec_ids
            for name, each in course.spec(key).problems.items()
        }
        self.summary = Summary(columns, self.selection.marks(course))
        self._files = publish.file_names(list(self.students.values()))
        self._marker = Marker(course, self.seed)
        self.isolation = self._prepare()
        self.marked = 0
        self.moved: list[tuple[str, str, str]] = []
        self.written: list[str] = []

    def _select(self, source: Path) -> Selection:
        """With nothing named, each assignment of which anyone handed in a file: one total for all."""
        course, settings = self.course, self.settings
        if settings.assignment or settings.specs:
            return select(course, settings.assignment, settings.specs)
        unseen = set(course.spec_ids)
        for hand_in in self.download.hand_ins:
            with contextlib.suppress(Unreachable, GraderError):
                bundle = hand_in.read() if unseen else Bundle("")
                unseen -= {
                    key
                    for key in unseen
                    if isinstance(find_work(course, bundle, key, len(course.spec_ids) == 1), Work)
                }
        if unseen == set(course.spec_ids):
            wanted = listed([f"{key}.py" for key in course.spec_ids], "or")
            raise InputError(f"nothing to mark in {source} for {course.title}: nobody handed in {wanted}")
        return select(course, is_handed_in=lambda key: key not in unseen)

    def _prepare(self) -> list[str]:
        """Build the keys once for all processes, and learn which protections this machine has."""
        with self._marker as marker:
            persistently(lambda: marker.sandbox.start(1 << 28, ()).stop())
            for key in self.selection.spec_ids:
                for problem in self.course.spec(key).problems:
                    with contextlib.suppress(GraderError):  # Each report will carry it.
                        persistently(partial(marker.oracle.key, marker.oracle.question(key, problem)))
        return marker.sandbox.isolation

    @property
    def title(self) -> str:
        return self.settings.assignment or ", ".join(self.selection.spec_ids)

    def mark(self, processes: int | None, scheduler: str | None, on_done: Callable[[], None]) -> None:
        self._store.save_settings(self.settings)
        (self.out / "students").mkdir(exist_ok=True)
        jobs = self._jobs(on_done)
        if scheduler:
            from grader.cohort.cluster import share_out_on_cluster

            results = share_out_on_cluster(scheduler, self.course, self.seed, jobs)
        else:
            results = share_out(self.course, self.seed, mark_job, jobs, processes)
        with contextlib.closing(results):  # type: ignore[type-var]
            for job, result in results:
                report = self._voided(job.student, result) if isinstance(result, GraderError) else result
                report.course = self.course.title
                # A grader error is kept under no fingerprint, so the next run tries again.
                self._store.save_report(job.student, "" if report.score is None else job.fingerprint, report)
                self.marked += 1
                self._publish(self.students[job.student], report)
                on_done()

    def _jobs(self, on_done: Callable[[], None]) -> Iterator[Job]:
        """Those who need marking. The others are published on the way."""
        setting = (__version__, self.course.hash_for(self.selection.spec_ids), self.seed, self.selection)
        for student in self.students.values():
            try:
                bundle = student.hand_in.read() if student.hand_in else None
            except (Unreachable, GraderError) as error:
                self._publish(student, self._voided(student.id, error))
            else:
                fingerprint = cache.digest(setting, bundle and bundle.digest())
                stored = self._store.report(student.id, fingerprint)
                if bundle and not stored:
                    yield Job(student.id, fingerprint, bundle, self.selection)
                    continue
                self._publish(student, stored or self._marker.mark(Bundle(student.id), self.selection))
            on_done()

    def _voided(self, student: str, error: Exception) -> Report:
        report = self._marker.mark(Bundle(student), self.selection)
        for section in report.sections:
            section.notes = []
            void = {
                "score": None,
                "status": "grader_error",
                "note": APOLOGY,
                "error": str(error),
            }
            section.problems = [replace(each, **void).with_feedback() for each in section.problems]
        return summed(replace(report, sections=list(map(summed_section, report.sections))))

    def _publish(self, student: Student, marked: Report) -> None:
        own = self._adjustments.get(student.id, Adjustments())
        time = own.submitted or self._time_of(student)
        # An override may be for the choice that the grader found no file for.
        unmarked = {spec_id for spec_id, _ in own.problems} - {section.id for section in marked.sections}
        for spec_id in sorted(unmarked):
            marked.sections += self._marker.mark(Bundle(student.id), Selection(((spec_id,),))).sections
        report = adjusted(marked, self.selection, own, self._rule, time)
        if not (student.hand_in or own.total or own.problems):
            report.score = None
        else:
            level = self.settings.feedback or self.course.settings.feedback
            publish.write_student(self.out / "students", self._files[student.id], student, report, level)
        self.summary.add(student, self._files[student.id], report, self._concerns(student, report, time))

    def _time_of(self, student: Student) -> datetime | None:
        if not student.hand_in or student.hand_in.time or not self.roster:
            return student.hand_in.time if student.hand_in else None
        with contextlib.suppress(ValueError):
            return parse_time(self.roster.cell(student.row, "submitted", "last modified (submission)"))
        return None

    def _concerns(self, student: Student, report: Report, time: datetime | None) -> list[str]:
        if not student.hand_in:
            return ["no submission"]
        problems = problems_of(report)
        concerns = ["not on the roster, so in no import file"] * bool(self.roster and not student.row)
        concerns += student.hand_in.remarks
        concerns += [
            f"grader error: {error}" for error in dict.fromkeys(each.error for each in problems if each.error)
        ]
        concerns += [note for section in report.sections if not section.file for note in section.notes[:1]]
        if waiting := [each.id for each in problems if each.status == "manual" and report.score is None]:
            concerns.append(f"awaits a manual mark for {listed(waiting)}")
        if student.hand_in.is_late and not time:
            concerns.append(
                "the LMS says late but not by how much, so no penalty was taken; give `submitted` in --adjust"
            )
        return concerns + ["a total of 0"] * (report.score == 0)

    def finish(self, similarity: bool) -> None:
        summary, out = self.summary, self.out
        books = gradebooks.Gradebooks(
            summary, self.download.layout, self.roster, self._column, self.settings.column or self.title
        )
        summary.finish()
        summary.concerns += self._class_concerns() + books.warnings()
        files = {"grades.csv": gradebooks.grades_csv(summary), **books.files()}
        isolation = ", ".join(self.isolation) or "a separate process only"
        provenance = f"Marked against {self.course.title}, seed {self.seed}. Isolation: {isolation}."
        files = {
            "index.html": class_page(
                summary, self._heading(), provenance, self._similar() if similarity else None
            )
        } | files
        for name in gradebooks.FILE_NAMES:
            if name not in files:
                (out / name).unlink(missing_ok=True)
        for name, data in files.items():
            publish.write_whole(out / name, data)
        has_zip = publish.write_moodle_feedback(
            out / "moodle-feedback.zip", out / "students", summary, self.download.layout, self.roster
        )
        self.written = [*files, *["moodle-feedback.zip"] * has_zip]
        self._record()

    def _heading(self) -> str:
        titles = [self.course.spec(key).title or key for key in self.selection.spec_ids]
        assignment = self.course.assignments.get(self.settings.assignment or "")
        return (assignment.title if assignment else "") or listed(titles)

    def _class_concerns(self) -> list[str]:
        concerns = [f"{name} was not taken for a submission" for name in self.download.ignored]
        handed_in = [each for each in self.students.values() if each.hand_in]
        timeless = [
            each
            for each in handed_in
            if not (self._adjustments.get(each.id, Adjustments()).submitted or self._time_of(each))
        ]
        if self._rule and timeless:
            concerns.append(
                f"{len(timeless)} of {len(handed_in)} hand-ins carry no time, so they have no late penalty"
            )
        return concerns

    def _similar(self) -> list[Pair]:
        from grader.handout.template import template

        def source_of(spec_id: str, student: str) -> str:
            report = self._store.report(student)
            code = (
                next((each.code for each in report.sections if each.id == spec_id), None) if report else None
            )
            return "\n".join(code.values()) if code else ""

        students = [each.id for each in self.students.values() if each.hand_in]
        return [
            pair
            for key in self.selection.spec_ids
            for pair in similar_pairs(
                key, template(key, self.course.spec(key)), students, partial(source_of, key)
            )
        ]

    def _record(self) -> None:
        before = self._store.published()
        now = {line.student.id: (line.file, line.shown) for line in self.summary.lines if line.shown}
        current = {file for file, _ in now.values()}
        for student, (file, shown) in before.items():
            if now.get(student, ("", "no submission"))[1] != shown:
                self.moved.append((student, shown, now.get(student, ("", "no submission"))[1]))
            for ending in (".json", ".html") if file not in current else ():
                (self.out / "students" / on_disk(f"{Path(file).name}{ending}")).unlink(missing_ok=True)
        self._store.save_published([(student, *entry) for student, entry in now.items()])
