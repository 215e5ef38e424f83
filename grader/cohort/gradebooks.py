"""grades.csv for people, and an import file for each LMS. A mark that is not known is left out."""

import re
from collections.abc import Sequence

from grader.cohort.roster import EMAIL_HEADINGS, Roster
from grader.cohort.sheets import Row, as_text, csv_text
from grader.cohort.summary import Line, Summary
from grader.display import listed
from grader.errors import InputError

FILE_NAMES = ("canvas.csv", "moodle.csv", "blackboard.csv", "blackboard.xls")
_ASSIGNMENT_HEADING = {"canvas": r" \(\d+\)$", "blackboard": r"\|\d+$"}


def grades_csv(summary: Summary) -> bytes:
    rows: list[Sequence[object]] = [
        ["student", "name", "score", "max", "status", "adjustment", *summary.columns]
    ]
    for line in summary.lines:
        who = [as_text(line.student.id), as_text(line.student.name)]
        marks = [line.marks.get(name, "") for name in summary.columns]
        rows.append(
            [
                *who,
                "" if line.score is None else line.score,
                summary.max,
                line.status,
                line.adjustment,
                *marks,
            ]
        )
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
    columns = [n for n, heading in enumerate(header) if re.search(_ASSIGNMENT_HEADING[roster.kind], heading)]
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


class Gradebooks:
    def __init__(
        self, summary: Summary, layout: str, roster: Roster | None, column: int | None, title: str
    ) -> None:
        self._summary, self._layout, self._roster, self._column, self._title = (
            summary,
            layout,
            roster,
            column,
            title,
        )
        known = [
            line for line in summary.lines if line.score is not None and (line.student.row or not roster)
        ]
        self._lines = sorted(known, key=lambda line: line.student.id)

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
        heading = roster.sheet.header[self._column]
        points = re.findall(r"Total Pts: (?:up to )?([\d.,]+)", heading)
        points += [row.get(self._column) for row in roster.sheet.rows[:3] if "Points Possible" in row.get(0)]
        points += [roster.cell(row, "maximum grade") for row in roster.rows[:1]]
        stated = next((each for each in points if re.fullmatch(r"\d+([.,]\d+)?", each)), None)
        if stated and float(stated.replace(",", ".")) != self._summary.max:
            return [
                f'"{heading}" is out of {stated} in the LMS, '
                f"and these marks are out of {self._summary.max}; they are not scaled"
            ]
        return []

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
        rows: list[Sequence[object]] = []
        for line in self._lines:
            student, roster = line.student, self._own("canvas")
            own_id = (
                roster.cell(student.row, "id") if roster else student.id if self._layout == "canvas" else ""
            )
            ids = (
                [own_id, "", ""]
                if own_id
                else [
                    "",
                    self._outside_id(line, "student id", "id number"),
                    self._outside_id(line, "username", "login"),
                ]
            )
            if roster:
                ids[1:] = (roster.cell(student.row, name) for name in ("sis user id", "sis login id"))
            if any(ids):
                rows.append(
                    [
                        as_text(student.name),
                        *ids,
                        as_text(roster.cell(student.row, "section")) if roster else "",
                        line.score,
                    ]
                )
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", self._heading("canvas")]
        is_new = (
            not self._own("canvas") or self._column is None
        )  # Points for an existing assignment would change it.
        points = [["    Points Possible", "", "", "", "", self._summary.max]] * is_new
        return {"canvas.csv": csv_text([header, *points, *rows]).encode()} if rows else {}

    def _moodle(self) -> dict[str, bytes]:
        rows: list[Sequence[object]]
        if roster := self._own("moodle"):
            scores = {line.student.row.line: line.score for line in self._lines if line.student.row}
            rows = [
                roster.sheet.header,
                *(self._filled(roster, row, scores.get(row.line, "")) for row in roster.rows),
            ]
        elif self._layout == "moodle":
            rows = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
            lines = [line for line in self._lines if line.student.hand_in and line.student.id.isdigit()]
            rows += [
                [
                    f"Participant {each.student.id}",
                    as_text(each.student.name),
                    each.score,
                    self._summary.max,
                    "-",
                ]
                for each in lines
            ]
        else:
            pairs = [
                (self._outside_id(line, "username", "id number", "sis login id", *EMAIL_HEADINGS), line.score)
                for line in self._lines
            ]
            rows = [["student", self._title], *([who, score] for who, score in pairs if who)]
        return {"moodle.csv": csv_text(rows).encode()} if rows[1:] else {}

    def _filled(self, roster: Roster, row: Row, score: object) -> list[object]:
        cells = (row.cells + [""] * len(roster.sheet.header))[: len(roster.sheet.header)]
        return [
            score if n == self._column else cell if cell == "-" else as_text(cell)
            for n, cell in enumerate(cells)
        ]

    def _blackboard(self) -> dict[str, bytes]:
        roster = self._own("blackboard")
        kept = [
            name for name in ("Last Name", "First Name") if roster and roster.sheet.column([name]) is not None
        ]
        rows: list[Sequence[object]] = []
        for line in self._lines:
            row = line.student.row
            if (
                who := roster.cell(row, "username")
                if roster
                else self._outside_id(line, "username", "login", "sis login id")
            ):
                rows.append([*(as_text(roster.cell(row, name)) for name in kept if roster), who, line.score])
        table = [[*kept, "Username", self._heading("blackboard")], *rows]
        if roster and roster.sheet.delimiter == "\t":
            return {
                "blackboard.xls": csv_text(table, "\t", quote_all=True).encode(
                    "utf-16" if roster.sheet.is_utf16 else "utf-8"
                )
            }
        return {"blackboard.csv": csv_text(table, quote_all=True).encode()} if rows else {}
