"""Say in plain words why code gave no answer, and quote the student's own line."""

import builtins
import re

from grader.course.model import Spec
from grader.display import one_line, visible
from grader.marking.contrast import Row
from grader.sandbox.messages import Fault, Frame
from grader.worker.clock import WAIT_FACTOR
from grader.worker.console import MAX_OUTPUT_BYTES

_ADVICE = {
    "time": "Look for a loop whose condition never becomes false.",
    "output": "Look for a loop that prints and never ends.",
    "exit": "Use return to leave a function; exit() ends the whole program.",
    "input": "Take values from the parameters, and call input() only where the handout says so.",
    "RecursionError": "A function calls itself without end. Check that it reaches its base case.",
    "ModuleNotFoundError": (
        "Only the standard library, your own files and the course's packages can be imported."
    ),
}
_REFUSED = (
    "The sandbox refused this. While it is marked, code can use its own folder, "
    "but not other folders, links, the network or other processes."
)


def cause(fault: Fault, spec: Spec) -> str:
    """Completes a sentence that begins with the name of a function."""
    # A built-in name, since a class named by the student could smuggle a hidden input into the summary.
    error = next((name for name in fault.types if hasattr(builtins, name)), "an error")
    if error == "NotImplementedError":
        return "is not written yet"
    return {
        "time": f"ran for longer than the limit of {spec.time_limit:g} s",
        "sleep": f"slept or waited for longer than the limit of {spec.time_limit * WAIT_FACTOR:g} s",
        "memory": f"used more memory than the limit of {spec.memory_limit} MB",
        "output": f"printed more output than the limit of {MAX_OUTPUT_BYTES >> 20} MB",
        "input": "asked for input, but there was none left to type",
        "exit": (
            f"ended the program by calling {'sys.exit()' if fault.types else one_line(fault.message, 20)}"
        ),
        "crash": f"crashed the Python interpreter ({one_line(fault.message, 20)})",
        "closed": "closed the file descriptors that the grader talks through",
        "garbled": "wrote into the file descriptors that the grader talks through",
        "unsendable": f"gave a value that {one_line(fault.message, 80)}",
        "syntax": "has a syntax error",
        "missing": f"needs {one_line(fault.message, 60)}, which is not defined",
    }.get(fault.kind, f"raised {error}")


def advice(fault: Fault) -> str:
    if fault.refused:
        return _REFUSED
    return _ADVICE.get(fault.types[0] if fault.kind == "exception" and fault.types else fault.kind, "")


def error_text(fault: Fault) -> str:
    message = re.sub(r" at 0x[0-9a-f]+", "", fault.message)
    return one_line(f"{fault.types[0] if fault.types else 'Error'}: {message}".removesuffix(": "), 300)


def source_line(sources: dict[str, str], file: str, line: int) -> str:
    return "".join(sources.get(file, "").split("\n")[max(line - 1, 0) : max(line, 0)])


def fault_rows(fault: Fault, sources: dict[str, str]) -> list[Row]:
    frames = [frame for frame in fault.frames if frame[0] in sources][-4:]
    if fault.kind == "syntax" and frames:
        return [("error", [one_line(fault.message)]), (f"line {frames[-1][1]}", caret_lines(fault, sources))]
    rows: list[Row] = [("error", [error_text(fault)])] if fault.kind in ("exception", "signature") else []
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


def table(rows: list[Row]) -> str:
    width = max((len(label) for label, _ in rows), default=0) + 2
    lines = [
        (label if number == 0 else "").ljust(width) + line
        for label, block in rows
        for number, line in enumerate(block)
    ]
    return "\n".join(f"  {line}".rstrip() for line in lines)
