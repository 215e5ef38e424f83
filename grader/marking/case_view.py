"""Lay out one failed case: what went in, what was expected, and what came out."""

from collections.abc import Callable
from typing import Any

from grader.compare import Difference
from grader.display import literal, method_result, plural
from grader.marking.causes import fault_rows
from grader.marking.contrast import Row, contrast, contrast_printed
from grader.marking.drawing import Painter, is_grid, text_lines
from grader.marking.snippet import method_calls
from grader.oracle.judge import Wrong
from grader.oracle.question import Question
from grader.values import Call, Record, decode

_INLINE_WIDTH = 50
_LINES_BEFORE_A_FAULT = 6


class CaseView:
    def __init__(self, question: Question, wrong: Wrong, spelled: Callable[[str], str]) -> None:
        self._question, self._plan, self._wrong, self._spelled = question, question.plan, wrong, spelled
        self._painter = Painter(question.spec.symbols, question.problem.any_order)

    def rows(self, sources: dict[str, str]) -> list[Row]:
        wrong, outcome = self._wrong, self._wrong.outcome
        rows = self._inputs()
        if outcome.fault:
            rows += self._expected() + fault_rows(outcome.fault, sources)
        elif wrong.difference:
            rows += self._with_other_answers(self._contrast(wrong.difference))
        else:
            rows += self._expected() + [("got", [literal(decode(outcome.value))])] * self._plan.returns
        if outcome.printed and (outcome.fault or not self._plan.prints):
            lines = text_lines(outcome.printed.rstrip("\n"))
            rows.append(("printed", lines[:_LINES_BEFORE_A_FAULT] if outcome.fault else lines))
        return rows + [("stderr", text_lines(outcome.stderr.rstrip("\n")))] * bool(outcome.stderr)

    def _inputs(self) -> list[Row]:
        case, plan = self._wrong.entry.case, self._plan
        rows = [(name, self._painter.draw(decode(data))) for name, data in case.get("set", {}).items()]
        args = case.get("args", [])
        names = [*self._question.parameters, *["argument"] * len(args)]
        arguments = [
            self._argument(name, decode(data), rows) for name, data in zip(names, args, strict=False)
        ]
        if plan.form == "function":
            call = f"{'it = ' * bool(plan.methods)}{self._spelled(plan.name)}({', '.join(arguments)})"
            calls = [*[call] * case.get("times", 1), *method_calls(self._question, self._wrong)]
            rows.append(("call", calls))
        rows += [("with", [f"{name} = {code}"]) for name, code in plan.replace.items()]
        if "input" in case:
            rows.append(("typed", text_lines("\n".join(line or "(an empty line)" for line in case["input"]))))
        return rows

    def _argument(self, name: str, value: Any, rows: list[Row]) -> str:
        """A large argument gets a row of its own, under its parameter's name."""
        if isinstance(value, Call):
            parts = [self._argument("grid" if is_grid(part) else "value", part, rows) for part in value.args]
            return f"{self._spelled(value.function)}({', '.join(parts)})"
        if not (is_grid(value) or isinstance(value, Record) or len(literal(value)) > _INLINE_WIDTH):
            return literal(value)
        name += str(len(rows) + 1) * any(label == name for label, _ in rows)
        rows.append((name, self._painter.draw(value)))
        return name

    def _expected(self) -> list[Row]:
        answer = self._wrong.entry.answers[0]
        if "raises" in answer:
            return [("expected", [f"raises {answer['raises']}"])]
        drawn = self._painter.draw(decode(answer["returns"])) if "returns" in answer else []
        return [("expected", drawn)] if len(drawn) == 1 and not self._plan.methods else []

    def _contrast(self, difference: Difference) -> list[Row]:
        wrong, name = self._wrong, self._wrong.aspect
        if name == "prints":
            return contrast_printed(wrong.expected, wrong.got)
        if name == "returns" and self._plan.methods and difference.path:
            step = difference.path[0]
            place = f"at call {step + 1}, {method_calls(self._question, wrong)[step]}"
            return [
                ("differs", [place]),
                ("expected", [method_result(wrong.expected[step])]),
                ("got", [method_result(wrong.got[step])]),
            ]
        if name == "returns":
            name = self._spelled(self._plan.name) if self._plan.form == "variable" else "result"
        labels = ("before", "after") if wrong.kind == "changed" else ("expected", "got")
        return contrast(self._painter, name, wrong.expected, wrong.got, difference, labels)

    def _with_other_answers(self, rows: list[Row]) -> list[Row]:
        """The first difference from one right answer need not be what is wrong."""
        wrong = self._wrong
        unpointed = [row for row in rows if row[0] != "differs"]
        others = [answer[wrong.aspect] for answer in wrong.entry.answers[1:] if wrong.aspect in answer]
        if wrong.reason:
            return [*unpointed, ("why", text_lines(wrong.reason))]
        if not others:
            is_a_choice = wrong.aspect == "returns" and any(each.answers for each in self._question.criteria)
            return unpointed if is_a_choice else rows
        shown = ", ".join(literal(decode(data), 30) for data in others[:6]) + ", ..." * (len(others) > 6)
        if wrong.aspect != "prints" and len(shown) < 80:
            return [*unpointed, ("also right", [shown])]
        return [*rows, ("also right", [f"{plural(len(others), 'other answer')}, as there is a tie"])]
