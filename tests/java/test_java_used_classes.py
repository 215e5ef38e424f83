"""A compile error in a class that others use costs that class's problem, and no other."""

import json

import pytest

from support import SHARED_SEED, edited, write

pytestmark = [pytest.mark.java, pytest.mark.slow, pytest.mark.newest]
SPEC = """format: 1
languages: [java]
problems:
  card:
    {marks: 1, signature: "Card(name: str, rank: int)", implements: Comparable<Card>, cases: 4,
     requires: 0 < rank < 14, methods: ["get_name() -> str", "get_rank() -> int", "promote() -> None",
     "compare_to(other: Card) -> int"]}
  best: {marks: 1, signature: "best(n: int) -> str", requires: 0 < n < 13, uses: [card], cases: 4}
  total:
    {marks: 1, signature: "total(n: int) -> int", requires: 0 < n < 13, uses: [card], needs: [recursion],
     cases: 4}
java: {class: Stats}
"""
RIGHT = """import java.util.*;
public class Stats {
    static String best(int n) {
        return Collections.max(List.of(new Card("a", n), new Card("b", 13 - n))).getName() + n;
    }
    static int total(int n) {
        Card card = new Card("a", n);
        card.promote();
        int rank = card.getRank();
        return n == 1 ? rank : rank + total(n - 1);
    }
}
class Card implements Comparable<Card> {
    private final String name;
    private int rank;
    Card(String name, int rank) {
        if (name.isEmpty()) { this.name = ""; } else { this.name = name; }
        this.rank = rank;
    }
    public String getName() { return name; }
    public int getRank() { return rank; }
    public void promote() { rank++; }
    @Override public int compareTo(Card other) { return rank - other.rank; }
}
"""


def lost_by(slips, course, folder):
    """Mark the right answer with each slip, which is an old text and a new one."""
    write(course.root, {"specs/stats.yaml": SPEC, "reference/Stats.java": RIGHT})
    files = {f"{name}/Stats.java": edited(RIGHT, *slip) for name, slip in slips.items()}
    done = course.run("class", write(folder / "in", files), "--out", folder / "out", "--seed", SHARED_SEED)
    assert done.code == 0, done.err
    lost = {}
    for name in slips:
        (section,) = json.loads((folder / f"out/students/{name}.json").read_text())["sections"]
        lost[name] = [problem["id"] for problem in section["problems"] if problem["score"] != 1]
    return lost


def test_a_final_field_is_held_to_javas_rules(course, tmp_path):
    slips = {
        "changed": ("private int rank", "private final int rank"),
        "never_set": ("private int rank;", "private int rank; final int suit;"),
        "set_on_one_path": ('this.name = "";', ""),
        "set_twice": ("this.rank = rank;", "this.rank = rank; this.name = name;"),
        "constructor_throws": ("this.rank = rank;", "this.rank = rank / 0;"),
    }
    right = {"set_in_a_block": ("private int rank;", "private int rank; final int suit; { suit = 1; }")}
    due = {name: ["card"] for name in slips} | {"set_in_a_block": []}
    assert lost_by(slips | right, course, tmp_path) == due


def test_a_wrong_declaration_costs_once(course, tmp_path):
    slips = {
        "unknown_type": ("String getName", "string getName"),
        "not_public": ("public int compareTo", "int compareTo"),
        "void": ("int getRank", "void getRank"),
        "prints": ("int getRank() { return rank;", "void getRank() { System.out.println(rank);"),
        "text": ("int getRank() { return", 'String getRank() { return "" +'),
        "parameter": ("void promote()", "void promote(int steps)"),
        "static": ("int getRank", "static int getRank"),
        "misspelt_interface": ("Comparable", "Comparabel"),
    }
    allowed_type = {"long": ("int getRank", "long getRank")}
    due = {name: ["card"] for name in slips} | {"long": ["total"]}
    assert lost_by(slips | allowed_type, course, tmp_path) == due
