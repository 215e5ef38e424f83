"""What must hold of a problem with `run`, `random`, `extends`, files, or tests that the student writes."""

import ast
import builtins

from grader.course.course import CODE_SUFFIX
from grader.course.document import Document
from grader.course.model import Example, Problem, Spec, Where, evidence_of
from grader.course.signature import parse_signature
from grader.names import suggest
from grader.protocol.values import check_file_names


def check_scenario(document: Document, problem: Problem, where: Where) -> None:
    try:
        parse_signature(f"run({problem.inputs})")
    except ValueError:
        document.fail((*where, "inputs"), 'write these as parameters, like "n: int, words: list[str]"')
    try:
        ast.parse(problem.run)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        document.fail((*where, "run"), f"this is not valid Python: {error}")
    if problem.run and problem.program:
        document.fail((*where, "run"), "a whole program runs from its top; remove one of the two keys")


def check_kinds(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    if problem.inputs and not (problem.run or problem.program) and "python" in spec.languages:
        document.fail(
            (*where, "inputs"), "these are for `run`, or lines to type into a program; add that key"
        )
    has_choices = any(each.answers or each.accept for each, _ in evidence_of(problem, where))
    if problem.random and (problem.observed() != ["returns"] or problem.called_methods() or has_choices):
        document.fail((*where, "random"), "only one call's result can be random; gather the rest with run")
    for index, name in enumerate(problem.any_value):
        if (channel := "status" if name == "status" else "plot") not in problem.observed():
            document.fail((*where, "any_value", index), f"{name} is not marked; add {channel} to observe")
    is_plotted = "plot" in set(problem.observe) - {
        *spec.variables,
        *(each.name for each in problem.parameters()),
    }
    if is_plotted and (problem.program or "matplotlib" not in spec.packages):
        document.fail((*where, "observe"), "a plot needs a function to call, and packages: [matplotlib]")
    if problem.extends:
        _check_base(document, spec, problem, where)
    _check_versions(document, spec, problem, where)


def _check_base(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    own = [each.name for each in problem.signatures()]
    known = [
        each.name for other in spec.problems.values() for each in other.signatures() if each.name not in own
    ]
    known += [
        *spec.record_fields(),
        *(each.name for each in ast.parse(spec.given).body if isinstance(each, ast.ClassDef)),
    ]
    if not own:
        document.fail((*where, "extends"), "give the subclass a signature, such as Refund(pence: int)")
    if problem.extends not in known and not isinstance(vars(builtins).get(problem.extends), type):
        document.fail(
            (*where, "extends"), f'there is no class "{problem.extends}"; {suggest(problem.extends, known)}'
        )


def _check_versions(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    if not document.is_in_a_whole_course:
        return
    listed = [((*where, "passes_on"), problem.passes_on)]
    listed += [((*place, "fails_on"), each.fails_on) for each, place in evidence_of(problem, where)]
    for place, names in listed:
        for index, name in enumerate(names):
            if not (
                name.endswith(CODE_SUFFIX) and "/" not in name and (document.path.parent / name).is_file()
            ):
                document.fail((*place, index), f"there is no Python file {name} in the specs folder")
            if not problem.passes_on:
                document.fail(place, "name the right versions too, under passes_on")
            if place[-1] == "fails_on" and name in (*spec.files, *spec.public):
                document.fail((*place, index), "students would see this faulty version; do not give it out")
    if problem.passes_on and problem.passes_on[0] not in spec.files:
        document.fail(
            (*where, "passes_on"), "the first is the module that students test; list it under files too"
        )
    if problem.passes_on and not all(each.fails_on for each in problem.resolved_criteria()):
        document.fail((*where, "passes_on"), "any test would earn this; give each criterion a fails_on")


def check_example_kinds(document: Document, problem: Problem, example: Example, where: Where) -> None:
    if problem.random and "returns" in example.answer():
        document.fail((*where, "returns"), "a random answer has no one value; leave it out")
    if example.status is not None and not problem.program:
        document.fail((*where, "status"), "only a whole program has an exit status; use raises")
    try:
        check_file_names([*example.files, *(example.writes or ())])
    except ValueError as error:
        document.fail(where, str(error))
