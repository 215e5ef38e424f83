"""The one face of a student's language."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from grader.course.course import Course
from grader.course.model import Example, Problem, Spec
from grader.course.signature import Signature
from grader.protocol.compare import Mismatch
from grader.protocol.replies import Built, Fault, TopLevel
from grader.protocol.requests import CaseData, Loading, Plan, Program
from grader.protocol.values import Record
from grader.reports.drawing import Notation
from grader.reports.remarks import Remark
from grader.submission.bundle import Bundle
from grader.submission.reader import CodeFiles
from grader.submission.work import Work

Sign = Literal[
    "unwritten",  # It is still the template's placeholder.
    "out of stack",
    "number too large",  # For a float, an index or conversion to text.
    "bad import",
    "undefined name",
    "newer version",  # The code may be right in a later version of the language than this machine has.
    "test library",  # An answer calls one of JUnit's assertions, which only the student's IDE has.
    "wrong parameters",  # The call did not fit the function.
    "wrong constructor",  # Nor the constructor.
]
Tip = Literal[
    "kept between calls",
    "shared field",
    "exit status",
    "shallow copy",
    "no return",
    "not rebound",
    "guard",
    "syntax",
    "shadow",
    "unreadable line",
    "trial lines",
    "slip",
    "missing",
]


class Launch(NamedTuple):
    """How the sandbox starts a worker.

    `entry` names a module with `warm_up()`, `prepare(job)`, called before any limit, and
    `open_session(pipe, job)`, whose result is called once the process is confined.
    """

    entry: str
    readable: list[str]  # Paths that it needs beyond the system's.
    folders: dict[str, str]  # Named folders, which the sandbox may have to give other paths.
    options: dict[str, Any]
    claims_address_space: bool  # As threads do for their stacks, without using it.
    overhead: int = 0  # Address space that a virtual machine needs beside the program's memory.
    has_machine: bool = False  # It says `Ready` again once a virtual machine has started.


class Replay(NamedTuple):
    """What a snippet needs to show a failed case again."""

    plan: Plan
    case: CaseData
    parameters: list[str]
    method_calls: list[str]
    spelled: Callable[[str], str]  # From the spec's name to the student's.
    owner: Callable[[str], str]  # And to the class that holds it, if any.
    absent_classes: list[str]
    left_behind: str | None  # The variable or parameter to look at afterwards.
    mismatch: Mismatch | None
    twice: bool
    expected_errors: list[str | None]  # For each method call, the exception that it should raise.


class Limits(NamedTuple):
    """What one problem's types can hold."""

    largest_step: int | None  # Of a whole number on the way to the answer.
    holds_input: Callable[[CaseData], bool]
    holds_answer: Callable[[dict[str, Any]], bool]
    leaves_room: Callable[[CaseData, dict[str, Any]], bool]  # For sums and products of its numbers.


class Guards(NamedTuple):
    """How to rewrite a reference. By default it raises `Unportable` where it rounds a half."""

    largest: int | None = None  # It does so too at a whole number beyond this.
    pushes: tuple[
        int, ...
    ] = ()  # Instead, floats at the edge of a rounding go down (-1) or up (1), by turns.
    exact_halves: bool = False  # Even these are pushed.
    turns_ties: bool = False  # Instead, it counts its ties, and turns as many as the plan says.


DRAFT_MARKS = 4  # For each problem, until its author decides.


class Draft(NamedTuple):
    """A spec made from a solution."""

    text: str
    to_do: list[str]


