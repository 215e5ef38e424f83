"""What must hold between the keys of a spec."""

import ast
import re

from grader.course.check_files import CHECK
from grader.course.document import Document
from grader.course.kind_rules import check_example_kinds, check_kinds, check_scenario
from grader.course.model import Evidence, Example, Problem, Spec, Where, evidence_of
from grader.course.precondition import Precondition
from grader.course.signature import Signature, parse_signature
from grader.display import plural
from grader.names import suggest
from grader.protocol.values import decode
from grader.results import total


def check_spec(document: Document, spec: Spec) -> None:
    for key in ("files", "public"):
        for index, name in enumerate(getattr(spec, key)):
            path = document.path.parent / name
            if ".." in path.parts[-len(name.split("/")) :] or name.startswith("/") or not path.is_file():
                document.fail((key, index), f"there is no file {name} in the specs folder")
    _check_python(document, spec.given, "exec", ("given",))
    for problem_id, problem in spec.problems.items():
        where = ("problems", problem_id)
        if not re.fullmatch(r"[\w-]+", problem_id):
            document.fail(where, "a problem's id has only letters, digits, _ and -", at_key=True)
        _check_signatures(document, problem, where)
    for problem_id, problem in spec.problems.items():
        where = ("problems", problem_id)
        _check_marks(document, problem, where)
        _check_names(document, spec, problem_id, where)
        check_kinds(document, spec, problem, where)
        for evidence, place in evidence_of(problem, where):
            _check_evidence(document, spec, problem, evidence, place)


def _check_python(document: Document, code: str, mode: str, where: Where) -> None:
    try:
        ast.parse(code, mode=mode)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        document.fail(where, f"this is not valid Python: {error}")


def _check_signatures(document: Document, problem: Problem, where: Where) -> None:
    texts = [problem.signature] if isinstance(problem.signature, str) else problem.signature
    for key, group in (("signature", texts), ("methods", problem.methods)):
        for index, text in enumerate(group):
            try:
                parse_signature(text)
            except ValueError as error:
                document.fail((*where, key, index), str(error))
    check_scenario(document, problem, where)
    if problem.has_cases() and not problem.called() and not problem.program:
        advice = "give it a signature, or checks, or program: true, or manual: true"
        document.fail(where, f"nothing says how to mark this problem; {advice}", at_key=True)
    if problem.program and texts:
        document.fail((*where, "signature"), "a whole program has no signature; remove one of the two keys")
    if problem.program and problem.mistakes:
        document.fail((*where, "mistakes"), "a whole program cannot have known mistakes; remove them")
    if problem.manual and any(each.checks or each.generator for each, _ in evidence_of(problem, where)):
        document.fail((*where, "manual"), "a manual problem has no checks or generator; remove them")


def _check_marks(document: Document, problem: Problem, where: Where) -> None:
    for part, place in evidence_of(problem, where):
        if total([part.marks]) != part.marks:
            document.fail((*place, "marks"), "marks have at most two decimals; round them")
    split = total(criterion.marks for criterion in problem.criteria)
    if problem.criteria and split != problem.marks:
        message = f"the criteria add up to {split}, not {problem.marks}; change one or the other"
        document.fail((*where, "marks"), message)
    names = [criterion.name for criterion in problem.criteria]
    for index, name in enumerate(names):
        if name in names[:index]:
            document.fail((*where, "criteria", index, "name"), f'two criteria are named "{name}"; rename one')


def _check_names(document: Document, spec: Spec, problem_id: str, where: Where) -> None:
    problem = spec.problems[problem_id]
    records = spec.record_fields()
    fields = [field for record in records.values() for field in record]
    functions = [key for key, each in spec.problems.items() if key != problem_id and _is_callable(each)]
    for key, known in (
        ("uses", [*functions, *records]),
        (
            "observe",
            ["returns", "prints", "writes", "plot", *["status"] * problem.program, *_leavable(spec, problem)],
        ),
        ("any_order", [*problem.observed(), *fields]),
    ):
        for index, name in enumerate(getattr(problem, key)):
            if name not in known and not (key == "uses" and _is_in_another_section(document, name)):
                document.fail((*where, key, index), f'{key} cannot name "{name}"; {suggest(name, known)}')
    own = {signature.name for signature in problem.signatures()}
    for index, used in enumerate(problem.uses):
        if own & set(spec.names_behind(used)):
            document.fail((*where, "uses", index), f"{used} would stand in for this very problem; remove it")
        if (
            used in spec.problems
            and spec.problems[used].methods
            and not set(spec.names_behind(used)) <= {*records}
        ):
            document.fail((*where, "uses", index), "a class with methods cannot be stood in for; remove it")
    for name, expression in problem.replace.items():
        _check_python(document, expression, "eval", (*where, "replace", name))
    for name in problem.mistakes:
        _check_function_name(document, name, (*where, "mistakes", name))


