"""Recognise kinds of input that a handout often excludes, and that an author often forgets to."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from grader.oracle.key import Entry
from grader.oracle.question import Question
from grader.protocol.values import decode
from grader.reports.drawing import raised_by


class Trait(NamedTuple):
    text: str  # An example is "`items` is empty".
    requires: str  # This condition would exclude it.
    names: tuple[str, ...]  # It is about these parameters, or about this method.
    is_doubtful: bool  # It deserves a warning if no example has it.


def traits_of(question: Question, entry: Entry) -> list[Trait]:
    args = list(zip(question.parameters, map(decode, entry.case.get("args", ())), strict=False))
    traits = [
        Trait(f"`{name}` {text}", requires.replace("$", name), (name,), is_doubtful)
        for name, value in args
        for text, requires, is_doubtful in _of_value(value)
    ]
    traits += dict.fromkeys(_of_calls(question, entry))
    for (first, one), (second, other) in combinations(args, 2):
        if isinstance(one, (list, tuple, str)) and type(one) is type(other) and len(one) != len(other):
            traits.append(
                Trait(
                    f"`{first}` and `{second}` differ in length",
                    f"len({first}) == len({second})",
                    (first, second),
                    True,
                )
            )
    return traits


def unlike_the_examples(question: Question, entries: Iterable[Entry]) -> list[tuple[Trait, Entry]]:
    """Return each trait that no example has, with the first entry that has it."""
    examples = (Entry(example.case(), []) for example in question.problem.all_examples())
    known = {trait for example in examples for trait in traits_of(question, example)}
    found: dict[Trait, Entry] = {}
    for entry in entries:
        for trait in traits_of(question, entry):
            if trait not in known:
                found.setdefault(trait, entry)
    return list(found.items())


def _of_calls(question: Question, entry: Entry) -> Iterator[Trait]:
    """Pass over a call that raises one of the spec's exceptions, since the handout speaks of that."""
    methods = {method.name: method for method in question.problem.called_methods()}
    if not (methods and (calls := entry.case.get("calls"))):
        return
    results = decode(entry.answers[0].get("returns")) if entry.answers else None
    refused = {at for at, result in enumerate(results) if raised_by(result)} if type(results) is list else ()
    for name, *args in (call for at, call in enumerate(calls) if at not in refused):
        for at, (parameter, data) in enumerate(zip(methods[name].parameters, args, strict=False), 1):
            chosen = f"call[0] == '{name}'" + (
                f" and len(call) > {at}" if at > methods[name].required else ""
            )
            for text, requires, is_doubtful in _of_value(decode(data)):
                condition = f"all({requires.replace('$', f'call[{at}]')} for call in calls if {chosen})"
                yield Trait(f"`{parameter.name}` of `{name}` {text}", condition, (name,), is_doubtful)


def _of_value(value: Any) -> Iterator[tuple[str, str, bool]]:
    """`$` stands for the parameter."""
    if type(value) in (int, float):
        if value < 0:
            yield "is negative", "$ >= 0", True
        elif value == 0:
            yield "is 0", "$ != 0", False
    elif isinstance(value, (str, list, tuple, set, frozenset, dict)) and not value:
        yield "is empty", "len($) > 0", True
    elif isinstance(value, str):
        yield from _of_text(value)
    elif isinstance(value, list):
        yield from _of_list(value)


def _of_text(text: str) -> Iterator[tuple[str, str, bool]]:
    if not text.isprintable():
        yield "has a tab or a line end", "$.isprintable()", True
    if "  " in text or text != text.strip(" "):
        yield "has spare spaces", "$ == ' '.join($.split())", False
    if text != text.lower():
        yield "has capital letters", "$ == $.lower()", False
    if any(not (letter.isalpha() or letter.isspace()) for letter in text):
        yield "has digits or punctuation", "all(c.isalpha() or c == ' ' for c in $)", False


def _of_list(items: list[Any]) -> Iterator[tuple[str, str, bool]]:
    if all(type(item) in (int, float) for item in items):
        if min(items) < 0:
            yield "holds a negative number", "all(x >= 0 for x in $)", True
        if items != sorted(items):
            yield "is not sorted", "$ == sorted($)", False
        if len(set(items)) < len(items):
            yield "holds a number twice", "len(set($)) == len($)", False
    elif all(isinstance(item, (str, list)) for item in items):
        if not all(items):
            yield "holds an empty item", "all(len(x) > 0 for x in $)", True
        if isinstance(items[0], list) and len(set(map(len, items))) > 1:
            yield "has rows of different lengths", "all(len(row) == len($[0]) for row in $)", True
