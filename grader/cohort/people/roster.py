"""Read who is in the class from a plain CSV or an LMS's own sheet."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import ClassVar

from grader.cohort.people.handins import Download, HandIn
from grader.cohort.sheets import Row, Sheet, single_spaced
from grader.display import listed
from grader.errors import InputError
from grader.times import parse_time

# These are in order of trust. A bare "id" may be no more than a row's number.
ID_HEADINGS = (
    "student id",
    "student number",
    "sid",
    "id number",
    "id",
    "username",
    "user",
    "login",
    "student",
)
_GIVEN_NAME = ("first name", "given name", "forename", "vorname", "prénom", "voornaam")
_FAMILY_NAME = ("last name", "surname", "family name", "nachname", "nom de famille", "nom", "achternaam")
_FULL_NAME = (
    "name",
    "full name",
    "student name",
    "vollständiger name",
    "nom complet",
    "nombre completo",
    "student",
)
TEAM_HEADINGS = ("team", "team name")
# A sheet that has both teams and groups means tutorial groups by the second, so teams come first.
GROUP_HEADINGS = (
    *TEAM_HEADINGS,
    "group",
    "group name",
    "gruppe",
    "groupe",
    "grupo",
    "gruppo",
    "groep",
    "グループ",
)
_NO_GROUP = ("", "-", "--", "–", "—", "?", "none", "n/a", "#n/a", "na", "null", "no group", "solo", "tbd")
_LASTING = (
    "student id",
    "student number",
    "sid",
    "id number",
    "username",
    "login",
    "login id",
    "sis user id",
    "sis login id",
)
NAME_HEADINGS = (*_GIVEN_NAME, *_FAMILY_NAME, *_FULL_NAME)
OUTSIDE_HEADINGS = ("identifier", "sis user id", "sis login id")
EMAIL_HEADINGS = ("email", "email address")


@dataclass(slots=True)
class Student:
    id: str
    name: str = ""
    hand_in: HandIn | None = None
    row: Row | None = None
    aliases: list[str] = field(default_factory=list)
    unmatched: str = "not on the roster"  # This says why there is no row.
    group: str = ""  # This is set if the work is a group's.
    remarks: list[str] = field(default_factory=list)  # The instructor sees these.
    is_sender: bool = False  # Their id is the download's, and not a roster's.
    may_be_group: bool = False  # Their hand-in does not bear their name, and no group shares it.
    doubt: str = ""  # This says why some work may be theirs, although none was given to them.

    def is_excused(self, column: int | None) -> bool:
        return bool(self.row and self.row.get(column).upper() == "EX")


class Roster:
    """Read a plain list of students. The file of each LMS has a subclass for its own sheet."""

    kind: ClassVar[str] = "plain"
    has_own_numbers: ClassVar[bool] = False  # Its first id means nothing outside its system.
    id_headings: ClassVar[tuple[str, ...]] = ()  # These further headings also identify its header row.
    # This pattern matches the headings of the columns that hold marks.
    assignment_heading: ClassVar[str] = ""

    def __init__(self, sheet: Sheet, wanted: Collection[str] = ()) -> None:
        """`wanted` are the ids in the download. A column that holds them is found, whatever its heading."""
        self.sheet = sheet
        own = [self.own_column()]
        others = [sheet.column([name]) for name in (*ID_HEADINGS[:-1], *OUTSIDE_HEADINGS, *EMAIL_HEADINGS)]
        student = [sheet.column(["student"])] if self.kind == "plain" else []
        self.id_columns = [column for column in dict.fromkeys(own + others + student) if column is not None]
        self._add_column_holding({student_id.casefold() for student_id in wanted})
        self.rows = [row for row in sheet.rows if not self.is_heading(row)]
        seen: dict[str, Row] = {}
        for row in self.rows:
            if not (ids := self.ids(row)):
                sheet.fail(row, f"the row has no {sheet.header[self.id_columns[0]]}")
            if (first := seen.setdefault(ids[0].casefold(), row)) is not row:
                sheet.fail(row, f"{ids[0]} is on line {first.line} too; list each student once")

    def _add_column_holding(self, wanted: set[str]) -> None:
        sheet = self.sheet
        column, hits = sheet.column_holding(wanted)
        cells = [row.get(column) for row in sheet.rows if row.get(column)]
        if sheet.header[column].casefold() in wanted and not self.id_columns:
            raise InputError(f"{sheet.name}: no header row was found; put one above the students")
        is_distinct = len(set(cells)) == len(cells) and column != sheet.column(GROUP_HEADINGS)
        if (
            hits
            and is_distinct
            and 2 * hits >= min(len(wanted), len(cells))
            and column not in self.id_columns
        ):
            self.id_columns.append(column)
        bare = sheet.column(["id"])
        if self.kind == "plain" and hits and column in self.id_columns and bare not in (None, column):
            numbers = {row.get(bare) for row in sheet.rows}
            if any(numbers == set(map(str, range(first, first + len(numbers)))) for first in (0, 1)):
                self.id_columns = [other for other in self.id_columns if other != bare]  # It counts the rows.
        if not self.id_columns:
            raise InputError(
                f"{sheet.name}: no column holds the ids of this class; head that column {ID_HEADINGS[0]}"
            )

    @classmethod
    def recognises(cls, sheet: Sheet) -> bool:
        return True

    def own_column(self) -> int | None:
        """Return the column that holds the LMS's own id of a student."""
        return None

    def is_heading(self, row: Row) -> bool:
        return False

    def id_in(self, row: Row, column: int) -> str:
        return row.get(column)

    def points(self, column: int) -> list[str]:
        """Return what the sheet says that a column is out of."""
        return []

    def title_of(self, heading: str) -> str:
        return re.sub(self.assignment_heading, "", heading)

    def mark_column(self, asked: str | None) -> int | None:
        """Return the column that the marks belong in."""
        if not self.assignment_heading:
            return None
        header = self.sheet.header
        columns = [n for n, heading in enumerate(header) if re.search(self.assignment_heading, heading)]
        if not asked:
            return columns[0] if len(columns) == 1 else None
        named = [
            n
            for n in columns
            if asked.casefold() in (self.title_of(header[n]).casefold(), header[n].casefold())
        ]
        if len(named) != 1:
            choices = listed([f'"{header[n]}"' for n in columns], "or") or "none"
            raise InputError(
                f'--column "{asked}" is not one assignment of {self.sheet.name}; the choices are {choices}'
            )
        return named[0]

    def ids(self, row: Row) -> list[str]:
        return [text for column in self.id_columns if (text := self.id_in(row, column))]

    def cell(self, row: Row | None, *headings: str) -> str:
        return row.get(self.sheet.column(headings)) if row else ""

    def name(self, row: Row) -> str:
        return name_in(self.sheet, row, self.id_columns[0])

    def group(self, row: Row) -> str:
        """Return the row's group as it is first spelt, so that "red" is the same group as "Red"."""
        name = single_spaced(self.cell(row, *GROUP_HEADINGS))
        return self._groups.get(group_key(name), name)

    @cached_property
    def _groups(self) -> dict[str, str]:
        names = [single_spaced(self.cell(row, *GROUP_HEADINGS)) for row in reversed(self.rows)]
        return {group_key(name): name for name in names} | dict.fromkeys(_NO_GROUP, "")

    def lasting_ids(self, row: Row) -> list[str]:
        """Return the ids that mean the same student in another assignment, each with its kind."""
        cells = [*(self.cell(row, name) for name in _LASTING), self.cell(row, *EMAIL_HEADINGS)]
        return [_with_kind(cell) for cell in cells if re.search(r"\w", cell)]

    def own_deadline(self, row: Row, deadline: datetime) -> datetime | None:
        """Return the student's own deadline, if the sheet gives them one."""
        return None

    def is_draft(self, row: Row) -> bool:
        """Say whether the student uploaded the work and never handed it in."""
        return False

    def is_locked(self, row: Row) -> bool:
        """Say whether the LMS would ignore a mark for this row."""
        return False

    def could_be_anyone(self, name: str) -> bool:
        """Say whether a hand-in of this name may be one person's, when its row has no name."""
        return True

    def submitted(self, row: Row) -> datetime | None:
        text = self.cell(row, "submitted", "last modified (submission)")
        try:
            return None if text in ("", "-") else parse_time(text)
        except ValueError as error:
            self.sheet.fail(row, str(error))

    def has_numbers_of(self, download: Download) -> bool:
        """Say whether this is the sheet of the download's own system, and lists its ids."""
        return download.layout == self.kind

    def usable_columns(self, download: Download) -> list[int]:
        """Return the columns in which a download's ids can be looked for."""
        if any(hand_in.is_anonymous for hand_in in download.hand_ins):
            return [at for at, heading in enumerate(self.sheet.header) if "anon" in heading.lower()]
        if self.has_numbers_of(download):
            return self.id_columns[:1]
        if self.kind != "plain" and download.has_own_numbers:
            # No LMS exports this column. An instructor adds it, to tell two students of one name apart.
            return [at for at in self.id_columns if at == self.sheet.column(["user"])]
        is_borrowed = self.has_own_numbers and download.layout != "folders"
        return self.id_columns[1:] if is_borrowed else self.id_columns


