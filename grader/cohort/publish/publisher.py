"""Fill a class's output folder: each student's pages as they come, then the class's own files."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.cohort.intake import Intake
from grader.cohort.lms.gradebook import Gradebook, Total
from grader.cohort.lms.registry import SYSTEMS
from grader.cohort.people.roster import Student
from grader.cohort.publish import files
from grader.cohort.publish.concerns import class_concerns, student_concerns
from grader.cohort.publish.page import class_page
from grader.cohort.publish.similarity import Pair, similar_pairs
from grader.cohort.publish.summary import Summary, grades_csv
from grader.cohort.store import Store
from grader.languages.registry import PYTHON, language_of, languages_of
from grader.reports.wording import marked_against
from grader.results import Marks, Report
from grader.text import on_disk

_IMPORT_NAMES = [name for each in SYSTEMS for name in (*each.file_names, each.feedback_name) if name]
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
        course, selection = intake.course, intake.selection
        columns = {
            f"{key}.{name}": problem.marks
            for key in selection.spec_ids
            for name, problem in course.spec(key).problems.items()
        }
        self.summary = Summary(columns, selection.marks(course))
        self.written: list[str] = []
        self.moved: list[Move] = []
        self.remarked: list[Remarking] = []
        self._pages.mkdir(exist_ok=True)

    def note_remarking(self, student: str, before: Report, now: Report) -> None:
        """A total can hide these: it is blank while a manual mark is awaited, and two moves may cancel."""
        old, new = (
            {
                f"{section.id}.{each.id}": each.score
                for section in report.sections
                for each in section.problems
            }
            for report in (before, now)
        )
        self.remarked += [
            Remarking(student, key, old.get(key), new[key]) for key in new if old.get(key) != new[key]
        ]

    def add(self, student: Student, report: Report, has_marks: bool) -> None:
        intake, name = self._intake, self._names[student.id]
        if has_marks:
            level = intake.settings.feedback or intake.course.settings.feedback
            files.write_student(self._pages, name, student, report, level)
        else:
            report.score = None
        concerns = student_concerns(intake, student, report)
        time, work = intake.time_of(student), report.submission_hash
        if (
            time
            and report.sections[0].score is not None
            and self._store.first_work_at(student.id, time, work) != work
        ):
            concerns.append("the work has changed and its time of hand-in has not; is it a later attempt?")
        self.summary.add(student, name, report, concerns)

    def finish(self, isolation: list[str], similarity: bool) -> None:
        intake, summary, out = self._intake, self.summary, self._out
        summary.finish()
        totals = [Total(line.student, line.score) for line in summary.lines]
        title = intake.settings.column or intake.name
        book = Gradebook(totals, summary.max, intake.download, intake.roster, intake.mark_column, title)
        summary.concerns += class_concerns(intake) + book.warnings()
        provenance = marked_against(intake.course.title, intake.settings.seed, isolation)
        contents = {
            "index.html": class_page(
                summary, intake.title, provenance, self._similar() if similarity else None
            ),
            "grades.csv": grades_csv(summary),
            **{name: data for system in SYSTEMS for name, data in system.import_files(book).items()},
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
        for name in set(_IMPORT_NAMES) - set(self.written):
            (out / name).unlink(missing_ok=True)
        self._record()

    def _similar(self) -> list[Pair]:
        intake = self._intake
        students = [each.id for each in intake.students if each.hand_in]
        pairs = []
        for key in intake.selection.spec_ids:
            for language in languages_of(intake.course, key):
                given = language.template(key, intake.course.spec(key))
                pairs += similar_pairs(
                    key, language, given, students, partial(self._source_of, key, language.name)
                )
        return pairs

    def _source_of(self, spec_id: str, language: str, student: str) -> str:
        report = self._store.report(student)
        code = next((each.code for each in report.sections if each.id == spec_id), None) if report else None
        is_written_in_it = code and (language_of(next(iter(code))) or PYTHON.name) == language
        return "\n".join(code.values()) if code and is_written_in_it else ""

    def _record(self) -> None:
        """Note whose totals moved since the last run, and remove the pages of those who have left."""
        now = {line.student.id: (line.file, line.standing) for line in self.summary.lines if line.shown}
        current = {file for file, _ in now.values()}
        for student, (file, before) in self._store.published().items():
            shown = now[student][1] if student in now else "no submission"
            if shown != before:
                self.moved.append(Move(student, before, shown))
            if file not in current:
                files.remove_student(self._pages, file)
        self._store.save_published([(student, *entry) for student, entry in now.items()])
