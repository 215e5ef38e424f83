"""Tell the student which parts of their file were passed over as it loaded."""

from grader.course.model import Spec
from grader.display import one_line
from grader.marking.causes import caret_lines, cause, error_text, source_line
from grader.results import ProblemResult, indented
from grader.sandbox.runner import Runner

_MAX_NOTES = 6


def load_notes(runner: Runner, spec: Spec, problems: list[ProblemResult]) -> list[str]:
    sources = runner.program.sources
    explained = {
        (each.file, each.line) for problem in problems for each in problem.failures() if each.kind == "syntax"
    }
    has_program = any(problem.program for problem in spec.problems.values())
    notes = []
    for file, line, fault in runner.skipped:
        if file not in sources or (has_program and fault.kind != "syntax"):
            continue
        if fault.kind == "syntax" and fault.frames:
            if fault.frames[-1][:2] not in explained:
                explained.add(fault.frames[-1][:2])
                place = f"{one_line(fault.frames[-1][0])}, line {fault.frames[-1][1]}"
                quoted = indented("\n".join(caret_lines(fault, sources)), 2)
                notes.append(f"{place} has a syntax error: {one_line(fault.message)}\n{quoted}")
        else:
            why = f"raised {error_text(fault)}" if fault.kind == "exception" else cause(fault, spec)
            why = "asks for input" if fault.kind == "input" else why
            notes.append(
                f"{file}, line {line} was skipped, as it {why}\n"
                f"  {one_line(source_line(sources, file, line).strip(), 90)}"
            )
    return notes[:_MAX_NOTES] + (
        [f"{len(notes) - _MAX_NOTES} more lines were skipped."] if notes[_MAX_NOTES:] else []
    )
