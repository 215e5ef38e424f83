"""What a student starts from, made from the spec so that the two cannot drift apart."""

import ast
import builtins
import re
import textwrap

from grader.course.course import Course
from grader.course.model import Problem, Spec
from grader.course.signature import Signature, parse_signature
from grader.handout.markdown import example_lines, given_code, handout, limits_text, marks_text, rules_of
from grader.results import indented

_WIDTH = 100
_UNWRITTEN = "raise NotImplementedError"


def student_files(course: Course, spec_ids: list[str]) -> dict[str, bytes]:
    files = {}
    for spec_id in spec_ids:
        spec = course.spec(spec_id)
        files[f"{spec_id}.py"] = template(spec_id, spec).encode()
        files[f"{spec_id}.md"] = handout(spec_id, spec).encode()
        files |= course.given_files(spec_id)
    return files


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
    annotations = [
        annotation
        for each in signatures
        for annotation in (each.returns, *(parameter.annotation for parameter in each.parameters))
        if annotation and not each.is_variable
    ]
    return {node.id for each in annotations for node in ast.walk(each) if isinstance(node, ast.Name)}


def _stubs(spec_id: str, spec: Spec, problem_id: str, problem: Problem) -> list[str]:
    examples = ["\n".join(example_lines(spec_id, problem, each)) for each in problem.all_examples()]
    short = [text for text in examples if max(map(len, text.split("\n"))) <= _WIDTH]
    about = [f"[{marks_text(problem.marks)}] {problem.text}", " ".join(rules_of(problem)), *short]
    comment = "\n".join(
        f"# {line}".rstrip() for line in _wrapped([f"{problem_id} {about[0]}", *about[1:]]).split("\n")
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


def _wrapped(paragraphs: list[str]) -> str:
    """Prose is filled; lists, drawings and examples keep their lines."""
    blocks = [block for text in paragraphs for block in text.strip("\n").split("\n\n") if block.strip()]
    is_laid_out = re.compile(r"^(\s|[-*$>]|\d\.)", re.MULTILINE).search
    filled = (
        block if is_laid_out(block) else textwrap.fill(block, _WIDTH, break_on_hyphens=False)
        for block in blocks
    )
    return "\n\n".join(block.rstrip() for block in filled)


def _docstring(paragraphs: list[str]) -> str:
    text = _wrapped(paragraphs).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{text}\n"""' if "\n" in text or text.endswith('"') else f'"""{text}"""'
