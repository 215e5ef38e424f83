"""A spec's handout, in Markdown."""

from grader.course.model import Example, Problem, Spec
from grader.course.signature import parse_signature
from grader.display import listed, literal, method_result, plural
from grader.values import decode
from grader.worker.clock import WAIT_FACTOR

_WHOLE = 100_000


def marks_text(marks: float) -> str:
    return f"{marks} mark{'' if marks == 1 else 's'}"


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


def rules_of(problem: Problem) -> list[str]:
    """What the spec's keys demand, so that the handout states it even if the text does not."""
    rules = []
    if problem.forbid:
        rules.append(f"Do not use {listed([f'`{name}`' for name in problem.forbid], 'or')}.")
    if problem.keeps_arguments:
        rules.append("Leave the arguments unchanged.")
    if errors := problem.expected_errors():
        rules.append(f"Raising {listed([f'`{name}`' for name in errors], 'or')} is part of the answer.")
    return rules + ["This is marked by a person."] * problem.manual


def example_lines(spec_id: str, problem: Problem, example: Example) -> list[str]:
    def shown(data: object) -> str:
        return literal(decode(data), _WHOLE)

    case, answer = example.case(), example.answer()
    lines = [f">>> {name} = {shown(data)}" for name, data in example.set.items()]
    for signature in problem.signatures()[:1]:
        brackets = "" if signature.is_variable else f"({', '.join(map(shown, example.args))})"
        lines += [f">>> {'it = ' * bool(example.calls)}{signature.name}{brackets}"] * example.times
    lines += [f"$ python {spec_id}.py"] * problem.program
    lines += [f"(typed) {line}" for line in case.get("input", ())]
    results = decode(answer.get("returns")) if example.calls else None
    is_variable = {each.name: each.is_variable for each in map(parse_signature, problem.methods)}
    for number, (name, *args) in enumerate(example.calls):
        lines.append(f">>> it.{name}" + ("" if is_variable[name] else f"({', '.join(map(shown, args))})"))
        if isinstance(results, list) and number < len(results) and results[number] is not None:
            lines.append(method_result(results[number], _WHOLE))
    lines += answer.get("prints", "").splitlines()
    lines += [shown(answer["returns"])] if "returns" in answer and not example.calls else []
    lines += [f"(raises {example.raises})"] if example.raises else []
    return lines + [line for name, data in example.leaves.items() for line in (f">>> {name}", shown(data))]


def handout(spec_id: str, spec: Spec) -> str:
    split = "/".join(str(problem.marks) for problem in spec.problems.values())
    blocks = [
        f"# {spec.title or spec_id}",
        f"Hand in `{spec_id}.py`. "
        f"It is worth {marks_text(spec.marks)}{f' ({split})' * (len(spec.problems) > 1)}.",
    ]
    if spec.hand_in:
        extras = [
            f"{name} ({', '.join(f'`{each}`' for each in patterns)})"
            for name, patterns in spec.hand_in.items()
        ]
        blocks.append(f"Also hand in, for no marks: {listed(extras)}.")
    blocks += [spec.text.strip(), limits_text(spec)]
    if given := given_code(spec):
        blocks += ["The template gives you:", f"```python\n{given}\n```"]
    for problem_id, problem in spec.problems.items():
        blocks.append(f"## {problem_id} ({marks_text(problem.marks)})")
        if signatures := [each.text for each in problem.signatures()] + [
            f"    {each}" for each in problem.methods
        ]:
            blocks.append("\n".join(["```python", *signatures, "```"]))
        blocks += [problem.text.strip(), " ".join(rules_of(problem))]
        if examples := ["\n".join(example_lines(spec_id, problem, each)) for each in problem.all_examples()]:
            blocks.append(
                f"{plural(len(examples), 'example')}:\n\n```text\n" + "\n\n".join(examples) + "\n```"
            )
        blocks.append("\n".join(f"- {each.name}: {marks_text(each.marks)}" for each in problem.criteria))
    return "\n\n".join(filter(None, blocks)) + "\n"


def given_code(spec: Spec) -> str:
    variables = []
    for name, data in spec.variables.items():
        value = decode(data)
        is_grid = isinstance(value, list) and value and all(isinstance(row, list) for row in value)
        rows = "[\n" + "".join(f"    {literal(row, _WHOLE)},\n" for row in value) + "]" if is_grid else ""
        variables.append(f"{name} = {rows or literal(value, _WHOLE)}")
    return "\n\n\n".join(filter(None, [spec.given.strip(), "\n".join(variables)]))
