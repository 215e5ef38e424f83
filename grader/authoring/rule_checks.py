"""These checks of `grade verify` look at a spec's bans, its demands for speed, and its public files."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.authoring.findings import Advice, marked_questions
from grader.authoring.language_checks import can_run
from grader.course.check_files import file_of, imports_of, is_junit, our_fixtures_in
from grader.course.folder import CODE_SUFFIX
from grader.course.junit_sources import data_for
from grader.course.keys import CriterionKeys
from grader.course.weights import unused_decorators
from grader.grading.marker import Marker
from grader.languages.python.files import module_name
from grader.languages.registry import languages_of
from grader.marking.evidence.checks.junit import visible_sources

TIMED_MARGIN = 10


def names_mean_something(marker: Marker, spec_id: str) -> Iterator[str]:
    for language in filter(can_run, languages_of(marker.course, spec_id)):
        yield from map(Advice, language.translation.unknown_names(marker.course, spec_id))


def speed_has_a_margin(marker: Marker, spec_id: str) -> Iterator[str]:
    """Without a wide margin, load or a slower machine could change a mark."""
    reference = marker.oracle.references.runner(spec_id)
    for question in marked_questions(marker, spec_id):
        hurried = replace(question.plan, seconds=question.plan.seconds / TIMED_MARGIN, twice=False)
        for criterion, entries in zip(question.criteria, marker.oracle.key(question), strict=True):
            outcomes = reference.cases(hurried, [entry.case for entry in entries]) if criterion.timed else ()
            if any(outcome.fault and outcome.fault.kind == "time" for outcome in list(outcomes)):
                yield (
                    f"{question.id}: the reference needs over a tenth of time_limit, "
                    "so a correct submission could time out; raise time_limit"
                )


def decorators_have_an_effect(marker: Marker, spec_id: str) -> Iterator[str]:
    return map(Advice, unused_decorators(marker.course, spec_id, marker.course.spec(spec_id)))


def keys_have_an_effect(marker: Marker, spec_id: str) -> Iterator[str]:
    """Warn of keys that only test cases use, where tests of another kind mark instead."""
    for question in marked_questions(marker, spec_id):
        problem = question.problem
        unused: list[CriterionKeys] = [] if question.case_criteria else [problem]
        unused += [keys for at, keys in enumerate(problem.criteria) if at not in question.case_criteria]
        instead = "passes_on" if problem.passes_on else "checks"
        for key in ("generator", "cases", "answers", "accept", *(["checks"] if problem.passes_on else [])):
            if any(getattr(keys, key) for keys in unused):
                yield Advice(f"{question.id}: `{key}` has no effect beside `{instead}`; remove it")
        if any(example.answer() for keys in unused for example in keys.examples):
            yield Advice(
                f"{question.id}: the examples beside `{instead}` are shown in the handout, but never run; "
                "check their answers yourself, or move them to a criterion that has test cases"
            )


def public_files_stand_alone(marker: Marker, spec_id: str) -> Iterator[str]:
    """A kit has no reference, and none of the course's other files."""
    course, spec = marker.course, marker.course.spec(spec_id)
    held = {module_name(name) for name in (*spec.public, *spec.files)}
    references = set(map(module_name, course.files_under("reference")))
    helpers = {module_name(name) for name in course.files_under("specs") if name.endswith(CODE_SUFFIX)}
    checks = {file_of(check) for problem in spec.problems.values() for check in problem.all_checks()}
    has_ordinary = any(not our_fixtures_in(course.specs_folder / name) for name in checks & set(spec.public))
    for name in spec.public:
        fixtures = our_fixtures_in(course.specs_folder / name)
        # In an ordinary test and its helpers, the section's name means the student's module.
        absent = (helpers | (references if fixtures or not has_ordinary else set())) - held
        if "reference" in fixtures:
            yield f"{name} is public, and takes the `reference` fixture; move those tests to a hidden file"
        for module in sorted(imports_of(course.specs_folder / name) & absent):
            yield f"{name} is public, and imports {module}, which a kit does not hold"
    tests = visible_sources(marker.oracle, spec_id, list(filter(is_junit, spec.public)))
    for name in sorted({*tests, *data_for(course, tests).values()} - {*spec.public, *spec.files}):
        yield f"the public tests need {name}, which a kit does not hold; list it under public too"
