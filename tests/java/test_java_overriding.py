"""A method that Java itself calls counts only if it really overrides."""

import pytest

from java_support import BOTH, mark_java

pytestmark = pytest.mark.java
REFERENCE = """
class Cell:
    def __init__(self, n): self.n = n
    def __str__(self): return f"<{self.n}>"
    def __eq__(self, other): return self.n == other.n
    def __hash__(self): return self.n
    def __iter__(self): return iter([self.n])
    def compare_to(self, n): return self.n - n
"""
CHECKS = """
def test_cell(submission):
    one, other = submission.Cell(3), submission.Cell(3)
    assert str(one) == "<3>" and one == other and hash(one) == hash(other)
"""
CELL = """
    static class Cell {
        int n;
        Cell(int n) { this.n = n; }
        public String toString() { return "<" + n + ">"; }
        public boolean equals(Object other) { return n == ((Cell) other).n; }
        public int hashCode() { return n; }
        public int compareTo(int other) { return n - other; }
    }"""
METHODS = 'signature: "Cell(n: int)"\nmethods: ["__str__() -> str", "compare_to(n: int) -> int"]\ncases: 10'


def test_a_misspelt_to_string_is_not_the_objects_text(course):
    result = mark_java(course.problem(METHODS, REFERENCE, BOTH), CELL.replace("toString", "tostring"))
    assert result.score == 0 and "toString" in result.feedback("f")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        ("toString", "toString", 4),
        ("toString", "ToString", 0),
        ("toString", "str", 0),
        ("compareTo", "compareto", 0),
        ("compareTo", "compare_to", 4),
    ],
)
def test_spellings_in_a_series_of_calls(course, old, new, score):
    assert mark_java(course.problem(METHODS, REFERENCE, BOTH), CELL.replace(old, new)).score == score


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        ("toString", "toString", 4),
        ("toString", "tostring", 0),
        ("equals(Object", "Equals(Object", 0),
        ("equals(Object", "equals(Cell", 0),
        ("hashCode", "hashcode", 0),
    ],
)
def test_spellings_in_a_check(course, old, new, score):
    course.problem('signature: "Cell(n: int)"\nchecks: [checks.py]', REFERENCE, BOTH, checks=CHECKS)
    assert mark_java(course, CELL.replace(old, new)).score == score


@pytest.mark.slow
def test_a_program_starts_only_at_main(course):
    course.problem("program: true", "print(7)", BOTH)
    program = "public static void main(String[] args) { System.out.println(7); }"
    assert mark_java(course, program).score == 4
    assert not mark_java(course, program.replace("main", "Main")).score
