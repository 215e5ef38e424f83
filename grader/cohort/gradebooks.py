"""grades.csv for people, and an import file for each LMS. A mark that is not known is left out."""

import re
from collections.abc import Sequence

from grader.cohort.roster import ASSIGNMENT_HEADING, EMAIL_HEADINGS, Roster
from grader.cohort.sheets import as_text, csv_text
from grader.cohort.summary import Line, Summary
from grader.display import listed, plural
from grader.errors import InputError

FILE_NAMES = ("canvas.csv", "moodle.csv", "blackboard.csv", "blackboard.xls")
_CANVAS_PERSON = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_EXCUSED = "EX"


def grades_csv(summary: Summary) -> bytes:
    rows: list[Sequence[object]] = [
        ["student", "name", "score", "max", "status", "adjustment", *summary.columns]
    ]
    for line in summary.lines:
        who = [as_text(line.student.id), as_text(line.student.name)]
        marks = [line.marks.get(name, "") for name in summary.columns]
        score = "" if line.score is None else line.score
        rows.append([*who, score, summary.max, line.status, line.adjustment, *marks])
    return csv_text(rows).encode("utf-8-sig")


def mark_column(roster: Roster | None, asked: str | None) -> int | None:
    """The column of an LMS's own sheet that the marks belong in."""
    if not roster or roster.kind == "plain":
        return None
    header = roster.sheet.header
    if roster.kind == "moodle":
        if (column := roster.sheet.column(filter(None, ["grade", asked]))) is None:
            raise InputError(f"{roster.sheet.name} has no column Grade; name its translation with --column")
        return column
    columns = [n for n, heading in enumerate(header) if re.search(ASSIGNMENT_HEADING[roster.kind], heading)]
    columns = [n for n in columns if not re.match(r"(Weighted )?Total \[", header[n])]
    if asked:
        titles = {n: re.split(r" \(\d+\)$| \[Total Pts", header[n])[0].casefold() for n in columns}
        named = [n for n in columns if asked.casefold() in (titles[n], header[n].casefold())]
        if len(named) != 1:
            choices = listed([f'"{header[n]}"' for n in columns], "or") or "none"
            raise InputError(
                f'--column "{asked}" is not one assignment of {roster.sheet.name}; the choices are {choices}'
            )
        return named[0]
    return columns[0] if len(columns) == 1 else None


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text, re.ASCII) else None


