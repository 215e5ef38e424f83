"""Give a spec's problems and criteria what their tests' decorators say.

A problem that leaves its parts to its tests gets a criterion for each, with its marks shared in the
proportions of their weights. A criterion that the spec lists keeps its marks.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from grader.course.check_files import (
    Test,
    file_of,
    has_weight_decorator,
    imports_of,
    is_doctest,
    is_junit,
    selects,
    tests_in,
)
from grader.course.collection import Request, collect, may_be_decorated
from grader.course.folder import CODE_SUFFIX, CourseFolder
from grader.course.junit_sources import sources_for
from grader.course.keys import Criterion, Visibility
from grader.course.model import Problem, Spec
from grader.course.wording import marks_text
from grader.results import Marks, total

Part = TypeVar("Part", Problem, Criterion)
_MOST_SECRET_FIRST: tuple[Visibility, ...] = ("hidden", "after_published", "after_due_date", "visible")


class Suite(NamedTuple):
    tests: dict[str, Test]  # They are keyed by the check that names each.
    unused: list[str]


def apply_decorators(course: CourseFolder, spec_id: str, spec: Spec) -> Spec:
    if not (tests := _suite(course, spec_id, spec).tests):
        return spec
    problems = {}
    for problem_id, problem in spec.problems.items():
        try:
            problems[problem_id] = _decorated(problem, tests)
        except ValueError as error:
            course.fail(spec_id, ("problems", problem_id, "checks"), str(error))
    return replace(spec, problems=problems)


def unused_decorators(course: CourseFolder, spec_id: str, spec: Spec) -> Iterator[str]:
    """Describe each decorator that has no effect, for `grade verify`."""
    suite = _suite(course, spec_id, spec)
    yield from suite.unused
    for problem_id, problem in spec.problems.items():
        for criterion in problem.criteria:
            weighted = [test for test in _counted(criterion.checks, suite.tests).values() if test.weight]
            if len(weighted) > 1:
                yield (
                    f'{problem_id}: the tests of "{criterion.name}" must all pass, whatever their @weight; '
                    "to share the marks by weight, name them in a problem without criteria"
                )


def shares(marks: float, weights: list[float]) -> list[Marks]:
    """Split marks in these proportions, so that the parts add up exactly. A deduction has no share."""
    whole, so_far = sum(max(weight, 0) for weight in weights), 0.0
    parts: list[Marks] = []
    for weight in weights:
        so_far += max(weight, 0)
        parts.append(total([marks * so_far / whole, -total(parts)]) if whole else 0)
    return parts


def _suite(course: CourseFolder, spec_id: str, spec: Spec) -> Suite:
    named = {file_of(check) for problem in spec.problems.values() for check in _named_checks(problem)}
    suite = _pytest_suite(course, spec_id, spec, sorted(name for name in named if not is_junit(name)))
    if junit_files := sorted(filter(is_junit, named)):
        from grader.course.junit_files import JUnitFiles  # Only JUnit's tests need a parser.

        try:
            suite.tests.update(JUnitFiles(sources_for(course, spec, junit_files)).tests(junit_files))
        except ValueError as error:
            course.fail(spec_id, ("problems",), str(error))
    return suite


def _pytest_suite(course: CourseFolder, spec_id: str, spec: Spec, named: list[str]) -> Suite:
    paths = {name: course.specs_folder / name for name in named}
    paths = {name: path for name, path in paths.items() if path.is_file() and not is_doctest(path)}
    if not paths or not may_be_decorated(_sources(course, list(paths.values()))):
        return Suite({}, [])
    solution = course.reference_folder / f"{spec_id}{CODE_SUFFIX}"
    folders = [course.specs_folder, course.reference_folder, *(path.parent for path in paths.values())]
    request = Request(
        list(map(str, paths.values())),
        list(map(str, folders)),
        spec_id,
        str(solution) if solution.is_file() else "",
        sorted(spec.asked_names()),
    )
    try:
        collection = collect(request, course.listed_files(spec_id, [*spec.files, *spec.test_files]))
    except ValueError as error:
        course.fail(spec_id, ("problems",), str(error))
    suite = Suite({}, [])
    for name, path in paths.items():
        tests = collection.tests.get(str(path), [])
        if has_weight_decorator(path) and tests and all(test.weight is None for test in tests):
            advice = "use gradescope-utils' own, on each test and not on its class"
            course.fail(spec_id, ("problems",), f"@weight in {name} gives no test a weight; {advice}")
        suite.tests.update({f"{name}::{test.address}": test for test in tests})
        suite.unused.extend(f"{name}: {remark}" for remark in collection.unused.get(str(path), ()))
    return suite


def _named_checks(problem: Problem) -> list[str]:
    if not problem.criteria:
        return problem.checks
    return [check for criterion in problem.criteria for check in problem.checks_of(criterion)]


def _sources(course: CourseFolder, paths: list[Path]) -> Iterator[bytes]:
    """Yield the course's Python files, apart from the tests of other sections."""
    imported = {name for path in paths for name in imports_of(path)}
    for name, data in course.files_under("specs").items():
        path = course.specs_folder / name
        if path.suffix == CODE_SUFFIX and (path in paths or path.stem in imported or not tests_in(path)):
            yield data


