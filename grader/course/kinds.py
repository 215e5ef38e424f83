"""Decide what kind of problem a set of keys describes. The rest of the grader matches on the result.

There are two questions. A problem's `Subject` says what a case runs. A `ResolvedCriterion` says by what
evidence some of its marks are won. This problem has the subject `Class`, a `CaseCriterion` and a
`CheckCriterion`:

    signature: Stack()
    methods: ["push(item: int) -> None", "pop() -> int"]
    criteria:
      - {name: any series of calls, marks: 3}
      - {name: two stacks are separate, marks: 1, checks: test_stack.py}

To add a kind, add its struct to the union and decide on it below. mypy then reports each `match` that
lacks it, but not an `isinstance`. Keys such as `random` and `tolerance` make no kind:
they tell a channel how to compare answers.
"""

from typing import Any

from msgspec import Struct

from grader.course.keys import Criterion, Example, Match, ProblemKeys, Visibility, Where
from grader.course.signature import Signature, parse_signature
from grader.results import Marks

_DEFAULT_CASES = 150
_DEFAULT_RANDOM_CASES = 6  # A random case makes thousands of calls.


class NoKind(Exception):
    """The keys describe no kind of problem. `where` leads from the problem to the key that is at fault."""

    def __init__(self, where: Where, message: str) -> None:
        super().__init__(message)
        self.where = where


class Function(Struct, frozen=True):
    """A case calls a function, or a constructor whose object is the answer."""

    signature: Signature


class Class(Struct, frozen=True):
    """A case builds one object and calls a series of its methods."""

    signature: Signature
    methods: list[Signature]


class Variable(Struct, frozen=True):
    """A case reads a variable of the module. If there are methods, it calls them on the value."""

    signature: Signature
    methods: list[Signature]


class Scenario(Struct, frozen=True):
    """A case gives values to `inputs` and runs the spec's code, whose last expression is the answer."""

    inputs: Signature
    code: str  # It may be empty in a spec that takes only Java, which has its own under `java: run`.


class WholeProgram(Struct, frozen=True):
    """A case runs the file from its top, and types a line for each of the `inputs`."""

    inputs: Signature | None


class NoSubject(Struct, frozen=True):
    """The spec names nothing to run, so no criterion has cases."""


Subject = Function | Class | Variable | Scenario | WholeProgram | NoSubject


class _CriterionBase(Struct, frozen=True, kw_only=True):
    name: str
    marks: Marks
    number: str
    visibility: Visibility | None  # If this is None, the problem's visibility holds.
    timed: bool


class CaseCriterion(_CriterionBase, frozen=True, kw_only=True):
    """The code must answer a set of inputs as the reference does."""

    examples: list[Example]  # A `Question` adds the problem's own.
    generator: str | None  # If this is None, inputs are made from the annotations.
    cases: int
    requires: str | None
    answers: str | None
    accept: str | None
    match: Match


class CheckCriterion(_CriterionBase, frozen=True, kw_only=True):
    """The code must pass the course's own tests."""

    checks: list[str]


class StudentTestCriterion(_CriterionBase, frozen=True, kw_only=True):
    """The student's tests must pass on the right versions of a module, and fail on the faulty ones."""

    passes_on: list[str]
    fails_on: list[str]


class ManualCriterion(_CriterionBase, frozen=True, kw_only=True):
    """A person awards the marks."""


ResolvedCriterion = CaseCriterion | CheckCriterion | StudentTestCriterion | ManualCriterion


def decide_subject(problem: ProblemKeys) -> Subject:
    """Return what the problem's cases run. Raise NoKind if its keys contradict each other."""
    signatures = problem.signature_texts()
    inputs = parse_signature(f"run({problem.inputs})") if problem.inputs or problem.run else None
    if problem.program:
        if problem.run:
            raise NoKind(
                ("run",),
                "a whole program runs from its first line, so it cannot have `run`; "
                "remove `run` or `program`",
            )
        if signatures:
            raise NoKind(("signature",), "a whole program has no signature; remove `signature` or `program`")
        if problem.mistakes:
            raise NoKind(("mistakes",), "a whole program cannot have known mistakes; remove them")
        return WholeProgram(inputs)
    if inputs:  # The signatures and methods then say only what the student must write.
        return Scenario(inputs, problem.run)
    if not signatures:
        return NoSubject()
    signature, methods = parse_signature(signatures[0]), list(map(parse_signature, problem.methods))
    if signature.is_variable:
        return Variable(signature, methods)
    return Class(signature, methods) if methods else Function(signature)


def decide_criteria(problem: ProblemKeys, subject: Subject) -> list[ResolvedCriterion]:
    """Return the criteria with the problem's defaults filled in. Raise NoKind if one has no kind.

    A problem that lists no criteria has one, without a name. Where keys overlap, `manual` comes first,
    then `passes_on`, then `checks`. So only cases and checks can share a problem.
    """
    for keys, where in problem.with_criteria():
        if problem.manual and (keys.checks or keys.generator):
            raise NoKind(("manual",), "a manual problem has no checks or generator; remove them")
        if keys.checks and keys.generator:
            raise NoKind((*where, "generator"), "use checks or a generator; for both, make two criteria")
    resolved: list[ResolvedCriterion] = []
    for criterion in problem.criteria or [Criterion(name="", marks=problem.marks)]:
        common: dict[str, Any] = {
            "name": criterion.name,
            "marks": criterion.marks,
            "number": criterion.number,
            "visibility": criterion.visibility,
            "timed": criterion.timed or problem.timed,
        }
        if problem.manual:
            resolved.append(ManualCriterion(**common))
        elif problem.passes_on:
            fails_on = criterion.fails_on or problem.fails_on
            resolved.append(StudentTestCriterion(**common, passes_on=problem.passes_on, fails_on=fails_on))
        elif checks := problem.checks_of(criterion):
            resolved.append(CheckCriterion(**common, checks=checks))
        elif isinstance(subject, NoSubject):
            advice = "give it a signature, or checks, or program: true, or manual: true"
            raise NoKind((), f"nothing says how to mark this problem; {advice}")
        else:
            resolved.append(_case_criterion(problem, criterion, common))
    return resolved


def _case_criterion(problem: ProblemKeys, criterion: Criterion, common: dict[str, Any]) -> CaseCriterion:
    # The line break ends any comment in the condition.
    conditions = [f"({text.strip()}\n)" for text in (problem.requires, criterion.requires) if text]
    default_cases = _DEFAULT_RANDOM_CASES if problem.random else _DEFAULT_CASES
    return CaseCriterion(
        **common,
        examples=criterion.examples,
        generator=criterion.generator or problem.generator,
        cases=criterion.cases or problem.cases or default_cases,
        requires=" and ".join(conditions) or None,
        answers=criterion.answers or problem.answers,
        accept=criterion.accept or problem.accept,
        match=criterion.match or problem.match or Match(),
    )
