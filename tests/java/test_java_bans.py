"""Bans that are carried over to Java, and those that can do nothing there."""

import subprocess
import zipfile

import pytest

from grader.languages.java.jdk import find_jdk
from grader.languages.java.known_names import unknown_among
from grader.languages.java.rewording import BANS
from java_support import BOTH, mark_java
from support import grade, write

pytestmark = [pytest.mark.java, pytest.mark.slow]


def test_a_ban_on_a_python_method_covers_its_java_twin(course):
    keys = """
        signature: "f(text: str) -> bool"
        forbid: [.startswith, .zfill, loop]
        examples: [{args: [ab], returns: true}, {args: [ba], returns: false}]
    """
    course.problem(keys, "def f(text): return text[:1] == 'a'", BOTH)
    banned = mark_java(course, 'static boolean f(String text) { return text.startsWith("a"); }')
    assert banned.kinds("f") == {"forbidden"}
    result = course.run("verify", "--no-mutation")
    assert result.code == 0 and result.out.count("forbid names") == 1, result.out
    assert "forbid names .zfill, which matches nothing in Java" in result.out


def test_verify_warns_of_a_misspelt_ban_in_a_spec_for_java_alone(tmp_path):
    spec = """
        format: 1
        languages: [java]
        problems:
          big: {marks: 2, signature: "big(a: int, b: int) -> int", forbid: [Maths.max, Math.min]}
          small: {marks: 2, signature: "small(a: int, b: int) -> int", forbid: [Unused.name]}
        java:
          forbid: {small: [min]}
    """
    reference = """public class Pair {
        static int big(int a, int b) { return a > b ? a : b; }
        static int small(int a, int b) { return a < b ? a : b; } }"""
    write(tmp_path, {"specs/pair.yaml": spec, "reference/Pair.java": reference})
    result = grade("verify", "--no-mutation", cwd=tmp_path)
    assert result.code == 0 and result.out.count("forbid names") == 2, result.out
    assert "big: forbid names Maths.max," in result.out and "small: forbid names min," in result.out


def test_a_ban_is_known_by_each_spelling_that_marking_matches(tmp_path):
    write(tmp_path, {"Tally.java": "package uni.cs; public class Tally { public void tallyUp() { } }"})
    subprocess.run([find_jdk().tool("javac"), "Tally.java"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(jar := tmp_path / "tally.jar", "w") as archive:
        archive.write(tmp_path / "Tally.class", "uni/cs/Tally.class")
    known = {"java.util.stream", "java.util.Arrays.sort", "Entry.getKey", "Integer.MAX_VALUE", "Color.getRed"}
    known |= {
        "uni.cs",
        "Tally",
        "Tally.tallyUp",
        ".tallyUp",
        *(ban for bans in BANS.values() for ban in bans),
    }
    unknown = {"java.util.streams", "util.Arrays", "Math.maximum", "Math.max()", "startsWith", "Tally.sort"}
    assert unknown_among(known | unknown, str(jar)) == unknown
