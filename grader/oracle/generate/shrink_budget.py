"""Limit the work of shrinking by counted steps, so that feedback is the same on a busy machine."""

import contextlib

from grader.oracle.generate.shrink import MAX_RUNS, OutOfSteps
from grader.protocol.replies import Scouted
from grader.protocol.requests import CaseData, Plan, Scout
from grader.sandbox.runner import Runner

# A run costs this much if the reference needs more than so many steps of loops and calls for its input.
_PRICES_BY_STEPS = ((5000, 4), (50_000, 20))
_PRICE_WITH_PACKAGES = 10  # Their work is done in C, where no step is counted.
_PRICE_WITH_SAMPLES = 40  # Each run is thousands of calls.
_PRICE_OF_A_HANG = MAX_RUNS // 2


class ShrinkBudget:
    """A light run costs 1, so the budget is `MAX_RUNS` of those, or fewer heavy ones."""

    def __init__(self, reference: Runner, plan: Plan, definitions: list[str]) -> None:
        self._reference, self._plan, self._definitions = reference, plan, definitions
        self._left = MAX_RUNS
        self._least_price = 1
        if plan.samples:
            self._least_price = _PRICE_WITH_SAMPLES
        elif reference.program.preloaded:
            self._least_price = _PRICE_WITH_PACKAGES
        self._price = 0

    def price_runs_like(self, case: CaseData) -> None:
        """Set the price from the best input so far. It can only fall, as later ones are smaller."""
        if self._price == self._least_price:
            return
        self._price = self._least_price
        if self._plan.form == "program" or self._plan.samples:
            return
        # Watching rewrites the reference's module, so it needs a worker of its own.
        with contextlib.closing(self._reference.loaded(self._reference.program.loading)) as watched:
            for steps, price in _PRICES_BY_STEPS:
                request = Scout(self._plan, self._definitions, [case], steps)
                scouted = watched.ask(
                    request, Scouted, self._plan.seconds, calls=len(case.get("calls", ())) + 1
                )
                if not any(sighting.ending == "spent" for sighting in scouted.sightings):
                    return
                self._price = max(price, self._least_price)

    def spend_on_a_run(self) -> None:
        self._left -= self._price
        if self._left < 0:
            raise OutOfSteps

    def spend_on_a_hang(self) -> None:
        self._left -= _PRICE_OF_A_HANG
