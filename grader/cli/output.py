"""Write to a console of any encoding, in colour only where that is wanted."""

import os
import sys
from typing import TextIO

from grader.display import visible
from grader.reports.text import for_encoding


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(for_encoding(text, stream.encoding or "ascii"), file=stream, flush=True)


def complain(message: str) -> None:
    say(f"grade: {visible(message)}", sys.stderr)
