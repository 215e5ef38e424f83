"""Who is in a class, what they handed in, and the terms on which they are marked."""

import contextlib
from datetime import datetime
from pathlib import Path

from grader.cohort.adjust import Adjustments, AdjustmentSheet, late_rule
from grader.cohort.gradebooks import mark_column
from grader.cohort.layouts import recognise
from grader.cohort.listing import list_download
from grader.cohort.roster import Roster, Student, enrol
from grader.cohort.store import Settings
from grader.cohort.times import parse_time
from grader.course.course import Course
from grader.course.selection import Selection, select
from grader.display import listed
from grader.errors import GraderError, InputError
from grader.marking.marker import find_work
from grader.submission.bundle import Unreachable
from grader.submission.locate import Work


class Intake:
    """Made only if all that was asked for is sound, so a slip stops a run before anything is stored."""

    def __init__(
        self, course: Course, source: Path, out: Path, settings: Settings, stack: contextlib.ExitStack
    ) -> None:
        self.course, self.settings = course, settings
        self.roster = roster = Roster(settings.roster) if settings.roster else None
        known_ids = {each for row in roster.rows for each in roster.ids(row)} if roster else set()
        items = list_download(source, stack, [out, course.root, *course.private_folders])
        self.download = recognise(items, stack, source.is_file(), course.spec_ids, known_ids)
        if not self.download.hand_ins:
            raise InputError(
                f"{source} holds no submission; a class has a folder, file or zip for each student"
            )
        self.students = enrol(self.download, roster)
        self.selection = self._select(source)
        self.late_rule = late_rule(settings.deadline, settings.late_penalty)
        self.mark_column = mark_column(roster, settings.column)
        self._adjustments: dict[str, Adjustments] = {}
        if settings.adjust:
            sheet = AdjustmentSheet(settings.adjust, course, self.selection, self.students, self.late_rule)
            self._adjustments = sheet.by_student

    @property
    def name(self) -> str:
        return self.settings.assignment or ", ".join(self.selection.spec_ids)

    @property
    def title(self) -> str:
        titles = [self.course.spec(key).title or key for key in self.selection.spec_ids]
        assignment = self.course.assignments.get(self.settings.assignment or "")
        return (assignment.title if assignment else "") or listed(titles)

    def adjustments(self, student: Student) -> Adjustments:
        return self._adjustments.get(student.id, Adjustments())

    def time_of(self, student: Student) -> datetime | None:
        """When the work came in: by the instructor's word, else the download's, else the roster's."""
        if time := self.adjustments(student).submitted or (student.hand_in and student.hand_in.time):
            return time
        if student.hand_in and self.roster:
            with contextlib.suppress(ValueError):
                return parse_time(self.roster.cell(student.row, "submitted", "last modified (submission)"))
        return None

    def _select(self, source: Path) -> Selection:
        """With nothing named, each assignment of which anyone handed in a file: one total for all."""
        course, settings = self.course, self.settings
        if settings.assignment or settings.specs:
            return select(course, settings.assignment, settings.specs)
        seen: set[str] = set()
        is_sole = len(course.spec_ids) == 1
        for hand_in in self.download.hand_ins:
            if unseen := set(course.spec_ids) - seen:
                with contextlib.suppress(Unreachable, GraderError):
                    bundle = hand_in.read()
                    seen |= {
                        key for key in unseen if isinstance(find_work(course, bundle, key, is_sole), Work)
                    }
        if not seen:
            wanted = listed([f"{key}.py" for key in course.spec_ids], "or")
            raise InputError(f"nothing to mark in {source} for {course.title}: nobody handed in {wanted}")
        return select(course, is_handed_in=seen.__contains__)
