"""The Python in a handout."""

import ast
import shlex

from grader.course.model import Example, Problem, Spec
from grader.course.signature import parse_signature
from grader.course.wording import effect_lines, file_lines
from grader.display import listed
from grader.protocol.limits import WAIT_FACTOR
from grader.protocol.notation import literal
from grader.protocol.values import decode
from grader.reports.drawing import method_result

_WHOLE = 100_000


def limits_text(spec: Spec) -> str:
    packages = f", {listed(spec.packages)}" if spec.packages else ""
    return (
        f"Each call may use {spec.time_limit:g} s of processor "
        f"time and {spec.memory_limit} MB of memory, and may "
        f"sleep for {spec.time_limit * WAIT_FACTOR:g} s. "
        f"You may import the standard library{packages} and your own "
        "files. Arguments are passed by position. "
        "Lists and tuples are interchangeable in answers, and camelCase "
        "names are as good as snake_case ones."
    )


def example_lines(spec_id: str, problem_id: str, problem: Problem, example: Example) -> list[str]:
    def shown(data: object) -> str:
        return literal(decode(data), _WHOLE)

    case, answer = example.case(), example.answer()
    lines = [f">>> {name} = {shown(data)}" for name, data in example.set.items()]
    lines += file_lines("holds", example.files)
    if problem.run:
        given = zip(problem.parameters(), example.args, strict=False)
        lines += [f">>> {each.name} = {shown(data)}" for each, data in given]
        lines += [
            f"{'...' if line[:1].isspace() else '>>>'} {line}" for line in problem.run.strip().split("\n")
        ]
    for signature in problem.signatures()[: not problem.run]:
        brackets = "" if signature.is_variable else f"({', '.join(map(shown, example.args))})"
        lines += [f">>> {'it = ' if example.calls else ''}{signature.name}{brackets}"] * example.times
    if problem.program:
        lines.append("$ " + shlex.join(["python", f"{spec_id}.py", *example.argv]))
    lines += [f"(typed) {line}" for line in case.get("input", ())]
    results = decode(answer.get("returns")) if example.calls else None
    is_variable = {each.name: each.is_variable for each in map(parse_signature, problem.methods)}
    for number, (name, *args) in enumerate(example.calls):
        lines.append(">>> " + method_call(name, None if is_variable[name] else list(map(shown, args))))
        if isinstance(results, list) and number < len(results) and results[number] is not None:
            lines.append(method_result(results[number], literal, _WHOLE))
    lines += answer.get("prints", "").splitlines()
    lines += [shown(answer["returns"])] if "returns" in answer and not example.calls else []
    lines += [f"(raises {example.raises})"] if example.raises else []
    lines += effect_lines(problem, example)
    return lines + [line for name, data in example.leaves.items() for line in (f">>> {name}", shown(data))]


def given_code(spec: Spec) -> str:
    variables = []
    for name, data in spec.variables.items():
        value = decode(data)
        is_grid = isinstance(value, list) and value and all(isinstance(row, list) for row in value)
        rows = "[\n" + "".join(f"    {literal(row, _WHOLE)},\n" for row in value) + "]" if is_grid else ""
        variables.append(f"{name} = {rows or literal(value, _WHOLE)}")
    return "\n\n\n".join(filter(None, [_without_stubs_of_problems(spec).strip(), "\n".join(variables)]))


def _without_stubs_of_problems(spec: Spec) -> str:
    """A draft from tests has a stub of each function. A problem with its signature takes that over."""
    asked, lines = spec.asked_names(), spec.given.split("\n")
    for node in reversed(ast.parse(spec.given).body):
        if getattr(node, "name", None) in asked and ast.unparse(node).endswith("raise NotImplementedError"):
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines)


def method_call(name: str, args: list[str] | None) -> str:
    """`args` is None for an attribute."""
    return f"it.{name}" if args is None else f"it.{name}({', '.join(args)})"
