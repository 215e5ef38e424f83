"""What marking found: the data that every report reads."""

from collections.abc import Iterable
from typing import Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

FORMAT = 1
Marks = int | float
Status = Literal["passed", "partial", "failed", "missing", "manual", "unchecked", "grader_error"]
Level = Literal["marks", "hints", "full"]


def total(marks: Iterable[Marks]) -> Marks:
    """An exact sum. Marks have two decimals at most."""
    hundredths = sum(round(each * 100) for each in marks)
    return hundredths // 100 if hundredths % 100 == 0 else hundredths / 100


class Failure(Struct, omit_defaults=True):
    kind: str
    summary: str  # Names no input and no answer.
    detail: str = ""
    hint: str = ""
    file: str = ""
    line: int = 0
    snippet: str = ""
    pattern: str = ""  # Equal for students who fail in the same way.
    only_if: str = ""  # The kind of input, unlike any example, without which the criterion would be won.
    pictures: dict[str, str] = {}  # SVG, by caption.
    input: str = ""  # The failing case, as a spec's example would give it.

    def text(self) -> str:
        place = f" ({self.file}, line {self.line})" if self.line else ""
        parts = [self.summary + place, self.detail, self.hint and f"Hint: {self.hint}"]
        if self.snippet:
            parts.append(
                "To see it yourself, put this at the end of your file:\n" + indented(self.snippet, 4)
            )
        return "\n\n".join(filter(None, parts))


class CriterionResult(Struct):
    name: str
    score: Marks
    max: Marks
    status: Status
    failure: Failure | None = None
    also: list[Failure] | UnsetType = UNSET  # Other ways in which it fails.
    number: str | UnsetType = UNSET  # These two are for Gradescope.
    visibility: str | UnsetType = UNSET


class ProblemResult(Struct):
    id: str
    score: Marks | None  # None while manual, and after a grader error.
    max: Marks
    status: Status
    feedback: str = ""
    pending: Marks = 0  # Marks that are neither won nor lost yet.
    note: str = ""
    error: str = ""  # Why there is a grader error. It can quote the reference, so it is for the instructor.
    criteria: list[CriterionResult] = []
    between: list[str] | UnsetType = UNSET  # Helpers that pass, yet with which this problem fails.
    number: str | UnsetType = UNSET
    visibility: str | UnsetType = UNSET

    def failures(self) -> list[Failure]:
        """The failures worth reading: one of each kind."""
        distinct: dict[tuple[str, int], Failure] = {}
        for criterion in self.criteria:
            for failure in filter(None, (criterion.failure, *(criterion.also or ()))):
                distinct.setdefault((failure.summary, failure.line), failure)
        return list(distinct.values())

    def with_feedback(self) -> "ProblemResult":
        parts = [self.note, self.error, *(failure.text() for failure in self.failures())]
        return replace(self, feedback="\n\n".join(filter(None, parts)))


class SectionResult(Struct):
    id: str
    title: str
    score: Marks | None
    max: Marks
    problems: list[ProblemResult]
    pending: Marks = 0
    counted: bool = True  # False for the lesser of a choice.
    file: str | None = None
    notes: list[str] = []
    handed_in: dict[str, str | None] = {}
    code: dict[str, str] | UnsetType = UNSET  # The student's files, for pages that show them.


class Step(Struct):
    """One change that a person, or a deadline, made to a mark."""

    what: str  # `section.problem`, `late` or `total`.
    before: Marks | None
    after: Marks
    reason: str


class Comment(Struct, omit_defaults=True):
    text: str
    problem: str = ""  # As `section.problem`.
    file: str = ""  # As `section/file`, where `file` is in the section's `code`.
    line: int = 0


class Report(Struct, kw_only=True):
    format: int = FORMAT
    seed: int | None
    score: Marks | None
    max: Marks
    pending: Marks = 0
    adjustment: Marks = 0  # In a class, what a late penalty or an override adds to the sections' sum.
    isolation: list[str]
    course: str
    course_hash: str
    submission: str
    submission_hash: str
    notes: list[str] = []
    sections: list[SectionResult]
    marked: Marks | UnsetType = UNSET  # In a class: the automatic total, if `steps` have changed it.
    steps: list[Step] | UnsetType = UNSET
    comments: list[Comment] | UnsetType = UNSET


def summed_section(section: SectionResult) -> SectionResult:
    problems = section.problems
    is_void = any(problem.status == "grader_error" for problem in problems)
    return replace(
        section,
        score=None if is_void else total(problem.score or 0 for problem in problems),
        max=total(problem.max for problem in problems),
        pending=total(problem.pending for problem in problems),
    )


def count_best(choices: list[SectionResult]) -> None:
    """Only the best of a choice counts; on a tie, the first."""
    best = max(choices, key=lambda section: section.score or 0)
    for section in choices:
        section.counted = section is best


def summed(report: Report) -> Report:
    counted = [section for section in report.sections if section.counted]
    is_void = any(section.score is None for section in report.sections)
    return replace(
        report,
        score=None if is_void else total(section.score or 0 for section in counted),
        max=total(section.max for section in counted),
        pending=total(section.pending for section in counted),
    )


def restricted(report: Report, level: Level) -> Report:
    """The report with no more in it than a feedback level allows."""
    if level == "full":
        return report

    def hinted(failure: Failure) -> Failure:
        return (
            failure
            if failure.kind == "syntax"
            else replace(failure, detail="", snippet="", pattern="", only_if="", pictures={}, input="")
        )

    def criterion(result: CriterionResult) -> CriterionResult:
        if level != "hints" or not result.failure:
            return replace(result, failure=None, also=UNSET)
        return replace(
            result, failure=hinted(result.failure), also=list(map(hinted, result.also or ())) or UNSET
        )

    def problem(result: ProblemResult) -> ProblemResult:
        return replace(result, error="", criteria=list(map(criterion, result.criteria))).with_feedback()

    return replace(
        report, sections=[replace(s, problems=list(map(problem, s.problems))) for s in report.sections]
    )


def indented(text: str, columns: int) -> str:
    return "\n".join(line and " " * columns + line for line in text.split("\n"))
