"""Look for a smaller input that fails in the same way, by editing the generator's draws."""

import time
from collections.abc import Iterator

from grader.errors import GraderError, WorkerLost
from grader.marking.attempt import Attempt
from grader.oracle.build import KeyBuilder, identity
from grader.oracle.draws import Draws
from grader.oracle.judge import Wrong
from grader.oracle.key import size_of
from grader.sandbox.runner import CaseData

MAX_RUNS = 150
MAX_EDITS = 1500
MAX_SECONDS = 2.0
_WORTH_SHRINKING = ("wrong", "exception", "silent", "changed", "exit", "unsendable")


class _Spent(Exception):
    pass


def shrink(attempt: Attempt, index: int, wrong: Wrong) -> Wrong:
    if wrong.entry.draw is None or wrong.kind not in _WORTH_SHRINKING or attempt.oracle.course.is_kit:
        return wrong
    shrinker = _Shrinker(attempt, index, wrong)
    try:
        while shrinker.improve():
            pass
    except _Spent:
        pass
    return wrong if shrinker.best is wrong else shrinker.confirmed() or wrong


class _Shrinker:
    def __init__(self, attempt: Attempt, index: int, wrong: Wrong) -> None:
        self._attempt, self._index, self._question = attempt, index, attempt.question
        self._criterion = self._question.criteria[index]
        self._builder = KeyBuilder(self._question, attempt.oracle.references)
        self._draws = self._question.draws(self._criterion, wrong.entry.draw or 0)
        self._question.generate(self._criterion, self._draws)
        self._size = size_of(wrong.entry.case)
        self._tried: set[bytes] = set()
        self._edits = 0
        self._deadline = time.monotonic() + MAX_SECONDS
        self.best = wrong

    def improve(self) -> bool:
        """One pass over the draws, in stretches from long to single."""
        before = self._size
        length = 1 << max(len(self._draws.values) - 1, 0).bit_length()
        while length:
            start = 0
            while start < len(self._draws.values):
                if not any(map(self._accept, self._edits_of(start, start + length))):
                    start += length
            length //= 2
        return self._size < before

    def confirmed(self) -> Wrong | None:
        """The student is shown only what also happens alone, to the reference and to their code."""
        entry = self._builder.solve(self._criterion, self.best.entry.case, alone=True)
        if not entry:
            return None
        entry.unrounded = self.best.entry.unrounded
        wrong = self._attempt.try_entry(self._index, entry, alone=True)
        return wrong if wrong and wrong.manner() == self.best.manner() else None

    def _edits_of(self, start: int, end: int) -> Iterator[list[float]]:
        values, highest = self._draws.values, self._draws.highest
        # Either extreme may be the simple one: `random() < p` is true at zero.
        for middle in ([0] * len(values[start:end]), highest[start:end], []):
            if middle != values[start:end]:
                yield [*values[:start], *middle, *values[end:]]
        if end - start == 1:
            value = values[start]
            for smaller in dict.fromkeys(
                (1, value // 2, value - 1) if isinstance(value, int) else (0.5, value / 2)
            ):
                if 0 < smaller < value:
                    yield [*values[:start], smaller, *values[end:]]
            if isinstance(value, int) and value:  # It may be a length: drop an early item, not the last.
                for width in (1, 2, 3):
                    yield [*values[:start], value - 1, *values[end + width :]]

    def _accept(self, values: list[float]) -> bool:
        self._edits += 1
        if self._edits > MAX_EDITS or len(self._tried) >= MAX_RUNS or time.monotonic() > self._deadline:
            raise _Spent
        try:
            made = self._question.edits.recall((self._index, repr(values)), lambda: self._replay(values))
            if not made:
                return False
            draws, case, size = made
            case = case | {"seed": self.best.entry.case.get("seed", 0)}
            if size >= self._size or identity(case) in self._tried:
                return False
            self._tried.add(identity(case))
            entry = self._builder.solve(self._criterion, case)
            if not entry:
                return False
            entry.unrounded = self.best.entry.unrounded
            wrong = self._attempt.try_entry(self._index, entry)
        except WorkerLost:
            raise
        except GraderError:  # Edited draws can lead where the course's author never looked.
            return False
        if not wrong or wrong.manner() != self.best.manner():
            return False
        self.best, self._draws, self._size = wrong, draws, size
        return True

    def _replay(self, values: list[float]) -> tuple[Draws, CaseData, tuple[int, float]] | None:
        draws = Draws(values, limit=2 * len(values) + 200)
        try:
            case = self._question.generate(self._criterion, draws)
        except GraderError:
            return None
        return draws, case, size_of(case)
