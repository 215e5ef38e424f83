"""Who is in the class: a plain CSV or an LMS's own sheet, matched against the hand-ins."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from grader.cohort.handins import Download, HandIn
from grader.cohort.sheets import Row, Sheet, heading_key, read_sheet

ID_HEADINGS = (
    "id",
    "student id",
    "student number",
    "sid",
    "id number",
    "username",
    "user",
    "login",
    "student",
)
_LMS_HEADINGS = ("identifier", "sis user id", "sis login id")
EMAIL_HEADINGS = ("email", "email address")
_MOODLE_IDENTIFIER = ("identifier", "identificador", "identifiant", "identificativo", "id")
_OWN_IDS = {"canvas": "id", "moodle": "identifier", "blackboard": "username"}
_INTERNAL = ("canvas", "moodle")  # Their downloads carry numbers that mean nothing anywhere else.


@dataclass(slots=True)
class Student:
    id: str
    name: str = ""
    hand_in: HandIn | None = None
    row: Row | None = None
    aliases: list[str] = field(default_factory=list)


def read_roster(path: Path) -> Sheet:
    return read_sheet(path, (*ID_HEADINGS, *_LMS_HEADINGS, *EMAIL_HEADINGS, *_MOODLE_IDENTIFIER))


class Roster:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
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

        leading = tuple(map(heading_key, sheet.header[:3]))
        has_assignment = any(re.search(r" \(\d+\)$", heading) for heading in sheet.header)
        has_points = any("Points Possible" in row.get(0) for row in sheet.rows[:3])
        is_in_order = leading[:2] == ("student", "id") or leading == ("lastname", "firstname", "id")
        if is_in_order and has("section") and (has("sis login id") or has_assignment or has_points):
            return "canvas"
        prefixes = {re.sub(r"\d+$", "#", row.get(0)) for row in sheet.rows}
        is_numbered = len(prefixes) == 1 and re.fullmatch(r"\D{4,}#", prefixes.pop()) is not None
        if is_numbered and sheet.column(_MOODLE_IDENTIFIER) == 0 and (has("grade") or len(sheet.header) >= 7):
            return "moodle"
        is_download = has("last access") or any(re.search(r"\|\d+$", heading) for heading in sheet.header)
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
        parts = [
            self.cell(row, "first name", "given name"),
            self.cell(row, "last name", "surname", "family name"),
        ]
        column = self.sheet.column(["name", "full name", "student name", "student"])
        return " ".join(filter(None, parts)) or (row.get(column) if column not in self.id_columns[:1] else "")

    def usable_columns(self, layout: str) -> list[int]:
        """The columns in which a download's ids can be looked for."""
        if layout == self.kind:
            return self.id_columns[:1]
        if self.kind in _OWN_IDS and layout in _INTERNAL:
            return []
        is_borrowed = self.kind in _INTERNAL and layout != "folders"
        return self.id_columns[1:] if is_borrowed else self.id_columns


def _name_keys(name: str) -> set[str]:
    """Canvas runs the family name and the given names together, so every rotation counts."""
    words = re.findall(r"\w+", re.sub(r"['’-]", "", name.casefold()))
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def _could_be(handed_in: str, listed: str) -> bool:
    letters, words = re.sub(r"[\W_]", "", handed_in.casefold()), re.findall(r"[^\W_]+", listed.casefold())
    return (
        not letters
        or not words
        or any(word in letters for word in words if len(word) > 1 or not word.isascii())
    )


def enrol(download: Download, roster: Roster | None) -> list[Student]:
    """Everyone who handed in or is on the roster. A hand-in keeps its own id."""
    students = [
        Student(each.id, each.name, each, aliases=[each.email] * bool(each.email))
        for each in download.hand_ins
    ]
    if not roster:
        return students
    free = {row.line: row for row in roster.rows}
    matched_on: Counter[int] = Counter()
    # A Moodle number may be a team's, and either LMS's may happen to be someone's student number.
    must_agree = download.layout == "moodle" or (download.layout == "canvas" and roster.kind != "canvas")

    def link(student: Student, row: Row) -> None:
        student.row, student.name = free.pop(row.line), roster.name(row) or student.name
        student.aliases += [*roster.ids(row), row.get(roster.id_columns[0])]

    def hits(column: int) -> int:
        return len(
            {roster.id_in(row, column).casefold() for row in roster.rows}
            & {each.id.casefold() for each in students}
        )

    for column in sorted(roster.usable_columns(download.layout), key=hits, reverse=True):
        index = _unique({line: {roster.id_in(row, column).casefold()} for line, row in free.items()})
        for student in students:
            lines = (index.get(key.casefold()) for key in (student.id, *student.aliases))
            if not student.row and (line := next((each for each in lines if each in free), None)):
                if must_agree and not _could_be(student.name, roster.name(free[line])):
                    continue
                link(student, free[line])
                matched_on[column] += 1
    if download.layout in _INTERNAL and download.layout != roster.kind:
        index = _unique({line: _name_keys(roster.name(row)) for line, row in free.items()})
        claims = _unique({number: _name_keys(each.name) for number, each in enumerate(students)})
        for key, number in claims.items():
            if index.get(key) in free and not students[number].row:
                link(students[number], free[index[key]])
    column = matched_on.most_common(1)[0][0] if matched_on else roster.id_columns[0]
    taken = {each.id for each in students}
    for row in list(free.values()):
        absent = roster.id_in(row, column) or roster.ids(row)[0]
        students.append(Student(f"{absent} (line {row.line})" if absent in taken else absent))
        taken.add(absent)
        link(students[-1], row)
    return students


def _unique(keys_by_owner: dict[int, set[str]]) -> dict[str, int]:
    counts = Counter(key for keys in keys_by_owner.values() for key in keys)
    return {
        key: owner
        for owner, keys in keys_by_owner.items()
        for key in sorted(keys)
        if key and counts[key] == 1
    }
