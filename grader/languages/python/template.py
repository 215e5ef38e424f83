"""What a student starts from, made from the spec so that the two cannot drift apart."""

import ast
import builtins
import re

from grader.course.model import Problem, Spec
from grader.course.signature import Signature, parse_signature
from grader.course.wording import marks_text, rules_of, wrapped
from grader.languages.python.examples import example_lines, given_code, limits_text
from grader.results import indented

_WIDTH = 100
_UNWRITTEN = "raise NotImplementedError"


def template(spec_id: str, spec: Spec) -> str:
    about = [
        f"{spec.title or spec_id} ({marks_text(spec.marks)}). {spec_id}.md is the handout.",
        spec.text,
        limits_text(spec),
    ]
    head = [_docstring(about)]
    if _names_in_annotations(spec) - set(dir(builtins)):
        head.append("from __future__ import annotations")  # An annotation may name what is not written yet.
    given = given_code(spec)
    stubs = [
        stub
        for problem_id, problem in spec.problems.items()
        for stub in _stubs(spec_id, spec, problem_id, problem)
    ]
    first, *rest = [given, *stubs] if given else stubs
    gap = "\n\n\n" if first.startswith(("def ", "class ")) else "\n\n"
    return "\n\n".join(head) + gap + "\n\n\n".join([first, *rest]) + "\n"


def _names_in_annotations(spec: Spec) -> set[str]:
    problems = spec.problems.values()
    signatures = [each for p in problems for each in (*p.signatures(), *map(parse_signature, p.methods))]
    types = (
        kind
        for each in signatures
        for kind in (each.returns, *(parameter.type for parameter in each.parameters))
        if kind and not each.is_variable
    )
    return {
        node.id for kind in types for node in ast.walk(ast.parse(kind.text)) if isinstance(node, ast.Name)
    }


def _stubs(spec_id: str, spec: Spec, problem_id: str, problem: Problem) -> list[str]:
    examples = ["\n".join(example_lines(spec_id, problem, each)) for each in problem.all_examples()]
    short = [text for text in examples if max(map(len, text.split("\n"))) <= _WIDTH]
    about = [f"[{marks_text(problem.marks)}] {problem.text}", " ".join(rules_of(problem)), *short]
    comment = "\n".join(
        f"# {line}".rstrip() for line in wrapped([f"{problem_id} {about[0]}", *about[1:]], _WIDTH).split("\n")
    )
    stubs = []
    for number, signature in enumerate(problem.signatures()):
        docstring = _docstring(about if number == 0 else [f"See {problem.signatures()[0].name}."])
        if signature.is_variable:
            stubs.append(f"{comment}\n{signature.name} = None")
        elif problem.methods or signature.name in spec.record_fields() or signature.name[0].isupper():
            methods = [each for each in map(parse_signature, problem.methods) if not each.is_variable]
            body = [
                docstring,
                _method(signature, "__init__"),
                *(_method(each, each.name) for each in methods),
            ]
            stubs.append(f"class {signature.name}:\n" + indented("\n\n".join(body), 4))
        else:
            stubs.append(f"def {signature.text}:\n" + indented(f"{docstring}\n{_UNWRITTEN}", 4))
    return stubs or [comment]


def _method(signature: Signature, name: str) -> str:
    rest = re.sub(r"^\s*self\b\s*,?\s*", "", signature.text.partition("(")[2])
    return f"def {name}(self{'' if rest.startswith(')') else ', '}{rest}:\n    {_UNWRITTEN}"


def _docstring(paragraphs: list[str]) -> str:
    text = wrapped(paragraphs, _WIDTH).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{text}\n"""' if "\n" in text or text.endswith('"') else f'"""{text}"""'