class Gradebooks:
    def __init__(
        self, summary: Summary, layout: str, roster: Roster | None, column: int | None, title: str
    ) -> None:
        self._summary, self._layout, self._roster = summary, layout, roster
        self._column, self._title = column, title
        known = [
            line for line in summary.lines if line.score is not None and (line.student.row or not roster)
        ]
        self._excused = [line for line in known if self._existing(line).upper() == _EXCUSED]
        self._lines = [line for line in known if self._existing(line).upper() != _EXCUSED]

    def files(self) -> dict[str, bytes]:
        return self._canvas() | self._moodle() | self._blackboard()

    def warnings(self) -> list[str]:
        roster = self._roster
        if not roster or roster.kind == "plain":
            return []
        if self._column is None:
            return [
                f"the marks go in a new column of the {roster.kind} file; "
                "choose an existing one with --column"
            ]
        heading, warnings = roster.sheet.header[self._column], []
        points = re.findall(r"Total Pts: (?:up to )?([\d.,]+)", heading)
        points += [row.get(self._column) for row in roster.points_rows]
        points += [roster.cell(row, "maximum grade") for row in roster.rows[:1]]
        stated = next((each for each in map(_number, points) if each is not None), None)
        if stated not in (None, self._summary.max):
            warnings.append(
                f'"{heading}" is out of {stated:g} in the LMS, '
                f"and these marks are out of {self._summary.max}; they are not scaled"
            )
        if others := sum(_number(self._existing(line)) not in (None, line.score) for line in self._lines):
            warnings.append(
                f'"{heading}" already holds {plural(others, "other mark")}, which the import replaces'
            )
        if excused := [line.student.id for line in self._excused]:
            warnings.append(f'excused from "{heading}", so in no import file: {listed(excused)}')
        return warnings

    def _existing(self, line: Line) -> str:
        return line.student.row.get(self._column) if line.student.row else ""

    def _own(self, kind: str) -> Roster | None:
        return self._roster if self._roster and self._roster.kind == kind else None

    def _heading(self, kind: str) -> str:
        roster = self._own(kind)
        return roster.sheet.header[self._column] if roster and self._column is not None else self._title

    def _outside_id(self, line: Line, *headings: str) -> str:
        """An id that means something beyond one LMS, as Canvas's and Moodle's own numbers do not."""
        roster, student = self._roster, line.student
        found = (
            next(filter(None, (roster.cell(student.row, name) for name in headings)), "") if roster else ""
        )
        if not found and roster and roster.kind == "plain" and student.row:
            found = roster.ids(student.row)[0]
        return as_text(found or ("" if self._layout in ("canvas", "moodle") else student.id))

    def _canvas(self) -> dict[str, bytes]:
        people = [(self._canvas_person(line), line.score) for line in self._lines]
        rows: list[Sequence[object]] = [[*who, score] for who, score in people if any(who[1:4])]
        if not rows:
            return {}
        if not self._own("canvas") or self._column is None:  # Points would change an existing assignment.
            rows.insert(0, ["    Points Possible", "", "", "", "", self._summary.max])
        return {"canvas.csv": csv_text([[*_CANVAS_PERSON, self._heading("canvas")], *rows]).encode()}

    def _canvas_person(self, line: Line) -> list[str]:
        student, name = line.student, as_text(line.student.name)
        if roster := self._own("canvas"):
            return [name, *(as_text(roster.cell(student.row, each)) for each in _CANVAS_PERSON[1:])]
        if self._layout == "canvas":
            return [name, as_text(student.id), "", "", ""]
        number = self._outside_id(line, "student id", "id number")
        return [name, "", number, self._outside_id(line, "username", "login"), ""]

    def _moodle(self) -> dict[str, bytes]:
        rows: list[Sequence[object]]
        if roster := self._own("moodle"):
            rows = self._worksheet(roster)
        elif self._layout == "moodle":
            rows = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
            for line in self._lines:
                if line.student.hand_in and line.student.id.isdigit():
                    who = [f"Participant {line.student.id}", as_text(line.student.name)]
                    rows.append([*who, line.score, self._summary.max, "-"])
        else:
            pairs = [
                (self._outside_id(line, "username", "id number", "sis login id", *EMAIL_HEADINGS), line.score)
                for line in self._lines
            ]
            rows = [["student", self._title], *([name, score] for name, score in pairs if name)]
        return {"moodle.csv": csv_text(rows).encode()} if rows[1:] else {}

    def _worksheet(self, roster: Roster) -> list[Sequence[object]]:
        """Moodle imports comments too, so a column that a spreadsheet could run is left out, not altered."""
        header = roster.sheet.header
        scores = {line.student.row.line: str(line.score) for line in self._lines if line.student.row}
        rows = [(row.cells + [""] * len(header))[: len(header)] for row in roster.rows]
        for row, cells in zip(roster.rows, rows, strict=True):
            cells[self._column or 0] = scores.get(row.line, "")
        safe = [
            n for n in range(len(header)) if all(as_text(row[n]) == row[n] or row[n] == "-" for row in rows)
        ]
        return [[cells[n] for n in safe] for cells in (header, *rows)]

    def _blackboard(self) -> dict[str, bytes]:
        roster = self._own("blackboard")
        kept = [
            name for name in ("Last Name", "First Name") if roster and roster.sheet.column([name]) is not None
        ]
        rows: list[Sequence[object]] = []
        for line in self._lines:
            row = line.student.row
            if roster:
                who = [as_text(roster.cell(row, name)) for name in (*kept, "username")]
            else:
                who = [self._outside_id(line, "username", "login", "sis login id")]
            if who[-1]:
                rows.append([*who, line.score])
        table = [[*kept, "Username", self._heading("blackboard")], *rows]
        if roster and roster.sheet.delimiter == "\t":
            encoding = "utf-16" if roster.sheet.is_utf16 else "utf-8"
            return {"blackboard.xls": csv_text(table, "\t", quote_all=True).encode(encoding)}
        return {"blackboard.csv": csv_text(table, quote_all=True).encode()} if rows else {}
