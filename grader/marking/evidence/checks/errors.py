"""What a check is given when the student's code gives no answer."""

import builtins
from typing import Any, NamedTuple

from grader.oracle.reference import describe_fault
from grader.protocol.replies import Fault

_RAISED = ("exception", "signature", "missing", "syntax")


class Stopped(BaseException):
    """The code hung, exited or crashed."""


class Origin(NamedTuple):
    fault: Fault
    call: str  # With the calls that led up to it.


def error_for(fault: Fault, raised: Any, lets_exit: bool) -> BaseException:
    """`raised` is the exception itself, where the worker could send it."""
    is_error = issubclass(type(raised), BaseException)
    if lets_exit and is_error and fault.kind in ("exit", "input"):
        return raised  # type: ignore[no-any-return]
    if fault.kind not in _RAISED or issubclass(type(raised), SystemExit):
        return Stopped(describe_fault(fault))
    if fault.kind == "missing":
        return AttributeError(f"the module has no attribute {fault.message!r}")
    if is_error:
        return raised  # type: ignore[no-any-return]
    known = (
        getattr(builtins, name, None) for name in fault.types if "Unicode" not in name and "Group" not in name
    )
    usable = (each for each in known if isinstance(each, type) and issubclass(each, Exception))
    return next(usable, Exception)(fault.message)
