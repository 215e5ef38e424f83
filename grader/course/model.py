"""The keys of a spec and of course.yaml. docs/spec.md describes each."""

import re
from typing import Annotated, Any, Literal, cast, get_args

from msgspec import UNSET, Meta, Struct, field

from grader.course.signature import Parameter, Signature, parse_signature
from grader.protocol.limits import MAX_TIMES
from grader.protocol.requests import CaseData
from grader.protocol.values import Case, encode
from grader.results import Level, Marks, total

MarkCount = Annotated[int, Meta(ge=0, le=100_000)] | Annotated[float, Meta(ge=0, le=100_000)]
Seconds = Annotated[float, Meta(ge=0.01, le=600)]
CaseCount = Annotated[int, Meta(ge=1, le=10_000)]
Value = Annotated[Any, Meta(description="Any YAML value, or !python 'a literal'")]  # Held encoded.

Where = tuple[Any, ...]  # The keys and indexes that lead to a place in a spec.

Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]  # On Gradescope.
VISIBILITIES: tuple[Visibility, ...] = get_args(Visibility)

DEFAULT_CASES = 150
_RANDOM_CASES = 6  # Each is thousands of calls.
DEFAULT_TOLERANCE = 1e-9
SINGLE_PRECISION_TOLERANCE = 1e-5
_FINEST_IN_SINGLE_PRECISION = 1e-6


