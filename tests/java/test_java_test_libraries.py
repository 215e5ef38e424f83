"""A file that imports JUnit may hold the answers."""

import pytest

from java_support import BOTH, stats
from support import mark, write

pytestmark = [pytest.mark.java, pytest.mark.slow]
IMPORTS = "import org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assertions.*;\n"
RIGHT = "static int f(int x) { return 2 * x; }"
TESTS = f"{IMPORTS}class StatsTest {{ @Test void f() {{ assertEquals(2, Stats.f(1)); }} }}"


def marked(course, files, settings=""):
    course.problem('signature: "f(x: int) -> int"\ncases: 10', "def f(x): return 2 * x", BOTH)
    write(course.root, {"specs/course.yaml": f"format: 1\n{settings}"})
    return mark(write(course.work, files), "--course", course.root)


@pytest.mark.parametrize(
    "files",
    [
        {"Stats.java": "import static org.junit.Assert.assertEquals;\n" + stats(RIGHT)},
        {
            "Stats.java": IMPORTS
            + stats(f'{RIGHT}\n@Test @DisplayName("f") void f() {{ assertEquals(2, f(1)); }}'),
            "StatsTest.java": TESTS,
        },
        {"Stats.java": IMPORTS + stats(RIGHT + "\nstatic void main(String[] a) { assertTrue(f(1) == 2); }")},
        {"Homework.java": f"import junit.framework.TestCase;\nclass Homework extends TestCase {{ {RIGHT} }}"},
        {
            "Stats.java": stats("static int f(int x) { return Helper.f2(x); }"),
            "Helper.java": IMPORTS + "class Helper { static int f2(int x) { return 2 * x; } }",
        },
        {
            "Stats.java": "import org.jetbrains.annotations.Contract;\n"
            + stats(f"@Contract(pure = true) {RIGHT}")
        },
    ],
)
def test_the_students_tests_cost_nothing_even_in_a_strict_course(course, files):
    result = marked(course, files, "lenient: false")
    assert result.score == 4 and not result.notes


def test_a_test_that_is_named_after_an_answer_is_not_one(course):
    assert "nothing to mark" in marked(course, {"StatsTest.java": TESTS}).err


def test_an_ordinary_error_beside_tests_still_fails(course):
    result = marked(course, {"Stats.java": IMPORTS + stats(RIGHT.replace("* x", "* y"))})
    assert result.problems["f"]["status"] == "failed"


def test_an_answer_that_calls_an_assertion_is_left_for_a_person(course):
    result = marked(course, {"Stats.java": IMPORTS + stats(RIGHT.replace("{", "{ assertNotNull(x);"))})
    assert result.problems["f"]["status"] == "manual" and "test library" in result.feedback("f")
