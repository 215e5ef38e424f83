"""A problem whose tests carry `@weight` gets a criterion for each, in those proportions."""

from pathlib import Path

from grader.course.check_files import Test, tests_in
from grader.course.model import VISIBILITIES, Criterion, Problem
from grader.results import total


def weighted_criteria(problem: Problem, folder: Path) -> list[Criterion]:
    """Empty unless the problem leaves its parts to its tests. As on Gradescope, a test with none earns 0."""
    if problem.criteria or any("::" in check for check in problem.checks):
        return []
    tests = [
        (check, test) for check in problem.checks for test in tests_in(folder / check) if not test.is_skipped
    ]
    whole = sum(max(test.weight or 0, 0) for _, test in tests)
    if not whole:
        return []
    criteria: list[Criterion] = []
    so_far = 0.0
    for file, test in tests:
        so_far += max(test.weight or 0, 0)
        marks = total([problem.marks * so_far / whole, -total(each.marks for each in criteria)])
        is_taken = any(each.name == _name(test) for each in criteria)
        criteria.append(
            Criterion(
                name=f"{_name(test)} ({file}::{test.address})" if is_taken else _name(test),
                marks=marks,
                checks=[f"{file}::{test.address}"],
                number=test.number,
                visibility=next((each for each in VISIBILITIES if each == test.visibility), None),
            )
        )
    return criteria


def _name(test: Test) -> str:
    return test.purpose or test.name
