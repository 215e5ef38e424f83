"""Turn a verdict into what the student reads."""

from grader import cache
from grader.display import clipped, literal, one_line, visible
from grader.marking.case_view import CaseView
from grader.marking.causes import advice, cause, error_text, fault_rows, frame_rows, table
from grader.marking.check_results import CheckFailure
from grader.marking.forbidden import Use
from grader.marking.slips import headline
from grader.marking.snippet import snippet
from grader.names import nearest, spellings
from grader.oracle.judge import Wrong
from grader.oracle.question import Question
from grader.results import Failure
from grader.sandbox.messages import Fault
from grader.sandbox.runner import Runner
from grader.worker.outline import TOP_LEVEL

_MAX_CHECK_LINES = 40


class Explainer:
    def __init__(self, question: Question, runner: Runner) -> None:
        self._question, self._runner = question, runner
        self._sources = runner.program.sources
        module = f"{question.spec_id}."
        outline = runner.outline().items()
        self._defined = {key.removeprefix(module): each for key, each in outline if key.startswith(module)}
        self._name = self._spelled(question.plan.name) or ("The program" if question.problem.program else "")

    def explain(self, verdict: Wrong | CheckFailure) -> Failure:
        fault = verdict.outcome.fault if isinstance(verdict, Wrong) else verdict.fault
        if fault and (static := self._without_a_case(fault)):
            failure = static
        else:
            failure = self._of_case(verdict) if isinstance(verdict, Wrong) else self._of_check(verdict)
        if frames := [frame for frame in (fault.frames if fault else ()) if frame[0] in self._sources]:
            failure.file, failure.line = frames[-1][:2]
        elif definition := self._defined.get(self._name):
            failure.file, failure.line = definition.file, definition.line
        failure.pattern = failure.pattern or pattern_of(failure.summary)
        return failure

    def explain_forbidden(self, use: Use) -> Failure:
        summary = f"{self._name or 'Your code'} uses {use.name}, which is not allowed in this problem"
        detail = table(frame_rows([(use.file, use.line, "")], self._sources))
        return Failure(
            "forbidden", summary, detail, file=use.file, line=use.line, pattern=pattern_of(use.name)
        )

    def _spelled(self, name: str) -> str:
        return next((each for each in reversed(spellings(name)) if each in self._defined), name)

    def _without_a_case(self, fault: Fault) -> Failure | None:
        """Faults that no input is needed to show."""
        if fault.kind == "missing":
            name = one_line(fault.message, 60)
            return Failure("missing", f"{name} is not defined in your file", hint=self._why_missing(name))
        if fault.kind == "syntax":
            detail = table(fault_rows(fault, self._sources))
            return Failure("syntax", "Python cannot read this code: it has a syntax error", detail)
        if fault.types[:1] == ["NotImplementedError"] and fault.frames:
            name = self._name if fault.frames[-1][2] == "__init__" else one_line(fault.frames[-1][2], 60)
            return Failure("unwritten", f"{name or 'This'} is not written yet")
        return None

    def _why_missing(self, name: str) -> str:
        defined, spec = self._defined, self._question.spec
        skipped = {
            line: fault
            for file, line, fault in self._runner.findings.skipped
            if file == self._runner.program.main
        }
        if name in defined and (fault := skipped.get(defined[name].line)):
            return f"Line {defined[name].line} should make it, but {cause(fault, spec)}."
        for owner, definition in defined.items():
            line = definition.inner.get(name)
            if line and owner != name and not (name in defined and defined[name].line == line):
                place = "a block that does not run on import" if name in defined else owner
                return f"Line {line} defines it inside {place}. Move it out to the left margin."
        asked_for = [each.name for problem in spec.problems.values() for each in problem.signatures()]
        spare = defined.keys() - {TOP_LEVEL, "*", *(each for key in asked_for for each in spellings(key))}
        if close := nearest(name, sorted(spare), cutoff=0.8):
            return f"Your file has {close} on line {defined[close].line}. Rename it to {name}."
        if any(fault.kind == "syntax" for fault in skipped.values()):
            return "The file has a syntax error, which may hide it."
        return ""

    def _of_check(self, verdict: CheckFailure) -> Failure:
        pattern = pattern_of(verdict.test, verdict.line, verdict.kind)
        purpose = one_line(verdict.purpose).rstrip(".")
        if fault := verdict.fault:
            calls = [one_line(call, 400) for call in verdict.call.split("\n")]
            rows = [("check", [purpose]), ("calls" if calls[1:] else "call", calls)]
            summary = f"Your code {cause(fault, self._question.spec)}"
            detail = table(rows + fault_rows(fault, self._sources))
            return Failure(fault.kind, summary, detail, advice(fault), pattern=pattern)
        lines = visible(clipped(verdict.message, 3000)).split("\n")[:_MAX_CHECK_LINES]
        detail = "\n".join(f"  {line.removeprefix('  ')}".rstrip() for line in lines)
        return Failure("check", f"This check failed: {purpose}", detail, pattern=pattern)

    def _of_case(self, wrong: Wrong) -> Failure:
        summary, hint = headline(self._question, wrong, self._name)
        detail = table(CaseView(self._question, wrong, self._spelled).rows(self._sources))
        code = snippet(self._question, wrong, self._spelled, self._defined)
        fault = wrong.outcome.fault
        signs = error_text(fault) if fault else (wrong.entry.case | {"seed": 0}, literal(wrong.got))
        pattern = pattern_of(wrong.kind, wrong.on_second_call, signs)
        return Failure(wrong.kind, summary, detail, hint, snippet=code, pattern=pattern)


def pattern_of(*signs: object) -> str:
    return cache.digest(*signs)[:12]
