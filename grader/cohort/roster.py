"""Who is in the class, by a plain CSV or an LMS's own sheet."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.cohort.handins import HandIn
from grader.cohort.sheets import Row, Sheet, heading_key, read_sheet
from grader.cohort.times import parse_time

# In order of trust: a bare "id" may be no more than a row's number.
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
_GIVEN_NAME, _FAMILY_NAME = ("first name", "given name"), ("last name", "surname", "family name")
_FULL_NAME = ("name", "full name", "student name", "student")
NAME_HEADINGS = (*_GIVEN_NAME, *_FAMILY_NAME, *_FULL_NAME)
_LMS_HEADINGS = ("identifier", "sis user id", "sis login id")
EMAIL_HEADINGS = ("email", "email address")
_MOODLE_IDENTIFIER = ("identifier", "identificador", "identifiant", "identificativo", "id")
_OWN_IDS = {"canvas": "id", "moodle": "identifier", "blackboard": "username"}
ASSIGNMENT_HEADING = {"canvas": r" \(\d+\)$", "blackboard": r"\|\d+$"}
NUMBERED_LAYOUTS = ("canvas", "moodle")  # Their downloads carry numbers that mean nothing anywhere else.


@dataclass(slots=True)
class Student:
    id: str
    name: str = ""
    hand_in: HandIn | None = None
    row: Row | None = None
    aliases: list[str] = field(default_factory=list)
    unmatched: str = "not on the roster"  # Why there is no row.


def read_roster(path: Path) -> Sheet:
    return read_sheet(path, (*ID_HEADINGS, *_LMS_HEADINGS, *EMAIL_HEADINGS, *_MOODLE_IDENTIFIER))


class Roster:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.points_rows = [row for row in sheet.rows[:3] if "Points Possible" in row.get(0)]  # Canvas's.
        self.kind = self._kind()
        own = (
            [0 if self.kind == "moodle" else sheet.column([_OWN_IDS[self.kind]])]
            if self.kind in _OWN_IDS
            else []
        )
        others = [sheet.column([name]) for name in (*ID_HEADINGS[:-1], *_LMS_HEADINGS, *EMAIL_HEADINGS)]
        student = [sheet.column(["student"])] if self.kind == "plain" else []
        self.id_columns = [column for column in dict.fromkeys(own + others + student) if column is not None]
        self.rows = [row for row in sheet.rows if not self._is_heading(row)]
        seen: dict[str, Row] = {}
        for row in self.rows:
            if not (ids := self.ids(row)):
                sheet.fail(row, f"the row has no {sheet.header[self.id_columns[0]]}")
            if (first := seen.setdefault(ids[0].casefold(), row)) is not row:
                sheet.fail(row, f"{ids[0]} is on line {first.line} too; list each student once")

    def _kind(self) -> str:
        sheet = self.sheet

        def has(*names: str) -> bool:
            return all(sheet.column([name]) is not None for name in names)

        def has_assignment(kind: str) -> bool:
            return any(re.search(ASSIGNMENT_HEADING[kind], heading) for heading in sheet.header)

        leading = tuple(map(heading_key, sheet.header[:3]))
        is_in_order = leading[:2] == ("student", "id") or leading == ("lastname", "firstname", "id")
        if (
            is_in_order
            and has("section")
            and (has("sis login id") or has_assignment("canvas") or self.points_rows)
        ):
            return "canvas"
        prefixes = {re.sub(r"\d+$", "#", row.get(0)) for row in sheet.rows}
        is_numbered = len(prefixes) == 1 and re.fullmatch(r"\D{4,}#", prefixes.pop()) is not None
        if is_numbered and sheet.column(_MOODLE_IDENTIFIER) == 0 and (has("grade") or len(sheet.header) >= 7):
            return "moodle"
        is_download = has("last access") or has_assignment("blackboard")
        return "blackboard" if has("username") and is_download else "plain"

    def _is_heading(self, row: Row) -> bool:
        """Canvas puts Points Possible, and the posting policy, below its header."""
        return self.kind == "canvas" and not self.ids(row)

    def id_in(self, row: Row, column: int) -> str:
        text = row.get(column)
        return re.sub(r"^\D+", "", text) if self.kind == "moodle" and column == 0 else text

    def ids(self, row: Row) -> list[str]:
        return [text for column in self.id_columns if (text := self.id_in(row, column))]

    def cell(self, row: Row | None, *headings: str) -> str:
        return row.get(self.sheet.column(headings)) if row else ""

    def name(self, row: Row) -> str:
        parts = [self.cell(row, *_GIVEN_NAME), self.cell(row, *_FAMILY_NAME)]
        column = self.sheet.column(_FULL_NAME)
        return " ".join(filter(None, parts)) or (row.get(column) if column not in self.id_columns[:1] else "")

    def submitted(self, row: Row) -> datetime | None:
        text = self.cell(row, "submitted", "last modified (submission)")
        try:
            return None if text in ("", "-") else parse_time(text)
        except ValueError as error:
            self.sheet.fail(row, str(error))

    def usable_columns(self, layout: str) -> list[int]:
        """The columns in which a download's ids can be looked for."""
        if layout == self.kind:
            return self.id_columns[:1]
        if self.kind in _OWN_IDS and layout in NUMBERED_LAYOUTS:
            return []
        is_borrowed = self.kind in NUMBERED_LAYOUTS and layout != "folders"
        return self.id_columns[1:] if is_borrowed else self.id_columns
