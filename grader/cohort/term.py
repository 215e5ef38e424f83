"""Total several results folders for a term. Students are matched by an id that lasts from one to the next."""

import dataclasses
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.cohort.adjustments.final import MarkPolicy
from grader.cohort.backup import require_whole
from grader.cohort.journal import CLASS
from grader.cohort.late_days import best_spending
from grader.cohort.lms.gradebook import Gradebook, Total, scaled
from grader.cohort.lms.registry import SYSTEMS, all_import_files
from grader.cohort.model.student import StudentState, student_state
from grader.cohort.people.handins import Download
from grader.cohort.people.names import names_agree, rotations
from grader.cohort.people.person import Person
from grader.cohort.people.roster import Roster, Student, lasting_ids
from grader.cohort.results_folder import opened, recorded_class
from grader.cohort.sheets import Row, as_text, csv_text
from grader.display import listed
from grader.errors import InputError
from grader.results import Marks, total

SHEET_NAME = "term.csv"
MOST_FREE_DAYS = 999


class Assignment(NamedTuple):
    name: str
    most: Marks
    people: list[Person]
    is_stale: bool
    # For each student who paid a late penalty, this has their total if 1, 2 or more days are forgiven.
    forgiven: dict[str, list[Marks]] = {}  # noqa: RUF012


@dataclass(eq=False)
class Record:
    """Hold one student's results for the term."""

    name: str = ""
    ids: set[str] = field(default_factory=set)
    people: dict[int, Person] = field(default_factory=dict)  # Each key is the index of an assignment.
    dropped: list[int] = field(default_factory=list)
    free_days: int = 0
    days_spent: dict[int, int] = field(default_factory=dict)
    score: Marks | None = None
    may_be_another: bool = False  # The marks that they lack may be under another record's id.
    remarks: list[str] = field(default_factory=list)  # These say why work that seems to be missing may exist.

    def id(self) -> str:
        """Return the student's best id, as it was spelt if a folder had it for the student's own."""
        kinds = ["id", "email", "canvas", "brightspace"]
        best = min(self.ids, key=lambda key: (kinds.index(key.partition(":")[0]), key))
        own = [person.id for person in self.people.values()]
        lasting = {key.partition(":")[2] for key in self.ids if not key.startswith("brightspace:")}
        return next(
            (student_id for student_id in own if student_id.casefold() in lasting), best.partition(":")[2]
        )

    def row_in(self, rows_by_id: dict[str, Row]) -> Row | None:
        return next((rows_by_id[key] for key in sorted(self.ids) if key in rows_by_id), None)

    def is_excused(self, at: int) -> bool:
        return at in self.people and self.people[at].is_excused

    def mark(self, at: int) -> Marks | None:
        """Return the mark for one assignment, or None while it is pending. Nothing handed in counts as 0."""
        person = self.people.get(at)
        if person and (person.has_work or person.score is not None):
            return person.score
        is_in_doubt = person.hold if person else self.may_be_another
        return None if is_in_doubt else 0


def read_assignment(folder: Path) -> Assignment:
    with opened(folder) as store:
        require_whole(store, folder)
        rubric, people = recorded_class(store, folder)
        if nameless := [person.id for person in people if not person.lasting_ids and person.has_work]:
            raise InputError(
                f"{folder}: {listed(nameless[:5])} cannot be matched with other assignments, as those ids "
                "belong to this one alone; run grade class there with a roster that has emails or student ids"
            )
        policy, shared = MarkPolicy(store.settings(), rubric, people), store.journal.entries(CLASS)
        assignment = Assignment(folder.resolve().name, rubric.most, [], store.has_unpublished_changes(), {})
        for person in people:
            now = student_state(policy, store, person, shared)
            if now.score != person.score and assignment.is_stale:
                person = replace(person, score=None, has_work=True)
            elif person.score is not None and any(step.what == "late" for step in now.final.steps or ()):
                assignment.forgiven[person.id] = _totals_with_free_days(policy, now)
            assignment.people.append(person)
        return assignment


def _totals_with_free_days(policy: MarkPolicy, now: StudentState) -> list[Marks]:
    late = policy.rule.days_late(policy.time_of(now.person, now.own), now.own.extension) if policy.rule else 0
    adjustments = (
        dataclasses.replace(now.own, free_days=days) for days in range(1, min(late, MOST_FREE_DAYS) + 1)
    )
    return [policy.final(now.marked, now.person, own).score or 0 for own in adjustments]


