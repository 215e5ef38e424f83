"""These structs hold a spec and course.yaml, and work out what follows from their keys.

The docstring of a struct appears in the editors' JSON Schema, so most of these structs have comments.
"""
# ruff: noqa: RUF012 (ruff cannot see that `Keys` is a Struct, which copies its empty defaults)

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from grader.course.keys import Example, Keys, MarkCount, ProblemKeys, Value
from grader.course.kinds import (
    CaseCriterion,
    CheckCriterion,
    Class,
    Function,
    ManualCriterion,
    NoSubject,
    ResolvedCriterion,
    Scenario,
    StudentTestCriterion,
    Subject,
    Variable,
    WholeProgram,
    decide_criteria,
    decide_subject,
)
from grader.course.signature import Parameter, Signature, parse_signature
from grader.names import is_jar, spellings
from grader.protocol.values import encode
from grader.results import Level, Marks, total

Seconds = Annotated[float, Meta(ge=0.01, le=600)]

SINGLE_PRECISION_TOLERANCE = 1e-5
_FINEST_IN_SINGLE_PRECISION = 1e-6
_COMPARISONS = {"compare_to": "Comparable", "compareTo": "Comparable", "compare": "Comparator"}


# To learn a problem's kind, ask for `subject` or `resolved_criteria`. Do not test the keys that imply them.
class Problem(ProblemKeys, frozen=True, dict=True):
    @cached_property
    def subject(self) -> Subject:
        return decide_subject(self)

    @cached_property
    def resolved_criteria(self) -> list[ResolvedCriterion]:
        return decide_criteria(self, self.subject)

    @property
    def is_manual(self) -> bool:
        return isinstance(self.resolved_criteria[0], ManualCriterion)

    def has_cases(self) -> bool:
        return any(isinstance(criterion, CaseCriterion) for criterion in self.resolved_criteria)

    def has_student_tests(self) -> bool:
        return isinstance(self.resolved_criteria[0], StudentTestCriterion)

    def types_its_inputs(self) -> bool:
        """Say whether this is a whole program, for which a case's arguments are typed as lines."""
        return isinstance(self.subject, WholeProgram) and self.subject.inputs is not None

    def all_checks(self) -> list[str]:
        criteria = (
            criterion for criterion in self.resolved_criteria if isinstance(criterion, CheckCriterion)
        )
        return [check for criterion in criteria for check in criterion.checks]

    def all_examples(self) -> list[Example]:
        return self.examples + [example for criterion in self.criteria for example in criterion.examples]

    def signatures(self) -> list[Signature]:
        """Return all that the student must define, whether or not a case calls it."""
        return list(map(parse_signature, self.signature_texts()))

    def members(self) -> list[Signature]:
        """Return the methods and attributes that the class must have, whether or not a case calls them."""
        return list(map(parse_signature, self.methods))

    def called(self) -> Signature | None:
        """Return the signature that takes a case's arguments."""
        match self.subject:
            case Function(signature) | Class(signature) | Variable(signature):
                return signature
            case Scenario(inputs) | WholeProgram(inputs):
                return inputs
            case NoSubject():
                return None

    def called_methods(self) -> list[Signature]:
        match self.subject:
            case Class(methods=methods) | Variable(methods=methods):
                return methods
            case Function() | Scenario() | WholeProgram() | NoSubject():
                return []

    def base(self) -> str:
        """Return the name under `extends`, without its type arguments."""
        return self.extends.partition("<")[0].strip()

    def interfaces(self) -> list[str]:
        """Return the names under `implements`, without their packages and type arguments."""
        return [text.partition("<")[0].rpartition(".")[2].strip() for text in self.implements]

    def compares_with(self, method: Signature) -> bool:
        """Say whether a method is that of Comparable or Comparator, of whose result only the sign counts."""
        return _COMPARISONS.get(method.name) in self.interfaces()

    def parameters(self) -> list[Parameter]:
        return called.parameters if (called := self.called()) else []

    def scenario_code(self) -> str:
        return self.subject.code if isinstance(self.subject, Scenario) else ""

    def observed(self) -> list[str]:
        """Return the names of the channels on which an answer is compared."""
        if self.observe:
            return self.observe
        stated = [name for example in self.all_examples() for name in example.answer() if name != "raises"]
        if self._has_a_result():
            return list(dict.fromkeys(["returns", *stated]))
        return list(dict.fromkeys(stated)) or ["prints"]

    def _has_a_result(self) -> bool:
        match self.subject:
            case Function(signature):
                return not signature.is_procedure
            case Variable(signature, methods):
                return bool(methods) or not signature.is_procedure
            case WholeProgram():
                return False
            case Class() | Scenario() | NoSubject():
                return True

    def expected_errors(self) -> list[str]:
        stated = [example.raises for example in self.all_examples() if example.raises]
        return list(dict.fromkeys(self.raises + stated))


class Dialect(Keys, frozen=True):
    """What differs in a typed language from that which is derived. All is keyed by the spec's own names."""

    holder: str = field(name="class", default="")
    libraries: list[str] = []
    declare: dict[str, str] = {}
    text: str = ""
    texts: dict[str, str] = {}
    run: dict[str, str] = {}
    given: str = ""
    template: dict[str, str] = {}  # These files are the template, in place of one made from the signatures.
    replace: dict[str, str] = {}
    forbid: dict[str, list[str]] = {}
    mistakes: dict[str, str] = {}

    def holder_for(self, spec_id: str) -> str:
        return self.holder or "".join(word[:1].upper() + word[1:] for word in spec_id.split("_"))


