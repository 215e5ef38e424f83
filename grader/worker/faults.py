"""Describe what went wrong in terms of the student's own files."""

from __future__ import annotations

from collections.abc import Container
from types import FrameType

from grader.values import Unsendable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_FRAMES = 6
_MAX_MESSAGE = 300


class Missing(AttributeError):
    """The module lacks a name that the spec asks for."""


def stack(frame: FrameType | None, files: Container[str]) -> list[tuple[str, int, str]]:
    """The student's frames, outermost first."""
    frames = []
    while frame:
        if frame.f_code.co_filename in files:
            frames.append((frame.f_code.co_filename, frame.f_lineno or 0, frame.f_code.co_name))
        frame = frame.f_back
    return _shortened(frames[::-1])


def _shortened(frames: list[tuple[str, int, str]]) -> list[tuple[str, int, str]]:
    return list(dict.fromkeys(reversed(frames)))[::-1][-_MAX_FRAMES:]


def describe_error(error: BaseException, files: Container[str]) -> dict[str, Any]:
    frames = []
    link = error.__traceback__
    while link:
        code = link.tb_frame.f_code
        if code.co_filename in files:
            frames.append((code.co_filename, link.tb_lineno or 0, code.co_name))
        link = link.tb_next
    error.__traceback__ = None  # Lets go of what the frames hold, which matters after a MemoryError.
    fault: dict[str, Any] = {
        "kind": _kind(error, bool(frames)),
        "types": [base.__name__ for base in type(error).__mro__[:-1]],
        "message": _message(error),
        "frames": _shortened(frames),
    }
    if isinstance(error, SyntaxError) and error.filename in files:
        place = [(error.filename, error.lineno or 1, "")]
        fault |= {"kind": "syntax", "message": error.msg, "frames": place, "column": error.offset or 1}
    return fault


def _kind(error: BaseException, in_student_code: bool) -> str:
    for kind, name in (
        (Missing, "missing"),
        (SystemExit, "exit"),
        (MemoryError, "memory"),
        (EOFError, "input"),
    ):
        if isinstance(error, kind):
            return name
    if isinstance(error, Unsendable):
        return "unsendable"
    return "signature" if type(error) is TypeError and not in_student_code else "exception"


def _message(error: BaseException) -> str:
    try:
        return str(error)[:_MAX_MESSAGE].encode(errors="backslashreplace").decode()
    except BaseException:
        return ""
