"""Tell code whose cost grows with its input from code that never ends on some inputs.

Both run out of time on a large input, and only the first is excused. Inputs of other sizes tell them apart:

    fib(40) runs out.       fib(25) takes 0.03 s, and ends. The cost grows, so the code is excused.
    to_roman(40) runs out.  to_roman(25) to to_roman(39) take no time at all. It is not excused.

The proof of growth is an input on which the code is clearly slower than on a small one, yet ends. If the code
runs out of stack, it is one on which the code goes deep, yet ends. In doubt, the code is excused.
"""

import contextlib
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.precondition import Precondition
from grader.oracle.generate.rescale import magnitude, rescaled
from grader.protocol.replies import Outcome
from grader.protocol.requests import CaseData, Plan

Run = Callable[[Plan, Sequence[CaseData]], Generator[Outcome, None, None]]

_CLEARLY_SLOW = 1 / 400  # Of the time limit. No usual algorithm gets 400 times slower in one step.
_SHORT_LIMIT = 1 / 10
_CLEARLY_DEEP = 50
_SLOWING_BY_WATCH = 10
_MOST_FAILURES = 4
_HUGE = 10_000


class Growth(NamedTuple):
    """What is needed to try one problem's code on more inputs."""

    run: Run
    plan: Plan
    precondition: Precondition
    passed: list[CaseData]  # The first of these is small, and the others are the costliest so far.

    def explains_time(self, case: CaseData) -> bool:
        """Whether the code's time or memory grows with the input, and so ran out on this one."""
        plan = replace(self.plan, seconds=self.plan.seconds * _SHORT_LIMIT)
        least = 2 * self._least_time(self.passed[0]) + self.plan.seconds * _CLEARLY_SLOW

        def is_slow(other: CaseData, outcome: Outcome) -> bool:
            # One reading may be a pause for collecting or compiling, so it is taken again.
            return _time_per_call(other, outcome) > least and self._least_time(other) > least

        is_proven, failures = self._search(plan, case, is_slow)
        smaller = [other for scale, other in failures if scale < 1]
        if is_proven or (smaller and not self._once(self.plan, smaller[0]).was_stopped):
            return True
        return _may_be_a_rare_kind(case, failures)

    def explains_depth(self, case: CaseData) -> bool:
        """Whether the depth of the code's calls grows with the input. `run` must watch calls."""
        plan = replace(self.plan, seconds=self.plan.seconds * _SLOWING_BY_WATCH)
        if _depth(self._once(plan, case)) < 2 * _CLEARLY_DEEP:
            return True  # The depth was a library's, and cannot be counted.
        is_proven, failures = self._search(
            plan, case, lambda other, outcome: _depth(outcome) >= _CLEARLY_DEEP
        )
        return is_proven or _may_be_a_rare_kind(case, failures)

    def _search(
        self, plan: Plan, case: CaseData, is_proof: Callable[[CaseData, Outcome], bool]
    ) -> tuple[bool, list[tuple[float, CaseData]]]:
        """Return whether some input is a proof, and else those on which the code ran out too."""
        others = [(0.0, other) for other in self.passed] + rescaled(case, self.precondition)
        failures = []
        for scale, other in others:
            outcome = self._once(plan, other)
            if not outcome.fault or _is_an_answer(plan, outcome):
                if is_proof(other, outcome):
                    return True, []
            elif outcome.was_stopped or outcome.fault.kind == "memory" or _depth(outcome) >= _CLEARLY_DEEP:
                failures.append((scale, other))
            if len(failures) == _MOST_FAILURES:
                break
        return False, failures

    def _least_time(self, case: CaseData) -> float:
        return min(_time_per_call(case, self._once(self.plan, case)) for _ in range(3))

    def _once(self, plan: Plan, case: CaseData) -> Outcome:
        with contextlib.closing(self.run(replace(plan, twice=False, measures_cpu=True), [case])) as outcomes:
            (outcome,) = outcomes
        return outcome


def _depth(outcome: Outcome) -> int:
    return max((calls.depth for calls in outcome.calls), default=0)


def _time_per_call(case: CaseData, outcome: Outcome) -> float:
    return outcome.cpu / (1 + len(case.get("calls", ())))


def _is_an_answer(plan: Plan, outcome: Outcome) -> bool:
    fault = outcome.fault
    return (
        fault is not None
        and not outcome.is_last
        and (fault.kind == "exit" or bool({*fault.types} & {*plan.raises}))
    )


def _may_be_a_rare_kind(case: CaseData, failures: list[tuple[float, CaseData]]) -> bool:
    """The code may be slow only on a kind of huge number that is too rare for any smaller one to be met."""
    return not failures and magnitude(case) > _HUGE
