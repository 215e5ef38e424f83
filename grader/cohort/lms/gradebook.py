"""The marks that are fit to import. One that is not known is left out."""

import math
import re
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from grader.cohort.people.handins import Download
from grader.cohort.people.roster import Roster, Student
from grader.cohort.sheets import as_text
from grader.display import listed, plural
from grader.results import Marks, total

_TEAM = re.compile(r"(?i)(?<![^\W\d])(team|group|gruppe|groupe|grupo|équipe|equipo|pair)(?![^\W\d])")


class Total(NamedTuple):
    student: Student
    score: Marks | None


class Gradebook:
    def __init__(
        self,
        everyone: list[Total],
        most: Marks,
        download: Download,
        roster: Roster | None,
        column: int | None,
        title: str,
        out_of: float | None = None,
    ) -> None:
        if out_of:
            everyone = [
                Total(student, None if score is None else scaled(score, most, out_of))
                for student, score in everyone
            ]
            most = total([out_of])
        self.everyone, self.most, self.download, self.roster = everyone, most, download, roster
        self.column, self.title = column, title
        known = [each for each in everyone if each.score is not None and (each.student.row or not roster)]
        self._excused = [each.student.id for each in known if each.student.is_excused(column)]
        self.marked = [each for each in known if not each.student.is_excused(column)]

    def may_be_a_team(self, student: Student) -> bool:
        """Only a roster can say. A team's id would be taken for someone else's."""
        return bool(student.hand_in and self._team_names)

    @cached_property
    def _team_names(self) -> list[str]:
        """If one hand-in is a team's, all are. Only the default group has no number."""
        hand_ins = self.download.hand_ins if self.download.has_teams and not self.roster else []
        return [each.name for each in hand_ins if _TEAM.search(each.name) or not each.id.isdigit()]

    def own_roster(self, kind: str) -> Roster | None:
        return self.roster if self.roster and self.roster.kind == kind else None

    def heading(self, kind: str) -> str:
        roster = self.own_roster(kind)
        return roster.sheet.header[self.column] if roster and self.column is not None else self.title

    def outside_id(self, student: Student, *headings: str) -> str:
        """An id that means something beyond one LMS, as a system's own numbers do not."""
        roster = self.roster
        found = (
            next(filter(None, (roster.cell(student.row, name) for name in headings)), "") if roster else ""
        )
        if not found and roster and roster.kind == "plain" and student.row:
            found = roster.ids(student.row)[0]
        return as_text(found or ("" if self.download.has_own_numbers else student.id))

    def warnings(self) -> list[str]:
        roster = self.roster
        if self._team_names:
            return [
                f'"{self._team_names[0]}" may be a team, whose id would be taken for a student\'s, '
                "so there is no import file; give the grading worksheet as --roster"
            ]
        if self.download.has_teams and not roster:
            return [
                "if this is team work, do not upload these files, as a team's id would be taken for "
                "a student's; give the grading worksheet as --roster"
            ]
        if not roster or roster.kind == "plain":
            return []
        if self.column is None:
            return [
                f"the marks go in a new column of the {roster.kind} file; "
                "choose an existing one with --column"
            ]
        heading, warnings = roster.sheet.header[self.column], []
        stated = next((each for each in map(_number, roster.points(self.column)) if each is not None), None)
        if stated not in (None, self.most):
            warnings.append(
                f'"{heading}" is out of {stated:g} in the LMS, '
                f"and these marks are out of {self.most}; "
                f"they are not scaled, unless you give --out-of {stated:g}"
            )
        if others := sum(_number(self._existing(each)) not in (None, each.score) for each in self.marked):
            warnings.append(
                f'"{heading}" already holds {plural(others, "other mark")}, which the import replaces'
            )
        if self._excused:
            warnings.append(f'excused from "{heading}", so in no import file: {listed(self._excused)}')
        return warnings

    def _existing(self, total: Total) -> str:
        return total.student.row.get(self.column) if total.student.row else ""


def scaled(score: Marks, most: Marks, out_of: float) -> Marks:
    """To two decimals, with a half rounded up."""
    exact = Fraction(str(score)) * Fraction(str(out_of)) / Fraction(str(most or 1))
    return total([math.floor(100 * exact + Fraction(1, 2)) / 100])


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text, re.ASCII) else None
