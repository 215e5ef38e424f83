"""Code that a student can paste into their file to see a failure for themselves."""

from collections.abc import Callable, Container
from typing import Any

from grader.compare import Difference, Field
from grader.display import literal
from grader.oracle.judge import Wrong
from grader.oracle.question import Question
from grader.values import NUMPY_ARRAY, Record, Yielded, decode

_MAX_CHARACTERS = 2500


def _source(data: Any) -> str:
    return literal(decode(data), _MAX_CHARACTERS)


def method_calls(question: Question, wrong: Wrong) -> list[str]:
    return [
        f"it.{name}"
        + ("" if question.plan.methods.get(name) == "variable" else f"({', '.join(map(_source, args))})")
        for name, *args in wrong.entry.case.get("calls", ())
    ]


def snippet(question: Question, wrong: Wrong, spelled: Callable[[str], str], defined: Container[str]) -> str:
    """Empty where it would be too long, or would need a class that the file lacks."""
    plan, case = question.plan, wrong.entry.case
    if plan.form == "program":
        return ""
    lines = [f"{spelled(name)} = {expression}" for name, expression in plan.replace.items()]
    lines += [f"{spelled(name)} = {_source(data)}" for name, data in case.get("set", {}).items()]
    arguments = list(map(_source, case.get("args", ())))
    left_behind = wrong.aspect if wrong.aspect not in ("", "returns", "prints") else None
    if left_behind in question.parameters[: len(arguments)]:
        at = question.parameters.index(left_behind)
        lines.append(f"{left_behind} = {arguments[at]}")
        arguments[at] = left_behind
    call = spelled(plan.name) + ("" if plan.form == "variable" else f"({', '.join(arguments)})")
    lines += [call] * (case.get("times", 1) - 1)
    if plan.methods:
        lines += [f"it = {call}", *(f"print({each})" for each in method_calls(question, wrong))]
        lines += lines[-1 - len(case.get("calls", ())) :] if wrong.on_second_call else []
    elif left_behind or not plan.returns:
        lines += [call, *[f"print({left_behind})"] * bool(left_behind)]
    else:
        lines += [f"print({_readable(call, wrong)})"] * (1 + wrong.on_second_call)
    text = "\n".join(lines)
    lacks_a_class = any(f"{name}(" in text and name not in defined for name in question.spec.record_fields())
    if lacks_a_class or len(text) >= _MAX_CHARACTERS:
        return ""
    return f"import numpy\n{text}" if NUMPY_ARRAY in text else text


def _readable(call: str, wrong: Wrong) -> str:
    """An object or a generator prints as an address, so reach for what is in it."""
    if isinstance(wrong.got, Yielded) and isinstance(wrong.expected, Yielded):
        return f"list({call})"
    return (
        _wrong_part(call, wrong.difference)
        if isinstance(wrong.expected, Record) and wrong.difference
        else call
    )


def _wrong_part(call: str, difference: Difference) -> str:
    part = call + "".join(
        f".{step}" if isinstance(step, Field) else f"[{literal(step)}]" for step in difference.path
    )
    return f"dir({part})" if isinstance(difference.expected, Field) else part
