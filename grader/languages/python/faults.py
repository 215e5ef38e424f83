"""What Python's exceptions mean, and advice in Python's terms."""

import builtins
import re

from grader.display import one_line
from grader.languages.language import Sign, Tip
from grader.protocol.replies import Fault
from grader.reports.remarks import Remark, Topic


class Advice(Topic):
    RECURSION = "A function calls itself without end. Check that it reaches its base case."
    NO_MODULE = "Only the standard library, your own files and the course's packages can be imported."
    EXIT = "Use return to leave a function; exit() ends the whole program."
    INPUT = "Take values from the parameters, and call input() only where the handout says so."
    EARLY_EXIT = "The program must print all of its answer before it exits."
    EXTRA_INPUT = "The program reads more lines than the handout gives it. Count its calls of input()."
    KEPT = (
        "Something is kept between calls, such as a default like parts=[] or a variable outside the function."
    )
    SHARED_FIELD = "A global or class variable is shared by all objects. Keep each object's state on self."
    EXIT_STATUS = (
        'To fail, call sys.exit("a message") or sys.exit(1). A plain return, or exit(), means success.'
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
        "Trying your code out at the top level ({lines}) changes what it does next, so that was left out.\n"
        'Put such lines under if __name__ == "__main__":'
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
_SIGNS_OF_ERRORS: dict[str, Sign] = {
    "NotImplementedError": "unwritten",
    "RecursionError": "out of stack",
    "OverflowError": "number too large",
    "ImportError": "bad import",
    "NameError": "undefined name",
}
_SIGNS_OF_MESSAGES: dict[str, Sign] = {
    r"(takes|missing) .*argument": "wrong parameters",
    r"(__init__\(\)|takes no) .*argument": "wrong constructor",
}


def signs(fault: Fault) -> set[Sign]:
    found = {sign for error, sign in _SIGNS_OF_ERRORS.items() if error in fault.types}
    if "ValueError" in fault.types and "for integer string conversion" in fault.message:
        found.add("number too large")
    if fault.kind == "signature":
        found |= {sign for pattern, sign in _SIGNS_OF_MESSAGES.items() if re.search(pattern, fault.message)}
    return found


def cause_name(fault: Fault) -> str:
    if fault.kind == "exit":
        return "sys.exit()" if fault.types else one_line(fault.message, 20)
    if fault.kind == "crash":
        return f"the Python interpreter ({one_line(fault.message, 20)})"
    # A built-in name, since a class named by the student could smuggle a hidden input into the summary.
    return next((name for name in fault.types if hasattr(builtins, name)), "an error")


def advice(fault: Fault, in_program: bool) -> Remark | None:
    found = (_ADVICE | _ADVICE_FOR_PROGRAMS if in_program else _ADVICE).get(
        fault.types[0] if fault.kind == "exception" and fault.types else fault.kind
    )
    return found() if found else None


def tip(tip: Tip, **facts: object) -> Remark:
    return _TIPS[tip](**facts)
