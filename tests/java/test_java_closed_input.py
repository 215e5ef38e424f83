"""Closing `System.in` costs marks only where the student's own run would fail."""

import pytest

from java_support import BOTH, mark_java

pytestmark = [pytest.mark.java, pytest.mark.slow, pytest.mark.newest]
CASES = """
from grader import Case
def typed(rng): return Case(input=[rng.randrange(2, 99), rng.randrange(2, 99)])
def repeated(rng): return Case(input=[rng.randrange(2, 99), rng.randrange(2, 99)], times=2)
"""
HELPERS = """
    static java.io.BufferedReader reader() {
        return new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
    }
    static int scanned() { try (Scanner in = new Scanner(System.in)) { return in.nextInt(); } }
    static int buffered() throws Exception {
        try (var in = reader()) { return Integer.parseInt(in.readLine()); }
    }
"""
RIGHT = [
    "try (Scanner in = new Scanner(System.in)) { return in.nextInt() * in.nextInt(); }",
    """var in = new Scanner(System.in); int first = in.nextInt(); System.in.close();
    return first * in.nextInt();""",
    """var in = reader(); int first = new Scanner(in.readLine()).nextInt(); new Scanner(System.in).close();
    return new Scanner("1").nextInt() * first * Integer.parseInt(in.readLine());""",
    "return scanned() * Integer.parseInt(System.console().readLine());",
    """int first; try (var in = new Scanner(System.console().reader())) { first = in.nextInt(); }
    return first * scanned();""",
    """int area = new Scanner(System.in).nextInt() * scanned();
    return new Scanner(System.in).hasNext() ? 0 : area;""",
]
WRONG = [
    "return scanned() * scanned();",
    "return buffered() * buffered();",
    "var in = new Scanner(System.in); return scanned() * in.nextInt();",
]


def test_a_read_after_closing_fails_unless_it_would_have_been_buffered(course):
    bodies = RIGHT + WRONG
    reference = "".join(
        f"def f{number}(): return int(input()) * int(input())\n" for number in range(len(bodies))
    )
    keys = 'signature: "f() -> int"\ngenerator: cases.typed\ncases: 3'
    course.problems(keys, len(bodies), reference, BOTH, cases=CASES)
    methods = (
        f"static int f{number}() throws Exception {{ {body} }}\n" for number, body in enumerate(bodies)
    )
    result = mark_java(course, HELPERS + "".join(methods))
    assert result.lost == [f"f{number}" for number in range(len(RIGHT), len(bodies))]
    assert all("System.in was closed at Stats.java, line" in result.feedback(name) for name in result.lost)


SPEC = f"""format: 1
{BOTH}
problems:
  once: {{marks: 1, signature: "once() -> int", generator: cases.repeated, cases: 3}}
  scenario: {{marks: 1, signature: "once() -> int", run: once() * once(), generator: cases.typed, cases: 3}}
  kept: {{marks: 1, signature: "kept() -> int", generator: cases.typed, cases: 3}}
  series: {{marks: 1, signature: "Till()", methods: ["read() -> int"], generator: cases.series, cases: 3}}
  check: {{marks: 1, signature: "once() -> int", checks: checks.py}}
java:
  run: {{scenario: once() * once()}}
"""
SERIES = """
def series(rng): return Case(input=[rng.randrange(99) for _ in range(3)], calls=[("read",), ("read",)])
"""
REFERENCE = """
def once(): return int(input())
def kept(): return int(input())
class Till:
    def __init__(self): self.start = int(input())
    def read(self): return self.start + int(input())
"""
CHECKS = """
from grader.checks import run
def test_twice(submission):
    assert [run(submission.once, input=[line]).value for line in "34"] == [3, 4]
"""


def test_closing_does_not_outlast_a_call_by_the_grader(course):
    course.make(SPEC, REFERENCE, cases=CASES + SERIES, checks=CHECKS)
    members = """static int once() { return scanned(); }
        static Scanner in = new Scanner(System.in);
        static int kept() { int number = in.nextInt(); in.close(); return number; }
        static class Till { int start = scanned(); int read() { return start + scanned(); } }"""
    result = mark_java(course, HELPERS + members)
    assert (result.score, result.lost) == (5, [])
