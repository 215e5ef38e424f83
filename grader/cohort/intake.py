"""Find out who is in a class, what they handed in, and how they are to be marked."""

import contextlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from grader.cohort.adjustments.final import MarkPolicy
from grader.cohort.adjustments.late import late_rule
from grader.cohort.lms.registry import recognise, roster_of
from grader.cohort.people.enrol import enrol
from grader.cohort.people.handins import Download, HandIn
from grader.cohort.people.identifiers import identifiers
from grader.cohort.people.listing import list_download
from grader.cohort.people.logins import name_by_logins
from grader.cohort.people.person import Person, group_notes
from grader.cohort.people.roster import Student, lasting_ids
from grader.cohort.receipts import Receipts
from grader.cohort.recount import hand_ins_of
from grader.cohort.results_folder import opened
from grader.cohort.store import Rubric, RubricProblem, Settings
from grader.course.course import Course
from grader.course.model import Schedule
from grader.course.schedule import schedule_of
from grader.course.selection import Selection, select
from grader.display import listed
from grader.errors import GraderError, InputError
from grader.grading.finding import find_work
from grader.languages.registry import file_names
from grader.submission.entries import Unreachable
from grader.submission.work import Work


class Intake:
    """Read and check all that a run was asked for, so that a mistake stops it before anything is stored."""

    def __init__(
        self, course: Course, source: Path, out: Path, settings: Settings, stack: contextlib.ExitStack
    ) -> None:
        self.course, self.source = course, source
        self.roster = roster_of(settings.roster) if settings.roster and settings.is_served else None
        self.download = self._received() if settings.is_served else self._downloaded(out, settings, stack)
        self.students = enrol(self.download, self.roster)
        self.selection = self._select(source, out, settings)
        places = {"course": _whole_path(course.root), "source": _whole_path(source)}
        sections = tuple(self.selection.spec_ids)
        self.settings = replace(settings, sections=sections, schedule=self._schedule(settings), **places)
        self.late_rule = late_rule(self.settings.in_force())
        self.mark_column = self.roster.mark_column(settings.column) if self.roster else None
        self._identifiers = identifiers(self.students, self.roster)
        self.people = {student.id: self._person(student) for student in self.students}
        # A roster may give the time of a group's work on one member's row alone.
        times = {person.group: person.time for person in self.people.values() if person.group and person.time}
        for person in self.people.values():
            person.time = person.time or times.get(person.group)
        self.policy = MarkPolicy(self.settings, self._rubric(), list(self.people.values()))
        stated = self.policy.sheet.by_student.values() if self.policy.sheet else ()
        self.has_times = bool(self.late_rule) and (
            any(person.time for person in self.people.values()) or any(row.submitted for row in stated)
        )
        if not settings.is_served:  # A receipt leaves no doubt, whatever the roster says.
            self._hold_uncertain_totals()

    def _downloaded(self, out: Path, settings: Settings, stack: contextlib.ExitStack) -> Download:
        course, source, sheet = self.course, self.source, settings.roster
        known_ids = {row.get(at) for row in sheet.rows for at in range(len(sheet.header))} if sheet else set()
        items = list_download(source, stack, [out, course.root, *course.private_folders])
        download = recognise(
            items,
            stack,
            source.is_file(),
            _work_names(course),
            known_ids,
            settings.layout,
            settings.teams_assignment,
        )
        if not download.hand_ins:
            raise InputError(
                f"{source} holds no submission; it should have a folder, file or zip for each student"
            )
        if sheet and download.layout == "folders":
            name_by_logins(download.hand_ins, sheet)
        if sheet:
            self.roster = roster_of(sheet, [hand_in.id for hand_in in download.hand_ins])
        return download

    def _received(self) -> Download:
        """Return the latest attempt on the server of each student who is on the roster."""
        with opened(self.source.parent) as store:
            latest = Receipts(store).latest()
        ids = [self.roster.ids(row)[0] for row in self.roster.rows] if self.roster else []
        hand_ins = [latest[key].receipt.hand_in(self.source, key) for key in ids if key in latest]
        return Download("folders", hand_ins, [], has_roster_ids=True)

    def attempts(self, student_id: str) -> list[HandIn]:
        """Return a student's attempts, the earliest first. Those on the server are looked up anew."""
        if self.settings.is_served:
            with opened(self.source.parent) as store:
                return hand_ins_of(Receipts(store).of(student_id), self.source, student_id)
        return next((attempts_of(student) for student in self.students if student.id == student_id), [])

    @property
    def name(self) -> str:
        return self.settings.assignment or ", ".join(self.selection.spec_ids)

    @property
    def title(self) -> str:
        titles = [self.course.spec(key).title or key for key in self.selection.spec_ids]
        assignment = self.course.assignments.get(self.settings.assignment or "")
        return (assignment.title if assignment else "") or listed(titles)

    def _hold_uncertain_totals(self) -> None:
        """Hold a total while it is not known whether the work was handed in, or how late."""
        has_penalty = bool(self.late_rule and self.late_rule.can_cost_marks)
        # Canvas marks what is late. Adjustments may give the times of only those who were late.
        lists_only_late = self.download.layout == "canvas" or (
            self.has_times and not any(person.time for person in self.people.values())
        )
        for student in self.students:
            person = self.people[student.id]
            if not student.hand_in:
                person.hold = student.doubt
            elif student.hand_in.hold and not student.hand_in.earlier:  # Of several, one is yet to be chosen.
                person.hold = student.hand_in.hold
            elif self.roster and student.row and self.roster.is_draft(student.row):
                person.hold = "the work is a draft that was not submitted"
            elif has_penalty and not person.time and student.hand_in.is_late:
                person.hold = "the LMS says that the submission is late but not by how much"
            elif has_penalty and not person.time and not lists_only_late:
                person.hold = "the submission time is not known"

    def _person(self, student: Student) -> Person:
        hand_in, roster, row, rule = student.hand_in, self.roster, student.row, self.late_rule
        person = Person(
            student.id, student.name, student.aliases, has_work=bool(hand_in), group=student.group
        )
        person.lasting_ids = lasting_ids(student, roster, self.download.layout)
        person.identifiers = self._identifiers[student.id]
        person.notes = group_notes(student.group)
        person.is_excused = student.is_excused(self.mark_column)
        person.remarks = [*student.remarks, *(hand_in.remarks if hand_in else ())]
        if hand_in and rule:
            person.time = hand_in.time or (roster.submitted(row) if roster and row else None)
        if rule and roster and row:  # Someone who has yet to hand in still holds back the hidden tests.
            person.own_deadline = roster.own_deadline(row, rule.deadline)
        return person

    def _rubric(self) -> Rubric:
        problems = {
            f"{key}.{name}": RubricProblem(
                problem.marks,
                problem.is_manual,
                {criterion.name: criterion.marks for criterion in problem.criteria if problem.is_manual},
            )
            for key in self.selection.spec_ids
            for name, problem in self.course.spec(key).problems.items()
        }
        titles = {key: self.course.spec(key).title or key for key in self.selection.spec_ids}
        most = self.selection.marks(self.course)
        return Rubric(self.title, self.selection.groups, problems, most, self.course.title, titles)

    def _schedule(self, settings: Settings) -> Schedule:
        """Return the schedule of the assignment that the sections belong to."""
        found = {
            name: schedule_of(assignment)
            for name, assignment in self.course.assignments.items()
            if settings.assignment in (None, name)
            and not set(self.selection.spec_ids).isdisjoint(assignment.sections + assignment.one_of)
        }
        if len(set(found.values())) > 1:
            raise InputError(
                f"{listed(list(found))} have different schedules in course.yaml; choose one with --assignment"
            )
        return next(iter(found.values()), Schedule())

    def _select(self, source: Path, out: Path, settings: Settings) -> Selection:
        """Choose the sections. If none is named, a first run takes each assignment that anyone handed in."""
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
            p.is_manual for key in wanted for p in course.spec(key).problems.values()
        )
        if not (is_by_hand or settings.is_served or any(self._handed_in(wanted))):
            files = listed(file_names(course, list(wanted)), "or")
            advice = f", which {out} is for" if before else ""
            raise InputError(
                f"nothing to mark in {source} for {course.title}: "
                f"nobody submitted {files}{advice}.{course.if_wrong_course}"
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


def attempts_of(student: Student) -> list[HandIn]:
    """Return the student's attempts, the earliest first."""
    return [*student.hand_in.earlier, student.hand_in] if student.hand_in else []


def _whole_path(path: Path) -> str | None:
    """Return the absolute path, or None if it cannot be stored as text."""
    text = str(path.resolve())
    return text if text.isprintable() else None


def _work_names(course: Course) -> list[str]:
    names = list(course.spec_ids)
    for key in course.spec_ids:
        with contextlib.suppress(InputError):  # A spec that cannot be loaded matters only if it is marked.
            names += [name.partition(".")[0] for name in file_names(course, [key])]
    return names
