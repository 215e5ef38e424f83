"""Why a criterion is not won, whatever the evidence."""

from typing import Literal, NamedTuple

from msgspec import Struct

from grader.oracle.judge import WrongCase
from grader.protocol.replies import Fault, VerdictKind


class FailedCheck(Struct):
    """Two kinds never become a verdict: `broken` is the course's fault, and `lost` is tried again."""

    kind: VerdictKind | Literal["broken", "lost"]
    test: str = ""
    line: int = 0
    purpose: str = ""  # The first line of the test's docstring.
    message: str = ""
    call: str = ""  # The last of the student's code that it called.
    fault: Fault | None = None
    summary: str = ""  # In place of the usual words.
    obstacle: str = ""  # What could not cross the wall, for the course's author.


class Verdict(NamedTuple):
    """A criterion that is won has None instead."""

    kind: VerdictKind
    fault: Fault | None = None
    case: WrongCase | None = None
    check: FailedCheck | None = None

    @classmethod
    def of_case(cls, wrong: WrongCase) -> "Verdict":
        return cls(wrong.kind, wrong.outcome.fault, case=wrong)

    @classmethod
    def of_check(cls, failed: FailedCheck) -> "Verdict":
        assert failed.kind != "broken" and failed.kind != "lost"
        return cls(failed.kind, failed.fault, check=failed)

    @classmethod
    def of_load(cls, fault: Fault) -> "Verdict":
        return cls.of_check(
            FailedCheck(fault.kind, purpose="your file loads", call="loading the file", fault=fault)
        )

    @property
    def is_hang(self) -> bool:
        return self.kind in ("time", "sleep")