def _is_in_another_section(document: Document, used: str) -> bool:
    """As `fields.parse_line`. `verify` checks that the section has the function."""
    section, _, name = used.partition(".")
    paths = (document.path.with_name(section + ending) for ending in (".yaml", ".yml"))
    is_name = section.isidentifier() and name.isidentifier() and section != document.path.stem
    return is_name and (any(path.is_file() for path in paths) or not document.is_in_a_whole_course)


def _is_callable(problem: Problem) -> bool:
    return any(not signature.is_variable for signature in problem.signatures())


def _leavable(spec: Spec, problem: Problem) -> list[str]:
    return [*spec.variables, *(each.name for each in problem.parameters())]


def _check_function_name(document: Document, name: str, where: Where) -> None:
    if not re.fullmatch(r"\w+\.\w+", name):
        document.fail(where, f'write "{name}" as file.function, for a function in specs/file.py')


def _check_evidence(
    document: Document, spec: Spec, problem: Problem, evidence: Evidence, where: Where
) -> None:
    for key in ("generator", "answers", "accept"):
        if name := getattr(evidence, key):
            _check_function_name(document, name, (*where, key))
    for index, check in enumerate(evidence.checks):
        if not CHECK.fullmatch(check):
            document.fail((*where, "checks", index), "write a check as file.py or file.py::test_name")
    if evidence.checks and evidence.generator:
        document.fail((*where, "generator"), "use checks or a generator; for both, make two criteria")
    for index, example in enumerate(evidence.examples):
        check_example(document, spec, problem, example, (*where, "examples", index))
    _check_requires(document, spec, problem, evidence, where)


def _check_requires(
    document: Document, spec: Spec, problem: Problem, evidence: Evidence, where: Where
) -> None:
    if evidence.requires_text and not evidence.requires:
        document.fail(
            (*where, "requires_text"), "this only words `requires` for the handout; add that key too"
        )
    for text in dict.fromkeys(filter(None, (evidence.requires, problem.requires))):
        try:
            condition = Precondition(text, spec, problem)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            document.fail(
                (*where, "requires"), f"this is not a Python expression: {getattr(error, 'msg', error)}"
            )
        for name in condition.unknown_names():
            document.fail(
                (*where, "requires"), f'"{name}" is not a parameter; {suggest(name, condition.names)}'
            )
        for index, example in enumerate(evidence.examples):
            if (objection := condition.objection(example.case())) is not None:
                raised = f", which raises {objection}" if objection else ""
                message = f"this example breaks requires: {text.strip()}{raised}; correct one of them"
                document.fail((*where, "examples", index), message)


def check_example(document: Document, spec: Spec, problem: Problem, example: Example, where: Where) -> None:
    if not problem.program and not problem.called():
        document.fail(where, "an example needs a signature to call; add one")
    if (called := problem.called()) and not problem.program:
        _check_count(document, called, len(example.args), (*where, "args"))
    check_example_kinds(document, problem, example, where)
    methods = {signature.name: signature for signature in problem.called_methods()}
    for index, call in enumerate(example.calls):
        name = str(decode(call[0])) if call else ""
        if name not in methods:
            document.fail((*where, "calls", index), f'"{name}" is not in methods; {suggest(name, methods)}')
        _check_count(document, methods[name], len(call) - 1, (*where, "calls", index))
    for key, known in (("set", list(spec.variables)), ("leaves", _leavable(spec, problem))):
        for name in getattr(example, key):
            if name not in known:
                message = f'"{name}" is not one of the spec\'s variables; {suggest(name, known)}'
                document.fail((*where, key, name), message, at_key=True)
    for aspect in example.answer():
        if aspect != "raises" and aspect not in problem.observed():
            document.fail(where, f"the example states {aspect}, which is not observed; add it to observe")


def _check_count(document: Document, signature: Signature, count: int, where: Where) -> None:
    if not signature.required <= count <= len(signature.parameters):
        takes = plural(len(signature.parameters), "argument")
        advice = "args is the list of arguments, so one list is written [[1, 2]]"
        document.fail(where, f"{signature.name} takes {takes}, not {count}; {advice}")