def _counted(checks: list[str], tests: dict[str, Test]) -> dict[str, Test]:
    return {
        name: test
        for check in checks
        for name, test in tests.items()
        if selects(check, name) and not test.is_skipped
    }


def _decorated(problem: Problem, tests: dict[str, Test]) -> Problem:
    """Return the problem as its tests' decorators make it. Raise ValueError if the weights give no marks."""
    criteria = []
    for criterion in problem.criteria:
        own = _counted(problem.checks_of(criterion), tests)
        _require_marks_to_deduct_from(own, is_alone=bool(criterion.marks))
        criteria.append(_labelled(criterion, list(own.values())))
    if criteria:
        return replace(problem, criteria=criteria)
    own = _counted(problem.checks, tests)
    _require_marks_to_deduct_from(own, is_alone=True)
    is_one_test = problem.checks == list(own) and len(own) == 1
    if is_one_test or not any(test.weight for test in own.values()):
        return _labelled(problem, list(own.values()))
    # A doctest has no weight, and a check that names nothing is reported when it is run.
    others = [check for check in problem.checks if not any(selects(check, name) for name in tests)]
    criteria = [
        *_weighted_criteria(problem.marks, own),
        *(Criterion(name=check, marks=0, checks=[check]) for check in others),
    ]
    return replace(problem, criteria=criteria, checks=[])


def _require_marks_to_deduct_from(tests: dict[str, Test], is_alone: bool) -> None:
    deductions = [name for name, test in tests.items() if (test.weight or 0) < 0]
    if deductions and is_alone and not any((test.weight or 0) > 0 for test in tests.values()):
        raise ValueError(
            f"{deductions[0]} has a negative weight; "
            "name it in one problem with the tests that it deducts from, and give it no marks of its own"
        )


def _labelled(part: Part, tests: list[Test]) -> Part:
    """Fill in the number and visibility that the spec leaves out. A part is as secret as any of its tests."""
    if len(tests) == 1:
        part = replace(part, number=part.number or tests[0].number)
    if not part.visibility and (visibility := _most_secret(tests)) != "visible":
        part = replace(part, visibility=visibility)
    return part


def _most_secret(tests: list[Test]) -> Visibility | None:
    stated = {test.visibility for test in tests}
    return next((level for level in _MOST_SECRET_FIRST if level in stated), None)


def _weighted_criteria(marks: float, tests: dict[str, Test]) -> list[Criterion]:
    """As on Gradescope, a test with no weight earns nothing."""
    weights = [test.weight or 0 for test in tests.values()]
    rate = marks / sum(weight for weight in weights if weight > 0)
    criteria: list[Criterion] = []
    for (check, test), weight, share in zip(tests.items(), weights, shares(marks, weights), strict=True):
        name = test.purpose or test.name
        if weight < 0:
            name += f" (takes off {marks_text(total([-weight * rate]))})"
        if any(criterion.name == name for criterion in criteria):
            name += f" ({check})"
        criteria.append(
            Criterion(
                name=name, marks=share, checks=[check], number=test.number, visibility=_most_secret([test])
            )
        )
    return criteria
