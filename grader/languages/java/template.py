"""What a student starts from, made from the spec so that the two cannot drift apart."""

import re

from grader.course.model import Problem, Spec
from grader.course.wording import marks_text, rules_of, wrapped
from grader.languages.java.declare import MAIN, constructor_counts, header
from grader.languages.java.examples import (
    example_lines,
    given_members,
    given_records,
    limits_text,
    record_class,
)
from grader.languages.java.rewording import restated, reworded
from grader.protocol.declarations import Declaration, Handout
from grader.results import indented

UNWRITTEN = "Not written yet"
_STUB = f'{{\n    throw new UnsupportedOperationException("{UNWRITTEN}");\n}}'
_WIDTH = 100


def template(handout: Handout, spec_id: str, spec: Spec) -> str:
    spec = restated(handout, spec)
    about = [f"{spec.title or spec_id} ({marks_text(spec.marks)}). {spec_id}.md is the handout.", spec.text]
    members, others = given_members(handout, spec), list[str]()
    holds_itself = any(each.role == "class" and each.name == handout.holder for each in handout.declarations)
    for record in given_records(handout, spec):
        # Beside the holder, two sections' classes of one name would clash.
        code = record_class(handout, record)
        (others if holds_itself else members).append(code if holds_itself else f"static {code}")
    for problem_id, problem in spec.problems.items():
        members += _stubs(handout, problem_id, problem)
    body = f"public class {handout.holder} {{\n" + indented("\n\n".join(members), 4) + "\n}"
    imports = ["import java.math.*;"] * bool(re.search(r"\bBig(Integer|Decimal)\b", body)) + [
        "import java.util.*;"
    ]
    return (
        "\n\n".join(["\n".join(imports), f"{_comment([*about, limits_text(spec)])}\n{body}", *others]) + "\n"
    )


def _stubs(handout: Handout, problem_id: str, problem: Problem) -> list[str]:
    examples = ["\n".join(example_lines(handout, problem, each)) for each in problem.all_examples()]
    short = [text for text in examples if max(map(len, text.split("\n"))) <= _WIDTH]
    rules = reworded(handout, " ".join(rules_of(problem)))
    comment = _comment([f"{problem_id} [{marks_text(problem.marks)}] {problem.text}", rules, *short])
    keys = [MAIN] if problem.program else [each.name for each in problem.signatures()]
    stubs = [_stub(handout, declared) for key in keys if (declared := handout.find(key))]
    return [f"{comment}\n{stubs[0]}", *stubs[1:]] if stubs else [comment.replace("/**", "/*", 1)]


def _stub(handout: Handout, declared: Declaration) -> str:
    if declared.role in ("answer", "field"):
        return f"{header(declared)};"
    if declared.role != "class":
        return f"{header(declared)} {_STUB}"
    parts = [f"{header(declared, count)} {_STUB}" for count in constructor_counts(declared)]
    parts += [
        _stub(handout, each) for each in handout.declarations if each.key.startswith(f"{declared.key}.")
    ]
    body = "\n\n".join(parts)
    return (
        body
        if declared.name == handout.holder
        else f"static class {declared.name} {{\n{indented(body, 4)}\n}}"
    )


def _comment(paragraphs: list[str]) -> str:
    # Java reads a \u escape even inside a comment.
    text = wrapped(paragraphs, _WIDTH).replace("*/", "* /").replace("\\u", "\\\\u")
    return "\n".join(["/**", *(f" * {line}".rstrip() for line in text.split("\n")), " */"])
