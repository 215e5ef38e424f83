"""Tell code that is merely slow from code that is stuck, by looking at it twice as its time runs out."""

from __future__ import annotations

import ast
from types import FrameType

from grader.languages.python.worker.faults import line_of
from grader.languages.python.worker.stage import Stage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Glance = dict[FrameType, tuple[int, dict[str, Any]]]


def glance(frame: FrameType | None, stage: Stage) -> Glance:
    """The student's frames, innermost first, each with its line and a digest of its variables."""
    seen: Glance = {}
    while frame:
        if frame.f_code.co_filename in stage.layout.keys:
            variables = {**frame.f_globals, **frame.f_locals}
            seen[frame] = line_of(frame), {name: _digest(value) for name, value in variables.items()}
        frame = frame.f_back
    return seen


def _digest(value: Any) -> Any:
    return (
        value
        if type(value) in (int, float, str, bool)
        else len(value)
        if type(value) in (list, dict, set)
        else id(value)
    )


def was_progressing(before: Glance, now: Glance, stage: Stage) -> bool:
    """Unless it stayed in one `while` loop, and nothing that the loop's condition reads has changed."""
    frame = next((each for each in now if each in before), None)
    if frame is None:
        return bool(before and now)
    (first_line, then), (last_line, later) = before[frame], now[frame]
    statements = stage.loader.compiled(stage.layout.keys[frame.f_code.co_filename]).source.statements
    loops = [
        node
        for node in ast.walk(ast.Module(statements, []))
        if isinstance(node, (ast.For, ast.While))
        and all(node.lineno <= line <= (node.end_lineno or 0) for line in (first_line, last_line))
    ]
    for loop in sorted(loops, key=lambda node: node.lineno, reverse=True):
        if isinstance(loop, ast.While):
            read = [node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)]
            return any(then.get(name) != later.get(name) for name in read)
    return True
