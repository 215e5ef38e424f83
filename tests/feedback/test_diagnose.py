"""A failure points at its line, and its hint fits."""

import subprocess
import sys
import textwrap

from grader.grading.request import MarkRequest, mark_path
from support import edited, write

SIGN = 'signature: "f(n: int) -> str"', "def f(n): return 'minus' if n < 0 else 'plus' if n else 'zero'"
PROGRAM = "program: true\ngenerator: cases.typed"
TYPED = "from grader import Case\ndef typed(rng): return Case(input=[str(rng.randrange(50))])"


def criterion(result):
    return result.problems["f"]["criteria"][0]


def test_a_wrong_value_is_blamed_on_its_return(course):
    source = (
        "def f(n):\n    if n < 0:\n        return 'minus'\n"
        "    if n == 0:\n        return 'nil'\n    return 'plus'"
    )
    assert criterion(course.problem(*SIGN).mark(source))["failure"]["line"] == 5


def test_a_wrong_line_of_output_is_blamed_on_its_print(course):
    course.problem(PROGRAM, "n = int(input())\nprint(n)\nprint(n * 2)\nprint('done')", cases=TYPED)
    result = course.mark("n = int(input())\nprint(n)\n\nprint(n * 3)\nprint('done')")
    assert criterion(result)["failure"]["line"] == 4


def test_each_way_of_failing_is_explained(course):
    result = course.problem(*SIGN).mark("def f(n):\n    1 / n\n    return 'plus'")
    assert [each["line"] for each in (criterion(result)["failure"], *criterion(result)["also"])] == [2, 3]
    assert "ZeroDivisionError" in result.feedback("f") and "f(-1)" in result.feedback("f")
    hints = course.mark("def f(n):\n    1 / n\n    return 'plus'", "--feedback", "hints")
    assert "f(-1)" not in hints.out and len(criterion(hints)["also"]) == 1


def test_an_explicit_return_none_is_not_called_missing(course):
    course.problem(*SIGN)
    assert "missing" in criterion(course.mark("def f(n):\n    n + 1"))["failure"]["hint"]
    assert "missing" not in course.mark("def f(n):\n    return None").feedback("f")


def test_slow_code_is_told_from_an_endless_loop(course):
    course.problem(*SIGN, top="time_limit: 0.3")
    assert "never becomes false" in course.mark("def f(n):\n    while n == n: pass").feedback("f")
    slow = course.mark("def f(n):\n    for i in range(10**12):\n        n += i").feedback("f")
    assert "still making progress" in slow and "never becomes false" not in slow


def test_a_program_does_not_get_a_functions_hint(course):
    course.problem(PROGRAM, "print(int(input()) * 2)", cases=TYPED)
    for source in ("input()", "input()\ninput()\nprint(int(input()))", "raise SystemExit"):
        result = course.mark(source)
        assert result.score == 0 and "function" not in result.feedback("f").lower(), source
        assert "return" not in result.feedback("f").lower(), source


def test_a_snippet_goes_on_past_an_expected_exception(course):
    keys = 'signature: f()\nmethods: ["take() -> int"]\nraises: [KeyError]'
    right = """
    class f:
        taken = 0
        def take(self):
            self.taken += 1
            if self.taken == 1:
                raise KeyError
            return self.taken
    """
    wrong = textwrap.dedent(right).replace("return self.taken", "return 41")
    snippet = criterion(course.problem(keys, right).mark(wrong))["failure"]["snippet"]
    done = subprocess.run([sys.executable, "-c", f"{wrong}\n{snippet}"], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.endswith("41\n")


def only_if(course, source):
    with course.marker() as marker:
        report = mark_path(marker, write(course.work, {"stats.py": source}), MarkRequest())
    (failure,) = report.sections[0].problems[0].failures()
    return failure.only_if


def test_a_failure_is_tied_to_a_kind_of_input_only_if_that_is_its_cause(course):
    keys = 'signature: "f(start: int)"\nmethods: ["add(n: int) -> int"]\n'
    keys += "examples: [{args: [5], calls: [[add, 1]]}]"
    right = "class f:\n    def __init__(self, start): self.total = start\n"
    right += "    def add(self, n):\n        self.total += n\n        return self.total\n"
    course.problem(keys, right)
    assert only_if(course, edited(right, "+= n", "+= abs(n)")) == "`n` of `add` is negative"
    assert only_if(course, right.replace("self.total", "f.total")) == ""


def test_calls_that_a_generator_gives_a_plain_function_do_not_stop_the_feedback(course):
    cases = "from grader import Case\ndef stray(rng): return Case(rng.randrange(99), calls=[['add', 1]])"
    course.problem('signature: "f(n: int) -> int"\ngenerator: cases.stray', "def f(n): return n", cases=cases)
    result = course.mark("def f(n): return -n")
    assert result.score == 0 and "returned the wrong value" in result.feedback("f")
