"""Whether a problem's answer recurses. Python's is run to see; in a compiled one, the calls are followed."""

import contextlib
from typing import NamedTuple

from grader.marking.attempt import Attempt
from grader.protocol.replies import Origin, Outline

_CASES_TRIED = 24


class Recursion(NamedTuple):
    place: Origin | None  # Where a function calls itself, if one does.
    is_real: bool  # Its depth depends on the input, so it is not there just for show.


def recursion_in(attempt: Attempt, reached: list[str]) -> Recursion:
    entries = [each for entries in attempt.cases.key() for each in entries if not each.must_not_refuse]
    if attempt.runner.program.handout or not entries:
        place = _in_the_outline(attempt.runner.outline(), reached)
        return Recursion(place, place is not None)
    counting = attempt.aided(counts_depth=True)
    depths: dict[int, Origin | None] = {}
    # The spread comes first, as it nearly always settles the matter.
    with contextlib.closing(
        counting.cases.outcomes(entries[:: len(entries) // _CASES_TRIED + 1] + entries)
    ) as outcomes:
        for outcome in outcomes:
            depths[outcome.depth] = outcome.deepest
            if outcome.was_stopped or len(depths.keys() - {0}) > 1:
                break
    deepest = max(depths)
    is_real = deepest > 1 and (len(depths.keys() - {0}) > 1 or len(entries) == 1)
    return Recursion(depths[deepest] if deepest > 1 else None, is_real)


def _in_the_outline(outline: Outline, reached: list[str]) -> Origin | None:
    """A definition that a call leads back to. A class that names itself, or an alias, is not one."""

    def calls(name: str) -> list[tuple[str, int]]:
        own = outline[name]
        return [] if own.is_class else [(used, line) for used, line in own.uses if used in outline and line]

    for name in reached:
        for first, line in calls(name):
            waiting = [first]
            for each in waiting:
                waiting += [used for used, _ in calls(each) if used not in waiting]
            if name in waiting:
                return outline[name].file, line
    return None
