"""The key: cases with their right answers. A kit stores keys in this form."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from grader.protocol.requests import CaseData

Answer = dict[str, Any]  # What was observed, encoded, by channel; or only "raises", with an exception's name.


class Entry(Struct, omit_defaults=True):
    case: CaseData
    answers: list[Answer]  # The reference's own comes first.
    readings: list[Answer] = []  # Other ways to read the reference's, which are as right.
    draw: int | None = None  # Which run of the generator made the case; None for an example.
    large: bool = False  # Far beyond the examples, so running out of time, memory or stack costs no mark.
    once: bool = False  # The reference itself answers differently when called again.
    unrounded: bool = False  # In this criterion the reference prints floats with all their digits.
    # A contrast is an input of another criterion, added to one whose own answer never varies. One of these
    # two holds that answer. All that is judged on a contrast is whether the code gives that answer there too.
    must_not_refuse: str = ""
    must_not_answer: Answer = {}
    not_for: list[str] = []  # In a kit: the languages whose students are not marked on it.

    @property
    def is_contrast(self) -> bool:
        return bool(self.must_not_refuse or self.must_not_answer)


ProblemKey = list[list[Entry]]  # One list for each criterion.
CourseKeys = dict[str, dict[str, ProblemKey]]  # By spec, then by problem.


class Control(Struct, omit_defaults=True):
    """What a problem's checks did on the reference, by which a student's run of them is read."""

    sites: list[str] = []  # Where an object of its own was compared.
    names: list[str] = []  # What `import *` gives, as `module.name`.
    excused: list[str] = []  # Tests that were skipped, or expected to fail.
    most_uses: int = 0  # Of the code, by one test.
    suite: list[list[str]] = []  # The checks of each criterion that is run with them, in one module.


class KitKey(Struct):
    format: Literal[1]
    seed: int
    problems: dict[str, ProblemKey]
    language: str = "python"  # The reference's.
    controls: dict[str, Control] = {}  # By problem, for its public checks.


def size_of(data: Any) -> tuple[int, float]:
    """How hard an encoded input is to read: its number of parts, then how far they are from zero."""
    parts, weight, waiting = 0, 0.0, [data]
    while waiting:
        item = waiting.pop()
        parts += 1
        if type(item) is list:
            waiting += item
        elif type(item) is dict:
            waiting += [value for key, value in item.items() if key not in ("seed", "size", "type")]
        elif type(item) is str:
            parts += len(item)
            weight += sum(0 if c in "a0" else 1 + (not c.islower()) + ord(c) / 1000 for c in item)
        elif item:
            weight += abs(item) + (item < 0) / 2 + (len(repr(item)) if type(item) is float else 0)
    return parts, weight


def identity(case: CaseData) -> bytes:
    return msgspec.json.encode({part: data for part, data in case.items() if part != "seed"}, order="sorted")


def seeded(case: CaseData, seed: int) -> CaseData:
    copy = case.copy()
    copy["seed"] = seed
    return copy
