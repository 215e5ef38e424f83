"""A `Language` is a record of small parts, one for each job that the grader needs done in that language.

In a language's folder, each part is in the file of its name, which is imported when the part is first used.
A part that needs no state is just that module.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from grader.course.course import Course
from grader.course.keys import Example
from grader.course.model import Problem, Spec
from grader.course.signature import Signature
from grader.protocol.compare import Mismatch
from grader.protocol.replies import Built, Definition, Fault, TopLevel
from grader.protocol.requests import CaseData, Loading, Plan, Program, TestSuite
from grader.reports.drawing import Notation
from grader.reports.remarks import Remark
from grader.submission.bundle import Bundle
from grader.submission.reader import CodeFiles
from grader.submission.work import Work

Sign = Literal[
    "unwritten",  # It is still the template's placeholder.
    "out of stack",
    "number too large",  # It overflowed a float, an index or a conversion to text.
    "bad import",
    "failed assertion",
    "undefined name",
    "newer version",  # The code may be right in a later version of the language than this machine has.
    "test library",  # An answer calls one of JUnit's assertions, which only the student's IDE has.
    "wrong parameters",  # The call did not fit the function.
    "wrong constructor",  # The call did not fit the constructor.
]
# A load can meet code that fails, or be stopped by a statement that asks for input or never ends.
LoadTrouble = Literal["", "failed", "stopped"]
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
    "lint finding",
    "missing",
]


class Launch(NamedTuple):
    """A `Launch` tells the sandbox how to start a worker.

    `entry` names a module with `warm_up()`, `prepare(job)`, called before any limit, and
    `open_session(pipe, job)`, whose result is called once the process is confined.
    """

    entry: str
    readable: list[str]  # It needs these paths beyond the system's.
    folders: dict[str, str]  # The sandbox may have to give these named folders other paths.
    options: dict[str, Any]
    claims_address_space: bool  # It reserves more than it uses, as threads do for their stacks.
    overhead: int = 0  # A virtual machine needs this much address space beside the program's memory.
    has_machine: bool = False  # It says `Ready` again once a virtual machine has started.


class Replay(NamedTuple):
    """A `Replay` holds what a snippet needs to show a failed case again."""

    plan: Plan
    case: CaseData
    parameters: list[str]
    method_calls: list[str]
    spelled: Callable[[str], str]  # This gives the student's spelling of a name in the spec.
    owner: Callable[[str], str]  # This gives the class that holds such a name, if any.
    absent_classes: list[str]
    left_behind: str | None  # The snippet prints this variable or parameter afterwards.
    mismatch: Mismatch | None
    twice: bool
    expected_errors: list[str | None]  # Each method call should raise the exception listed for it.


class Limits(NamedTuple):
    """`Limits` tell which values one problem's types can hold."""

    largest_step: int | None  # No whole number on the way to the answer may exceed this.
    holds_input: Callable[[CaseData], bool]
    holds_answer: Callable[[dict[str, Any]], bool]
    leaves_room: Callable[[CaseData, dict[str, Any]], bool]  # Sums and products of its numbers fit.


class Breach(NamedTuple):
    """A `Breach` is a place where a class is not declared as the handout demands."""

    kind: Literal["interface", "base", "field", "generic"]
    name: str  # This is the field, or what the class should implement, extend or be.
    file: str
    line: int


class Guards(NamedTuple):
    """`Guards` say how to rewrite a reference. By default it raises `Unportable` where it rounds a half."""

    largest: int | None = None  # It does so too at a whole number beyond this.
    # If these are given, floats at the edge of a rounding instead go down (-1) or up (1), by turns.
    pushes: tuple[int, ...] = ()
    exact_halves: bool = False  # Even exact halves are pushed.
    turns_ties: bool = False  # Instead, it counts its ties, and turns as many as the plan says.


DRAFT_MARKS = 4  # Each problem is worth this until its author decides.


class Draft(NamedTuple):
    """A `Draft` is the text of a spec that was made from a solution, with what its author must still do."""

    text: str
    to_do: list[str]


class CourseDraft(NamedTuple):
    spec_id: str
    draft: Draft
    files: dict[str, bytes]  # These are all that it needs beside the spec, by their paths in the course.


class Solution(NamedTuple):
    """A `Solution` says what a solution's source shows of its nature, before anything is run."""

    header: list[str]  # A spec that marks it as a whole program begins with these lines.
    is_runnable: bool  # It does something when it is run as a program.
    has_functions: bool  # It has a function or a class to mark, besides `main`.
    returns_values: bool  # One of those gives a result.
    reads_input: bool
    reads_arguments: bool
    unsupported: list[str]  # It uses these libraries, which need a window, a terminal or the network.


