"""Turn a verdict into what the student reads."""

import re
from typing import Any

from grader import cache
from grader.compare import Field, tidy_output
from grader.display import clipped, literal, one_line, plural, visible
from grader.marking.causes import advice, cause, error_text, fault_rows, table
from grader.marking.check_results import CheckFailure
from grader.marking.contrast import Row, contrast, contrast_printed
from grader.marking.drawing import Painter, is_grid, text_lines
from grader.marking.forbidden import Use
from grader.names import nearest, spellings
from grader.oracle.judge import Wrong
from grader.oracle.question import Question
from grader.results import Failure
from grader.sandbox.messages import Definition, Fault
from grader.sandbox.runner import Runner
from grader.values import NUMPY_ARRAY, Call, Record, Yielded, decode
from grader.worker.outline import TOP_LEVEL

_INLINE_WIDTH = 50
_SNIPPET_LIMIT = 2500


class Explainer:
    def __init__(self, question: Question, runner: Runner) -> None:
        self._question, self._runner = question, runner
        self._sources = runner.program.sources
        self._painter = Painter(question.spec.symbols, question.problem.any_order)
        self._name = self._spelled(question.plan.name) or ("The program" if question.problem.program else "")

    def explain(self, verdict: Wrong | CheckFailure) -> Failure:
        fault = verdict.outcome.fault if isinstance(verdict, Wrong) else verdict.fault
        if fault and (static := self._without_a_case(fault)):
            failure = static
        elif isinstance(verdict, Wrong):
            failure = self._explain_case(verdict, fault)
        else:
            failure = self._explain_check(verdict)
        frames = [frame for frame in (fault.frames if fault else ()) if frame[0] in self._sources]
        if frames:
            failure.file, failure.line = frames[-1][:2]
        elif definition := self._definition(self._name):
            failure.file, failure.line = definition.file, definition.line
        failure.pattern = failure.pattern or cache.digest(failure.summary)[:12]
        return failure

    def explain_forbidden(self, use: Use) -> Failure:
        summary = f"{self._name or 'Your code'} uses {use.name}, which is not allowed in this problem"
        rows = fault_rows(Fault("time", frames=[(use.file, use.line, "<>")]), self._sources)
        return Failure("forbidden", summary, table(rows), file=use.file, line=use.line, pattern=use.name)

    def _definition(self, name: str) -> Definition | None:
        return self._runner.outline().get(f"{self._question.spec_id}.{name}")

    def _spelled(self, name: str) -> str:
        return next((each for each in reversed(spellings(name)) if self._definition(each)), name)

    def _without_a_case(self, fault: Fault) -> Failure | None:
        """Faults that no input is needed to show."""
        if fault.kind == "missing":
            return self._explain_missing(one_line(fault.message, 60))
        if fault.kind == "syntax":
            detail = table(fault_rows(fault, self._sources))
            return Failure("syntax", "Python cannot read this code: it has a syntax error", detail)
        if fault.types[:1] == ["NotImplementedError"] and fault.frames:
            name = self._name if fault.frames[-1][2] == "__init__" else one_line(fault.frames[-1][2], 60)
            return Failure("unwritten", f"{name or 'This'} is not written yet")
        return None

    def _explain_missing(self, name: str) -> Failure:
        failure = Failure("missing", f"{name} is not defined in your file")
        module = f"{self._question.spec_id}."
        outline = {
            key.removeprefix(module): each
            for key, each in self._runner.outline().items()
            if key.startswith(module)
        }
        wanted = {
            s
            for p in self._question.spec.problems.values()
            for each in p.signatures()
            for s in spellings(each.name)
        }
        owner = next((key for key, each in outline.items() if key != name and name in each.inner), None)
        skipped = {
            line: fault for file, line, fault in self._runner.skipped if file == self._runner.program.main
        }
        if name in outline and (fault := skipped.get(outline[name].line)):
            failure.hint = (
                f"Line {outline[name].line} should make it, but {cause(fault, self._question.spec)}."
            )
            failure.detail = table(fault_rows(fault, self._sources))
        elif (owner and name not in outline) or (
            owner == TOP_LEVEL and outline[name].line != outline[owner].inner[name]
        ):
            place = "a block that does not run on import" if owner == TOP_LEVEL else owner
            failure.hint = f"Line {outline[owner].inner[name]} defines it inside {place}. Move it out to the left margin."
        elif close := nearest(name, outline.keys() - wanted - {TOP_LEVEL, "*"}, cutoff=0.8):
            failure.hint = f"Your file has {close} on line {outline[close].line}. Rename it to {name}."
        elif any(fault.kind == "syntax" for fault in skipped.values()):
            failure.hint = "The file has a syntax error, shown above, which may hide it."
        return failure

    def _explain_check(self, verdict: CheckFailure) -> Failure:
        pattern = cache.digest(verdict.test, verdict.line, verdict.kind)[:12]
        purpose = one_line(verdict.purpose).rstrip(".")
        if fault := verdict.fault:
            rows: list[Row] = [
                ("check", [purpose]),
                (
                    "calls" if "\n" in verdict.call else "call",
                    [one_line(call, 400) for call in verdict.call.split("\n")],
                ),
            ]
            summary = f"Your code {cause(fault, self._question.spec)}"
            detail = table(rows + fault_rows(fault, self._sources))
            return Failure(fault.kind, summary, detail, advice(fault), pattern=pattern)
        lines = visible(clipped(verdict.message, 3000)).split("\n")[:40]
        detail = "\n".join(f"  {line.removeprefix('  ')}".rstrip() for line in lines)
        return Failure("check", f"This check failed: {purpose}", detail, pattern=pattern)

    def _explain_case(self, wrong: Wrong, fault: Fault | None) -> Failure:
        rows = self._input_rows(wrong)
        if fault:
            summary, hint = f"{self._name} {cause(fault, self._question.spec)}", advice(fault)
            rows += self._expected_rows(wrong) + fault_rows(fault, self._sources)
            if fault.kind == "signature" and re.search(r"argument", fault.message):
                summary, hint = (
                    f"{self._name} has the wrong number of parameters",
                    self._signature_hint(wrong),
                )
            elif fault.kind == "time" and len(wrong.outcome.printed) > 1000:
                summary, hint = f"{summary}, printing all the while", advice(Fault("output"))
        else:
            summary, hint = self._wrong_summary(wrong), self._common_slip(wrong)
            rows += self._contrast_rows(wrong)
        if wrong.on_second_call:
            summary = f"{self._name} was right the first time, but not when called again in the same way"
            hint = "Something is kept between calls, such as a default like parts=[] or a variable outside the function."
        if wrong.outcome.printed and (fault or not self._question.plan.prints):
            rows.append(("printed", text_lines(wrong.outcome.printed.rstrip("\n"))[: 6 if fault else None]))
        if wrong.outcome.stderr:
            rows.append(("stderr", text_lines(wrong.outcome.stderr.rstrip("\n"))))
        signs = error_text(fault) if fault else (wrong.entry.case | {"seed": 0}, literal(wrong.got))
        pattern = cache.digest(wrong.kind, wrong.on_second_call, signs)[:12]
        return Failure(wrong.kind, summary, table(rows), hint, snippet=self._snippet(wrong), pattern=pattern)

    def _signature_hint(self, wrong: Wrong) -> str:
        given = plural(len(wrong.entry.case.get("args", ())), "argument")
        return f"It is called with {given}. The handout's signature is {self._question.problem.signatures()[0].text}."

    def _wrong_summary(self, wrong: Wrong) -> str:
        if wrong.kind == "silent":
            return f"{self._name} should have raised {wrong.entry.answers[0]['raises']}"
        if wrong.kind == "changed":
            return f"{self._name} changed its argument {wrong.aspect}"
        if wrong.aspect == "prints":
            return f"{self._name} printed {'the wrong text' if wrong.got else 'nothing'}"
        if wrong.aspect != "returns":
            return f"{self._name} left the wrong value in {wrong.aspect}"
        if self._question.plan.form == "variable":
            return f"{self._name} holds the wrong value"
        if self._question.plan.methods:
            return f"A method of {self._name} gave the wrong result"
        is_class = self._question.plan.name in self._runner.program.records
        return f"{self._name} {'built the wrong object' if is_class else 'returned the wrong value'}"

    def _common_slip(self, wrong: Wrong) -> str:
        if wrong.kind == "changed":
            is_nested = isinstance(wrong.expected, list) and any(
                isinstance(row, list) for row in wrong.expected
            )
            deep = " copy.copy, list() and [:] share the inner lists, so copy those too." if is_nested else ""
            return f"Work on a copy, and leave the caller's {wrong.aspect} as it was.{deep}"
        if wrong.aspect == "returns" and wrong.got is None and self._question.plan.form == "function":
            printed = tidy_output(wrong.outcome.printed)
            answer = tidy_output(
                wrong.expected if isinstance(wrong.expected, str) else literal(wrong.expected, 2000)
            )
            if printed and (
                printed.replace("\n", "") == answer or re.search(rf"(?<![\w.-]){re.escape(answer)}$", printed)
            ):
                return "It printed the answer instead of returning it. Use return, not print."
            key = self._question.plan.name
            if not self._may_return_none():
                return f"It returned None, as a function does when it ends without return. Is a return missing in {self._spelled(key)}?"
        if wrong.aspect == "prints" and not wrong.got:
            return "This one is marked on what it prints. Use print, not return."
        if wrong.aspect in wrong.entry.case.get("set", ()) and wrong.got == decode(
            wrong.entry.case["set"][wrong.aspect]
        ):
            return f"{wrong.aspect} is just as it was before the call. To assign to it, a function needs `global {wrong.aspect}`."
        return ""

    def _may_return_none(self) -> bool:
        return bool(re.search(r"->.*(None|Optional)", self._question.problem.signatures()[0].text))

    def _contrast_rows(self, wrong: Wrong) -> list[Row]:
        if wrong.kind == "silent" or not wrong.difference:
            return self._expected_rows(wrong) + (
                [("got", [literal(decode(wrong.outcome.value))])] if self._question.plan.returns else []
            )
        if wrong.aspect == "prints":
            rows = contrast_printed(wrong.expected, wrong.got)
        elif self._question.plan.methods and wrong.aspect == "returns" and wrong.difference.path:
            rows = self._method_rows(wrong, wrong.difference.path[0])
        else:
            labels = ("before", "after") if wrong.kind == "changed" else ("expected", "got")
            is_result = wrong.aspect == "returns" and self._question.plan.form != "variable"
            name = "result" if is_result else self._name if wrong.aspect == "returns" else wrong.aspect
            rows = contrast(self._painter, name, wrong.expected, wrong.got, wrong.difference, labels)
        others = [answer[wrong.aspect] for answer in wrong.entry.answers[1:] if wrong.aspect in answer]
        if wrong.reason:  # The first difference from one right answer need not be what is wrong.
            rows = [row for row in rows if row[0] != "differs"] + [("why", text_lines(wrong.reason))]
        elif (
            wrong.aspect == "returns" and not others and any(each.answers for each in self._question.criteria)
        ):
            rows = [row for row in rows if row[0] != "differs"]
        elif others:
            shown = ", ".join(literal(decode(data), 30) for data in others[:6]) + ", ..." * (len(others) > 6)
            is_short = wrong.aspect != "prints" and len(shown) < 80
            rows = [row for row in rows if row[0] != "differs" or not is_short]
            rows.append(
                ("also right", [shown if is_short else f"{plural(len(others), 'other answer')} that tie"])
            )
        return rows

    def _method_rows(self, wrong: Wrong, step: int) -> list[Row]:
        def result(value: Any) -> list[str]:
            is_error = isinstance(value, dict) and list(value) == ["raises"]
            return [f"raises {one_line(str(value['raises']))}" if is_error else literal(value)]

        call = self._method_calls(wrong)[step]
        return [
            ("differs", [f"at call {step + 1}, {call}"]),
            ("expected", result(wrong.expected[step])),
            ("got", result(wrong.got[step])),
        ]

    def _expected_rows(self, wrong: Wrong) -> list[Row]:
        answer = wrong.entry.answers[0]
        if "raises" in answer:
            return [("expected", [f"raises {answer['raises']}"])]
        if "returns" in answer and not self._question.plan.methods:
            drawn = self._painter.draw(decode(answer["returns"]))
            return [("expected", drawn)] if len(drawn) == 1 else []
        return []

    def _input_rows(self, wrong: Wrong) -> list[Row]:
        question, case = self._question, wrong.entry.case
        rows: list[Row] = [
            (name, self._painter.draw(decode(data))) for name, data in case.get("set", {}).items()
        ]
        names = question.parameters + [f"argument{n}" for n in range(len(case.get("args", ())))]
        arguments = [
            self._argument(name, decode(data), rows)
            for name, data in zip(names, case.get("args", ()), strict=False)
        ]
        if question.plan.form == "function":
            call = f"{self._name}({', '.join(arguments)})"
            rows.append(
                ("call", [f"it = {call}", *self._method_calls(wrong)] if question.plan.methods else [call])
            )
        rows += [("with", [f"{name} = {code}"]) for name, code in question.plan.replace.items()]
        if "input" in case:
            rows.append(("typed", text_lines("\n".join(line or "(an empty line)" for line in case["input"]))))
        return rows

    def _argument(self, name: str, value: Any, rows: list[Row]) -> str:
        """A large argument gets a row of its own, under its parameter's name."""
        if isinstance(value, Call):
            parts = [
                self._argument("grid" if is_grid(part) else f"value{n}", part, rows)
                for n, part in enumerate(value.args)
            ]
            return f"{self._spelled(value.function)}({', '.join(parts)})"
        if not (is_grid(value) or isinstance(value, Record) or len(literal(value)) > _INLINE_WIDTH):
            return literal(value)
        rows.append((name, self._painter.draw(value)))
        return name

    def _method_calls(self, wrong: Wrong) -> list[str]:
        calls = []
        for name, *args in wrong.entry.case.get("calls", ()):
            brackets = f"({', '.join(literal(decode(arg), _SNIPPET_LIMIT) for arg in args)})"
            calls.append(
                f"it.{name}{'' if self._question.plan.methods.get(name) == 'variable' else brackets}"
            )
        return calls

    def _snippet(self, wrong: Wrong) -> str:
        question, case = self._question, wrong.entry.case
        if question.plan.form == "program":
            return ""
        lines = [
            f"{self._spelled(name)} = {expression}" for name, expression in question.plan.replace.items()
        ]
        lines += [
            f"{self._spelled(name)} = {literal(decode(data), _SNIPPET_LIMIT)}"
            for name, data in case.get("set", {}).items()
        ]
        arguments = [literal(decode(data), _SNIPPET_LIMIT) for data in case.get("args", ())]
        shown = wrong.aspect if wrong.aspect not in ("", "returns", "prints") else None
        if shown in question.parameters:
            lines.append(f"{shown} = {arguments[question.parameters.index(shown)]}")
            arguments[question.parameters.index(shown)] = shown
        call = self._name if question.plan.form == "variable" else f"{self._name}({', '.join(arguments)})"
        call = (
            f"list({call})"
            if isinstance(wrong.got, Yielded) and isinstance(wrong.expected, Yielded)
            else call
        )
        if question.plan.methods:
            lines += [f"it = {call}", *(f"print({each})" for each in self._method_calls(wrong))]
        elif isinstance(wrong.expected, Record) and wrong.difference and wrong.aspect == "returns":
            lines.append(f"print({_probe(call, wrong)})")
        else:
            lines += [f"print({call})" if question.plan.returns and not shown else call] * (
                1 + wrong.on_second_call
            )
        lines += [f"print({shown})"] if shown else []
        text = "\n".join(lines)
        text = f"import numpy\n{text}" if NUMPY_ARRAY in text else text
        if any(f"{name}(" in text and not self._definition(name) for name in self._runner.program.records):
            return ""  # It would need a class that the file does not have.
        return text if len(text) < _SNIPPET_LIMIT else ""


def _probe(call: str, wrong: Wrong) -> str:
    """An expression for the part of an object that is wrong, as the object itself prints as an address."""
    assert wrong.difference
    steps = "".join(
        f".{step}" if isinstance(step, Field) else f"[{literal(step)}]" for step in wrong.difference.path
    )
    return f"dir({call}{steps})" if isinstance(wrong.difference.expected, Field) else call + steps
