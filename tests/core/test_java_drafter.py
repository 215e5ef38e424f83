"""Drafting a spec from a Java solution."""

import pytest
import yaml

from grader.languages.java.drafter import draft_spec, names, read_project
from grader.languages.registry import language_named


def drafted(members, **others):
    """Return the spec and the to-do list for a class `Runs`, and for other classes by name."""
    sources = {"Runs": f"public class Runs {{\n{members}\n}}"} | others
    draft = draft_spec("runs", {f"{name}.java": text.encode() for name, text in sources.items()})
    return yaml.safe_load(draft.text), "\n".join(draft.to_do)


def test_a_draft_gives_students_the_constants_that_the_javadoc_names():
    source = b"""class Runs {
        private static final int SECRET = 3;
        // The base.
        static final int BASE = 5;
        static final int LIMIT = BASE * 2;
        /** Return n, or at most {@link #LIMIT}. */
        public static int cap(int n) { return Math.min(n, LIMIT) + SECRET; }
    }"""
    spec = yaml.safe_load(draft_spec("sample", {"Runs.java": source}).text)
    assert spec["java"]["given"] == "static final int BASE = 5;\nstatic final int LIMIT = BASE * 2;\n"
    assert "at most `LIMIT`" in spec["problems"]["cap"]["text"]


def test_a_draft_names_a_declaration_that_it_could_not_read():
    source = b"class Runs {\n static int f(int n) { return n; }\n static int # g(int n) { return n; }\n}"
    assert "Line 3 could not be read" in draft_spec("runs", {"Runs.java": source}).to_do[-1]
    assert "could not be read" not in draft_spec("runs", {"Runs.java": source.replace(b"#", b"")}).to_do[-1]


def test_a_draft_of_several_classes_says_what_it_leaves_out():
    files = {
        "src/shop/Main.java": b"package shop; public class Main { public static void main(String[] a) { } }",
        "src/shop/Sorting.java": b"""package shop; public class Sorting {
            public static <T extends Comparable<T>> T last(java.util.List<T> all) { return all.get(0); } }""",
        "src/shop/Till.java": b"""package shop; public class Till {
            private int sum;
            public Till() { }
            public Till(int sum) { this.sum = Sorting.last(java.util.List.of(sum)); }
            public void add(int pence) { sum += pence; }
            public void add(Till other) { sum += other.sum; }
            public void each(Runnable step) { }
            public static Till empty() { return new Till(); }
            public int sum() { return sum; } }""",
        "test/TillTest.java": b"import org.junit.Test; public class TillTest { public void adds() { } }",
    }
    spec_id, sources = read_project(files)
    assert sorted(sources) == ["shop/Main.java", "shop/Sorting.java", "shop/Till.java"]
    draft = draft_spec(spec_id, sources)
    spec = yaml.safe_load(draft.text)
    assert list(spec["problems"]) == ["till", "last", "empty"] and spec["problems"]["till"]["uses"] == [
        "last"
    ]
    assert spec["problems"]["till"]["methods"][1] == "add_2(other: Till) -> None"
    assert spec["java"]["declare"]["empty"] == "Till Till.empty()"
    assert spec["java"]["declare"]["last"].startswith("<T extends Comparable<T>> T last(")
    to_do = "\n".join(draft.to_do)
    assert "Till() in Till is not marked" in to_do and "it has a Runnable" in to_do and "in Main" in to_do


@pytest.mark.parametrize(("name", "spec_id"), [("HTMLParser", "html_parser"), ("Pass", "pass_")])
def test_a_file_and_a_folder_give_a_class_the_same_id(name, spec_id):
    source = f"public class {name} {{ static int f() {{ return 1; }} }}"
    work = language_named("java").finder.gather({}, f"{name}.java", source)
    assert names(name, work)[0] == read_project({f"{name}.java": source.encode()})[0] == spec_id


def test_an_argument_is_marked_only_if_the_method_neither_returns_nor_prints():
    spec, to_do = drafted("""
        public static void show(int[] runs) { Arrays.sort(runs); for (int run : runs) line(run); }
        public static void order(int[] runs) { Arrays.sort(runs); }
        public static int least(int[] runs) { Arrays.sort(runs); line(0); return runs[0]; }
        private static void line(int run) { System.out.println(run); }""")
    observed = {name: problem.get("observe") for name, problem in spec["problems"].items()}
    assert observed == {"show": None, "order": ["runs"], "least": ["returns", "prints"]}
    assert "observe: [prints, runs]" in to_do