class Keys(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Example(Keys):
    args: list[Value] = []
    set: dict[str, Value] = {}
    input: str | list[str] = []
    calls: list[list[Value]] = []
    times: Annotated[int, Meta(ge=1, le=MAX_TIMES)] = 1
    argv: list[str] = []
    files: dict[str, str] = {}
    returns: Value = UNSET
    prints: str | None = None
    leaves: dict[str, Value] = {}
    raises: str | None = None
    status: int | None = None
    writes: dict[str, str] | None = None

    def case(self) -> CaseData:
        typed = Case(input=self.input).input
        parts = {"args": self.args, "set": self.set, "input": typed, "calls": self.calls}
        return without_blanks(
            parts | {"times": self.times > 1 and self.times, "argv": self.argv, "files": self.files}
        )

    def answer(self) -> dict[str, Any]:
        writes = None if self.writes is None else encode(self.writes)
        stated = {"prints": self.prints, "raises": self.raises, "status": self.status, "writes": writes}
        answer = {aspect: value for aspect, value in stated.items() if value is not None} | self.leaves
        return answer | ({} if self.returns is UNSET else {"returns": self.returns})


class Evidence(Keys):
    """How a criterion is judged. A problem's own values are the defaults of its criteria."""

    examples: list[Example] = []
    generator: str | None = None
    cases: CaseCount | None = None
    answers: str | None = None
    accept: str | None = None
    checks: list[str] = []
    requires: str | None = None
    requires_text: str = ""
    timed: bool = False
    fails_on: list[str] = []
    number: str = ""
    visibility: Visibility | None = None


class Criterion(Evidence, kw_only=True):
    name: str
    marks: MarkCount


class Problem(Evidence, kw_only=True):
    marks: MarkCount
    text: str = ""
    signature: str | list[str] = []
    methods: list[str] = []
    extends: str = ""
    inputs: str = ""
    run: str = ""
    random: bool = False
    passes_on: list[str] = []
    program: bool = False
    manual: bool = False
    criteria: list[Criterion] = []
    observe: list[str] = []
    raises: list[str] = []
    keeps_arguments: bool = False
    any_value: list[Literal["status", "title", "x_label", "y_label"]] = []
    exact_sequences: bool = False
    unmarked: list[Literal["files", "exit_message"]] = []
    any_order: list[str] = []
    tolerance: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_TOLERANCE
    uses: list[str] = []
    replace: dict[str, str] = {}
    forbid: list[str] = []
    needs: list[str] = []
    mistakes: dict[str, str] = {}

    def signatures(self) -> list[Signature]:
        texts = [self.signature] if isinstance(self.signature, str) else self.signature
        return [parse_signature(text) for text in texts]

    def called(self) -> Signature | None:
        """What a case's arguments are for: the problem's `inputs`, or else its first signature."""
        if self.inputs or self.run:
            return parse_signature(f"run({self.inputs})")
        return next(iter(self.signatures()), None)

    def called_methods(self) -> list[Signature]:
        """With `run`, `methods` only says what the class must have."""
        return [] if self.inputs or self.run else list(map(parse_signature, self.methods))

    def parameters(self) -> list[Parameter]:
        return called.parameters if (called := self.called()) else []

    def all_examples(self) -> list[Example]:
        return self.examples + [example for criterion in self.criteria for example in criterion.examples]

    def observed(self) -> list[str]:
        if self.observe:
            return self.observe
        stated = [
            aspect for example in self.all_examples() for aspect in example.answer() if aspect != "raises"
        ]
        called = self.called()
        is_silent = self.program or (called and called.is_procedure and not self.methods)
        default = ["returns"] if not is_silent else [] if stated else ["prints"]
        return list(dict.fromkeys(default + stated))

    def expected_errors(self) -> list[str]:
        stated = [example.raises for example in self.all_examples() if example.raises]
        return list(dict.fromkeys(self.raises + stated))

    def has_cases(self) -> bool:
        """Whether any of it is marked on inputs."""
        return not (self.manual or self.passes_on or all(each.checks for each in self.resolved_criteria()))

    def resolved_criteria(self) -> list[Criterion]:
        """With defaults filled in. The problem's examples join the first criterion that has cases."""
        resolved = []
        examples = self.examples
        for each in self.criteria or [Criterion(name="", marks=self.marks)]:
            checks = each.checks or ([] if each.generator else self.checks)
            generator = each.generator or self.generator
            conditions = [f"({text.strip()}\n)" for text in (self.requires, each.requires) if text]
            resolved.append(
                Criterion(
                    name=each.name,
                    marks=each.marks,
                    examples=each.examples + ([] if checks else examples),
                    generator=None if checks else generator,
                    cases=each.cases or self.cases or (_RANDOM_CASES if self.random else DEFAULT_CASES),
                    timed=each.timed or self.timed,
                    fails_on=each.fails_on or self.fails_on,
                    answers=each.answers or self.answers,
                    accept=each.accept or self.accept,
                    checks=checks,
                    requires=" and ".join(conditions) or None,
                    number=each.number,
                    visibility=each.visibility,
                )
            )
            examples = examples if checks else []
        return resolved


class Dialect(Keys):
    """What differs in a typed language from that which is derived. All is keyed by the spec's own names."""

    holder: str = field(name="class", default="")
    declare: dict[str, str] = {}
    text: str = ""
    texts: dict[str, str] = {}
    run: dict[str, str] = {}
    given: str = ""
    replace: dict[str, str] = {}
    forbid: dict[str, list[str]] = {}
    mistakes: dict[str, str] = {}


class Spec(Keys, kw_only=True):
    format: Literal[1]
    problems: Annotated[dict[str, Problem], Meta(min_length=1)]
    title: str = ""
    text: str = ""
    given: str = ""
    notebook: bool = False
    files: list[str] = []
    public: list[str] = []
    hand_in: dict[str, list[str]] = {}
    variables: dict[str, Value] = {}
    records: list[str] = []
    symbols: dict[int, str] = {}
    packages: list[str] = []
    time_limit: Seconds = 2.0
    memory_limit: Annotated[int, Meta(ge=32, le=65_536)] = 512
    equivalent: dict[str, str] = {}
    languages: list[Literal["python", "java"]] = field(default_factory=lambda: ["python"])
    java: Dialect = field(default_factory=Dialect)

    @property
    def marks(self) -> Marks:
        return total(problem.marks for problem in self.problems.values())

    def asked_names(self) -> set[str]:
        """The functions, classes and variables that its problems ask for."""
        return {each.name for problem in self.problems.values() for each in problem.signatures()}

    def all_examples(self) -> list[Example]:
        return [each for problem in self.problems.values() for each in problem.all_examples()]

    def record_signatures(self) -> dict[str, Signature]:
        return {each.name: each for each in map(parse_signature, self.records)}

    def record_fields(self) -> dict[str, dict[str, Any]]:
        """Each record's fields, with their defaults encoded."""
        return {
            name: {p.name: encode(p.default_value()) for p in record.parameters}
            for name, record in self.record_signatures().items()
        }

    def subject_of(self, problem: Problem) -> str:
        """The function or class that a problem is about."""
        names = self.asked_names()
        mentioned = (word for word in re.findall(r"\w+", problem.run) if word in names)
        return next((each.name for each in problem.signatures()), None) or next(mentioned, "")

    def tolerance_of(self, problem: Problem, involves_java: bool) -> float:
        """Return a wider tolerance where an answer passes through Java's `float`, which has seven digits."""
        if not involves_java or problem.tolerance >= _FINEST_IN_SINGLE_PRECISION:
            return problem.tolerance
        words = re.findall(r"\w+", " ".join([problem.run, *(each.text for each in problem.signatures())]))
        helpers = (name for used in problem.uses for name in self.names_behind(used))
        names = {*words, *helpers, *self.variables}
        declared = (text for key, text in self.java.declare.items() if key.partition(".")[0] in names)
        is_single = any(re.search(r"\b[fF]loat\b", text) for text in declared)
        return SINGLE_PRECISION_TOLERANCE if is_single else problem.tolerance

    def names_behind(self, used: str) -> list[str]:
        """The functions or classes meant by one entry of `uses`."""
        return [each.name for each in self.problems[used].signatures()] if used in self.problems else [used]


class Assignment(Keys):
    title: str = ""
    sections: list[str] = []
    one_of: list[str] = []


class Settings(Keys, kw_only=True):
    format: Literal[1]
    title: str = ""
    feedback: Level = "full"
    lenient: bool = True
    assignments: dict[str, Assignment] = {}


class Samples(Keys, kw_only=True):
    format: Literal[1]
    samples: dict[str, dict[str, str | MarkCount]]


def without_blanks(case: dict[str, Any]) -> CaseData:
    return cast(CaseData, {key: value for key, value in case.items() if value})


def evidence_of(problem: Problem, where: Where) -> list[tuple[Problem | Criterion, Where]]:
    return [(problem, where), *((each, (*where, "criteria", n)) for n, each in enumerate(problem.criteria))]


def typed_lines(args: list[Any]) -> list[str]:
    """How a whole program is given its `inputs`."""
    return [" ".join(map(str, each)) if isinstance(each, (list, tuple)) else str(each) for each in args]
