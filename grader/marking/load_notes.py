"""Tell the student which parts of their file were passed over as it loaded."""

from grader.course.model import Spec
from grader.display import listed, one_line
from grader.marking.causes import caret_lines, cause, error_text, source_line
from grader.results import ProblemResult, indented
from grader.sandbox.messages import Fault
from grader.sandbox.runner import Runner

_MAX_NOTES = 6
_GUARD_ADVICE = 'Put such lines under if __name__ == "__main__":'


def load_notes(runners: list[Runner], spec: Spec, problems: list[ProblemResult]) -> list[str]:
    """Every line and file that was left out, in any of the loadings that gave a mark."""
    program = runners[0].program
    notes = _failures(runners, spec, problems)
    if trials := sorted({place for runner in runners for place in runner.program.loading.skip}):
        notes.append(
            f"Trying your code out at the top level ({_places(trials, program.main)}) changes what it does "
            f"next, so that was left out.\n{_GUARD_ADVICE}"
        )
    if silenced := sorted({place for runner in runners for place in runner.findings.silenced}):
        notes.append(
            f"The call that runs as your file loads ({_places(silenced, program.main)}) gets in the way of "
            f"the tests, so it was left out.\n{_GUARD_ADVICE}"
        )
    for file in sorted({file for runner in runners for file in runner.program.loading.without}):
        notes.append(f"{file} hides Python's own module of that name, so it was left out. Rename it.")
    return notes


def _failures(runners: list[Runner], spec: Spec, problems: list[ProblemResult]) -> list[str]:
    program = runners[0].program
    explained = {
        (each.file, each.line) for problem in problems for each in problem.failures() if each.kind == "syntax"
    }
    faults = {(file, line): fault for runner in runners for file, line, fault in runner.findings.skipped}
    places = sorted(place for place in faults if place[0] in program.sources and place not in explained)
    notes = []
    if any(problem.program for problem in spec.problems.values()):
        # Its top level asks for input by design, and what follows then lacks its variables.
        by_design = [
            each for each in places if faults[each].kind == "input" or "NameError" in faults[each].types
        ]
        places = [place for place in places if place not in by_design]
        if by_design:
            notes.append(
                f"Your functions were tested without the program's {_places(by_design, program.main)}."
            )
    notes += [_failure(*place, faults[place], program.sources, spec) for place in places[:_MAX_NOTES]]
    if rest := places[_MAX_NOTES:]:
        notes.append(f"More was skipped: {_places(rest, program.main)}.")
    return notes


def _failure(file: str, line: int, fault: Fault, sources: dict[str, str], spec: Spec) -> str:
    if fault.kind == "syntax" and fault.frames:
        place = f"{one_line(fault.frames[-1][0])}, line {fault.frames[-1][1]}"
        quoted = indented("\n".join(caret_lines(fault, sources)), 2)
        return f"{place} has a syntax error: {one_line(fault.message)}\n{quoted}"
    why = f"raised {error_text(fault)}" if fault.kind == "exception" else cause(fault, spec)
    why = "asks for input" if fault.kind == "input" else why
    why += ", as the sandbox refused it" if fault.refused else ""
    quoted = one_line(source_line(sources, file, line).strip(), 90)
    return f"{file}, line {line} was skipped, as it {why}\n  {quoted}"


def _places(places: list[tuple[str, int]], main: str) -> str:
    shown = [str(line) if file == main else f"{line} of {one_line(file)}" for file, line in places]
    return f"{'lines' if shown[1:] else 'line'} {listed(shown)}"
