"""Who pays when a problem is right only with stand-ins for helpers that pass their own cases.

The file is wrong, but no run can tell whether the helper or its caller is. The smaller loss is taken.
"""

from itertools import combinations

from msgspec.structs import replace

from grader.marking.loading_policy import Standing
from grader.marking.mark import Mark
from grader.reports.notes import Note
from grader.results import Marks, total

_MOST_HELPERS_WEIGHED = 10


def settled(standings: dict[str, Standing]) -> list[Mark]:
    marks = {key: each.mark for key, each in standings.items()}
    unaided = {key: scorer.mark_of(mark.unaided) for key, (scorer, mark) in standings.items() if mark.unaided}
    if not unaided:
        return list(marks.values())
    losses = {key: total([marks[key].score, -each.score]) for key, each in unaided.items()}
    remedies = {key: standings[key].scorer.rule.remedies(key) for key in unaided}
    problems = next(iter(marks.values())).question.spec.problems
    blamed = cheapest_blame(
        losses, remedies, {key: each.marks for key, each in problems.items() if each.marks}
    )
    charged = {}
    for key, failing in unaided.items():
        name_of = standings[key].scorer.rule.name_of
        remedy = next((each for each in remedies[key] if set(each) <= blamed), ())
        between = list(remedy or remedies[key][0])
        note = (Note.HELPER_PAYS if remedy else Note.CALLER_PAYS)(helpers=list(map(name_of, between)))
        marks[key] = replace(marks[key] if remedy else failing, between=between, note=note, unaided=None)
        for helper in (marks[each].question for each in remedy if each in marks):
            note = Note.CHARGED_FOR_CALLER(helper=name_of(helper.id), caller=key)
            charged[helper.id] = Mark(
                helper, "failed", ["failed"] * len(helper.criteria), note, caller=failing
            )
    return list((marks | charged).values())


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
