"""Which choices of a Java reference are ties, and which answers turning them gives."""

import contextlib

import pytest
from msgspec.structs import replace

from grader.course.course import Course
from grader.languages.language import Guards
from grader.oracle.question import Question
from grader.oracle.reference import References
from grader.sandbox.pool import Sandbox
from java_support import mark_java, stats
from support import write

pytestmark = [pytest.mark.java, pytest.mark.newest]
BY_LENGTH = "Comparator.comparingInt(String::length)"
LONGEST = 'String b = ""; for (String x : xs) if (x.length() > b.length()) b = x; return b;'
MOST = "int most = 0; for (String x : xs) most = Math.max(most, x.length());"
TIES = [
    LONGEST,
    "String b = null; for (String x : xs) { if (b == null || b.length()<=x.length()) { b = x; } } return b;",
    'String b = ""; int most = 0;'
    " for (String x : xs) { int k = x.length(); if (k > most) { b = x; most = k; } } return b;",
    "int at = 0; for (int i = 0; i < xs.size(); i++) if (xs.get(i).length() > xs.get(at).length()) at = i;"
    " return xs.get(at);",
    'String b = ""; for (String x : xs) { if (x.length() <= b.length()) continue; b = x; } return b;',
    'String b = ""; for (String x : xs) b = x.length() > b.length() ? x : b; return b;',
    f'String b = ""; Comparator<String> by = {BY_LENGTH};'
    " for (String x : xs) if (by.compare(x, b) > 0) b = x; return b;",
    'Map<String, Integer> sizes = new TreeMap<>(); xs.forEach(x -> sizes.put(x, x.length())); String b = "";'
    " double most = Double.MIN_VALUE; for (var e : sizes.entrySet())"
    " if (e.getValue() > most) { most = e.getValue(); b = e.getKey(); } return b;",
    "return xs.stream().reduce((a, b) -> a.length() >= b.length() ? a : b).get();",
    f"return Collections.max(xs, {BY_LENGTH});",
    f"return xs.stream().max({BY_LENGTH}).get();",
    "return xs.stream().sorted((a, b) -> b.length() - a.length()).findFirst().get();",
    f"return xs.stream().collect(java.util.stream.Collectors.maxBy({BY_LENGTH})).get();",
    f"xs.sort({BY_LENGTH}.reversed()); return xs.get(0);",
    "String[] a = xs.toArray(String[]::new); Arrays.sort(a, Comparator.comparing(x -> -x.length()));"
    " return a[0];",
    "record W(String s) implements Comparable<W> "
    " { public int compareTo(W o) { return s.length() - o.s.length(); } }"
    " return Collections.max(xs.stream().map(W::new).toList()).s;",
    "List<Integer> sizes = xs.stream().map(String::length).toList();"
    " return xs.get(sizes.indexOf(Collections.max(sizes)));",
    f"{MOST} for (String x : xs) if (x.length() == most) return x; return null;",
    'int most = 0; for (String x : xs) if (x.length() > most) most = x.length(); String b = "";'
    " for (int i = 0; i < xs.size(); i++) { if (xs.get(i).length() == most) { b = xs.get(i); } } return b;",
    "String[] a = xs.toArray(new String[0]); for (String x : a) for (int j = 0; j < a.length - 1; j++)"
    " if (a[j].length() < a[j + 1].length()) { String t = a[j]; a[j] = a[j + 1]; a[j + 1] = t; }"
    " return a[0];",
]  # fmt: skip
NO_TIES = [
    'String last = ""; for (String x : xs) if (x.length() >= 2) last = x; return last;',
    'String last = ""; for (String x : xs) if (x.length() > n) last = x; return last;',
    "for (int i = 1; i < 5; i++) if (xs.get(i).length() <= xs.get(i - 1).length()) return xs.get(i);"
    " return null;",
    'return xs.get(1).length() >= n ? "pass" : "fail";',
    'String b = ""; int most = n; for (String x : xs) if (x.length() > most) { most = x.length(); b = x; }'
    " return b;",
    'int most = 0, count = 0; for (String x : xs) if (x.length() > most) { most = x.length(); count++; }'
    ' return "" + count;',
    'String b = ""; for (String x : xs) if (x.length() > b.length()) b = x;'
    " else if (x.length() == b.length() && x.compareTo(b) > 0) b = x; return b;",
    f'{MOST} String all = ""; for (String x : xs) if (x.length() == most) all += x; return all;',
    f"return Collections.max(xs, {BY_LENGTH}.thenComparing(x -> x));",
    'Collections.sort(xs); int[] a = {2, 1}; Arrays.sort(a); return xs + "" + xs.indexOf("ab") + a[0];',
]  # fmt: skip


@pytest.mark.slow
def test_every_equal_candidate_is_found_and_a_boundary_is_no_tie(tmp_path):
    bodies = dict(enumerate(TIES + NO_TIES))
    problems = ", ".join(
        f'f{n}: {{marks: 1, signature: "f{n}(xs: list[str], n: int) -> str"}}' for n in bodies
    )
    methods = (f"static String f{n}(List<String> xs, int n) {{ {body} }}" for n, body in bodies.items())
    files = {
        "specs/stats.yaml": f"format: 1\nlanguages: [java]\nproblems: {{{problems}}}",
        "reference/Stats.java": stats("\n".join(methods)),
    }
    course = Course(write(tmp_path, files))
    case = {"args": [["a", "ab", "cd", "ab", "e"], 2]}
    ranges = [pair for count in range(1, 12) for pair in ((0, count), (count, 1000))]
    with contextlib.closing(Sandbox([])) as sandbox:
        references = References(course, sandbox)
        runner = references.guarded("stats", Guards(turns_ties=True))
        for number, body in bodies.items():
            plan = replace(Question("stats", course.spec("stats"), f"f{number}").plan, twice=False)
            found = {
                runner.one(replace(plan, turned_ties=turned), case).observed["returns"] for turned in ranges
            }
            as_written = references.outcome("stats", plan, case).observed["returns"]
            assert found == ({"ab", "cd"} if body in TIES else {as_written}), body


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "score"), [("{args: [[a, bc]], returns: bc}", 4), ("{args: [[ab, cd]], returns: ab}", 0)]
)
def test_a_tie_costs_a_mark_only_if_an_example_shows_one(course, example, score):
    spec = f"""
        format: 1
        languages: [java]
        problems:
          f: {{marks: 4, signature: "f(xs: list[str]) -> str", cases: 30, examples: [{example}]}}
    """
    method = f"static String f(String[] xs) {{ {LONGEST} }}"
    write(course.root, {"specs/stats.yaml": spec, "reference/Stats.java": stats(method)})
    assert mark_java(course, method.replace(">", ">=")).score == score


@pytest.mark.slow
def test_an_edge_of_a_java_references_rounding_may_fall_either_way(course):
    spec = """
        format: 1
        languages: [python, java]
        problems:
          f: {marks: 4, signature: "f(x: int) -> str", requires: 0 < x < 999, cases: 30}
    """
    method = 'static String f(int x) { return String.format("%.2f ", x / 8.0) + Math.round(x / 2.0); }'
    write(course.root, {"specs/stats.yaml": spec, "reference/Stats.java": stats(method)})
    answer = "def f(x):\n    return f'{x / 8:.2f} {round(x / 2)}'"
    assert course.mark(answer).score == 4
    assert course.mark(answer.replace("x / 8", "x // 8")).score == 0
