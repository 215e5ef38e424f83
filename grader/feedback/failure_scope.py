"""Find in which other ways a criterion fails, and whether it fails only on one kind of input."""

import contextlib
from itertools import islice

from grader.marking.attempt import Attempt
from grader.oracle.generate.traits import traits_of, unlike_the_examples
from grader.oracle.judge import WrongCase

_MOST_OTHERS = 2
_MOST_FAILURES_SEEN = 100


def other_failures(attempt: Attempt, index: int, first: WrongCase) -> list[WrongCase]:
    """Return failures of other sorts, each confirmed alone. The search ends at a hang or a fixed count."""
    if first.outcome.was_stopped or first.on_second_call or attempt.plan.samples:
        return []
    entries = attempt.cases.key()[index]
    rest = [entry for entry in entries[entries.index(first.entry) + 1 :] if "before" not in entry.case]
    found = {_way(first): first}
    with contextlib.closing(attempt.cases.wrongs(index, rest)) as wrongs:
        for wrong in islice(wrongs, _MOST_FAILURES_SEEN):
            if wrong.kind != "unchecked" and not wrong.on_second_call:
                found.setdefault(_way(wrong), wrong)
            if wrong.outcome.was_stopped or len(found) > _MOST_OTHERS:
                break
    confirmed = (
        attempt.cases.try_entry(index, wrong.entry, alone=True) for wrong in list(found.values())[1:]
    )
    return list(filter(None, confirmed))


def _way(wrong: WrongCase) -> tuple[object, ...]:
    fault = wrong.outcome.fault
    return (
        *map(str, wrong.way_of_failing()),
        fault and tuple(fault.frames[-1:]),
        wrong.mismatch and wrong.mismatch.got is None,
    )


def only_if(attempt: Attempt, index: int, smallest: WrongCase) -> str:
    """Describe a kind of input that no example shows, if all other inputs are answered rightly."""
    if attempt.question.criteria[index].timed or attempt.plan.samples:  # Each case is slow.
        return ""
    if "before" in smallest.entry.case:  # The earlier call is the cause, and the inputs below have none.
        return ""
    if smallest.entry.large:  # These run last.
        return "the input is large"
    question = attempt.question
    attempt = attempt.aided(is_hurried=True) if smallest.kind == "time" else attempt
    entries = [entry for entry in attempt.cases.key()[index] if "before" not in entry.case]
    for trait, _ in unlike_the_examples(question, [smallest.entry]):
        ordinary = [entry for entry in entries if trait not in traits_of(question, entry)]
        with contextlib.closing(attempt.cases.wrongs(index, ordinary)) as wrongs:
            if ordinary and not any(wrongs):
                return trait.text
    return ""