class Finder(Protocol):
    """This part finds the work in a submission. It runs nothing."""

    def locate(self, bundle: Bundle, course: Course, spec_id: str, is_sole: bool) -> Work:
        """Return the work for a spec, or raise `NotFound`. `is_sole` means that no other spec is marked."""

    def gather(self, files: dict[str, bytes], path: str, text: str) -> Work:
        """Return the work whose main file is `path`, with those of `files` that it needs."""

    def source_of(self, path: str, data: bytes) -> str:
        """Return the code in a file. Raise `ValueError`, with the reason, if it holds none."""

    def definition_line(self, source: str, names: list[str]) -> int:
        """Return the first line that defines one of the spec's names, counted from 0."""


class Toolchain(Protocol):
    """This part says how work is built and run, and what the faults of a run mean."""

    def program(self, course: Course, spec_id: str, work: Work) -> Program:
        """Return what a worker must be sent to run the work."""

    def launch(self, program: Program) -> Launch:
        """Say how to start a worker for the program."""

    def compiler(self, program: Program | None = None) -> Launch | None:
        """Say how to start the worker that answers `Build`, if the language has one."""

    def runtime(self) -> str:
        """Name what would run the code here, such as `JDK 17.0.15`, unless it is absent or our own Python."""

    def absent_packages(self, program: Program) -> list[str]:
        """List the packages that the program may import and this machine lacks."""

    def other_loadings(
        self,
        program: Program,
        top_level: TopLevel,
        lenient: bool,
        trouble_in: Callable[[Loading], LoadTrouble],
    ) -> Iterator[Loading]:
        """Yield the other ways to load a program that has failed, from the most faithful to the least.

        `trouble_in` tells how the program's own loading went, or one that was yielded earlier.
        """

    def loading_helps(self, loading: Loading, plan: Plan) -> bool:
        """Return whether one of those loadings is worth trying for a problem."""

    def signs(self, fault: Fault) -> set[Sign]:
        """Classify a fault in terms that all languages share."""


class Translation(Protocol):
    """A spec is written in Python's terms. This part says how much of it carries over to the language."""

    def restated(self, spec: Spec) -> Spec:
        """Return the spec with its texts, hints and bans in this language's terms."""

    def built_in_methods(self, ban: str) -> list[str]:
        """Return the dotted names by which code reaches a banned `.method` without an object."""

    def misdeclared(
        self, problem: Problem, definition_of: Callable[[str], Definition | None]
    ) -> Breach | None:
        """Return how the problem's class breaks a rule about its declaration, such as `private_fields`."""

    def limits_for(self, plan: Plan) -> Limits | None:
        """Return what a problem's types can hold, or None if they hold every value."""

    def unsupported(self, spec: Spec) -> dict[str, str]:
        """Map each problem that cannot be marked in this language to the reason."""

    def unknown_names(self, course: Course, spec_id: str) -> Iterator[str]:
        """Describe each name under `forbid` or `needs` that matches nothing in this language."""

    def untyped(self, spec: Spec) -> list[str]:
        """List the spec's names for which the language needs a type and has none."""


class Feedback(Protocol):
    """This part explains a failure in the language's own terms."""

    def cause_name(self, fault: Fault) -> str:
        """Name the error that was raised or the call that exited, but never by a name that a student made."""

    def is_constructor(self, function: str) -> bool:
        """Return whether a stack frame of this name is a constructor's."""

    def advice(self, fault: Fault, in_program: bool) -> Remark | None:
        """Say what usually causes such a fault."""

    def tip(self, tip: Tip, **facts: object) -> Remark:
        """Word a piece of advice that differs between languages."""

    def snippet(self, replay: Replay) -> str:
        """Return code that a student can paste into their file to see the failure, or "" if there is none."""


class Templates(Protocol):
    """This part writes the code that a student is given: the template, and what the handout quotes."""

    def template(self, spec_id: str, spec: Spec) -> dict[str, str]:
        """Return the sources that a student starts from, by name. The main one comes first."""

    def starter(self, spec_id: str, spec: Spec) -> dict[str, str]:
        """Return the files that hold the template, which may be a notebook."""

    def is_untouched(self, spec_id: str, spec: Spec, sources: list[str]) -> bool:
        """Tell whether these sources, of which the main one comes first, are still the template."""

    def declared(self, signature: Signature, owner: str = "") -> str:
        """Return the declaration of a function, a class, or a member of the class `owner`."""

    def given_code(self, spec: Spec) -> str:
        """Return the code that the template has ready written."""

    def limits_text(self, spec: Spec) -> str:
        """State the limits on time, memory and libraries."""

    def example_lines(self, spec_id: str, problem_id: str, problem: Problem, example: Example) -> list[str]:
        """Show an example as a session at the language's prompt."""


