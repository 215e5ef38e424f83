"""Printed output and written files are both text, and a `Matcher` compares them."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice
from typing import Any

from grader.channels.channel import Channel
from grader.channels.extra_lines import Sample
from grader.channels.matcher import UNROUNDED_LENGTH, Matcher
from grader.course.keys import Match
from grader.course.model import Problem
from grader.course.wording import match_rule
from grader.display import one_line
from grader.protocol.compare import Comparer, Mismatch
from grader.protocol.requests import CaseData, Probe
from grader.protocol.values import decode
from grader.reports.drawing import Row

_MOST_PIECES_SHOWN = 12
_DECIMAL = r"(?<![0-9])-?[0-9]+(?:\.[0-9]+(?:e[-+][0-9]+)?|e-[0-9]+)"


def given_text(case: CaseData) -> str:
    """Return all the input of a case that a program could repeat in its output."""
    arguments = [] if "input" in case else [str(decode(argument)) for argument in case.get("args", ())]
    parts = (case.get("input", ()), arguments, case.get("argv", ()), case.get("files", {}).values())
    return "\n".join(text for part in parts for text in part)


class TextChannel(Channel):
    def __init__(self, probe: Probe, comparer: Comparer, problem: Problem) -> None:
        super().__init__(probe, comparer, problem)
        self.matcher = Matcher(Match(), comparer, self._any_order)

    def use_match(self, match: Match, answers: Sequence[tuple[CaseData, dict[str, Any]]]) -> None:
        """Compare by this rule from now on. `answers` are the reference's, each with its case."""
        samples = [
            Sample(given_text(case), "\n".join(self.texts(answer[self.name])))
            for case, answer in answers
            if self.name in answer
        ]
        self.matcher = Matcher(match, self._comparer, self._any_order, False, samples)
        assert isinstance(self.across, TextChannel)
        self.across.matcher = Matcher(match, self.across._comparer, self._any_order, True, samples)

    @abstractmethod
    def texts(self, data: Any) -> list[str]:
        """Return the texts that an observed value holds."""

    @abstractmethod
    def compare(self, expected: Any, got: Any, unrounded: bool = False, given: str = "") -> Mismatch | None:
        """`given` is the case's input, as text."""

    def compare_on(
        self, case: CaseData, expected: Any, got: Any, unrounded: bool, is_foreign: bool
    ) -> Mismatch | None:
        channel = self.across if is_foreign else self
        assert isinstance(channel, TextChannel)
        given = "" if self.matcher.is_exact else given_text(case)
        return channel.compare(expected, self.relevant(case, expected, got), unrounded, given)

    def is_unrounded(self, data: Any) -> bool:
        numbers = (number for text in self.texts(data) for number in re.findall(_DECIMAL, text))
        return any(len(number) >= UNROUNDED_LENGTH for number in numbers)

    def essence(self, data: Any) -> Any:
        return data if self.matcher.is_exact else list(map(self.matcher.essence, self.texts(data)))

    def compared_rows(self, expected: str, got: str) -> list[Row]:
        """Tell the student the rule, and what it picked out of each text."""
        matcher = self.matcher
        if matcher.is_exact:
            return []
        rows: list[Row] = [("rule", match_rule(matcher.match))]
        if matcher.match.only or matcher.match.pattern:
            lines = []
            for label, text in (("expected:", expected), ("got:     ", got)):
                pieces = [piece.text for piece in islice(matcher.pieces(text), _MOST_PIECES_SHOWN + 1)]
                pieces[_MOST_PIECES_SHOWN:] = ["..."] if pieces[_MOST_PIECES_SHOWN:] else []
                lines.append(f"{label} {one_line(' | '.join(pieces), 80) or '(nothing)'}")
            rows.append(("compared", lines))
        return rows
