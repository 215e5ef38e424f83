"""Compare what code prints."""

from typing import Any

from grader.channels.channel import Situation
from grader.channels.text import TextChannel
from grader.course.model import Spec
from grader.protocol.compare import Difference, Mismatch
from grader.protocol.prompts import without_prompts
from grader.protocol.replies import Origin, Outcome
from grader.protocol.requests import Probe
from grader.reports.exhibits import Exhibit, TextContrast
from grader.reports.remarks import Remark, Topic
from grader.reports.terminal import TerminalContrast

PRINTS = "prints"


def tidy_output(text: str) -> str:
    """Remove what never costs a mark: trailing spaces, the style of line ending, and final newlines."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return "\n".join([line.rstrip(" \t") for line in lines]).rstrip("\n")


class Says(Topic):
    WRONG_TEXT = "{subject} printed the wrong text"
    NOTHING = "{subject} printed nothing"
    PRINT_IT = "This problem is marked on what your code prints. Use print, not return."


class Output(TextChannel):
    nothing = ""
    has_origin = True

    @classmethod
    def probe_for(cls, name: str, spec: Spec, parameters: list[str]) -> Probe | None:
        return Probe("output", name) if name == PRINTS else None

    def capture(self, outcome: Outcome) -> str:
        return tidy_output(without_prompts(outcome))

    def tidied(self, data: Any) -> str:
        return tidy_output(data)

    def texts(self, data: Any) -> list[str]:
        return [data]

    def compare(self, expected: Any, got: Any, unrounded: bool = False, given: str = "") -> Mismatch | None:
        found = self.matcher.difference(expected, got, given, unrounded)
        return found and Mismatch(expected, got, Difference("value", expected, got, in_text=found))

    def is_cut_short(self, mismatch: Mismatch) -> bool:
        return bool(mismatch.expected.startswith(mismatch.got))

    def origin(self, mismatch: Mismatch, traced: Outcome) -> Origin | None:
        row = _row_of(mismatch)
        return None if row is None else dict(enumerate(traced.printed_at)).get(row)

    def complaint(self, mismatch: Mismatch, situation: Situation) -> Remark:
        return (Says.WRONG_TEXT if mismatch.got else Says.NOTHING)(subject=situation.subject)

    def hint(self, mismatch: Mismatch, situation: Situation) -> Remark | None:
        return None if mismatch.got or situation.plan.form == "program" else Says.PRINT_IT()

    def exhibit(self, mismatch: Mismatch, situation: Situation) -> Exhibit:
        compared = self.compared_rows(mismatch.expected, mismatch.got)
        if not (situation.outcome.reads or situation.dialogue):
            return TextContrast(mismatch, compared)
        return TerminalContrast(
            mismatch, compared, dialogue=situation.dialogue, screen=situation.outcome, row=_row_of(mismatch)
        )


def _row_of(mismatch: Mismatch) -> int | None:
    """Return the row of the screen that differs. Where prompts were left out, it is the difference's path."""
    spot = mismatch.difference.in_text and mismatch.difference.in_text.got
    return next(iter(mismatch.difference.path), spot.line) if spot else None
