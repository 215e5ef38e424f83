"""Tell a forbidden method from the student's own of the same name, which only running the code can do."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def watch_for(
    bans: list[list[Any]], files: Mapping[str, str], stop: Callable[[FrameType, str], None]
) -> None:
    """Stop at a call of a banned name that reaches a method which is not the student's."""
    names = {name for *_, name in bans}

    def inspect_call(frame: FrameType, event: str, called: Any) -> None:
        caller: FrameType | None = frame
        if event == "c_call":
            name = called.__name__
        elif event == "call" and frame.f_code.co_filename not in files:
            name, caller = frame.f_code.co_name, frame.f_back
        else:
            return
        if caller and name in names:
            file, line = files.get(caller.f_code.co_filename), caller.f_lineno
            if any(ban[0] == file and ban[1] <= line <= ban[2] and ban[3] == name for ban in bans):
                stop(caller, name)

    sys.setprofile(inspect_call if bans else None)
