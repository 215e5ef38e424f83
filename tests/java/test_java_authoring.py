"""Courses that take Java, and those whose reference is Java."""

import subprocess
import sys

import pytest
from test_docs import run_page

from java_support import BOTH, mark_java, stats
from support import edited, grade, mark, write

pytestmark = [pytest.mark.java, pytest.mark.slow]
SOLUTION = """
import java.util.*;

/** Sums and lists. */
public class Sums {
    static class Link {
        int value;
        Link next;
    }

    /** Return the square of {@code n}. */
    public static int square(int n) {
        return n * n;
    }

    /** Return the sum of the squares, which must not be of none. */
    public static int sumOfSquares(List<Integer> numbers) {
        if (numbers.isEmpty()) {
            throw new IllegalArgumentException("none");
        }
        int sum = 0;
        for (int each : numbers) {
            sum += square(each);
        }
        return sum;
    }

    public static int length(Link link) {
        return link == null ? 0 : 1 + length(link.next);
    }
}
"""
IN_PYTHON = """
def square(n):
    return n * n
def sum_of_squares(numbers):
    if not numbers:
        raise ValueError
    return sum(map(square, numbers))
def length(link):
    return 1 + length(link.next) if link else 0
"""


@pytest.fixture
def drafted(tmp_path):
    grade("init", tmp_path / "course", "--from", write(tmp_path, {"Sums.java": SOLUTION}) / "Sums.java")
    return tmp_path / "course"


def test_a_java_reference_is_drafted_and_proved(drafted):
    assert not list(drafted.rglob("*.py"))
    assert "Return the square of `n`." in (drafted / "student_template/sums.md").read_text()
    result = grade("verify", cwd=drafted)
    assert result.code == 0 and "8 of 8 mutants lose marks" in result.out, result.out


def test_a_java_reference_marks_both_languages_and_stands_in(drafted, tmp_path):
    spec = edited((drafted / "specs/sums.yaml").read_text(), "languages: [java]", "languages: [java, python]")
    write(drafted, {"specs/sums.yaml": spec})

    def lost(name, source):
        return mark(write(tmp_path / f"in {name}", {name: source}), "--course", drafted).lost

    assert lost("sums.py", IN_PYTHON) == []  # So no input overflowed in the reference.
    assert lost("sums.py", edited(IN_PYTHON, "n * n", "n + n")) == ["square"]
    assert lost("Sums.java", edited(SOLUTION, "n * n", "n + n")) == ["square"]


def test_a_surviving_java_mutant_is_shown(drafted):
    write(drafted, {"reference/Sums.java": edited(SOLUTION, "return n * n;", "return n * n + 0 * 7;")})
    result = grade("verify", cwd=drafted)
    assert result.code == 1 and "+        return n * n + 0 * 8;" in result.out


def test_java_is_not_marked_down_for_a_construct_that_it_lacks(course):
    keys = 'signature: "f(n: int) -> list[int]"\nrequires: 0 <= n < 30\nneeds: [comprehension]'
    course.problem(keys, "def f(n): return [i for i in range(n)]", BOTH)
    result = mark_java(
        course, "static int[] f(int n) { return java.util.stream.IntStream.range(0, n).toArray(); }"
    )
    assert (result.code, result.score) == (3, None) and "a comprehension, which Java lacks" in result.out


def test_verify_names_what_java_cannot_serve(course):
    keys = """
        signature: "f(x: int, extra) -> int"
        forbid: [itertools]
        examples: [{args: [1, [1, a]], returns: 2}]
    """
    out = course.problem(keys, "def f(x, extra): return 2 * x", BOTH).run("verify", "--no-mutation").out
    assert "f cannot be marked in Java: `forbid` names itertools" in out and "handout says Object in f" in out
    assert mark_java(course, "static int f(int x, Object extra) { return 2 * x; }").code == 3


