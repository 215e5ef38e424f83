"""Who is in a class, what they handed in, and the terms on which they are marked."""

import contextlib
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from grader.cohort.lms.registry import recognise, roster_of
from grader.cohort.people.enrol import enrol
from grader.cohort.people.listing import list_download
from grader.cohort.people.roster import Student
from grader.cohort.store import Settings
from grader.cohort.terms.adjust import Adjustments, AdjustmentSheet
from grader.cohort.terms.late import late_rule
from grader.course.course import Course
from grader.course.selection import Selection, select
from grader.display import listed
from grader.errors import GraderError, InputError
from grader.grading.finding import find_work
from grader.languages.registry import file_names
from grader.submission.entries import Unreachable
from grader.submission.work import Work


class Intake:
    """Made only if all that was asked for is sound, so a slip stops a run before anything is stored."""

    def __init__(
        self, course: Course, source: Path, out: Path, settings: Settings, stack: contextlib.ExitStack
    ) -> None:
        self.course = course
        self.roster = roster = roster_of(settings.roster) if settings.roster else None
        known_ids = {each for row in roster.rows for each in roster.ids(row)} if roster else set()
        items = list_download(source, stack, [out, course.root, *course.private_folders])
        self.download = recognise(items, stack, source.is_file(), _work_names(course), known_ids)
        if not self.download.hand_ins:
            raise InputError(
                f"{source} holds no submission; a class has a folder, file or zip for each student"
            )
        self.students = enrol(self.download, roster)
        self.selection = self._select(source, out, settings)
        self.settings = replace(settings, sections=tuple(self.selection.spec_ids))
        self.late_rule = late_rule(settings.deadline, settings.late_penalty)
        self.mark_column = roster.mark_column(settings.column) if roster else None
        self._adjustments: dict[str, Adjustments] = {}
        if settings.adjust:
            sheet = AdjustmentSheet(settings.adjust, course, self.selection, self.students, self.late_rule)
            self._adjustments = sheet.by_student
        timed = [each for each in self.students if each.hand_in and self.late_rule]
        self._times = {each.id: self._read_time(each) for each in timed}
        self.has_times = any(self._times.values())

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
        """When the work came in, if there is a deadline to hold that against."""
        return self._times.get(student.id)

    def _read_time(self, student: Student) -> datetime | None:
        """By the instructor's word, else the download's, else the roster's."""
        time = self.adjustments(student).submitted or (student.hand_in.time if student.hand_in else None)
        return time or (self.roster.submitted(student.row) if self.roster and student.row else None)

    def _select(self, source: Path, out: Path, settings: Settings) -> Selection:
        """With nothing named, the first run takes each assignment of which anyone handed in a file."""
        course, before = self.course, set(settings.sections)
        if settings.assignment or settings.specs:
            selection = select(course, settings.assignment, settings.specs)
        else:
            found = before or set(self._handed_in(course.spec_ids))
            selection = select(course, is_handed_in=found.__contains__)
        if before and before.isdisjoint(selection.spec_ids):
            raise InputError(
                f"{out} holds the results and the settings of {listed(list(settings.sections))}; "
                "choose another --out for another assignment"
            )
        wanted = selection.spec_ids or course.spec_ids
        is_by_hand = selection.groups and all(
            p.manual for key in wanted for p in course.spec(key).problems.values()
        )
        if not (is_by_hand or any(self._handed_in(wanted))):
            files = listed(file_names(course, list(wanted)), "or")
            advice = f", which {out} is for" if before else ""
            raise InputError(
                f"nothing to mark in {source} for {course.title}: nobody handed in {files}{advice}"
            )
        return selection

    def _handed_in(self, spec_ids: list[str]) -> Iterator[str]:
        unseen = list(spec_ids)
        for hand_in in takewhile(lambda _: unseen, self.download.hand_ins):
            with contextlib.suppress(Unreachable, GraderError):
                bundle = hand_in.read()
                for key in list(unseen):
                    work = find_work(self.course, bundle, key, len(spec_ids) == 1)
                    if isinstance(work, Work) or (work.needs_person and work.was_attempted):
                        unseen.remove(key)
                        yield key


def _work_names(course: Course) -> list[str]:
    names = list(course.spec_ids)
    for key in course.spec_ids:
        with contextlib.suppress(InputError):  # A spec that cannot be loaded matters only if it is marked.
            names += [name.partition(".")[0] for name in file_names(course, [key])]
    return names
