"""Take out of a report what a student may not see: detail beyond the feedback level, and hidden tests."""

import re
from collections.abc import Callable

from msgspec import UNSET
from msgspec.structs import replace

from grader.results import (
    CriterionResult,
    Failure,
    Level,
    ProblemResult,
    Report,
    Reveal,
    SectionResult,
    Status,
    is_shown,
)

# Stored reports hold their notes as words, so those that give a hidden mark away are known by their words.
_OTHER_LANGUAGE = re.compile(r"(.*) was (?:marked too, and got .* counts|not marked, as .* has full marks)\.")
_HELD_OUT = "The input of this test case is private, so it is not shown. Try more inputs of your own."
_MARKS_OFF = re.compile(r"(?<= late): (up to )?[\d.]+ marks? off")
_BY_HAND = re.compile(r"Your instructor (?:gave|says)[^:]*(?:: (.*))?", re.DOTALL)


def restricted(report: Report, level: Level, reveal: Reveal = "none") -> Report:
    """Return what a student may see of the report, at a feedback level and with some tests revealed."""
    return _without_hidden_tests(_at_level(report, level), reveal)


def for_student(report: Report, level: Level, reveal: Reveal = "none") -> Report:
    """Return what a student of a class gets, which also lacks the seed and the causes of grader errors."""
    return replace(restricted(_with_failures(report, lambda failure: failure), level, reveal), seed=None)


def as_record(report: Report, level: Level, reveal: Reveal = "none") -> Report:
    """Return the instructor's record. It keeps every mark and test, but its `feedback` is the student's."""
    whole = _at_level(report, level)
    sections = [
        replace(
            section,
            problems=[
                replace(problem, feedback=seen.feedback)
                for problem, seen in zip(section.problems, shown.problems, strict=True)
            ],
        )
        for section, shown in zip(whole.sections, _without_hidden_tests(whole, reveal).sections, strict=True)
    ]
    return replace(whole, sections=sections)


def _without_hidden_tests(report: Report, reveal: Reveal) -> Report:
    """Leave out each hidden test, and each sum and remark from which its result could be worked out."""
    views = {
        f"{section.id}.{problem.id}": view
        for section in report.sections
        if section.file or any(problem.status != "missing" for problem in section.problems)
        for problem in section.problems
        if (view := _problem_without_hidden_tests(problem, section, reveal))
    }
    if not views:
        return report
    # A remark on a stand-in names a faulty helper, which gives a result away unless it is seen to fail.
    keeps_remarks = all(view.status != "hidden" for view in views.values())

    def seen(name: str, problem: ProblemResult) -> ProblemResult:
        if name in views:
            return views[name]
        if (
            keeps_remarks
            or problem.score is None
            or problem.status == "missing"
            or _BY_HAND.match(problem.note)
        ):
            return problem
        return replace(problem, note="", between=UNSET).with_feedback()

    sections = []
    for section in report.sections:
        problems = [seen(f"{section.id}.{problem.id}", problem) for problem in section.problems]
        sections.append(replace(section, problems=problems))
        if any(problem.is_withheld for problem in problems):
            sections[-1].score, sections[-1].pending = None, 0
            sections[-1].notes = [
                _OTHER_LANGUAGE.sub(r"\1 was submitted too. The better mark counts.", note)
                for note in section.notes
            ]
    unseen = {name for name, view in views.items() if not view.criteria}
    is_set_by_hand = any(step.what == "total" for step in report.steps or ())
    return replace(
        report,
        sections=sections,
        score=report.score if is_set_by_hand else None,
        pending=0,
        adjustment=0,
        marked=UNSET,
        steps=UNSET,
        comments=[comment for comment in report.comments or () if comment.problem not in unseen] or UNSET,
        notes=[
            *(_MARKS_OFF.sub("", note) for note in report.notes),
            "Some tests are hidden. So is each mark that includes one.",
        ],
    )


def _problem_without_hidden_tests(
    problem: ProblemResult, section: SectionResult, reveal: Reveal
) -> ProblemResult | None:
    """Return None if nothing of the problem is hidden."""
    shown = _shown_criteria(problem, reveal)
    if any(failure.kind == "between" for failure in problem.failures()) and any(
        problem.id in (caller.between or ()) and _shown_criteria(caller, reveal) != caller.criteria
        for caller in section.problems
    ):
        shown = []  # It is charged for its caller's failure, which may be on a hidden test.
    is_whole = shown == problem.criteria and (shown or is_shown(problem.visibility, reveal))
    if is_whole or problem.status == "grader_error":
        return None
    statuses = {criterion.status for criterion in shown}
    status: Status = "hidden"
    if statuses & {"failed", "partial"}:
        status = "failed" if statuses == {"failed"} else "partial"
    by_hand = _BY_HAND.fullmatch(problem.note)
    return ProblemResult(
        problem.id,
        None,
        problem.max,
        status,
        note=f"Your instructor says: {by_hand[1]}" if shown and by_hand and by_hand[1] else "",
        criteria=shown,
        number=problem.number,
        visibility=problem.visibility,
        is_withheld=True,
    ).with_feedback()


def _shown_criteria(problem: ProblemResult, reveal: Reveal) -> list[CriterionResult]:
    return [
        criterion
        for criterion in problem.criteria
        if is_shown(criterion.visibility or problem.visibility, reveal)
    ]


def without_held_out_inputs(report: Report) -> Report:
    """Return the report for a student who can hand in again, and so could collect the key's inputs."""

    def shown(failure: Failure) -> Failure:
        return (
            replace(_hinted(failure), detail=_HELD_OUT) if failure.is_held_out and failure.detail else failure
        )

    return _with_failures(report, shown)


def _at_level(report: Report, level: Level) -> Report:
    """Return the report with no more in it than a feedback level allows."""
    if level == "full":
        return report
    return _with_failures(report, _hinted if level == "hints" else lambda failure: None)


def _hinted(failure: Failure) -> Failure:
    if failure.kind == "syntax":
        return failure
    return Failure(failure.kind, failure.summary, hint=failure.hint, file=failure.file, line=failure.line)


def _with_failures(report: Report, shown: Callable[[Failure], Failure | None]) -> Report:
    """Put what `shown` gives in the place of each failure, and leave out the causes of grader errors."""

    def criterion(result: CriterionResult) -> CriterionResult:
        also = list(filter(None, map(shown, result.also or ())))
        return replace(result, failure=shown(result.failure) if result.failure else None, also=also or UNSET)

    def problem(result: ProblemResult) -> ProblemResult:
        return replace(result, error="", criteria=list(map(criterion, result.criteria))).with_feedback()

    return replace(
        report,
        sections=[
            replace(section, problems=list(map(problem, section.problems))) for section in report.sections
        ],
    )