def test_a_kit_marks_java_on_the_cases_that_suit_it(course, tmp_path):
    course.problem('signature: "f(x: int) -> int"', "def f(x): return x * x * x", BOTH)
    course.run("export", "student", "--out", tmp_path / "kit")
    write(
        tmp_path / "kit/submission/java", {"Stats.java": stats("static int f(int x) { return x * x * x; }")}
    )
    assert mark("submission", cwd=tmp_path / "kit").score == 4
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "submission/java"],
        cwd=tmp_path / "kit",
        capture_output=True,
        text=True,
    )
    assert "1 passed" in done.stdout, done.stdout


def test_the_manuals_page(tmp_path):
    out = run_page("java.md", tmp_path)
    assert "returnAlive is not written yet" in out and "The course is sound." in out


SHOP = """
import java.math.BigInteger;

public class Shop {
    enum Size { SMALL, LARGE }
    static class Closed extends RuntimeException { }

    /** The price. @throws Closed at night */
    public static int price(Size size, int hour) {
        if (hour < 0) {
            throw new Closed();
        }
        return size == Size.SMALL ? 2 : 3;
    }

    public static String first(String[] words) {
        return words.length == 0 ? null : words[0];
    }

    public BigInteger grains(int square) {
        return BigInteger.TWO.pow(64 + Math.floorMod(square, 9));
    }

    void restock() { }
}
"""


def test_a_draft_keeps_enums_nulls_and_own_exceptions(tmp_path):
    root = tmp_path / "course"
    said = grade("init", root, "--from", write(tmp_path, {"Shop.java": SHOP}) / "Shop.java")
    assert "void restock() is not marked" in said.out + said.err
    template = (root / "student_template/Shop.java").read_text()
    assert "enum Size { SMALL, LARGE }" in template and "class Closed extends RuntimeException" in template
    result = grade("verify", "--no-mutation", cwd=root)
    assert result.code == 0 and "marked on only" not in result.out, result.out
    wrong = mark(write(tmp_path / "in", {"Shop.java": edited(SHOP, "? 2", "? 3")}), "--course", root)
    assert wrong.lost == ["price"] and "price(Size.SMALL" in wrong.feedback("price")


COIN = """public enum Coin {
    PENNY(1), TANNER(6);
    private final int value;
    Coin(int value) { this.value = value; }
    public int getValue() { return value; }
    int addedTo(int total) { return total + value; }
    public String toString() { return value + "d"; }
}"""
PURSE = """public class Purse {
    private int total;
    /** Add the coin, worth coin.getValue(), and return it. */
    public Coin add(Coin coin) { total = coin.addedTo(total); return coin; }
    public int total() { return total; }
}"""


def test_an_answer_may_use_what_the_template_has_of_an_enum(tmp_path):
    root = tmp_path / "course"
    grade("init", root, "--from", write(tmp_path / "src", {"Purse.java": PURSE, "Coin.java": COIN}))
    template = (root / "student_template/Purse.java").read_text()
    assert "addedTo" not in template
    stub = 'throw new UnsupportedOperationException("Not written yet");'
    for body in ("} int total; {", "total += coin.getValue(); return coin;", "return total;"):
        template = template.replace(stub, body, 1)
    assert mark(write(tmp_path / "in", {"Purse.java": template}), "--course", root).score == 4


def test_pytest_in_a_kit_tests_the_language_that_was_written(course, tmp_path):
    course.problem('signature: "f(n: int) -> int"', "def f(n):\n    return n + 1", BOTH)
    course.run("export", "student", "--out", tmp_path / "kit")
    write(tmp_path / "kit/submission/java", {"Stats.java": stats("static int f(int n) { return n + 1; }")})
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path / "kit", capture_output=True, text=True
    )
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout


def test_class_files_alone_are_met_with_advice_on_java(course):
    course.problem('signature: "f(n: int) -> int"', "def f(n):\n    return n + 1", BOTH)
    result = mark(write(course.work, {"Stats.class": b"\xca\xfe"}), "--course", course.root)
    assert "submit the .java source" in result.err
