"""Make a small input large without changing which of its parts are equal.

Java's `==` on boxed numbers, and Python's `is`, are right up to 127 or 256 and wrong beyond. Random large
numbers are seldom equal, and random counts are seldom so high.
"""

from collections.abc import Callable
from random import Random
from typing import Any

from grader.oracle.generate.domain import Domain, Trial
from grader.oracle.generate.places import Place

_PAST_EVERY_CACHE = 260
_MOST_TO_REPEAT = 4


def with_large_numbers(domain: Domain, args: list[Any], rng: Random) -> Trial | None:
    """Shift or scale the numbers of an input in which some are equal."""
    pairs = list(zip(domain.places.arguments, args, strict=False))
    numbers = [value for place, arg in pairs for _, value in place.walk(arg) if type(value) is int]
    if len(set(numbers)) == len(numbers):
        return None
    shifts = rng.random() < 0.6

    def change(number: int) -> int:
        return number + _PAST_EVERY_CACHE + 40 if shifts else number * _PAST_EVERY_CACHE

    # A number beside a collection may be a value to look for, which must change too, or else a count.
    keeps_loose_numbers = rng.random() < 0.3
    changed = [
        arg if keeps_loose_numbers and type(arg) is int else with_numbers_changed(place, arg, change)
        for place, arg in pairs
    ]
    return domain.trial(changed, [])


def with_large_counts(domain: Domain, args: list[Any], rng: Random) -> Trial | None:
    """Repeat each short text or flat list, so that whatever is counted in it passes 256."""

    def can_repeat(place: Place, value: Any) -> bool:
        is_flat_list = isinstance(value, list) and all(isinstance(item, (int, str)) for item in value)
        return (is_flat_list or domain.is_free_text(place)) and 0 < len(value) <= _MOST_TO_REPEAT

    pairs = list(zip(domain.places.arguments, args, strict=False))
    sized = [pair for pair in pairs if isinstance(pair[1], (list, str))]
    if not sized or not all(can_repeat(*pair) for pair in sized):
        return None
    return domain.trial(
        [arg * _PAST_EVERY_CACHE if isinstance(arg, (list, str)) else arg for arg in args], []
    )


def with_numbers_changed(place: Place, value: Any, change: Callable[[int], int]) -> Any:
    place = place.option_for(value)
    if parts := place.parts(value):
        return place.joined([with_numbers_changed(*part, change) for part in parts])
    return change(value) if type(value) is int and not place.choices else value
