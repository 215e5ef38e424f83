"""What is kept of each student once their pages are written, and the class's figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.cohort.people.roster import Student
from grader.cohort.sheets import as_text, csv_text
from grader.display import listed
from grader.reports.wording import has_grader_error, score_text
from grader.results import Failure, Marks, Report, total

_NEARLY_ALL = 0.9
_SMALLEST_CLASS = 5
_MANY_STUDENTS, _MANY_SHARE = 3, 0.1


class Line(NamedTuple):
    student: Student
    file: str
    score: Marks | None
    shown: str  # The total as every page shows it.
    standing: str  # The same, but while marks are pending, those won so far.
    status: str
    adjustment: Marks
    marks: dict[str, Marks | str]  # By column; a word where there is no number yet.
    concerns: list[str]


@dataclass
class Tally:
    max: Marks
    students: int = 0
    full: int = 0
    sum: float = 0

    def add(self, score: Marks) -> None:
        self.students += 1
        self.full += score == self.max
        self.sum += score


@dataclass
class Mistake:
    problem: str
    example: Failure
    students: list[str] = field(default_factory=list)


class Summary:
    def __init__(self, columns: dict[str, Marks], most: Marks) -> None:
        self.columns, self.max = columns, most
        self.lines: list[Line] = []
        self.concerns: list[str] = []
        self.problems = {name: Tally(marks) for name, marks in columns.items()}
        self.criteria: dict[str, dict[str, Tally]] = {name: {} for name in columns}
        self._disagreements: dict[tuple[str, str, str], list[str]] = {}  # By problem, kind of input and way.
        self._mistakes: dict[tuple[str, str], Mistake] = {}

    def add(self, student: Student, file: str, report: Report, concerns: list[str]) -> None:
        marks: dict[str, Marks | str] = {}
        for section in report.sections:
            for problem in section.problems:
                name = f"{section.id}.{problem.id}"
                marks[name] = score_text(problem) if problem.score is None else problem.score
                if section.file and section.counted and problem.score is not None:
                    self.problems[name].add(problem.score)
                    for criterion in problem.criteria:
                        self.criteria[name].setdefault(criterion.name, Tally(criterion.max)).add(
                            criterion.score
                        )
                    for failure in problem.failures()[:1] if problem.score < problem.max else ():
                        self._add_mistake(name, failure, student.id)
        is_absent = not student.hand_in and report.score is None
        status = "no submission" if is_absent else "marked" if report.score is not None else "pending"
        status = "grader_error" if status == "pending" and has_grader_error(report) else status
        shown = "" if is_absent else score_text(report)
        won = total(section.score or 0 for section in report.sections if section.counted)
        standing = f"{won} so far" if status == "pending" else shown
        marks = marks if student.hand_in else {}
        self.lines.append(
            Line(student, file, report.score, shown, standing, status, report.adjustment, marks, concerns)
        )

    def _add_mistake(self, problem: str, failure: Failure, student: str) -> None:
        mistake = self._mistakes.setdefault((problem, failure.pattern), Mistake(problem, failure))
        mistake.students.append(student)
        if failure.only_if:
            way = failure.pattern if failure.kind == "wrong" else failure.kind
            self._disagreements.setdefault((problem, failure.only_if, way), []).append(student)
        mistake.example = min(
            mistake.example, failure, key=lambda each: (len(each.snippet), len(each.detail), each.detail)
        )

    def finish(self) -> None:
        self.lines.sort(key=lambda line: line.student.id)
        for (problem, kind, _), students in sorted(self._disagreements.items()):
            if len(students) >= max(_MANY_STUDENTS, _MANY_SHARE * self.problems[problem].students):
                self.concerns.append(
                    f"likely a fault of the spec: {len(students)} "
                    f"students who are otherwise right fail {problem} "
                    f"alike when {kind}, which no example shows ({listed(sorted(students))}); "
                    "if the handout does not settle that, exclude it with requires"
                )
        for problem, criteria in self.criteria.items():
            for name, tally in criteria.items():
                if (
                    tally.students >= _SMALLEST_CLASS
                    and tally.students - tally.full >= _NEARLY_ALL * tally.students
                ):
                    what = f'"{name}" of {problem}' if name else problem
                    failed = f"{tally.students - tally.full} of {tally.students} fail {what}"
                    self.concerns.append(f"{failed}; check the handout and the reference")

    def mistakes(self) -> list[Mistake]:
        return sorted(
            self._mistakes.values(),
            key=lambda each: (-len(each.students), each.problem, each.example.pattern),
        )

    def scores(self) -> list[Marks]:
        return sorted(line.score for line in self.lines if line.score is not None)

    def bands(self) -> list[tuple[str, int]]:
        """How many totals fall in each tenth of the marks, with full marks apart."""
        counts = Counter(min(10, int(round(10 * score / (self.max or 1), 9))) for score in self.scores())
        return [
            (f"{round(band * self.max / 10, 1):g}" + ("+" if band < 10 else ""), counts[band])
            for band in range(11)
        ]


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
