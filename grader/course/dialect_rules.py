"""What must hold between a spec's `java` keys and its others."""

from grader.course.document import Document
from grader.course.model import Dialect, Spec
from grader.course.signature import Signature, parse_signature
from grader.course.typed_signature import parse_typed
from grader.display import plural
from grader.names import suggest


def check_dialect(document: Document, spec: Spec) -> None:
    if not spec.languages or len(set(spec.languages)) < len(spec.languages):
        document.fail(("languages",), "name each language once, as in languages: [python, java]")
    dialect, problems = spec.java, spec.problems.values()
    if dialect != Dialect() and "java" not in spec.languages:
        document.fail(("java",), "this spec does not take Java; add languages: [python, java]", at_key=True)
    if dialect.holder and not dialect.holder.isidentifier():
        document.fail(("java", "class"), "write the name of a class, such as GameOfLife")
    signatures = _declarable(spec)
    for key, known in (
        ("declare", list(signatures)),
        ("texts", list(spec.problems)),
        (
            "run",
            [key for key, each in spec.problems.items() if (each.run or each.inputs) and not each.program],
        ),
        ("forbid", list(spec.problems)),
        ("replace", [name for problem in problems for name in problem.replace]),
        ("mistakes", [name for problem in problems for name in problem.mistakes]),
    ):
        for name in getattr(dialect, key):
            if name not in known:
                message = f'{key} cannot name "{name}"; {suggest(name, known)}'
                document.fail(("java", key, name), message, at_key=True)
    for name, text in dialect.declare.items():
        try:
            _check_fit(text, signatures[name])
        except ValueError as error:
            document.fail(("java", "declare", name), str(error))


def _declarable(spec: Spec) -> dict[str, Signature | None]:
    found: dict[str, Signature | None] = dict.fromkeys(spec.variables)
    found |= spec.record_signatures()
    for problem in spec.problems.values():
        for owner in problem.signatures():
            found.setdefault(owner.name, owner)
            found |= {f"{owner.name}.{each.name}": each for each in map(parse_signature, problem.methods)}
    return found


def _check_fit(text: str, signature: Signature | None) -> None:
    parameters = parse_typed(text).parameters
    if signature is None or signature.is_variable:
        if parameters is not None:
            raise ValueError('this is a variable, so declare it without brackets, like "int total"')
    elif parameters is None or len(parameters) != len(signature.parameters):
        raise ValueError(
            f"{signature.text} has {plural(len(signature.parameters), 'parameter')}; declare each"
        )
