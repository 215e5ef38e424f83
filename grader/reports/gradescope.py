"""Gradescope's results.json. Students read it, so it holds neither the seed nor a grader error's cause."""

from typing import Any

from msgspec.structs import replace

from grader.display import visible
from grader.reports.json import ascii_json
from grader.reports.wording import breakdown, has_grader_error, out_of, section_notes
from grader.results import ProblemResult, Report

_FAULT = (
    "The grader failed on part of this submission, so there is no total yet. Please tell your instructor."
)


def render(report: Report) -> str:
    lines = [_FAULT] * has_grader_error(report) + report.notes
    tests = []
    for number, section in enumerate(report.sections, 1):
        marked = f" ({section.file})" if section.file else ""
        lines += [
            f"{section.title}{marked}: {breakdown(section)} = {out_of(section)}",
            *section_notes(section),
        ]
        for index, problem in enumerate(section.problems if section.counted else (), 1):
            tests.append(
                {"name": f"{section.id}: {problem.id}", "number": f"{number}.{index}", **_result(problem)}
            )
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    score = {} if report.score is None else {"score": report.score}
    return ascii_json(
        {
            **score,
            "output": visible("\n".join(lines)),
            **formats,
            "stdout_visibility": "hidden",
            "tests": tests,
        }
    )


def refusal(reason: str) -> str:
    return ascii_json({"score": 0, "output": visible(reason), "output_format": "text", "tests": []})


def _result(problem: ProblemResult) -> dict[str, Any]:
    output = {"output": visible(replace(problem, error="").with_feedback().feedback)}
    if problem.score is None:
        return output | ({"status": "failed"} if problem.status == "grader_error" else {})
    status = "passed" if problem.status == "passed" else "failed"
    return output | {"score": problem.score, "max_score": problem.max, "status": status}
