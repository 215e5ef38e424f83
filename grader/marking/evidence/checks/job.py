"""What goes to the process that runs pytest checks, and what comes back."""

from msgspec import Struct, field

from grader.marking.evidence.verdict import FailedCheck
from grader.oracle.key import Control
from grader.protocol.requests import Plan, Probe, Program

CHECK_PROBES = (Probe("output", "prints"),)  # A check gets all that is printed.
CheckResults = dict[int, FailedCheck | None]  # By criterion.


class CheckJob(Struct):
    course: str
    spec_id: str
    seed: str
    checks: dict[int, list[str]]  # By criterion.
    plan: Plan
    program: Program
    audits: bool = False  # Fail a test that runs the reference and never the student's code.
    is_ordinary: bool = False  # Its files take none of our fixtures, and import the module.
    control: Control | None = None  # None for the reference, whose run gives it.


class CheckRun(Struct):
    results: CheckResults  # After a hang in an ordinary file, some criteria are still to be run.
    control: Control = field(default_factory=Control)  # As this run would give it.
