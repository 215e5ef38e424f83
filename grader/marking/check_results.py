"""What goes to the process that runs pytest checks, and what comes back."""

from msgspec import Struct

from grader.sandbox.messages import Fault, Plan
from grader.sandbox.program import Program


class CheckJob(Struct):
    course: str
    spec_id: str
    seed: str
    checks: dict[int, list[str]]  # By criterion.
    plan: Plan
    program: Program
    audits: bool = False  # Fail a test that runs the reference and never the student's code.


class CheckFailure(Struct):
    """`kind` is check, unchecked, broken (the course's fault), lost (try again) or a fault's kind."""

    kind: str
    test: str = ""
    line: int = 0
    purpose: str = ""  # The first line of the test's docstring.
    message: str = ""
    call: str = ""
    fault: Fault | None = None


CheckResults = dict[int, CheckFailure | None]
