"""These tests check which kind a problem's keys make. They start no sandbox."""

import pytest
from msgspec.structs import replace

from grader.course.keys import Criterion, Example
from grader.course.kinds import (
    CaseCriterion,
    CheckCriterion,
    Class,
    Function,
    ManualCriterion,
    NoSubject,
    Scenario,
    StudentTestCriterion,
    Variable,
    WholeProgram,
)
from grader.course.model import Problem, Spec
from grader.course.reader import read_spec
from grader.course.shown import shown_spec
from grader.errors import InputError
from grader.oracle.question import Question
from grader.protocol.values import Record, encode

STUDENT_TESTS = {"passes_on": ["a.py"], "fails_on": ["b.py"]}


@pytest.mark.parametrize(
    ("keys", "kind", "form", "parameters", "methods"),
    [
        ({"signature": ["f(x)", "g(y)"]}, Function, "function", ["x"], []),
        ({"signature": "Point(x)"}, Function, "function", ["x"], []),
        ({"signature": "Stack(x)", "methods": ["pop()"]}, Class, "function", ["x"], ["pop"]),
        ({"signature": "root: Tree"}, Variable, "variable", [], []),
        ({"signature": "root: Tree", "methods": ["size()"]}, Variable, "variable", [], ["size"]),
        (
            {"run": "Stack().pop()", "signature": "Stack()", "methods": ["pop()"]},
            Scenario,
            "function",
            [],
            [],
        ),
        ({"run": "f(n)", "inputs": "n: int", "signature": "f(x)"}, Scenario, "function", ["n"], []),
        ({"program": True}, WholeProgram, "program", [], []),
        ({"program": True, "inputs": "n: int"}, WholeProgram, "program", ["n"], []),
        ({"checks": ["test_a.py"]}, NoSubject, "function", [], []),
    ],
)
def test_the_subject_decides_what_a_case_runs(keys, kind, form, parameters, methods):
    problem = Problem(marks=1, **keys)
    question = Question("m", Spec(format=1, problems={"p": problem}), "p")
    assert type(problem.subject) is kind
    assert (question.plan.form, question.parameters, list(question.plan.methods)) == (
        form,
        parameters,
        methods,
    )
    assert (question.plan.script is not None) == (kind is Scenario)


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"signature": "f(x)"}, CaseCriterion),
        ({"signature": "f(x)", "checks": ["test_a.py"]}, CheckCriterion),
        (STUDENT_TESTS, StudentTestCriterion),
        ({**STUDENT_TESTS, "checks": ["test_a.py"]}, StudentTestCriterion),
        ({"manual": True}, ManualCriterion),
        ({"manual": True, "signature": "f(x)", **STUDENT_TESTS}, ManualCriterion),
    ],
)
def test_a_problem_without_criteria_has_one_of_the_first_kind_that_fits(keys, kind):
    (criterion,) = Problem(marks=2, **keys).resolved_criteria
    assert (type(criterion), criterion.name, criterion.marks) == (kind, "", 2)


def test_criteria_inherit_from_the_problem_and_its_examples_join_the_first_that_has_cases():
    shared, own = Example(args=[1]), Example(args=[2])
    criteria = [
        Criterion(name="tested", marks=1),
        Criterion(name="small", marks=1, generator="cases.small", examples=[own], requires="x < 9"),
        Criterion(name="large", marks=1, generator="cases.large", cases=3),
    ]
    problem = Problem(
        marks=3,
        signature="f(x)",
        checks=["test_a.py"],
        examples=[shared],
        requires="x > 0",
        criteria=criteria,
    )
    question = Question("m", Spec(format=1, problems={"p": problem}), "p")
    tested, small, large = question.criteria
    assert tested.checks == ["test_a.py"]
    assert (small.examples, large.examples) == ([own, shared], [])
    assert (small.cases, large.cases) == (150, 3)
    assert [eval(small.requires, {"x": x}) for x in (0, 5, 9)] == [False, True, False]
    assert (question.check_criteria, question.case_criteria) == ({0: tested}, {1: small, 2: large})


def test_a_decided_kind_cannot_go_stale():
    problem = Problem(marks=1, signature="f(x)")
    assert not problem.is_manual
    assert replace(problem, manual=True).is_manual
    with pytest.raises(AttributeError):
        problem.manual = True


def test_a_manual_problem_stays_manual_once_its_hidden_criteria_are_left_out():
    problem = Problem(marks=1, manual=True, criteria=[Criterion(name="style", marks=1, visibility="hidden")])
    (criterion,) = shown_spec(Spec(format=1, problems={"p": problem})).problems["p"].resolved_criteria
    assert (type(criterion), criterion.name) == (ManualCriterion, "hidden test 1")


@pytest.mark.parametrize(
    ("lines", "pointed_at", "advice"),
    [
        (["program: true", "run: f()"], "f()", "runs from its first line"),
        (["program: true", "signature: f()"], "f()", "has no signature"),
        (["program: true", "mistakes: {a.b: hint}"], "{a.b: hint}", "cannot have known mistakes"),
        (["signature: f()", "inputs: x"], "x", "`inputs` needs code to run them"),
        (["manual: true", "checks: test_a.py"], "true", "has no checks or generator"),
        (["criteria: [{name: a, marks: 1, checks: t.py, generator: a.b}]"], "a.b}]", "make two criteria"),
        (["text: Write something."], "p:", "nothing says how to mark"),
    ],
)
def test_keys_that_make_no_kind_are_pointed_at(tmp_path, lines, pointed_at, advice):
    path = tmp_path / "m.yaml"
    path.write_text("format: 1\nproblems:\n  p:\n    marks: 1\n" + "".join(f"    {line}\n" for line in lines))
    with pytest.raises(InputError) as refusal:
        read_spec(path)
    message, line, caret = str(refusal.value).split("\n")
    assert advice in message
    assert line[caret.index("^") :] == pointed_at


@pytest.mark.parametrize(
    ("keys", "is_class"),
    [
        ({"signature": "BMI(kg: int) -> float"}, False),
        ({"signature": "Corners(n: int) -> list[Point]"}, False),
        ({"signature": "BMI(kg: int)", "examples": [Example(args=[8], returns=2.0)]}, False),
        ({"signature": "Box(n: int)", "examples": [Example(args=[8])]}, True),
        ({"signature": "Box()", "examples": [Example(returns=encode(Record("Box", size=0)))]}, True),
        ({"signature": "Box() -> None"}, True),
        ({"signature": "Box() -> Box"}, True),
        ({"signature": "Box() -> 'Box[int]'"}, True),
        ({"signature": "Box() -> typing.Self"}, True),
        ({"signature": "Box() -> Shape", "extends": "Shape"}, True),
    ],
)
def test_a_name_with_a_capital_is_a_class_unless_its_result_is_something_else(keys, is_class):
    problem = Problem(marks=1, **keys)
    assert Spec(format=1, problems={"p": problem}).is_class(problem, problem.signatures()[0]) == is_class
