"""The Python in a handout."""

from grader.course.model import Example, Problem, Spec
from grader.course.signature import parse_signature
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


def example_lines(spec_id: str, problem: Problem, example: Example) -> list[str]:
    def shown(data: object) -> str:
        return literal(decode(data), _WHOLE)

    case, answer = example.case(), example.answer()
    lines = [f">>> {name} = {shown(data)}" for name, data in example.set.items()]
    for signature in problem.signatures()[:1]:
        brackets = "" if signature.is_variable else f"({', '.join(map(shown, example.args))})"
        lines += [f">>> {'it = ' if example.calls else ''}{signature.name}{brackets}"] * example.times
    if problem.program:
        lines.append(f"$ python {spec_id}.py")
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
    return lines + [line for name, data in example.leaves.items() for line in (f">>> {name}", shown(data))]


def given_code(spec: Spec) -> str:
    variables = []
    for name, data in spec.variables.items():
        value = decode(data)
        is_grid = isinstance(value, list) and value and all(isinstance(row, list) for row in value)
        rows = "[\n" + "".join(f"    {literal(row, _WHOLE)},\n" for row in value) + "]" if is_grid else ""
        variables.append(f"{name} = {rows or literal(value, _WHOLE)}")
    return "\n\n\n".join(filter(None, [spec.given.strip(), "\n".join(variables)]))


def method_call(name: str, args: list[str] | None) -> str:
    """`args` is None for an attribute."""
    return f"it.{name}" if args is None else f"it.{name}({', '.join(args)})"
