"""Moodle: "Download all submissions", the grading worksheet, and feedback files."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from grader.cohort.lms.gradebook import Gradebook
from grader.cohort.lms.system import Clues, System, misfits
from grader.cohort.people.handins import Download, HandIn
from grader.cohort.people.listing import Item
from grader.cohort.people.roster import EMAIL_HEADINGS, Roster, Student
from grader.cohort.sheets import Row, Sheet, as_text, csv_text
from grader.cohort.times import parse_time
from grader.errors import InputError
from grader.submission.naming import letters

_ENTRY = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)(?:_(.*))?")


def read_download(items: list[Item], clues: Clues) -> Download | None:
    matches = {item.name: found for item in items if (found := _ENTRY.fullmatch(item.name))}
    if (ignored := misfits(items, matches, clues)) is None:
        return None
    by_id: dict[str, HandIn] = {}
    for item in items:
        if found := matches.get(item.name):
            name, participant, _, file = found.groups()
            hand_in = by_id.setdefault(participant or name, HandIn(participant or name, name))
            hand_in.parts.append((item, file or item.name))
    return Download(
        "moodle", list(by_id.values()), ignored, has_own_numbers=True, has_teams=True, keeps_name_order=True
    )


class MoodleRoster(Roster):
    kind = "moodle"
    has_own_numbers = True
    id_headings = ("identifier", "identificador", "identifiant", "identificativo", "id")

    @classmethod
    def recognises(cls, sheet: Sheet) -> bool:
        column = sheet.column(cls.id_headings)
        if column is None or not (sheet.has("grade") or len(sheet.header) >= 7):
            return False
        forms = {re.sub(r"\d+$", "#", row.get(column)) for row in sheet.rows}
        if sheet.has("last modified (grade)"):  # No other sheet has it, so a stray row leaves no doubt.
            forms = {each for each in forms if each.endswith("#")}
        elif column:
            return False
        return len(forms) == 1 and re.fullmatch(r"\D{4,}#", forms.pop()) is not None

    def own_column(self) -> int | None:
        return self._identifier

    @cached_property
    def _identifier(self) -> int:
        return self.sheet.column(self.id_headings) or 0

    def id_in(self, row: Row, column: int) -> str:
        return re.sub(r"^\D+", "", row.get(column)) if column == self._identifier else row.get(column)

    def mark_column(self, asked: str | None) -> int | None:
        if (column := self.sheet.column(filter(None, ["grade", asked]))) is None:
            raise InputError(f"{self.sheet.name} has no column Grade; name its translation with --column")
        return column

    def could_be_anyone(self, name: str) -> bool:
        """Under blind marking a person is "Participant", and anything else is a team."""
        prefixes = (re.sub(r"\d", "", row.get(self._identifier)) for row in self.rows[:1])
        return letters(name) in ("", *map(letters, prefixes))

    def own_deadline(self, row: Row, deadline: datetime) -> datetime | None:
        """The date that most rows have is the assignment's, and a later `--deadline` is meant to relax it."""
        extension = re.search(
            r"(?i)extension granted until:? *(.+?\d{4}.*?\d:\d\d(?: *[ap]m)?)", self.cell(row, "status")
        )
        if not (text := extension[1] if extension else self.cell(row, "due date").strip("-")):
            return None
        try:
            own = (moment := parse_time(text)).replace(tzinfo=moment.tzinfo or deadline.tzinfo)
        except ValueError as error:
            self.sheet.fail(row, str(error))
        return (
            own
            if own > deadline or (own < deadline and not extension and text != self._usual_due_date)
            else None
        )

    @cached_property
    def _usual_due_date(self) -> str:
        dates = Counter(self.cell(row, "due date").strip("-") for row in self.rows)
        return "" if "" in dates else dates.most_common(1)[0][0]  # Beside blanks, each date is an override.

    def points(self, column: int) -> list[str]:
        return [self.cell(row, "maximum grade") for row in self.rows[:1]]


def import_files(book: Gradebook) -> dict[str, bytes]:
    rows: list[Sequence[object]]
    if roster := book.own_roster("moodle"):
        rows = _worksheet(book, roster)
    elif book.download.layout == "moodle" and not any(each.student.group for each in book.everyone):
        rows = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
        for student, score in book.marked:
            if _participant(book, student):
                rows.append([f"Participant {student.id}", as_text(student.name), score, book.most, "-"])
    else:
        headings = ("username", "id number", "sis login id", *EMAIL_HEADINGS)
        pairs = [(book.outside_id(student, *headings), score) for student, score in book.marked]
        rows = [["student", book.title], *([name, score] for name, score in pairs if name)]
    return {"moodle.csv": csv_text(rows).encode()} if rows[1:] else {}


def _worksheet(book: Gradebook, roster: Roster) -> list[Sequence[object]]:
    """Without the comments, which may be stale, and without any column that a spreadsheet could run."""
    header = roster.sheet.header
    scores = {student.row.line: str(score) for student, score in book.marked if student.row}
    rows = [(row.cells + [""] * len(header))[: len(header)] for row in roster.rows]
    for row, cells in zip(roster.rows, rows, strict=True):
        cells[book.column or 0] = scores.get(row.line, "")
    safe = [n for n in range(len(header)) if all(as_text(row[n]) == row[n] or row[n] == "-" for row in rows)]
    comments = roster.sheet.column(["feedback comments"])
    holds_dates = all(re.fullmatch(r"-|.*\d{4}.*\d[:.]\d\d.{0,6}", row[-1]) for row in rows)
    if (
        comments is None
        and not roster.sheet.has("grade")
        and not holds_dates
        and book.column != len(header) - 1
    ):
        comments = len(header) - 1  # In every language they come last.
    return [[cells[n] for n in safe if n != comments] for cells in (header, *rows)]


def _participant(book: Gradebook, student: Student) -> str:
    """Empty unless it is surely this student's: a team's id, or a roster's, may be another participant's."""
    if worksheet := book.own_roster("moodle"):
        return worksheet.id_in(student.row, worksheet.id_columns[0]) if student.row else ""
    is_known = student.row if book.roster else not book.may_be_a_team(student)
    return student.id if is_known and student.is_sender and student.id.isdigit() else ""


def feedback(book: Gradebook) -> dict[str, str] | None:
    if not book.own_roster("moodle") and book.download.layout != "moodle":
        return None
    members = {}
    for student, _ in book.everyone:
        if student.hand_in and (participant := _participant(book, student)):
            name = re.sub(r"[\W_]+", " ", student.name).strip()[:60] or "Participant"
            members[f"{name}_{participant}_assignsubmission_file_/feedback.html"] = student.id
    return members


_ADVICE = (
    'In Moodle, upload moodle.csv with "Allow updating records that have been modified '
    'more recently in Moodle" ticked, '
    "or it may skip students. The file has no comments, so those typed in Moodle stay."
)
MOODLE = System(
    "moodle",
    read_download,
    MoodleRoster,
    import_files,
    feedback,
    ("moodle.csv",),
    "moodle-feedback.zip",
    _ADVICE,
)
