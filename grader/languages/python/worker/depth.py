"""See how deep the student's code recurses."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@contextlib.contextmanager
def counting(files: Mapping[str, str], reply: dict[str, Any]) -> Iterator[None]:
    under_way: dict[CodeType, int] = {}
    reply["depth"] = 0

    def notice(frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event in ("call", "return") and code.co_filename in files:
            depth = under_way[code] = under_way.get(code, 0) + (1 if event == "call" else -1)
            if depth > reply["depth"]:
                caller = frame.f_back if frame.f_back and frame.f_back.f_code.co_filename in files else frame
                reply["depth"], reply["deepest"] = depth, (files[caller.f_code.co_filename], caller.f_lineno)

    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(None)