class Language(Notation, CodeFiles, Protocol):
    name: str
    title: str
    constructor_name: str  # As a stack frame has it.

    def for_spec(self, spec_id: str, spec: Spec) -> "Language":
        """The same language, speaking in the names and types that it gives this spec."""

    def for_program(self, program: Program) -> "Language": ...

    # Finding and running work.

    def file_name(self, module: str) -> str: ...

    def locate(self, bundle: Bundle, course: Course, spec_id: str, is_sole: bool) -> Work:
        """Raises NotFound. `is_sole` if no other spec is being marked."""

    def gather(self, files: dict[str, bytes], path: str, text: str) -> Work: ...

    def definition_line(self, source: str, names: list[str]) -> int:
        """Counted from 0, and found without running anything."""

    def program(self, course: Course, spec_id: str, work: Work) -> Program: ...

    def launch(self, program: Program) -> Launch: ...

    def compiler(self) -> Launch | None:
        """The worker that answers `Build`, if the language has one."""

    def runtime(self) -> str:
        """Name what would run it here, such as `JDK 17.0.15`. Empty if it is the grader's own or absent."""

    def absent_packages(self, program: Program) -> list[str]: ...

    def other_loadings(self, program: Program, top_level: TopLevel) -> list[Loading] | None:
        """Its second chances. None where a file runs from the top, which `marking/chances.py` knows about."""

    def loading_helps(self, loading: Loading, plan: Plan) -> bool: ...

    # What it cannot hold or do.

    def limits_for(self, plan: Plan) -> Limits | None:
        """None if it holds every value."""

    def unsupported(self, spec: Spec) -> dict[str, str]:
        """By problem, a feature of the spec with which it cannot be marked in this language."""

    def untyped(self, spec: Spec) -> list[str]:
        """The spec's names for which it needs a type and has none."""

    # Its words.

    def signs(self, fault: Fault) -> set[Sign]: ...

    def cause_name(self, fault: Fault) -> str:
        """The error that was raised, or the call that exited. Never a name of the student's making."""

    def advice(self, fault: Fault, in_program: bool) -> Remark | None: ...

    def tip(self, tip: Tip, **facts: object) -> Remark: ...

    def built_in_methods(self, ban: str) -> list[str]:
        """The dotted names by which a banned `.method` is reached without an object."""

    def snippet(self, replay: Replay) -> str:
        """Code to paste into the file. Empty where there is none."""

    def restated(self, spec: Spec) -> Spec:
        """With its texts, hints and bans in this language's terms."""

    def declared(self, signature: Signature, owner: str = "") -> str: ...

    def template(self, spec_id: str, spec: Spec) -> str: ...

    def starter(self, spec_id: str, spec: Spec) -> tuple[str, str]:
        """The name and the text of the file that holds the template."""

    def given_code(self, spec: Spec) -> str: ...

    def limits_text(self, spec: Spec) -> str: ...

    def example_lines(
        self, spec_id: str, problem_id: str, problem: Problem, example: Example
    ) -> list[str]: ...

    # As the language of a reference.

    def source_of(self, path: str, data: bytes) -> str: ...

    def constants(self, problem: Problem, work: Work) -> tuple[list[float], list[str]]:
        """The numbers and texts in a compiled reference's answer to a problem."""

    def guarded(self, program: Program, built: Built | None, guards: Guards) -> Program | None:
        """Rewrite a reference. Return None if it has no such step."""

    def draft_spec(self, spec_id: str, sources: dict[str, bytes]) -> Draft: ...


class CourseLanguage(Language, Protocol):
    """What only the language of a course's generators and checks need do."""

    def contents(self, bundle: Bundle, expects_python: bool = True) -> str:
        """What was handed in, and what is wrong with any file that cannot be marked."""

    def is_known(self, name: str, spec: Spec) -> bool:
        """Whether a ban on it could ever apply."""

    def draft_suite(self, solution: Path, tests: list[Path], module: str, data: dict[str, bytes]) -> Draft:
        """Draft a spec from a solution and its tests, which import it as `module` and may read `data`."""

    def examples_alone(self, solution: Path) -> str:
        """A solution's docstrings without its code."""

    def module_name(self, path: str) -> str: ...

    def as_input(self, value: Any) -> Any:
        """What a generator made, as data or a `Call`; else an `Opaque`."""

    def to_plain(self, value: Any) -> Any: ...

    def overwrite(self, target: Any, source: Any) -> None: ...

    def from_record(self, record: Record) -> Any:
        """A package's value, if that is what a worker's record holds."""