class Spec(Keys, frozen=True, kw_only=True):
    format: Literal[1]
    problems: Annotated[dict[str, Problem], Meta(min_length=1)]
    title: str = ""
    text: str = ""
    given: str = ""
    notebook: bool = False
    files: list[str] = []
    test_files: list[str] = []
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

    def file_lists(self) -> dict[str, list[str]]:
        """Return the keys that list files in specs/."""
        return {"files": self.files, "test_files": self.test_files, "public": self.public}

    def libraries(self) -> list[str]:
        """Return the jars, and the folders of jars, that Java code may use."""
        return [*self.java.libraries, *filter(is_jar, self.files)]

    def asked_names(self) -> set[str]:
        """Return the names of the functions, classes and variables that the problems ask for."""
        return {signature.name for problem in self.problems.values() for signature in problem.signatures()}

    def all_examples(self) -> list[Example]:
        return [example for problem in self.problems.values() for example in problem.all_examples()]

    def record_signatures(self) -> dict[str, Signature]:
        return {record.name: record for record in map(parse_signature, self.records)}

    def record_fields(self) -> dict[str, dict[str, Any]]:
        """Return each record's fields, with their defaults encoded."""
        return {
            name: {parameter.name: encode(parameter.default_value()) for parameter in record.parameters}
            for name, record in self.record_signatures().items()
        }

    def is_class(self, problem: Problem, signature: Signature) -> bool:
        """Say whether one of a problem's signatures, which is no variable, is a constructor."""
        if problem.methods or signature.name in self.record_fields():
            return True
        if not signature.name[0].isupper():
            return False
        if problem.extends or problem.implements or problem.private_fields:
            return True
        # A function may have a capital too, as `BMI` does. Only its result tells it from a class.
        if signature.returns:
            return signature.returns.name in (signature.name, "None", "Self", "object", "Any")
        examples = problem.all_examples() if signature == problem.called() else []
        return not any(isinstance(example.returns, (int, float, str)) for example in examples)

    def names_of(self, problem: Problem) -> list[str]:
        """Return the names that a problem asks for, and then the asked names that its scenario mentions."""
        names = [signature.name for signature in problem.signatures()]
        in_java = (code for key, code in self.java.run.items() if self.problems.get(key) is problem)
        if words := re.findall(r"\w+", problem.scenario_code() or "".join(in_java)):
            asked = {spelling: name for name in self.asked_names() for spelling in spellings(name)}
            helpers = {name for used in problem.uses for name in self.names_behind(used)}
            # The first name is the problem's subject, which a helper is not.
            names += sorted((asked[word] for word in words if word in asked), key=helpers.__contains__)
        return names

    def tolerance_of(self, problem: Problem, involves_java: bool) -> float:
        """Return a wider tolerance where an answer passes through Java's `float`, which has seven digits."""
        if not involves_java or problem.tolerance >= _FINEST_IN_SINGLE_PRECISION:
            return problem.tolerance
        code = [problem.scenario_code(), *(signature.text for signature in problem.signatures())]
        helpers = (name for used in problem.uses for name in self.names_behind(used))
        names = {*re.findall(r"\w+", " ".join(code)), *helpers, *self.variables}
        declared = (text for key, text in self.java.declare.items() if key.partition(".")[0] in names)
        is_single = any(re.search(r"\b[fF]loat\b", text) for text in declared)
        return SINGLE_PRECISION_TOLERANCE if is_single else problem.tolerance

    def class_members(self) -> dict[str, list[Signature]]:
        """Return the methods and attributes that the problems list for each class."""
        members: dict[str, list[Signature]] = {}
        for problem in self.problems.values():
            if problem.methods and (signatures := problem.signatures()) and not signatures[0].is_variable:
                members.setdefault(signatures[0].name, []).extend(problem.members())
        return members

    def stood_in_names(self, problem: Problem, helpers: Sequence[str]) -> tuple[str, ...]:
        """Return the functions and classes that the reference provides when it stands in for these helpers.

        A helper takes and returns objects of the classes that it uses, so those come with it.
        """
        classes = self.class_members().keys() - {*self.record_fields(), *self.names_of(problem)}
        needed = list(helpers)
        for helper in needed:
            uses = self.problems[helper].uses if helper in self.problems else []
            needed += [used for used in uses if used not in needed and classes >= {*self.names_behind(used)}]
        return tuple(name for helper in needed for name in self.names_behind(helper))

    def names_behind(self, used: str) -> list[str]:
        """Return the functions or classes that one entry of `uses` means."""
        if used not in self.problems:
            return [used]
        return [signature.name for signature in self.problems[used].signatures()]


AttemptRule = Literal["last", "on-time", "best"]


class Schedule(Keys, frozen=True, kw_only=True):
    opens: str = ""
    due: str = ""
    closes: str = ""
    grace_minutes: Annotated[int, Meta(ge=0, le=100_000)] = 0
    late_penalty: Annotated[float, Meta(ge=0, le=100)] = 0
    attempt: AttemptRule = "last"
    max_attempts: Annotated[int, Meta(ge=1)] | None = None
    teams: bool = True
    regrade_days: Annotated[float, Meta(ge=0, le=1000)] = 7


class Assignment(Schedule, frozen=True):
    title: str = ""
    sections: list[str] = []
    one_of: list[str] = []


class Settings(Keys, frozen=True, kw_only=True):
    format: Literal[1]
    title: str = ""
    feedback: Level = "full"
    lenient: bool = True
    assignments: dict[str, Assignment] = {}


class Samples(Keys, frozen=True, kw_only=True):
    format: Literal[1]
    samples: dict[str, dict[str, str | MarkCount]]
