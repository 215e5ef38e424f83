"""Fill a class's output folder: each student's pages as they come, then the class's own files."""

from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.cohort.intake import Intake
from grader.cohort.journal import CLASS
from grader.cohort.lms.gradebook import Gradebook, Total
from grader.cohort.lms.registry import SYSTEMS, all_import_files
from grader.cohort.model.conflicts import Clash, OutdatedItem, clashes, outdated
from grader.cohort.model.line import Line, line_of
from grader.cohort.model.student import student_state
from grader.cohort.model.summary import Summary
from grader.cohort.people.roster import Student
from grader.cohort.publish import blank_sheet, files
from grader.cohort.publish.concerns import class_concerns, remarks_on
from grader.cohort.publish.hidden_tests import advice_on_hidden_tests, labelled, reveal_now
from grader.cohort.publish.page import class_page, grades_csv
from grader.cohort.publish.similarity import similar_work
from grader.cohort.releases import Releases
from grader.cohort.store import Store
from grader.display import listed
from grader.reports.wording import marked_against
from grader.results import Marks, Report, problems_by_name
from grader.text import on_disk

_IMPORT_NAMES = [name for system in SYSTEMS for name in (*system.file_names, system.feedback_name) if name]
OUTPUT_NAMES = ("index.html", "grades.csv", "students", *_IMPORT_NAMES)


class Move(NamedTuple):
    student: str
    before: str
    now: str


class Remarking(NamedTuple):
    student: str
    problem: str
    before: Marks | None
    now: Marks | None


class Publisher:
    def __init__(self, intake: Intake, store: Store, out: Path) -> None:
        self._intake, self._store, self._out, self._pages = intake, store, out, out / "students"
        self._names = files.file_names(intake.students)
        self._lines: list[Line] = []
        self.concerns: list[str] = []  # These concern the whole class, and arise from the run.
        # This is read before the entries, so that a later change is never missed.
        self._version = store.journal.length()
        self._shared = store.journal.entries(CLASS)
        # Each item is a student, a time of hand-in and the work's hash.
        self._times: list[tuple[str, datetime, str]] = []
        self._reports: dict[str, Report] = {}  # These are kept only for the server's students.
        self.advice: list[str] = []
        self.written: list[str] = []
        self.moved: list[Move] = []
        self.remarked: list[Remarking] = []
        self._reveal = reveal_now(intake, store.journal)
        self._pages.mkdir(exist_ok=True)

    def note_remarking(self, student: str, before: Report, now: Report) -> None:
        """Note each problem whose mark moved.

        A total can hide that, since it is blank while a manual mark is awaited, and two moves may cancel.
        """
        old, new = (
            {name: problem.score for name, problem in problems_by_name(report).items()}
            for report in (before, now)
        )
        self.remarked += [
            Remarking(student, key, old.get(key), new[key]) for key in new if old.get(key) != new[key]
        ]

    @cached_property
    def summary(self) -> Summary:
        """Return the class, once everyone has been added."""
        return Summary(self._intake.policy.rubric, self._lines)

    def add(self, student: Student) -> None:
        """Write the pages of a student whose report is stored, or who has none to wait for."""
        intake, person = self._intake, self._intake.people[student.id]
        now = student_state(intake.policy, self._store, person, self._shared)
        remarks = remarks_on(intake, student, now.own)
        time, work = intake.policy.time_of(person, now.own), now.marked.submission_hash
        # While an attempt is being marked, the time is its own and the report is an earlier one's.
        if time and work and not person.is_being_marked and now.final.sections[0].score is not None:
            self._times.append((student.id, time, work))
            if self._store.first_work_at(student.id, time) not in (None, work):
                remarks.append(
                    "the submission has changed and its submission time has not; is it a later attempt?"
                )
        if remarks:
            person.remarks += remarks
            now = student_state(intake.policy, self._store, person, self._shared)
        if now.is_present:
            level = intake.settings.feedback or intake.course.settings.feedback
            report = labelled(now.final, intake.course)
            files.write_student(self._pages, self._names[student.id], student, report, level, self._reveal)
            if intake.settings.is_served:
                self._reports[student.id] = report
        self._lines.append(line_of(now, intake.late_rule))

    def finish(self, isolation: list[str] | None) -> None:
        intake, summary, out = self._intake, self.summary, self._out
        students, out_of = {student.id: student for student in intake.students}, intake.settings.out_of
        totals = [Total(students[line.person.id], line.score) for line in summary.lines]
        title = intake.settings.column or intake.name
        book = Gradebook(
            totals, summary.max, intake.download, intake.roster, intake.mark_column, title, out_of
        )
        self.concerns += class_concerns(intake) + book.warnings()
        run_concerns = list(self.concerns)
        self.concerns += summary.concerns
        conflicts: list[Clash | OutdatedItem] = [
            *clashes(self._store.journal),
            *outdated(self._store.journal),
        ]
        if disputed := {student for conflict in conflicts for student in conflict.students or ["the class"]}:
            self.concerns.append(
                f"markers disagree on {listed(sorted(disputed))}; "
                "settle that at the marking desk (grade review)"
            )
        provenance = marked_against(intake.course.title, intake.settings.seed, isolation)
        contents = {
            "index.html": class_page(
                summary,
                self.concerns,
                self._names,
                intake.title,
                provenance,
                similar_work(intake, self._store) if intake.settings.similarity else None,
            ),
            "grades.csv": grades_csv(summary, out_of),
            **all_import_files(book),
        }
        for name, data in contents.items():
            files.write_whole(out / name, data)
        self.written = list(contents)
        for system in SYSTEMS:
            if (members := system.feedback(book)) is not None:
                pages = {
                    name: self._pages / on_disk(f"{self._names[who]}.html") for name, who in members.items()
                }
                files.write_zip_of(out / system.feedback_name, pages)
                self.written.append(system.feedback_name)
            is_its_class = system.name in (intake.download.layout, intake.roster and intake.roster.kind)
            if system.advice and is_its_class and set(system.file_names) & set(self.written):
                self.advice.append(system.advice)
        if not intake.settings.is_served and (
            advice := blank_sheet.write_blank_sheet(out, summary, intake.policy, self._store)
        ):
            self.advice.append(advice)
        self.advice += advice_on_hidden_tests(intake, self._reveal)
        for name in set(_IMPORT_NAMES) - set(self.written):
            (out / name).unlink(missing_ok=True)
        self._record(run_concerns)

    def release(self) -> None:
        """Let the server's students see what `finish` has written."""
        Releases(self._store).save(self._reports, self._reveal)

    def _record(self, concerns: list[str]) -> None:
        """Note whose totals moved since the last run, and remove the pages of those who have left."""
        lines = self.summary.lines
        now = {
            line.person.id: (self._names[line.person.id], line.running_total) for line in lines if line.shown
        }
        current = {file for file, _ in now.values()}
        for student, (file, before) in self._store.published().items():
            shown = now[student][1] if student in now else "no submission"
            if shown != before:
                self.moved.append(Move(student, before, shown))
            if file not in current:
                files.remove_student(self._pages, file)
        self._store.save_published([(student, *entry) for student, entry in now.items()])
        self._store.save_times(self._times)
        self._store.save_people(
            [replace(line.person, score=line.score, status=line.status) for line in lines]
        )
        self._store.save_fact("rubric", self._intake.policy.rubric)
        self._store.save_fact("concerns", concerns)
        self._store.save_fact("published", [self._version, self._store.results_version()])
