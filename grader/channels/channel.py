"""Define what every channel can do. By default, a channel observes a value that the worker sends back."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from grader.course.model import Problem, Spec
from grader.course.signature import Signature
from grader.languages.language import Feedback
from grader.protocol.compare import Comparer, Mismatch
from grader.protocol.prompts import Dialogue
from grader.protocol.replies import Origin, Outcome
from grader.protocol.requests import CaseData, Plan, Probe
from grader.protocol.spelling import with_plain_scalars
from grader.protocol.tables import as_answer
from grader.protocol.values import decode, encode
from grader.reports.drawing import Notation
from grader.reports.exhibits import Exhibit, ValueContrast
from grader.reports.remarks import Remark


class Situation(NamedTuple):
    """A channel draws on these facts to describe a mismatch."""

    subject: str  # This names the function or variable as the student spells it.
    plan: Plan
    case: CaseData
    outcome: Outcome
    signature: Signature | None
    is_record: bool  # The subject is a class that is compared by its attributes.
    notation: Notation
    feedback: Feedback
    origin: Origin | None  # This statement gave the wrong value.
    dialogue: Dialogue | None = None  # This is the reference's run, if it read from the keyboard.


class Channel(ABC):
    nothing: ClassVar[Any] = None  # An empty function gives this answer.
    has_origin: ClassVar[bool] = False  # A traced run can show which statement gave the value.
    is_left_behind: ClassVar[bool] = False  # The student can look at the value, by name, after the call.

    def __init__(self, probe: Probe, comparer: Comparer, problem: Problem) -> None:
        self.probe, self.name = probe, probe.name
        self._comparer, self._problem = comparer, problem
        self.across = self  # This twin has the tolerance for work in another language.
        self._any_order = self.name in problem.any_order

    @classmethod
    @abstractmethod
    def probe_for(cls, name: str, spec: Spec, parameters: list[str]) -> Probe | None:
        """Return the probe for a name under `observe`, or None if the name does not mean this kind."""

    def capture(self, outcome: Outcome) -> Any:
        """Return what was observed, as encoded data."""
        return outcome.observed.get(self.name)

    def tidied(self, data: Any) -> Any:
        """Put an answer that a spec or a course's function states into the form that `capture` gives."""
        return encode(decode(data, as_answer))

    def relevant(self, case: CaseData, expected: Any, got: Any) -> Any:
        """Return `got` without the parts that the problem does not mark."""
        return got

    def settles(self, expected: Any) -> bool:
        """Say whether this expected value is the whole answer, so that the other channels are ignored."""
        return False

    def is_unrounded(self, data: Any) -> bool:
        """Say whether the value is text that holds floats with all their digits."""
        return False

    def compare(self, expected: Any, got: Any, unrounded: bool = False) -> Mismatch | None:
        expected, got = decode(expected), decode(got)
        difference = self._comparer.difference(expected, got, self._any_order)
        return difference and Mismatch(expected, got, difference)

    def compare_across(self, expected: Any, got: Any, unrounded: bool) -> Mismatch | None:
        """Compare where the reference and the student write in different languages."""
        mismatch = self.compare(expected, got, unrounded)
        is_text = mismatch and isinstance(expected, str) and isinstance(got, str)
        return None if is_text and with_plain_scalars(expected) == with_plain_scalars(got) else mismatch

    def compare_on(
        self, case: CaseData, expected: Any, got: Any, unrounded: bool, is_foreign: bool
    ) -> Mismatch | None:
        """Compare what the problem marks of two answers to one case."""
        compare = self.across.compare_across if is_foreign else self.compare
        return compare(expected, self.relevant(case, expected, got), unrounded)

    def essence(self, data: Any) -> Any:
        """Return data that is equal for answers which differ only in what `match` ignores."""
        return data

    def is_cut_short(self, mismatch: Mismatch) -> bool:
        """Say whether the answer is incomplete, but right as far as it goes."""
        return False

    def origin(self, mismatch: Mismatch, traced: Outcome) -> Origin | None:
        """Return the statement that gave the wrong value, if the traced run shows it."""
        return None

    @abstractmethod
    def complaint(self, mismatch: Mismatch, situation: Situation) -> Remark: ...

    def hint(self, mismatch: Mismatch, situation: Situation) -> Remark | None:
        return None

    def exhibit(self, mismatch: Mismatch, situation: Situation) -> Exhibit:
        return ValueContrast(self.name, mismatch)

    def preview(self, expected: Any, situation: Situation) -> list[Exhibit]:
        """Show the right answer, for a failure in which the student's code gave none."""
        return []