class Reference(Protocol):
    """This part serves a reference solution that is written in the language."""

    def locate(self, course: Course, spec_id: str) -> Work:
        """Return the course's reference for a spec, or raise `NotFound`."""

    def program(self, course: Course, spec_id: str, work: Work) -> Program:
        """Return what the reference's workers are sent."""

    def python_source(self, work: Work) -> str:
        """Return the source for the grader to parse and mutate itself, or "" if a compiler does that."""

    def constants(self, problem: Problem, work: Work) -> tuple[list[float], list[str]]:
        """Return the numbers and texts in the answer to a problem, where there is no `python_source`."""

    def guarded(self, program: Program, built: Built | None, guards: Guards) -> Program | None:
        """Rewrite the reference as `guards` says. Return None if that would change nothing."""


class Drafter(Protocol):
    """This part drafts a course from a solution, for `grade init`."""

    def names(self, stem: str, work: Work) -> tuple[str, str]:
        """Return the spec's id and the name of the reference's main file, for a solution's file name."""

    def read_project(self, files: dict[str, bytes]) -> tuple[str, dict[str, bytes]] | None:
        """Return the spec's id and the sources, the main one first, of a solution that is a set of classes.

        Return None if the files hold none. Raise `ValueError`, with the reason, if they cannot be one.
        """

    def read_solution(self, spec_id: str, sources: dict[str, bytes]) -> Solution:
        """Raise `ValueError`, with the reason, if the solution is not valid code."""

    def draft_spec(self, spec_id: str, sources: dict[str, bytes]) -> Draft:
        """Draft a problem for each function and class. Raise `ValueError`, with the reason, if that fails."""

    def libraries_beside(self, solution: Path, sources: dict[str, bytes]) -> dict[str, bytes]:
        """Return the libraries near a solution that it uses, by their file names."""

    def workflow_steps(self) -> str:
        """Return the steps of a GitHub workflow that install the language's tools."""


class TestFramework(Protocol):
    """This part serves tests that are written in the language, and so run beside the code in its worker."""

    def classes_of(self, sources: dict[str, str]) -> list[str]:
        """List the top-level classes by their full names."""

    def tests_among(self, sources: dict[str, str], classes: list[str]) -> dict[str, str]:
        """Return a student's own tests of these classes, without any copy of the classes themselves."""

    def with_suite(self, program: Program, suite: TestSuite) -> Program:
        """Return the program as it is compiled with the tests."""

    def sources_to_read(self, program: Program, suite: TestSuite) -> dict[str, str]:
        """Return the program's sources as `Program.files`, if the tests may open them."""

    def require_libraries(self, program: Program, tests: dict[str, str]) -> None:
        """Raise `GraderError`, with advice, if the spec's libraries lack what these tests need."""

    def draft_course(self, given: list[Path]) -> CourseDraft | None:
        """Draft a course from these files and folders, if they hold such tests. It may raise `ValueError`."""


class Language(Protocol):
    name: str
    title: str
    files: CodeFiles
    shares_objects_with_checks: bool  # A pytest check can pass its own functions and objects to the code.
    stands_in_across_sections: bool  # The reference can stand in for a function of another section.
    uses_answer_tables: bool  # Its worker can record a stand-in's answers, and look calls up in that record.
    runs_known_mistakes: bool  # A course's known mistakes can patch a reference in this language.

    def file_name(self, spec_id: str, spec: Spec) -> str:
        """Return the name of the file that a student should hand in."""

    def for_spec(self, spec_id: str, spec: Spec) -> "Language":
        """Return the same language, with parts that use the names and types that it gives this spec."""

    def for_program(self, program: Program) -> "Language":
        """Do the same for the spec that a program answers."""

    @property
    def finder(self) -> Finder: ...

    @property
    def toolchain(self) -> Toolchain: ...

    @property
    def translation(self) -> Translation: ...

    @property
    def notation(self) -> Notation: ...

    @property
    def feedback(self) -> Feedback: ...

    @property
    def templates(self) -> Templates: ...

    @property
    def reference(self) -> Reference: ...

    @property
    def test_framework(self) -> TestFramework | None: ...

    @property
    def drafter(self) -> Drafter: ...
