"""Quote the student's own lines."""

from grader.display import one_line, visible
from grader.protocol.replies import Fault, Frame
from grader.reports.drawing import Row


def source_line(sources: dict[str, str], file: str, line: int) -> str:
    return "".join(sources.get(file, "").split("\n")[max(line - 1, 0) : max(line, 0)])


def fault_rows(fault: Fault, sources: dict[str, str]) -> list[Row]:
    frames = [frame for frame in fault.frames if frame[0] in sources][-4:]
    if fault.kind == "syntax" and frames:
        return [("error", [one_line(fault.message)]), (f"line {frames[-1][1]}", caret_lines(fault, sources))]
    rows: list[Row] = [("error", [fault.text()])] if fault.kind in ("exception", "signature") else []
    return rows + frame_rows(frames, sources)


def frame_rows(frames: list[Frame], sources: dict[str, str]) -> list[Row]:
    trail = []
    for file, line, function in frames:
        inside = f", in {one_line(function, 60)}" if function.isidentifier() else ""
        trail += [
            f"{file}, line {line}{inside}:",
            "  " + one_line(source_line(sources, file, line).strip(), 80),
        ]
    return [("at", trail)] if trail else []


def caret_lines(fault: Fault, sources: dict[str, str]) -> list[str]:
    file, line, _ = fault.frames[-1]
    text = source_line(sources, file, line)
    column = min(max(fault.column - 1, 0), len(text))
    start = max(0, column - 70)
    return [one_line(text[start:], 90), " " * len(visible(text[start:column])) + "^"]
