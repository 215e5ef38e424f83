"""A class that lacks a method of its interface loses only what needs that method."""

import pytest

from java_support import mark_java, stats
from junit_support import JUPITER, each_method, junit_course, needs_junit
from support import edited, mark, write

pytestmark = [pytest.mark.java, pytest.mark.slow, pytest.mark.newest]
PILE = """import java.util.*;
interface Pile<T> extends Iterable<T>, Comparator<T> {
    void push(T item);
    int size();
    <R extends Number & Comparable<R>> R pick(List<? extends R> choices, T... unused);
}
"""
STACK = """import java.util.*;
public class Stack<T extends Comparable<T>> implements Pile<T> {
    private final List<T> items = new ArrayList<>();
    @Override public void push(T item) { items.add(item); }
    @Override public int size() { return items.size(); }
    @Override public int compare(T one, T other) { return one.compareTo(other); }
    @Override public Iterator<T> iterator() { return items.iterator(); }
    public <R extends Number & Comparable<R>> R pick(List<? extends R> all, T... rest) { return all.get(0); }
}
"""
TESTS = f"""{JUPITER}class StackTest {{
    @Test void grows() {{ var stack = new Stack<String>(); stack.push("a"); assertEquals(1, stack.size()); }}
    @Test void isPile() {{ Pile<String> pile = new Stack<>(); assertEquals(0, pile.size()); }}
    @Test void walks() {{ assertFalse(new Stack<String>().iterator().hasNext()); }}
    @Test void picks() {{ assertEquals(1, new Stack<String>().pick(java.util.List.of(1))); }}
}}
"""


@needs_junit
def test_only_the_tests_that_need_it_fail(tmp_path):
    files = {"reference/Stack.java": STACK, "reference/Pile.java": PILE, "specs/StackTest.java": TESTS}
    root = junit_course(tmp_path / "course", each_method("StackTest.java", "grows isPile walks picks"), files)

    def marked(source):
        return mark(write(tmp_path / "work", {"Stack.java": source, "Pile.java": PILE}), "--course", root)

    unfinished = marked(STACK.partition("    @Override public Iterator")[0] + "}")
    assert unfinished.lost == ["walks", "picks"]
    assert "does not override abstract method" in unfinished.feedback("walks")
    assert marked(edited(STACK, "public int compare", "public long compare")).lost == []
    assert marked(edited(STACK, "implements Pile", "implements Pyle")).lost == ["isPile"]


def test_the_class_is_not_credited_with_the_interface(course):
    spec = """format: 1
languages: [java]
problems:
  box: {marks: 1, signature: "Box(n: int)", implements: Comparable<Box>, methods: ["get() -> int"], cases: 3}
  same: {marks: 1, signature: "same(n: int) -> int", cases: 3}
java: {class: Stats}
"""
    order = "public int compareTo(Box other) { return 0; }"
    right = f"""static int same(int n) {{ return n; }}
        static class Box implements Comparable<Box> {{
            int n; Box(int n) {{ this.n = n; }} int get() {{ return n; }} {order}
        }}"""
    write(course.root, {"specs/stats.yaml": spec, "reference/Stats.java": stats(right)})
    result = mark_java(course, edited(right, order, ""))
    assert result.lost == ["box"] and "Box must implement Comparable<Box>" in result.feedback("box")
