"""Define what goes to the process that runs pytest checks, and what comes back."""

from collections.abc import Callable

from msgspec import Struct, field

from grader.marking.evidence.verdict import FailedCheck
from grader.oracle.key import Control
from grader.oracle.question import Question
from grader.protocol.requests import Plan, Probe, Program
from grader.results import Marks

CHECK_PROBES = (Probe("output", "prints"),)  # A check gets all that is printed.
NEEDS_REFERENCE = "it needs the reference"
CheckResults = dict[int, FailedCheck | None]  # The key is a criterion's index.
ChecksOf = Callable[[Question], dict[int, list[str]]]  # It gives the checks of each criterion.


class TestResult(Struct):
    """This says how one test ended. `weight` and `score` are in the points of gradescope-utils."""

    purpose: str
    failure: FailedCheck | None = None
    weight: float = 0
    score: float | None = None  # The test gave this to `set_score`.
    printed: str = ""  # A test that gives part of its score often prints why.
    obstacle: str = ""

    @property
    def loses_its_criterion(self) -> bool:
        """A failure loses the whole criterion, unless the test set its own score or is a deduction."""
        return self.failure is not None and self.score is None and self.weight >= 0


class CheckRun(Struct):
    collected: list[str] = []
    results: dict[str, TestResult] = {}  # A test that can no longer change a mark may be absent.
    unimportable: dict[str, FailedCheck] = {}  # The student's code broke these test files.
    collection_error: str = ""
    # Each of these tests ended the worker. Its value selects the tests that are likely to do so too.
    stoppers: dict[str, str] = {}
    is_cut_short: bool = False  # The worker has ended, and some tests are still to be run.
    control: Control = field(default_factory=Control)  # It holds what this run has recorded.

    def failures(self) -> list[FailedCheck]:
        failed = (result.failure for result in self.results.values() if result.failure)
        return [*self.unimportable.values(), *failed]


class CheckJob(Struct):
    course: str
    spec_id: str
    seed: str
    checks: dict[int, list[str]]  # The key is a criterion's index.
    plan: Plan
    program: Program
    marks: list[Marks] = []  # There is one item for each criterion.
    test_files: list[str] = []  # These lie in the tests' working folder, and are not shared with the code.
    audits: bool = False  # Fail a test that runs the reference and never the student's code.
    takes_fixtures: bool = False  # Its files get the student's module from `submission`, not `import`.
    is_importable: bool = True  # The main file loads without a test's input or patches.
    control: Control | None = None  # It is None for the reference, whose run records it.
    alongside: list[str] = []  # These checks are run only for what they leave behind in the module.
    earlier: CheckRun = field(default_factory=CheckRun)  # This job goes on from a run that was cut short.

    def all_checks(self) -> list[str]:
        return [*(check for checks in self.checks.values() for check in checks), *self.alongside]
