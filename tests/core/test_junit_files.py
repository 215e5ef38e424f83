"""Read JUnit's tests from their source, and cut hidden ones out of it."""

import pytest

from grader.course.junit_files import JUnitFiles
from grader.course.junit_sources import with_mentioned

BASE = "abstract class Base { @Test void shared() { } @Test void replaced() { } }"
TESTS = """package a.b;
class ATest extends Base {
    static final double EACH = 5;
    static final int[] COMMON = {1}, ANSWERS = {4711};
    private static final String WORD = "é42";
    @BeforeEach void setUp() { use(COMMON); }
    @Test @DisplayName("a \\"b\\"" + " c") @GradedTest(max_score = EACH / 2 + 7 / 2, number = "1." + 2)
    void shown() { both(); }
    @Override void replaced() { }
    /** It wants 99. */
    @ParameterizedTest @MethodSource
    @GradedTest(name = "secret", points = -1, visibility = Visibility.AFTER_DUE_DATE)
    void secret(int n) { both(); only(); Table.look(); } // Or 98.
    static IntStream secret() { return IntStream.of(97); }
    void both() { }
    void only() { use(WORD); }
    @Nested class Inner {
        @BeforeEach void fill() { use(96); }
        @Test void deep() { }
    }
    @Nested @Disabled class Off { @Test void later() { } }
}
class Old extends TestCase { public void testIt() { } public void helper() { } }
"""
FILES = {
    "ATest.java": TESTS,
    "Base.java": BASE,
    "Table.java": "class Table { static void look() { use(95); } }",
}


def test_tests_are_found_with_their_names_and_weights():
    files = JUnitFiles(FILES)
    tests = {check.partition("::")[2]: test for check, test in files.tests(["ATest.java"]).items()}
    assert list(tests) == ["shown", "secret", "Inner::deep", "Off::later", "shared", "Old::testIt"]
    assert tests["shown"][3:] == ('a "b" c', 5.5, "1.2", "visible")
    assert tests["secret"][3:] == ("secret", -1, "", "after_due_date")
    assert [name for name, test in tests.items() if test.is_skipped] == ["Off::later"]
    assert files.top_classes(["ATest.java"]) == {"a.b.ATest": "ATest.java", "a.b.Old": "ATest.java::Old"}


@pytest.mark.parametrize("value", ["points = Marks.ALL", "points = 1 / 0", 'visibility = "later"'])
def test_a_value_that_cannot_be_read_is_refused(value):
    files = JUnitFiles({"T.java": f"class T {{\n@Test @GradedTest({value}) void t() {{ }} }}"})
    with pytest.raises(ValueError, match=r"T\.java, line 2: @GradedTest cannot be read"):
        files.tests(["T.java"])


def test_a_hidden_test_goes_with_all_that_only_it_uses():
    hidden = ["ATest.java::secret", "ATest.java::Inner", "ATest.java::shown"]
    cut = JUnitFiles(FILES).without(hidden, kept=["ATest.java::shown"])
    held = with_mentioned({"ATest.java": cut["ATest.java"]}, cut)
    text = "".join(held.values())
    assert [word for word in ("secret", "99", "98", "97", "96", "95", "42", "Inner") if word in text] == []
    assert all(word in text for word in ("void shown", "void both", "setUp", "COMMON = ", "void shared"))
    assert held["ATest.java"].count("\n") == TESTS.count("\n")
    assert JUnitFiles(FILES).without([], []) == FILES


def test_a_helper_is_found_by_its_classes_however_it_is_laid_out():
    tests = {"ATest.java": "class ATest { @Graded Indented a; Packed b; Outer c; Old d;\nclass Node { }\n}"}
    needed = {
        "Graded.java": "@Retention(RUNTIME) public @interface Graded { }",
        "Indented.java": "  public class Indented { }",
        "Packed.java": "package a; class Packed { }",
        "Outer.java": "class Outer {\nstatic class Node { }\n}",
    }
    unneeded = {"Notes.java": "/*\nclass Old { }\n*/\nclass Notes { }"}
    assert with_mentioned(tests, needed | unneeded) == tests | needed
