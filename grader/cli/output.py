"""Write to a console of any encoding, in colour only where that is wanted."""

import io
import os
import sys
from typing import TextIO

from grader.display import visible
from grader.reports.text import for_encoding

_VIRTUAL_TERMINAL = 4


def wants_colour() -> bool:
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return is_wanted and _obeys_escapes()


def _obeys_escapes() -> bool:
    """A Windows console prints them as text until it is told not to."""
    if sys.platform != "win32":
        return True
    import ctypes
    import msvcrt

    kernel, mode = ctypes.WinDLL("kernel32"), ctypes.c_uint32()
    console = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno()))
    return bool(
        kernel.GetConsoleMode(console, ctypes.byref(mode))
        and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL)
    )


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(for_encoding(text, stream.encoding or "ascii"), file=stream, flush=True)


def emit(document: str) -> None:
    """For a file or another program, which expects UTF-8 whatever the console's encoding is."""
    if not sys.stdout.isatty() and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    say(document)


def complain(message: str) -> None:
    say(f"grade: {visible(message)}", sys.stderr)
