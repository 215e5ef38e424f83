"""What goes to the process that runs pytest checks, and what comes back."""

from msgspec import Struct

from grader.marking.evidence.verdict import FailedCheck
from grader.protocol.requests import Plan, Probe, Program

CHECK_PROBES = (Probe("output", "prints"),)  # A check gets all that is printed.


class CheckJob(Struct):
    course: str
    spec_id: str
    seed: str
    checks: dict[int, list[str]]  # By criterion.
    plan: Plan
    program: Program
    audits: bool = False  # Fail a test that runs the reference and never the student's code.


CheckResults = dict[int, FailedCheck | None]