def group_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def name_in(sheet: Sheet, row: Row, id_column: int | None) -> str:
    parts = [row.get(sheet.column(headings)) for headings in (_GIVEN_NAME, _FAMILY_NAME)]
    column = sheet.column(_FULL_NAME)
    return single_spaced(" ".join(filter(None, parts)) or (row.get(column) if column != id_column else ""))


def lasting_ids(student: Student, roster: Roster | None, layout: str) -> list[str]:
    """Return the ids that hold in other assignments too.

    Moodle's participant ids, and Canvas's anonymous ones, belong to one assignment.
    """
    ids, hand_in = roster.lasting_ids(student.row) if roster and student.row else [], student.hand_in
    is_passing = student.is_sender and (layout == "moodle" or bool(hand_in and hand_in.is_anonymous))
    if student.is_sender and not is_passing:
        is_own_number = layout in ("canvas", "brightspace")
        ids.append(f"{layout}:{student.id}" if is_own_number else _with_kind(student.id))
    if student.is_sender and hand_in and hand_in.email:
        ids.append(f"email:{hand_in.email}".casefold())
    # Those who handed in nothing have only the roster's ids, so the others need them too.
    if roster and roster.kind == "plain" and student.row:
        listed_ids = roster.ids(student.row)
        kept = [listed_id for listed_id in listed_ids if not (is_passing and listed_id == student.id)]
        ids += map(_with_kind, kept[:1])
        if student.id in kept and layout != "canvas":
            ids.append(_with_kind(student.id))
    return list(dict.fromkeys(ids))


def _with_kind(text: str) -> str:
    return f"{'email' if '@' in text else 'id'}:{text}".casefold()