def read_assignments(folders: Sequence[Path]) -> list[Assignment]:
    """Read each folder. Folders of one name, such as cw1/results and cw2/results, go by their paths."""
    found = list(map(read_assignment, folders))
    if len({assignment.name for assignment in found}) == len(found):
        return found
    return [assignment._replace(name=str(folder)) for assignment, folder in zip(found, folders, strict=True)]


def matched(assignments: list[Assignment], roster: Roster | None = None) -> list[Record]:
    """Return one record for each student. A roster's row joins ids that no assignment has together."""
    rows = _rows_by_id(roster)
    by_id: dict[str, Record] = {}
    for at, assignment in enumerate(assignments):
        for person in (person for person in assignment.people if person.lasting_ids):
            record = Record(person.name, set(person.lasting_ids), {at: person})
            for row in (rows[key] for key in person.lasting_ids if key in rows):
                record.ids.update(_ids_on(row, roster))
            for other in dict.fromkeys(by_id[key] for key in sorted(record.ids) if key in by_id):
                _absorb(record, other, assignments)
            by_id |= dict.fromkeys(record.ids, record)
    records = sorted(dict.fromkeys(by_id.values()), key=Record.id)
    _refuse_split_students(records, assignments, rows)
    _note_doubts(records, assignments, rows)
    return records


def give_free_days(records: list[Record], roster: Roster | None, default: int) -> None:
    """A student's own number in the roster takes the place of everyone's."""
    rows = _rows_by_id(roster)
    for record in records:
        row = record.row_in(rows)
        text = roster.cell(row, "free late days", "late days") if roster else ""
        if roster and row and text and not re.fullmatch(r"\d{1,3}([.,]0*)?", text, re.ASCII):
            roster.sheet.fail(row, f'"{text}" is not a whole number of free late days')
        record.free_days = int(re.split("[.,]", text)[0]) if text else default


def _ids_on(row: Row, roster: Roster | None) -> list[str]:
    return lasting_ids(Student("", row=row), roster, "folders")


def _rows_by_id(roster: Roster | None) -> dict[str, Row]:
    return {key: row for row in roster.rows for key in _ids_on(row, roster)} if roster else {}


def _refuse_split_students(
    records: list[Record], assignments: list[Assignment], on_roster: Container[str]
) -> None:
    """Raise if one student seems to be taken for two, since they would get 0 for half of the term."""
    advice = "give a --roster that has both kinds of id, or run grade class there again with one"
    for at, assignment in enumerate(assignments):
        if assignments[1:] and all(len(record.people) == 1 for record in records if at in record.people):
            raise InputError(
                f"{assignment.name} has no student's id in common with the other folders; {advice}"
            )
    named: dict[str, Record] = {}
    for record in records:
        for other in (named.setdefault(key, record) for key in sorted(rotations(record.name))):
            are_listed = all(any(key in on_roster for key in one.ids) for one in (record, other))
            if record.people.keys().isdisjoint(other.people) and not are_listed:
                both = f"{other.id()} and {record.id()} are both {record.name}"
                raise InputError(f"{both}, in different assignments; {advice}")


def _note_doubts(records: list[Record], assignments: list[Assignment], on_roster: Container[str]) -> None:
    """Note the totals that are in doubt.

    With no name to go by, two ids that never occur in the same assignment may be one student's.
    """
    partial = [record for record in records if len(record.people) < len(assignments)]
    listed_records = {record for record in partial if any(key in on_roster for key in record.ids)}
    for record, other in permutations(partial, 2):
        are_distinct = (record.name and other.name) or {record, other} <= listed_records
        if not (record.may_be_another or are_distinct) and record.people.keys().isdisjoint(other.people):
            record.may_be_another = True
            record.remarks.append(f"may be the same student as {other.id()}; give a --roster that settles it")
    for record in records:
        for at, person in record.people.items():
            if person.hold and not person.has_work and person.score is None:
                record.remarks.append(f"in {assignments[at].name}, {person.hold}; give them a total there")


def _absorb(record: Record, other: Record, assignments: list[Assignment]) -> None:
    shared = min(record.ids & other.ids, default="an id").partition(":")[2]
    for at in record.people.keys() & other.people.keys():
        both = f"{record.people[at].id} and {other.people[at].id}"
        raise InputError(
            f"in {assignments[at].name}, {both} seem to be one student, as both have the id {shared}; "
            "correct its roster"
        )
    if not names_agree(record.name, other.name):
        raise InputError(
            f"{shared} is {other.name} in one assignment and {record.name} in another; correct a roster"
        )
    record.name = max(other.name, record.name, key=len)
    record.ids |= other.ids
    record.people = other.people | record.people


