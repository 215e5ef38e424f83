"""Total several results folders for a term. Students are matched by an id that lasts from one to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.cohort.lms.gradebook import Gradebook, Total, scaled
from grader.cohort.lms.registry import SYSTEMS
from grader.cohort.people.handins import Download
from grader.cohort.people.names import could_be
from grader.cohort.people.person import Person
from grader.cohort.people.roster import Roster, Student
from grader.cohort.publish.recorded import is_out_of_date, recorded_class
from grader.cohort.sheets import as_text, csv_text
from grader.cohort.store import opened
from grader.display import listed
from grader.errors import InputError
from grader.results import Marks, total

SHEET_NAME = "term.csv"


class Assignment(NamedTuple):
    name: str
    most: Marks
    people: list[Person]
    is_stale: bool


@dataclass(eq=False)
class Record:
    """One student's term."""

    name: str = ""
    ids: set[str] = field(default_factory=set)
    people: dict[int, Person] = field(default_factory=dict)  # By assignment.
    dropped: list[int] = field(default_factory=list)
    score: Marks | None = None

    def id(self) -> str:
        """As it was spelt, where a folder had it for the student's own."""
        best = min(self.ids, key=lambda each: (["id", "email", "canvas"].index(each.partition(":")[0]), each))
        own = [each.id for each in self.people.values()]
        lasting = {each.partition(":")[2] for each in self.ids}
        return next((each for each in own if each.casefold() in lasting), best.partition(":")[2])

    def mark(self, at: int) -> Marks | None:
        """None while it is pending. Nothing handed in is 0."""
        person = self.people.get(at)
        return person.score if person and (person.has_work or person.score is not None) else 0


def read_assignment(folder: Path) -> Assignment:
    with opened(folder) as store:
        rubric, people = recorded_class(store, folder)
        if nameless := [each.id for each in people if not each.lasting_ids and each.has_work]:
            raise InputError(
                f"{folder}: {listed(nameless[:5])} cannot be matched with other assignments, "
                f"as those ids belong to this "
                "one alone; run grade class there with a roster that has emails or student ids"
            )
        return Assignment(folder.resolve().name, rubric.most, people, is_out_of_date(store))


def matched(assignments: list[Assignment]) -> list[Record]:
    by_id: dict[str, Record] = {}
    for at, assignment in enumerate(assignments):
        for person in (each for each in assignment.people if each.lasting_ids):
            record = Record(person.name, set(person.lasting_ids), {at: person})
            for other in dict.fromkeys(by_id[each] for each in person.lasting_ids if each in by_id):
                _absorb(record, other, assignments)
            by_id |= dict.fromkeys(record.ids, record)
    return sorted(dict.fromkeys(by_id.values()), key=Record.id)


def _absorb(record: Record, other: Record, assignments: list[Assignment]) -> None:
    shared = min(record.ids & other.ids, default="an id").partition(":")[2]
    for at in record.people.keys() & other.people.keys():
        both = f"{record.people[at].id} and {other.people[at].id}"
        raise InputError(
            f"in {assignments[at].name}, {both} seem to be one student, by {shared}; correct its roster"
        )
    if (
        record.name
        and other.name
        and not (could_be(record.name, other.name) or could_be(other.name, record.name))
    ):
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
        marks = [record.mark(at) for at in range(len(assignments))]
        if None in marks:
            continue
        shares = [
            Fraction(str(mark)) / Fraction(str(each.most or 1))
            for mark, each in zip(marks, assignments, strict=True)
        ]
        order = sorted(range(len(shares)), key=lambda at: (shares[at], -weights[at]))
        record.dropped, kept = order[:drop], {at: Fraction(str(weights[at])) for at in order[drop:]}
        mean = sum((shares[at] * weight for at, weight in kept.items()), Fraction()) / sum(kept.values())
        record.score = scaled(mean.numerator, mean.denominator, out_of)


def term_sheet(records: list[Record], assignments: list[Assignment], out_of: float) -> bytes:
    headings = [as_text(f"{each.name} (of {each.most})") for each in assignments]
    rows: list[Sequence[object]] = [["student", "name", "score", "max", "status", "dropped", *headings]]
    for record in records:
        marks = ["pending" if (mark := record.mark(at)) is None else mark for at in range(len(assignments))]
        known = (
            ["", f"{out_of:g}", "pending"]
            if record.score is None
            else [record.score, f"{out_of:g}", "marked"]
        )
        dropped = as_text(", ".join(assignments[at].name for at in record.dropped))
        rows.append([as_text(record.id()), as_text(record.name), *known, dropped, *marks])
    return csv_text(rows).encode("utf-8-sig")


def import_files(
    records: list[Record], roster: Roster | None, column: str | None, out_of: float
) -> tuple[dict[str, bytes], list[str]]:
    """With what the instructor should know of them."""
    rows = {each: row for row in roster.rows for each in roster.lasting_ids(row)} if roster else {}
    if roster and roster.kind == "plain":
        rows |= {f"id:{roster.ids(row)[0]}".casefold(): row for row in roster.rows}
    numbers = [
        next((each[7:] for each in record.ids if each.startswith("canvas:")), "") for record in records
    ]
    is_canvas = not roster and all(numbers)
    totals = []
    for record, number in zip(records, numbers, strict=True):
        row = next((rows[each] for each in sorted(record.ids) if each in rows), None)
        name = roster.name(row) if roster and row else record.name
        is_known = is_canvas or row or record.id() != number  # Canvas's numbers mean nothing elsewhere.
        totals.append(
            Total(
                Student(number if is_canvas else record.id(), name, row=row),
                record.score if is_known else None,
            )
        )
    download = Download("canvas" if is_canvas else "folders", [], [], has_own_numbers=is_canvas)
    book = Gradebook(
        totals,
        total([out_of]),
        download,
        roster,
        roster.mark_column(column) if roster else None,
        column or "Term",
    )
    strangers = [each.student.id for each in totals if roster and not each.student.row]
    warnings = book.warnings() + [f"not on the roster, so in no import file: {listed(strangers)}"] * bool(
        strangers
    )
    return {name: data for system in SYSTEMS for name, data in system.import_files(book).items()}, warnings
