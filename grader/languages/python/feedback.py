"""Explain a failure in Python's terms, and write code with which a student can see it again."""

import ast
import builtins
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from grader.display import one_line
from grader.languages.language import Replay, Tip
from grader.protocol.compare import Field, Mismatch
from grader.protocol.notation import literal
from grader.protocol.replies import Fault
from grader.protocol.tables import TABLE_MAKERS, is_table
from grader.protocol.values import MAKE_ARRAY, Record, Yielded, decode
from grader.reports.remarks import Remark, Topic

_MAX_CHARACTERS = 2500
_LONGEST_RUN = 3


class Advice(Topic):
    RECURSION = "A function calls itself without end. Check that it reaches its base case."
    NO_MODULE = "Only the standard library, your own files and the course's packages can be imported."
    EXIT = "Use return to leave a function; exit() ends the whole program."
    INPUT = "Take values from the parameters, and call input() only where the handout says so."
    EARLY_EXIT = "The program must print all of its answer before it exits."
    EXTRA_INPUT = (
        "The program reads more lines than the handout gives it. "
        "Count its calls of input(), and check that any loop around one stops when it should."
    )
    KEPT = (
        "Something is kept between calls, such as a default argument like parts=[] or a variable outside "
        "the function."
    )
    SHARED_FIELD = "A global or class variable is shared by all objects. Keep each object's state on self."
    EXIT_STATUS = (
        'To exit with an error status, call sys.exit("a message") or sys.exit(1). A plain return, '
        "or exit(), means success."
    )
    SHALLOW_COPY = "copy.copy, list() and [:] share the inner lists, so copy those too."
    NO_RETURN = "It returned None, as a function does when it ends without return. Is a return missing?"
    NOT_REBOUND = (
        "{name} is just as it was before the call. To assign to it, a function needs `global {name}`."
    )
    GUARD = 'Put such lines under if __name__ == "__main__":'
    SYNTAX = "Python cannot read this code: it has a syntax error"
    UNREADABLE_LINE = "{file}, line {line} has a syntax error: {message}\n{quoted}"
    TRIAL_LINES = (
        "The code that tries out your functions at the top level ({lines}) changes their later results, "
        'so it was left out.\nPut such lines under if __name__ == "__main__":'
    )
    MISSING = "{name} is not defined in your file"
    SHADOW = "{file} hides Python's own module of that name, so it was left out. Rename it."


_TIPS: dict[Tip, Advice] = {
    "kept between calls": Advice.KEPT,
    "shared field": Advice.SHARED_FIELD,
    "exit status": Advice.EXIT_STATUS,
    "shallow copy": Advice.SHALLOW_COPY,
    "no return": Advice.NO_RETURN,
    "not rebound": Advice.NOT_REBOUND,
    "guard": Advice.GUARD,
    "syntax": Advice.SYNTAX,
    "shadow": Advice.SHADOW,
    "unreadable line": Advice.UNREADABLE_LINE,
    "trial lines": Advice.TRIAL_LINES,
    "missing": Advice.MISSING,
}
_ADVICE = {
    "RecursionError": Advice.RECURSION,
    "ModuleNotFoundError": Advice.NO_MODULE,
    "exit": Advice.EXIT,
    "input": Advice.INPUT,
}
_ADVICE_FOR_PROGRAMS = {"exit": Advice.EARLY_EXIT, "input": Advice.EXTRA_INPUT}


def cause_name(fault: Fault) -> str:
    if fault.kind == "exit":
        return "sys.exit()" if fault.types else one_line(fault.message, 20)
    if fault.kind == "crash":
        return f"the Python interpreter ({one_line(fault.message, 20)})"
    # Only a built-in name is safe: a student's own could smuggle a hidden input into the summary.
    return next((name for name in fault.types if hasattr(builtins, name)), "an error")


def is_constructor(function: str) -> bool:
    return function == "__init__"


def advice(fault: Fault, in_program: bool) -> Remark | None:
    found = (_ADVICE | _ADVICE_FOR_PROGRAMS if in_program else _ADVICE).get(
        fault.types[0] if fault.kind == "exception" and fault.types else fault.kind
    )
    return found() if found else None


def tip(tip: Tip, **facts: object) -> Remark:
    return _TIPS[tip](**facts)


def snippet(replay: Replay) -> str:
    """Write code that shows the failure, or "" if it would be too long or needs a missing class."""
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
        *steps, last = (ast.unparse(statement) for statement in ast.parse(plan.script.code).body)
        is_shown = plan.observes("result") and isinstance(ast.parse(last).body[0], ast.Expr)
        steps.append(f"print({last})" if is_shown else last)
        return lines + steps + steps if replay.twice else lines + steps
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
