"""Gradescope's results.json. Students read it, so it holds neither the seed nor a grader error's cause."""

from typing import Any

from msgspec.structs import replace

from grader.display import visible
from grader.reports.json import ascii_json
from grader.reports.wording import (
    breakdown,
    has_grader_error,
    is_withheld,
    out_of,
    runtime_notes,
    section_notes,
)
from grader.results import REVEALS, ProblemResult, Report, Reveal, restricted, stage_of

_FAULT = (
    "The grader failed on part of this submission, so there is no total yet. Please tell your instructor."
)


def render(report: Report) -> str:
    """Gradescope hides the total and each hidden test, so those go in. The rest is the student's view."""
    views = {reveal: restricted(report, "full", reveal) for reveal in REVEALS}
    lines = [_FAULT] * has_grader_error(report) + views["none"].notes
    tests: list[dict[str, Any]] = []
    for number, section in enumerate(report.sections, 1):
        seen = {reveal: view.sections[number - 1] for reveal, view in views.items()}
        marked = f" ({section.file})" if section.file else ""
        own = [
            test
            for index, problem in enumerate(section.problems, 1)
            for test in _tests(
                problem,
                {reveal: view.problems[index - 1] for reveal, view in seen.items()},
                f"{section.id}: {problem.id}",
                f"{number}.{index}",
            )
        ]
        marks = "" if is_withheld(seen["none"]) else f": {breakdown(section)} = {out_of(section)}"
        lines += [f"{section.title}{marked}{marks}", *section_notes(seen["none"])]
        tests += own if section.counted else []
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    score = {} if report.score is None else {"score": report.score}
    return ascii_json(
        {
            **score,
            "output": visible("\n".join(lines + runtime_notes(report))),
            **formats,
            "stdout_visibility": "hidden",
            "tests": tests,
        }
    )


def refusal(reason: str) -> str:
    return ascii_json({"score": 0, "output": visible(reason), "output_format": "text", "tests": []})


def _tests(
    problem: ProblemResult, seen: dict[Reveal, ProblemResult], name: str, number: str
) -> list[dict[str, Any]]:
    """One for the problem, unless its criteria have numbers or visibilities of their own."""
    parts = [problem]
    if any(each.number or each.visibility for each in problem.criteria):
        parts = [
            replace(
                problem,
                id=f", {each.name}",
                score=each.score,
                max=each.max,
                status=each.status,
                criteria=[each],
                number=each.number or f"{problem.number or number}.{at}",
                visibility=each.visibility or problem.visibility,
            )
            for at, each in enumerate(problem.criteria, 1)
        ]
    return [
        {
            "name": name + each.id * (each is not problem),
            "number": each.number or number,
            **_result(each, seen[stage_of(each.visibility)]),
        }
        | ({"visibility": each.visibility} if each.visibility else {})
        for each in parts
    ]


def _result(problem: ProblemResult, seen: ProblemResult) -> dict[str, Any]:
    """`seen` is the whole problem, as the student may see it once this test is shown."""
    criteria = [criterion for criterion in problem.criteria if criterion in seen.criteria]
    output = {"output": visible(replace(seen, error="", criteria=criteria).with_feedback().feedback)}
    if problem.score is None:
        return output | ({"status": "failed"} if problem.status == "grader_error" else {})
    status = "passed" if problem.status == "passed" else "failed"
    return output | {"score": problem.score, "max_score": problem.max, "status": status}
