"""The screen and keyboard that student code sees."""

from __future__ import annotations

import builtins
import io
import os
import sys
from collections.abc import Callable
from functools import cached_property
from types import FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_OUTPUT_BYTES = 1 << 20
MAX_DEBUG_BYTES = 2000
_MAX_PAUSES = 5000
_PROMPT_ENDINGS = (":", "?", ">", "：", "？")


def _unnamed_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("console")
    import tempfile

    # On Windows it keeps its name while open, and would be in the way in the scratch folder.
    with tempfile.TemporaryFile(dir=os.pardir if sys.platform == "win32" else os.curdir) as file:
        return os.dup(file.fileno())


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _discards_result(caller: FrameType) -> bool:
    """True of `input("Press Enter")` on a line of its own, which wants no answer."""
    import dis

    following = (each for each in dis.get_instructions(caller.f_code) if each.offset > caller.f_lasti)
    return getattr(next(following, None), "opname", "") == "POP_TOP"


class _Sink(io.RawIOBase):
    def __init__(self, descriptor: int, take: Callable[[bytes], None]) -> None:
        self._descriptor, self._take = descriptor, take

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        self._take(bytes(data))
        return len(data)

    def close(self) -> None:
        """Stay open: a program that wraps `sys.stdout.buffer` anew closes it by accident."""


class _Keyboard(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, next_line: Callable[[], str | None]) -> None:
        self._next_line = next_line

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = self._next_line()
        return "" if line is None else line + "\n"

    def read(self, size: int | None = -1, /) -> str:
        return "".join(iter(self.readline, ""))

    def fileno(self) -> int:
        return 0

    def reconfigure(self, **_: object) -> None:
        """Typed lines are text already."""

    @cached_property
    def buffer(self) -> io.BufferedReader:
        return open(0, "rb", closefd=False)


class Console:
    """Descriptors 0 and 1 are real files, so `open(0)` and `os.write(1, ...)` work as at a terminal."""

    def __init__(self, stop: Callable[[str], Any]) -> None:
        self._stop = stop
        self._keyboard_file, self._screen_file = _unnamed_file(), _unnamed_file()
        self._out, self._err = _Sink(1, self._write), _Sink(2, self._write_error)
        self._streams: list[Any] = []
        self._typed: list[str] | None = None
        self._ask: Callable[[], str | None] | None = None
        self._is_pause: dict[tuple[int, int], bool] = {}  # By the place of the call.
        self._pauses = 0
        self._printed = self._screen = ""
        self._errors = b""
        self._room = 0
        self._marked = self._prompted = self._has_ended = False

    def connect(self) -> None:
        """Undo whatever an earlier case did to the standard streams."""
        self._streams = [
            io.TextIOWrapper(sink, "utf-8", "backslashreplace", "\n") for sink in (self._out, self._err)
        ]
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__ = self._streams  # type: ignore[misc]
        sys.stdin = _Keyboard(lambda: self._next_line("", may_end=True))
        builtins.input = self._input
        os.dup2(self._screen_file, 1)

    def begin(
        self,
        typed: list[str] | None = None,
        marked: bool = False,
        ask: Callable[[], str | None] | None = None,
    ) -> None:
        """Start a clear screen. Output that is `marked` ends the worker when it overflows."""
        self._marked = False
        self._collect()
        self._printed = self._screen = ""
        self._errors, self._room = b"", MAX_OUTPUT_BYTES
        self._marked, self._ask, self._prompted = marked, ask, False
        self._has_ended = False
        self._is_pause, self._pauses = {}, 0
        if typed or self._typed is not None:
            getattr(sys.stdin, "__dict__", {}).pop("buffer", None)  # It has read ahead.
            os.dup2(self._keyboard_file, 0)
            os.ftruncate(0, 0)
            os.lseek(0, 0, os.SEEK_SET)
            os.write(0, "".join(line + "\n" for line in typed or ()).encode())
            os.lseek(0, 0, os.SEEK_SET)
        self._typed = typed[::-1] if typed else None

    def take(self, in_full: bool = True) -> dict[str, str]:
        """What was printed since the last take; and, where prompts make it differ, the whole screen."""
        self._collect()
        limit = None if in_full else MAX_DEBUG_BYTES
        taken = {"printed": self._printed[:limit]} if self._printed else {}
        if self._prompted:
            taken["screen"] = self._screen[:limit]
        if self._errors:
            taken["stderr"] = self._errors.decode(errors="backslashreplace")
        self._printed = self._screen = ""
        self._errors, self._prompted = b"", False
        return taken

    def _write(self, data: bytes) -> None:
        if self._room > 0:
            os.write(1, data[: self._room])
        self._room -= len(data)
        if self._room < 0 and self._marked:
            self._marked = False
            self._stop("output")

    def _write_error(self, data: bytes) -> None:
        self._errors += data[: MAX_DEBUG_BYTES - len(self._errors)]

    def _collect(self) -> None:
        for stream in (sys.stdout, *self._streams):
            try:  # noqa: SIM105
                stream.flush()
            except Exception:  # The student may have closed or replaced it.
                pass
        if os.lseek(self._screen_file, 0, os.SEEK_CUR):
            os.lseek(self._screen_file, 0, os.SEEK_SET)
            text = os.read(self._screen_file, MAX_OUTPUT_BYTES).decode(errors="backslashreplace")
            os.lseek(self._screen_file, 0, os.SEEK_SET)
            os.ftruncate(self._screen_file, 0)
            self._printed += text
            self._screen += text

    def _input(self, prompt: object = "", /) -> str:
        caller = sys._getframe(1)
        place = (id(caller.f_code), caller.f_lasti)
        if self._typed or self._ask:  # A call that has taken a line is no pause: it may be counting them.
            self._is_pause[place] = False
        elif place not in self._is_pause:
            self._is_pause[place] = _discards_result(caller)
        is_pause = self._is_pause[place] and self._pauses < _MAX_PAUSES
        return self._next_line(_printable(str(prompt)), may_end=False, is_pause=is_pause) or ""

    def _next_line(self, prompt: str, may_end: bool, is_pause: bool = False) -> str | None:
        self._collect()
        answer, newline, unfinished = self._printed.rpartition("\n")
        if unfinished.rstrip().endswith(_PROMPT_ENDINGS):
            self._printed = answer + newline
        self._screen += prompt
        self._prompted = True
        line = self._typed.pop() if self._typed else self._ask() if self._ask else None
        if line is not None:
            self._screen += line + "\n"
        elif is_pause:
            self._pauses += 1
            self._screen += "\n"
        elif self._typed is None or (self._has_ended and not may_end):
            self._stop("input")
        elif not may_end:  # Reading until EOFError is right, but a loop that swallows it must not go on.
            self._has_ended = True
            raise EOFError("EOF when reading a line")
        return line
