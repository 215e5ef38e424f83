"""Who pays when a problem is right only with stand-ins for helpers that pass their own cases.

The file is wrong, but no run can tell whether the helper or its caller is. The smaller loss is taken.
"""

from itertools import combinations

from msgspec.structs import replace

from grader.display import listed
from grader.marking.section import SectionMarker
from grader.results import Marks, ProblemResult, total

_MOST_HELPERS_WEIGHED = 10


def settle(
    callers: dict[str, SectionMarker], results: dict[str, ProblemResult], explains: bool
) -> dict[str, ProblemResult]:
    """The results that change."""
    unaided = {key: marker.result(marker.disputes[key], explains) for key, marker in callers.items()}
    losses = {key: total([results[key].score or 0, -(unaided[key].score or 0)]) for key in callers}
    remedies = {key: marker.attempts.remedies(key) for key, marker in callers.items()}
    spec = next(marker.question(key).spec for key, marker in callers.items())
    prices = {key: problem.marks for key, problem in spec.problems.items() if problem.marks}
    blamed = cheapest_blame(losses, remedies, prices)
    changed: dict[str, ProblemResult] = {}
    for key, marker in callers.items():
        remedy = next((each for each in remedies[key] if set(each) <= blamed), None)
        between = list(remedy or remedies[key][0])
        helpers = listed(list(map(marker.attempts.name_of, between)))
        note = (
            f"right only with the reference's {helpers}; "
            "with yours it fails. The fault lies between the two, and "
        )
        if not remedy:
            changed.setdefault(
                key,
                replace(
                    unaided[key], between=between, note=note + "is charged here, which is the smaller loss"
                ),
            )
            continue
        changed.setdefault(
            key,
            replace(
                results[key],
                between=between,
                note=note + f"is charged to {helpers}, which is the smaller loss",
            ),
        )
        for helper in set(remedy) & results.keys():
            changed[helper] = _charged(results[helper], marker.attempts.name_of(helper), unaided[key])
    return changed


def cheapest_blame(
    losses: dict[str, Marks], remedies: dict[str, list[tuple[str, ...]]], prices: dict[str, Marks]
) -> set[str]:
    """The helpers to charge, so that their `prices` and the `losses` of callers left unmended are least."""

    def cost(helpers: tuple[str, ...]) -> Marks:
        unmended = (key for key in losses if not any(set(each) <= set(helpers) for each in remedies[key]))
        return total([*(prices[helper] for helper in helpers), *(losses[key] for key in unmended)])

    useful = {helper for options in remedies.values() for remedy in options for helper in remedy}
    candidates = sorted((each for each in prices if each in useful), key=prices.__getitem__)
    del candidates[_MOST_HELPERS_WEIGHED:]
    # Smaller sets come first, so on a tie the callers pay.
    choices = (each for size in range(len(candidates) + 1) for each in combinations(candidates, size))
    return set(min(choices, key=cost))


def _charged(helper: ProblemResult, name: str, caller: ProblemResult) -> ProblemResult:
    summary = f"{name} passes its own cases, but {caller.id} fails with it and is right without it"
    hint = f"Look for something else that {name} changes or keeps, or that {caller.id} assumes of it."
    shown = next(iter(caller.failures()), None)
    failure = shown and replace(shown, kind="between", summary=summary, hint=hint)
    criteria = [replace(each, score=0, status="failed", failure=failure) for each in helper.criteria]
    note = f"the fault lies between {name} and {caller.id}, and is charged here, which is the smaller loss"
    return replace(helper, score=0, status="failed", note=note, criteria=criteria)