def add_up(
    records: list[Record], assignments: list[Assignment], weights: Sequence[float], drop: int, out_of: float
) -> None:
    """Drop the lowest shares of full marks, and of equals the heaviest. Average the rest by weight."""
    for record in records:
        marks = {at: record.mark(at) for at in range(len(assignments)) if not record.is_excused(at)}
        if not marks or None in marks.values():
            continue
        totals = {
            at: [
                marks[at] or 0,
                *(assignments[at].forgiven.get(record.people[at].id, ()) if at in record.people else ()),
            ]
            for at in marks
        }
        options = {
            at: [Fraction(str(mark)) / Fraction(str(assignments[at].most or 1)) for mark in totals[at]]
            for at in marks
        }
        record.days_spent = best_spending(options, weights, drop, record.free_days)
        shares = {at: options[at][record.days_spent.get(at, 0)] for at in marks}
        for at, days in record.days_spent.items():
            record.people[at] = replace(record.people[at], score=totals[at][days])
        order = sorted(shares, key=lambda at: (shares[at], -weights[at]))
        record.dropped = order[: min(drop, len(order) - 1)]
        kept = {at: Fraction(str(weights[at])) for at in order if at not in record.dropped}
        mean = sum((shares[at] * weight for at, weight in kept.items()), Fraction()) / sum(kept.values())
        record.score = scaled(mean.numerator, mean.denominator, out_of)


def term_sheet(records: list[Record], assignments: list[Assignment], out_of: float) -> bytes:
    headings = [as_text(f"{assignment.name} (of {assignment.most})") for assignment in assignments]
    has_days = any(record.free_days for record in records)
    headings += ["free late days used"] if has_days else []
    rows: list[Sequence[object]] = [["student", "name", "score", "max", "status", "dropped", *headings]]
    for record in records:
        marks = [
            "excused" if record.is_excused(at) else "pending" if (mark := record.mark(at)) is None else mark
            for at in range(len(assignments))
        ]
        known = (
            ["", f"{out_of:g}", "pending"]
            if record.score is None
            else [record.score, f"{out_of:g}", "marked"]
        )
        dropped = as_text(", ".join(assignments[at].name for at in record.dropped))
        spent = ", ".join(f"{assignments[at].name}: {days}" for at, days in sorted(record.days_spent.items()))
        marks += [as_text(spent)] if has_days else []
        rows.append([as_text(record.id()), as_text(record.name), *known, dropped, *marks])
    return csv_text(rows).encode("utf-8-sig")


def import_files(
    records: list[Record], roster: Roster | None, column: str | None, out_of: float
) -> tuple[dict[str, bytes], list[str]]:
    """Return the import files, and the warnings that the instructor should see about them."""
    rows, numbers = _rows_by_id(roster), [_id_of_kind(record, "canvas") for record in records]
    is_canvas = not roster and all(numbers)
    # An import matches every row in one way, so emails stand in if some student has nothing else.
    by_email = not all(_id_of_kind(record, "id") for record in records)
    totals = []
    for record, number in zip(records, numbers, strict=True):
        row = record.row_in(rows)
        name = roster.name(row) if roster and row else record.name
        who = number if is_canvas else (by_email and _id_of_kind(record, "email")) or record.id()
        # An LMS's own numbers mean nothing elsewhere.
        is_known = is_canvas or row or who not in (number, _id_of_kind(record, "brightspace"))
        totals.append(
            Total(Student(who, name, row=row, is_sender=is_canvas), record.score if is_known else None)
        )
    download = Download("canvas" if is_canvas else "folders", [], [], has_own_numbers=is_canvas)
    # Unasked, a gradebook's only assignment is not the place for a term's total.
    place = roster.mark_column(column) if roster and (column or not roster.assignment_heading) else None
    book = Gradebook(totals, total([out_of]), download, roster, place, column or "Term")
    strangers = [entry.student.id for entry in totals if roster and not entry.student.row]
    warnings = book.warnings()
    if strangers:
        warnings.append(
            f"these students are not on the roster, so they are in no import file: {listed(strangers)}"
        )
    warnings += [system.advice for system in SYSTEMS if system.advice and book.own_roster(system.name)]
    return all_import_files(book), warnings


def _id_of_kind(record: Record, kind: str) -> str:
    return min((key for key in record.ids if key.startswith(f"{kind}:")), default="").partition(":")[2]
