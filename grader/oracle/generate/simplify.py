"""Inputs that are a little simpler than a given one, and of the same kind: the boldest first."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from grader.oracle.generate.domain import Domain
from grader.oracle.generate.magnify import with_numbers_changed
from grader.oracle.generate.places import COLLECTIONS, Place
from grader.oracle.generate.shrink import lower_numbers
from grader.protocol.requests import CaseData
from grader.protocol.values import decode

_SHORT_SERIES = 8


def simpler_cases(domain: Domain, case: CaseData) -> Iterator[CaseData]:
    """Each satisfies `requires`."""
    args, calls = (
        list(map(decode, case.get("args", ()))),
        [list(map(decode, each)) for each in case.get("calls", ())],
    )
    places = domain.places.arguments
    args[: len(places)] = [place.conformed(each) for place, each in zip(places, args, strict=False)]
    trials = chain(
        (domain.trial(args, plainer) for plainer in _plainer_series(calls)),
        (domain.trial(args, fewer) for fewer in _without_some(calls)),
        (domain.trial(each, calls) for each in _simpler_arguments(domain, places, args)),
        (
            domain.trial(args, [*calls[:at], [name, *each], *calls[at + 1 :]])
            for at, (name, *values) in enumerate(calls)
            for each in _simpler_arguments(domain, domain.places.methods[name][1], values)
        ),
    )
    for trial in filter(None, trials):
        if "before" in case:
            trial.case["before"] = case["before"]
        yield trial.case


def _plainer_series(calls: list[list[Any]]) -> Iterator[list[list[Any]]]:
    """Yield bold changes to a long series, which has too many calls to work through one by one."""
    if len(calls) <= _SHORT_SERIES:
        return
    for length in lower_numbers(len(calls))[1:]:
        yield calls[:length]
    for name in dict.fromkeys(call[0] for call in calls):
        yield [call for call in calls[:-1] if call[0] != name] + calls[-1:]
        first = next(call for call in calls if call[0] == name)
        for plain in ([0 if type(value) is int else value for value in first], first):
            yield [plain if call[0] == name else call for call in calls]
    # Where the values must differ, they can at least be counted from 0.
    ranks: dict[int, int] = {}
    yield [
        [ranks.setdefault(value, len(ranks)) if type(value) is int else value for value in call]
        for call in calls
    ]


def _simpler_arguments(domain: Domain, places: list[Place], args: list[Any]) -> Iterator[list[Any]]:
    pairs = list(zip(places, args, strict=False))
    # Equal numbers, and equal lengths, must often change together.
    numbers = [each for place, value in pairs for _, each in place.walk(value) if type(each) is int]
    for old in (each for each, count in Counter(numbers).items() if count > 1):
        for new in lower_numbers(old):
            yield [_replaced(place, value, old, new) for place, value in pairs]
    lengths = [len(each) if isinstance(each, (list, str)) else 0 for each in args]
    for length in (each for each, count in Counter(lengths).items() if count > 1):
        for at in range(length):
            yield [
                each[:at] + each[at + 1 :] if size == length else each
                for each, size in zip(args, lengths, strict=True)
            ]
    for at, (place, value) in enumerate(pairs):
        yield from ([*args[:at], each, *args[at + 1 :]] for each in _simpler(domain, place, value))


def _replaced(place: Place, value: Any, old: int, new: int) -> Any:
    return with_numbers_changed(place, value, lambda number: new if number == old else number)


def _simpler(domain: Domain, stated: Place, value: Any) -> Iterator[Any]:
    place = stated.option_for(value)
    if value is not None and stated.option_for(None).type.kind == "none":
        yield None
    if place.choices or not place.fits(value):
        yield from place.choices
    elif type(value) is int:
        yield from lower_numbers(value)
    elif type(value) is float and not math.isfinite(value):
        yield 0.0
    elif type(value) is float:
        yield from (
            round(value, 0),
            round(value, 1),
            *(each + value % 1 for each in lower_numbers(int(value))),
        )
    elif isinstance(value, str):
        yield from _simpler_texts(domain, place, value)
    elif value is True:
        yield False
    else:
        yield from _simpler_containers(domain, place, value)


def _simpler_texts(domain: Domain, place: Place, text: str) -> Iterator[str]:
    kind = domain.text_kinds[place]
    if kind.is_closed and kind.is_of_kind(text) and not (place.pattern or place.alphabet):
        yield from kind.vocabulary or kind.seen
        return
    yield from map("".join, _without_some(list(text)))
    for old in dict.fromkeys(text):
        yield from (text.replace(old, new) for new in "ab0" if new not in text)


def _simpler_containers(domain: Domain, place: Place, value: Any) -> Iterator[Any]:
    parts = place.parts(value)
    items = [each for _, each in parts]
    if place.record:
        yield from (each for other, each in place.walk(value) if other is place and each is not value)
    elif place.type.kind == "dict":
        yield from map(dict, _without_some(list(value.items())))
    elif place.type.kind in COLLECTIONS:
        yield from map(place.joined, _without_some(items))
        if items and all(isinstance(row, list) for row in items):
            for at in range(len(items[0])):
                yield place.joined([row[:at] + row[at + 1 :] for row in items])
    for at, item in enumerate(items):
        child = place.children[at % len(place.children)]
        yield from (
            place.joined([*items[:at], each, *items[at + 1 :]]) for each in _simpler(domain, child, item)
        )


def _without_some(items: list[Any]) -> Iterator[list[Any]]:
    length = len(items)
    while length:
        step = 1 if length <= 2 else length
        yield from (items[:at] + items[at + length :] for at in range(0, len(items), step))
        length = 2 if length == 3 else length // 2
