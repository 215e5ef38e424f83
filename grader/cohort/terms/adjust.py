"""The instructor's word: manual marks, overrides, extensions and late penalties."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.cohort.people.roster import EMAIL_HEADINGS, ID_HEADINGS, NAME_HEADINGS, Student
from grader.cohort.sheets import Row, Sheet, heading_key, parse_number, read_sheet
from grader.cohort.terms.late import Extension, LateRule
from grader.cohort.times import parse_time
from grader.course.course import Course
from grader.course.selection import Selection
from grader.display import listed, plural
from grader.errors import InputError
from grader.names import nearest, suggest
from grader.results import Marks, ProblemResult, Report, Status, count_best, summed, summed_section, total

_COLUMNS = {
    "student": ("student", *ID_HEADINGS[:-1], "email"),
    "problem": ("problem", "question", "exercise"),
    "mark": ("mark", "marks", "score", "override"),
    "reason": ("reason", "comment", "note"),
    "extension": ("extension", "deadline"),
    "submitted": ("submitted",),
}


class Override(NamedTuple):
    mark: Marks
    reason: str


@dataclass
class Adjustments:
    problems: dict[tuple[str, str], Override] = field(default_factory=dict)
    total: Override | None = None
    extension: Extension = None
    extension_reason: str = ""
    submitted: datetime | None = None


def read_adjustments(path: Path) -> Sheet:
    return read_sheet(path, [name for names in _COLUMNS.values() for name in names])


class AdjustmentSheet:
    """Checks every row before anything is marked."""

    def __init__(
        self,
        sheet: Sheet,
        course: Course,
        selection: Selection,
        students: list[Student],
        rule: LateRule | None,
    ) -> None:
        self._sheet, self._rule = sheet, rule
        self._columns = {key: sheet.column(names) for key, names in _COLUMNS.items()}
        self._problems = {
            (key, name): each
            for key in selection.spec_ids
            for name, each in course.spec(key).problems.items()
        }
        self._most = selection.marks(course)
        self._check_header()
        self._ids: dict[str, set[str]] = {}
        for student in students:
            for alias in student.aliases:
                self._ids.setdefault(alias.casefold(), set()).add(student.id)
        self._ids |= {student.id.casefold(): {student.id} for student in students}
        self._ids |= {student.id: {student.id} for student in students}
        self.by_student: dict[str, Adjustments] = {}
        for row in sheet.rows:
            try:
                self._add(row)
            except ValueError as error:
                sheet.fail(row, str(error))

    def _check_header(self) -> None:
        if self._columns["student"] is None:
            raise InputError(f"{self._sheet.name}: one column must be headed student")
        for key in ("mark", "extension"):
            if len(rivals := [name for name in _COLUMNS[key] if self._sheet.column([name]) is not None]) > 1:
                raise InputError(f"{self._sheet.name}: the columns {listed(rivals)} mean the same; keep one")
        for column, heading in enumerate(self._sheet.header):
            close = nearest(heading, _COLUMNS, cutoff=0.8)
            if close and column not in self._columns.values() and self._columns[close] is None:
                raise InputError(f'{self._sheet.name}: unknown column "{heading}"; did you mean "{close}"?')
        if self._columns["mark"] is not None and self._columns["problem"] is None:
            self._refuse_unknown_columns()

    def _refuse_unknown_columns(self) -> None:
        """One of them may name problems, whose marks must not be taken for totals."""
        sheet = self._sheet
        names = (*NAME_HEADINGS, *EMAIL_HEADINGS, *(name for each in _COLUMNS.values() for name in each))
        for column, heading in enumerate(sheet.header):
            if heading_key(heading) not in map(heading_key, names) and any(
                row.get(column) for row in sheet.rows
            ):
                raise InputError(
                    f'{sheet.name}: unknown column "{heading}"; head it "problem" if it names problems, '
                    "or remove it if each mark is a final total"
                )

    def _add(self, row: Row) -> None:
        cells = {key: row.get(column) for key, column in self._columns.items()}
        own = self.by_student.setdefault(self._student(cells["student"]), Adjustments())
        if not (cells["mark"] or cells["extension"] or cells["submitted"] or cells["problem"]):
            raise ValueError("the row has no mark, extension or submitted time")
        if cells["mark"]:
            self._add_mark(
                own, cells["problem"], parse_number(cells["mark"]), " ".join(cells["reason"].split())
            )
        for key in ("extension", "submitted"):
            if cells[key] and getattr(own, key) is not None:
                raise ValueError(f"{cells['student']} has a second {key}; keep one")
        if cells["extension"]:
            if not self._rule:
                raise ValueError("an extension needs --deadline")
            days = re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d+)?) *(?:d|days?)?", cells["extension"], re.IGNORECASE)
            own.extension = timedelta(days=parse_number(days[1])) if days else parse_time(cells["extension"])
            own.extension_reason = " ".join(cells["reason"].split())
        if cells["submitted"]:
            own.submitted = parse_time(cells["submitted"])

    def _student(self, name: str) -> str:
        found = self._ids.get(name) or self._ids.get(name.casefold(), set())
        if len(found) > 1:
            raise ValueError(f'"{name}" could be {listed(sorted(found), "or")}')
        if not found:
            padded = next((each for each in self._ids if name and each.lstrip("0") == name), None)
            close = padded or nearest(name, self._ids, cutoff=0.8)
            raise ValueError(
                f'"{name}" matches nobody in the class' + (f'; did you mean "{close}"?' if close else "")
            )
        return next(iter(found))

    def _add_mark(self, own: Adjustments, problem: str, mark: float, reason: str) -> None:
        names = {f"{spec_id}.{key}": (spec_id, key) for spec_id, key in self._problems}
        wanted = re.sub(r"[/: ]+", ".", problem).casefold()
        keys = [key for name, key in names.items() if wanted in (name.casefold(), key[1].casefold())]
        if not keys and wanted not in ("", "total"):
            raise ValueError(
                f'there is no problem "{problem}"; '
                f"{suggest(problem, [*(key for _, key in self._problems), 'total'])}"
            )
        most = min(self._problems[key].marks for key in keys) if keys else self._most
        if len(keys) > 1:
            raise ValueError(f"say which {problem} is meant: {listed(['.'.join(key) for key in keys], 'or')}")
        if not 0 <= mark <= most:
            raise ValueError(f"the mark {mark:g} is outside 0 to {most}")
        if not reason and not (keys and self._problems[keys[0]].manual):
            raise ValueError("an override needs a reason, which the student will see")
        if (keys[0] in own.problems) if keys else own.total:
            raise ValueError(f"this student has a second mark for {problem or 'the total'}; keep one")
        if keys:
            own.problems[keys[0]] = Override(total([mark]), reason)
        else:
            own.total = Override(total([mark]), reason)


def adjusted(
    report: Report, selection: Selection, own: Adjustments, rule: LateRule | None, time: datetime | None
) -> Report:
    """The stored report is never changed, so all this is worked out anew on each run."""
    sections = []
    for section in report.sections:
        problems = [_problem(each, own.problems.get((section.id, each.id))) for each in section.problems]
        sections.append(summed_section(replace(section, problems=problems)))
    for group in selection.groups:
        count_best([section for section in sections if section.id in group])
    result = summed(replace(report, sections=sections, notes=list(report.notes)))
    earned = result.score
    penalty = _late_penalty(result, own, rule, time) if rule else 0
    if own.total:
        result.notes.append(f"Your instructor set the total to {own.total.mark}: {own.total.reason}")
        result.score, result.pending = own.total.mark, 0
    elif result.pending:
        result.score = None
    elif earned is not None:
        result.score = max(total([earned, -penalty]), 0)
    if earned is not None and result.score is not None:
        result.adjustment = total([result.score, -earned])
    return result


def _problem(result: ProblemResult, override: Override | None) -> ProblemResult:
    if not override:
        return result
    status: Status = "passed" if override.mark == result.max else "partial" if override.mark else "failed"
    was = "" if result.score is None else f" in place of {result.score}"
    note = f"Your instructor gave {override.mark}{was}" + (f": {override.reason}" if override.reason else ".")
    return replace(result, score=override.mark, status=status, pending=0, error="", note=note).with_feedback()


def _late_penalty(report: Report, own: Adjustments, rule: LateRule, time: datetime | None) -> Marks:
    if own.extension is not None:
        reason = f": {own.extension_reason}" if own.extension_reason else "."
        report.notes.append(f"Your deadline was extended to {rule.shown(rule.due(own.extension))}{reason}")
    if not time or not (days := rule.days_late(time, own.extension)):
        return 0
    penalty = total([report.max * min(100, rule.percent_per_day * days) / 100])
    cost = f": {penalty} marks off, at {rule.percent_per_day:g}% a day" if penalty and not own.total else ""
    report.notes.append(f"Handed in at {rule.shown(time)}, {plural(days, 'day')} late{cost}.")
    return penalty
