"""Code that a student can paste into their file to see a failure for themselves."""

import ast
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from grader.languages.language import Replay
from grader.protocol.compare import Field, Mismatch
from grader.protocol.notation import literal
from grader.protocol.tables import TABLE_MAKERS, is_table
from grader.protocol.values import MAKE_ARRAY, Record, Yielded, decode

_MAX_CHARACTERS = 2500
_LONGEST_RUN = 3


def snippet(replay: Replay) -> str:
    """Empty where it would be too long, or would need a class that the file lacks."""
    if replay.plan.form == "program":
        return ""
    text = "\n".join(_lines(replay))
    if len(text) >= _MAX_CHARACTERS or any(f"{name}(" in text for name in replay.absent_classes):
        return ""
    packages = dict.fromkeys(name.partition(".")[0] for name in (MAKE_ARRAY, *TABLE_MAKERS) if name in text)
    return "".join(f"import {name}\n" for name in packages) + text


def _source(data: Any) -> str:
    return literal(decode(data), _MAX_CHARACTERS)


def _lines(replay: Replay) -> list[str]:
    plan, case, spelled, left_behind = replay.plan, replay.case, replay.spelled, replay.left_behind
    lines = [f"{spelled(name)} = {expression}" for name, expression in plan.replace.items()]
    lines += [f"{spelled(name)} = {_source(data)}" for name, data in case.get("set", {}).items()]
    arguments = list(map(_source, case.get("args", ())))
    if plan.script:
        lines += [f"{name} = {code}" for name, code in zip(replay.parameters, arguments, strict=False)]
        *steps, last = (ast.unparse(each) for each in ast.parse(plan.script.code).body)
        is_shown = plan.observes("result") and isinstance(ast.parse(last).body[0], ast.Expr)
        return lines + [*steps, f"print({last})" if is_shown else last] * (1 + replay.twice)
    if left_behind and left_behind in replay.parameters[: len(arguments)]:
        at = replay.parameters.index(left_behind)
        lines.append(f"{left_behind} = {arguments[at]}")
        arguments[at] = left_behind
    call = spelled(plan.name) + ("" if plan.form == "variable" else f"({', '.join(arguments)})")
    if "before" in case:
        lines.append(f"{spelled(plan.name)}({', '.join(map(_source, case['before']))})")
    lines += [call] * (case.get("times", 1) - 1)
    if plan.methods:
        shown = [f"it = {call}", *_looped(map(_shown_call, replay.method_calls, replay.expected_errors))]
    elif left_behind:
        return [*lines, call, f"print({left_behind})"]
    elif not plan.observes("result"):
        return [*lines, call]
    else:
        shown = [f"print({_readable(call, replay.mismatch)})"]
    return lines + shown + (shown if replay.twice else [])


def _looped(statements: Iterable[str]) -> Iterator[str]:
    for statement, run in groupby(statements):
        if (count := len(list(run))) > _LONGEST_RUN:
            yield f"for _ in range({count}):\n{textwrap.indent(statement, '    ')}"
        else:
            yield from [statement] * count


def _shown_call(call: str, expected_error: str | None) -> str:
    if not expected_error:
        return f"print({call})"
    return f"try:\n    print({call})\nexcept {expected_error}:\n    print('raised {expected_error}')"


def _readable(call: str, mismatch: Mismatch | None) -> str:
    """An object or a generator prints as an address, so reach for what is in it."""
    if mismatch and isinstance(mismatch.got, Yielded) and isinstance(mismatch.expected, Yielded):
        return f"list({call})"
    if not mismatch or not isinstance(mismatch.expected, Record) or is_table(mismatch.expected):
        return call
    difference = mismatch.difference
    part = call + "".join(
        f".{step}" if isinstance(step, Field) else f"[{literal(step)}]" for step in difference.path
    )
    return f"dir({part})" if isinstance(difference.expected, Field) else part
