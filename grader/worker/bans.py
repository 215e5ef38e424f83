"""Tell a forbidden method from the student's own of the same name, which only running the code can do."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def watch_for(
    places: list[list[Any]], files: Mapping[str, str], stop: Callable[[FrameType, str], None]
) -> None:
    """Stop where one of `places`, each a file, line and name, calls a method that is not the student's."""
    watched = set(map(tuple, places))

    def inspect_call(frame: FrameType, event: str, called: Any) -> None:
        caller: FrameType | None = frame
        if event == "c_call":
            name = called.__name__
        elif event == "call" and frame.f_code.co_filename not in files:
            name, caller = frame.f_code.co_name, frame.f_back
        else:
            return
        if caller and (files.get(caller.f_code.co_filename), caller.f_lineno, name) in watched:
            stop(caller, name)

    sys.setprofile(inspect_call if watched else None)