def test_a_helpers_exception_is_marked_if_the_javadoc_asks_for_it():
    spec, to_do = drafted(
        """
        /** @throws IllegalArgumentException if n is negative */
        public static int named(int n) { check(n); return never(n); }
        /** Throw an exception at a negative number. */
        public static int unnamed(List<Integer> all) { all.forEach(Runs::check); return 1; }
        /** Return 0 if n is negative. */
        public static int caught(int n) { try { check(n); return 1; } catch (Exception e) { return 0; } }
        public static int direct(int n) { throw new ArithmeticException(); }
        private static void check(int n) { Till.Guard.positive(n); }
        private static int never(int n) { throw new IllegalStateException(); }""",
        Till="""public class Till {
            /** @throws IllegalArgumentException if n is negative */
            public void add(int n) { Guard.positive(n); }
            static class Guard {
                static void positive(int n) { if (n < 0) throw new IllegalArgumentException(); } } }""",
    )
    assert {name: problem.get("raises") for name, problem in spec["problems"].items()} == {
        "named": ["ValueError"],
        "unnamed": ["ValueError"],
        "caught": None,
        "direct": ["ZeroDivisionError"],
        "till": ["ValueError"],
    }
    assert "A helper of named may throw IllegalStateException" in to_do


@pytest.mark.parametrize(
    ("comment", "text"),
    [
        ("// int sum = 0;\n// for (int run : runs) sum += run;\n// return sum;", ""),
        ("// return Arrays.stream(runs)\n//     .sum(); // It is shorter.", ""),
        ("/* static int old(int[] runs)\n{\n int sum = 0;\n\n return sum;\n} */", ""),
        ("// Add them up.\n// Old way:\n// if (runs.length > 0)\n//     return runs[0];", "Add them up."),
        ("// for (int run : runs) {\n\n// sum += run;\n\n// }\n\n// Add them up", "Add them up"),
        ("/** Add them up. */\n/* return 0; */", "Add them up."),
        ("/* return 0; */\n// Add them up.", "Add them up."),
        ("/** Use it so:\n * int sum = total(runs);\n */", "Use it so:\nint sum = total(runs);"),
        (
            "// Add the runs (all);\n// skip none;\n// try {1, 2}",
            "Add the runs (all);\nskip none;\ntry {1, 2}",
        ),
    ],
)
def test_code_that_is_commented_out_stays_out_of_the_text(comment, text):
    spec, _ = drafted(f"{comment}\npublic static int total(int[] runs) {{ return 0; }}")
    assert spec["problems"]["total"].get("text", "").strip() == text


def test_an_enum_is_given_with_its_data_but_without_a_problems_work():
    spec, to_do = drafted("""
        static final int BASE = 6, SECRET = 7;
        enum Metal { COPPER, SILVER; public String toString() { return Coin.maker(); } }
        enum Coin {
            PENNY(1, Metal.COPPER), TANNER(BASE, Metal.SILVER);
            private final int pence;
            Coin(int pence, Metal metal) { this.pence = checked(pence); }
            /** Divide, and round up (é). */
            int needed(int price) { return (price + pence - 1) / pence; }
            private static int checked(int pence) { return Math.abs(pence); }
            int getPence() { return pence; }
            static int hidden() { return 42; }
            static String maker() { return "mint"; }
            boolean isBig() { return pence > 3; }
            public String toString() { return pence + "d"; }
        }
        /** Return how many are needed. It may help to call {@code isBig}. */
        public static int count(Coin coin, int price) { return coin.needed(price); }""")
    given = spec["java"]["given"]
    kept = ("TANNER(BASE", "BASE = 6", "enum Metal", "int checked", "getPence", "isBig", "toString", "mint")
    assert [text for text in kept if text not in given] == []
    assert [text for text in ("needed", "round up", "42") if text in given] == []
    assert "given Coin without needed and hidden" in to_do
