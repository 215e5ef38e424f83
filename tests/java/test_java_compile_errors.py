"""A compile error costs the problem that it is in."""

import pytest

from java_support import LIFE, NODE_LIST, TREE, mark_java, mark_life
from support import edited, mark, write

pytestmark = [pytest.mark.java, pytest.mark.slow, pytest.mark.newest]
HEADER = "public static int returnAlive(int x, int y) {"
TEXT = "public static String getStateStr() {"
# What is changed, the problem that pays, and part of what javac says.
ERRORS = {
    "extra brace": ("return s;\n    }", "return s;\n    }\n    }", "get_state_str", "expected"),
    "missing brace": ("k % 5];\n        }", "k % 5];", "get_state_str", "illegal start"),
    "no opening brace": (TEXT, TEXT[:-2], "get_state_str", "expected"),
    "bad header": (TEXT, "public static getStateStr() {", "get_state_str", "return type required"),
    "unknown type in a header": (TEXT, TEXT.replace("String", "string"), "get_state_str", "class string"),
    "wrong result type": (TEXT, TEXT.replace("String", "int"), "get_state_str", "incompatible types"),
    "not static": (TEXT, TEXT.replace("static ", ""), "get_state_str", "non-static method"),
    "full-width semicolon": ("return s;", "return s；", "get_state_str", "illegal character"),
    "unclosed string": ('String s = "";', 'String s = ";', "get_state_str", "unclosed string"),
    "missing return": ("        return s;\n", "", "get_state_str", "missing return"),
    "missing import": (
        'String s = "";',
        'String s = "" + new Random().nextInt(1);',
        "get_state_str",
        "Random",
    ),
    "in the last method": ("printState(answer);\n    }", "printState(answer);", "main", "end of file"),
}


@pytest.mark.parametrize("name", ERRORS)
def test_error_costs_one_problem(tmp_path, name):
    old, new, problem, said = ERRORS[name]
    result = mark_life(tmp_path, edited(LIFE, old, new))
    assert result.lost == [problem] and result.kinds(problem) == {"syntax"}
    assert said in result.feedback(problem)


def test_missing_helper_costs_only_itself(tmp_path):
    result = mark_life(tmp_path, edited(LIFE, TEXT, TEXT.replace("getStateStr", "getStateSt")))
    assert result.lost == ["get_state_str"] and "getStateStr is not declared" in result.feedback(
        "get_state_str"
    )
    assert "Rename it to getStateStr" in result.feedback("get_state_str")


def test_a_missing_helper_may_take_a_class_that_is_named_as_one_of_the_jdks(course):
    spec = """format: 1
languages: [python, java]
records: ["LinkedList(value: int)"]
problems:
  first: {marks: 1, signature: "first(items: LinkedList) -> int", cases: 3}
  doubled: {marks: 1, signature: "doubled(items: LinkedList) -> int", uses: [first], cases: 3}
"""
    reference = """
class LinkedList:
    def __init__(self, value): self.value = value
def first(items): return items.value
def doubled(items): return 2 * first(items)
"""
    course.make(spec, reference)
    members = """
    static class LinkedList { int value; LinkedList(int value) { this.value = value; } }
    static int doubled(LinkedList items) { return 2 * first(items); }
    """
    assert mark_java(course, members).lost == ["first"]


def test_error_outside_any_problem_is_named_and_free(tmp_path):
    source = "import java.utl.List;\n" + edited(
        LIFE, HEADER, "static int unused() { return x; }\n    " + HEADER
    )
    result = mark_life(tmp_path, source)
    assert result.score == 30 and result.notes.count("does not compile") == 2


def test_missing_constructor_does_not_cost_the_tree_built_with_it(tmp_path):
    source = edited(TREE, "public NodeListTree(NodeList _val) {", "public void NodeListTree(NodeList _val) {")
    result = mark(
        write(tmp_path, {"NodeListTree.java": source, "NodeList.java": NODE_LIST}), "--spec", "tree"
    )
    assert result.lost == ["constructor"]


def test_a_strict_course_fails_the_whole_file(course):
    course.problem('signature: "f(x: int) -> int"', "def f(x): return 2 * x", "languages: [python, java]")
    work = write(
        course.work, {"Stats.java": "class Stats { static int f(int x) { return 2 * x; }\n int g() { } }"}
    )
    assert mark(work, "--course", course.root).score == 4
    write(course.root, {"specs/course.yaml": "format: 1\nlenient: false"})
    assert mark(work, "--course", course.root).kinds("f") == {"syntax"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("public class", "Public Class"),
        ("class GameOfLife", "class Game Of Life()"),
        ("static int[][] state", "Static int[][] state"),
        ("};", ""),
        (f"    {TEXT}", f"    for (int i = 0; i < 3; i++) {{ }}\n    {TEXT}"),
    ],
)
def test_a_slip_outside_every_method_costs_none_of_them(tmp_path, old, new):
    result = mark_life(tmp_path, edited(LIFE, old, new))
    assert result.lost == [] and "does not compile" in result.notes


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_a_pasted_space_costs_only_its_method(tmp_path, space):
    assert mark_life(tmp_path, edited(LIFE, f"    {TEXT}", space * 2 + TEXT)).lost == ["get_state_str"]


def test_a_syntax_error_in_a_constructor_is_shown_there(tmp_path):
    files = {"NodeListTree.java": edited(TREE, "= _left;", "= _left"), "NodeList.java": NODE_LIST}
    result = mark(write(tmp_path, files), "--spec", "tree")
    assert result.lost == ["constructor"] and "';' expected" in result.feedback("constructor")
