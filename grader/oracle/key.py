"""A key holds cases with their right answers. A kit stores keys in this form."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from grader.protocol.prompts import Dialogue, Sample
from grader.protocol.requests import CaseData

# An answer maps each channel to what it observed, encoded, or else "raises" to an exception's name.
Answer = dict[str, Any]


class Entry(Struct, omit_defaults=True):
    case: CaseData
    answers: list[Answer]  # The reference's own comes first.
    readings: list[Answer] = []  # These are other ways to read the reference's, and are as right.
    draw: int | None = None  # This run of the generator made the case. An example has None.
    large: bool = False  # It is far beyond the examples, so running out of time or memory may be excused.
    once: bool = False  # The reference itself answers differently when called again.
    unrounded: bool = False  # In this criterion the reference prints or writes floats with all their digits.
    # A contrast is an input of another criterion, added to one whose own answer never varies. One of these
    # two holds that answer. All that is judged on a contrast is whether the code gives that answer there too.
    must_not_refuse: str = ""
    must_not_answer: Answer = {}
    not_for: list[str] = []  # In a kit, work in these languages is not marked on it.
    dialogue: Dialogue | None = (
        None  # This is the reference's run, if it is short and reads from the keyboard.
    )

    @property
    def is_contrast(self) -> bool:
        return bool(self.must_not_refuse or self.must_not_answer)

    def sample(self, channel: str) -> Sample:
        """Return what this entry shows about the answers that are printed, and about the prompts."""
        own, *others = (answer.get(channel, "") for answer in self.answers)
        # An earlier release kept some of a reference's prompts in its answer, and left them out of a reading.
        own = min([own, *(reading.get(channel, own) for reading in self.readings)], key=len)
        return Sample(self.case.get("input", ()), [own, *others], self.dialogue)


ProblemKey = list[list[Entry]]  # It has one list for each criterion.
CourseKeys = dict[str, dict[str, ProblemKey]]  # The keys are by spec, and then by problem.


class BuiltKey(Struct):
    """This is a key, with what `grade verify` needs to know about how it was built."""

    key: ProblemKey
    scarce: dict[str, str]  # This says why a criterion, by its name, has too few cases.
    smallest_tie: CaseData | None  # This is the smallest of the inputs that were left out as ties.


class Control(Struct, omit_defaults=True):
    """This records what a problem's checks did on the reference, to compare a student's run with."""

    sites: list[str] = []  # At these places an object of its own was compared.
    names: list[str] = []  # `import *` gives these, written as `module.name`.
    excused: list[str] = []  # These tests were skipped, or expected to fail.
    most_uses: int = 0  # No test used the code more often than this.
    suite: list[list[str]] = []  # These checks of each criterion run with them, in one module.
    uses_file: bool = False  # They read or ran the file, so it need not be fit to import.
    is_script: bool = False  # They ran the file by importing it, so no fault in its top level is passed over.
    tests: dict[str, str] = {}  # JUnit ran these tests, which have these display names.
    classes: list[str] = []  # This and `plain_names` are those of the `TestSuite`.
    plain_names: list[str] = []


class KitKey(Struct):
    format: Literal[1]
    seed: int
    problems: dict[str, ProblemKey]
    language: str = "python"  # The reference is written in this.
    controls: dict[str, Control] = {}  # Each problem with public checks has one.


def size_of(data: Any) -> tuple[int, float]:
    """Measure how hard an encoded input is to read: count its parts, and sum how far they are from zero."""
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
            weight += sum((1 if c.islower() else 2) + ord(c) / 1000 for c in item if c not in "a0")
        elif item:
            weight += abs(item) + (0.5 if item < 0 else 0.0) + (len(repr(item)) if type(item) is float else 0)
    return parts, weight


def identity(case: CaseData) -> bytes:
    return msgspec.json.encode({part: data for part, data in case.items() if part != "seed"}, order="sorted")


def seeded(case: CaseData, seed: int) -> CaseData:
    copy = case.copy()
    copy["seed"] = seed
    return copy
