"""A course's Python reaches a Java answer through mirrors and stand-ins, whatever its style."""

import pytest

from java_support import BOTH, mark_java
from support import EXAMPLES, edited, mark, write

pytestmark = [pytest.mark.java, pytest.mark.slow]
PURSE = """
class Purse:
    def __init__(self, balance): self.balance, self.serial, self.coins = balance, 7, []
    def add(self, coin): self.coins.append(coin)
    def count(self): return len(self.coins)
    def each(self): return iter(self.coins)
    def __len__(self): return len(self.coins)
    def __lt__(self, other): return self.balance < other.balance
    def __ge__(self, other): return self.balance >= other.balance
class Box:
    def size(self): return 0
"""
CHECKS = """
def test_accessor(submission):
    purse = submission.Purse(1.5)
    purse.add(2)
    assert purse.count() == 1
def test_getter(submission):
    purse = submission.Purse(1.5)
    assert (purse.balance, purse.serial, purse.serial) == (1.5, 7, 7)
def test_order(submission):
    poor, rich = submission.Purse(1), submission.Purse(2)
    assert poor < rich and rich >= poor and not rich < poor and min(rich, poor) is poor
def test_truth(submission):
    purse = submission.Purse(1)
    assert not purse
    assert submission.Box()
    purse.add(2)
    assert purse
def test_iterator(submission):
    purse = submission.Purse(1)
    purse.add(2)
    assert list(purse.each()) == [2] and next(purse.each()) == 2
"""


def test_accessors_getters_order_truth_and_iterators(course):
    tests = ("accessor", "getter", "order", "truth", "iterator")
    problems = "".join(f"  {name}: {{marks: 1, checks: checks.py::test_{name}}}\n" for name in tests)
    problems = edited(problems, "1, ", '1, signature: "Purse(balance: float)", ')
    course.make(f"format: 1\n{BOTH}\nproblems:\n{problems}", PURSE, checks=CHECKS)
    right = """static class Purse implements Comparable<Purse> {
        private final long balance; private int count, serial = 7;
        private List<Integer> coins = new ArrayList<>();
        Purse(double pounds) { balance = Math.round(100 * pounds); }
        double getBalance() { return balance / 100.0; }
        int getSerial() { return serial++; }
        void add(int coin) { coins.add(coin); count++; }
        int count() { return count; }
        boolean isEmpty() { return count == 0; }
        Iterator<Integer> each() { return coins.iterator(); }
        public int compareTo(Purse other) { return Long.compare(balance, other.balance); }
    }
    static class Box { int size() { return 0; } }"""
    assert mark_java(course, right).lost == []
    wrong = edited(edited(right, "count == 0", "count < 0"), "Long.compare", "-Long.compare")
    assert mark_java(course, wrong).lost == ["order", "truth"]


def test_a_stand_in_reads_standard_input(course):
    spec = f"""format: 1
{BOTH}
problems:
  numbers: {{marks: 1, signature: "numbers() -> list[int]", generator: cases.some, cases: 3}}
  total: {{marks: 1, signature: "total() -> int", uses: [numbers], generator: cases.some, cases: 3}}
"""
    reference = "import sys\ndef numbers(): return [int(sys.stdin.readline()), *map(int, sys.stdin)]\n"
    cases = "from grader import Case\ndef some(rng): return Case(input=[*str(rng.randrange(100, 999))])"
    course.make(spec, reference + "def total(): return sum(numbers())", cases=cases)
    answer = """static int[] numbers() { return new int[0]; }
        static int total() { return Arrays.stream(numbers()).sum(); }"""
    assert mark_java(course, answer).lost == ["numbers"]


def test_checks_still_reach_a_class_whose_constructor_is_lost(tmp_path):
    files = {path.name: path.read_text() for path in (EXAMPLES / "java/moba").iterdir()}
    hero = edited(files["Hero.java"], "movementSpeed, int", "movementSpeed int")
    hero = edited(hero, "chosen;", 'chosen; private String first = "addHealth";')
    files["Hero.java"] = edited(hero, "switch (name)", "switch (name + first.substring(9))")
    assert mark(write(tmp_path, files), "--spec", "moba").lost == ["attributes"]


def test_a_check_calls_a_special_method_by_the_handouts_name(course):
    spec = f"""format: 1
{BOTH}
problems:
  row: {{marks: 1, signature: "Row()", methods: ["__len__() -> int"], checks: checks.py}}
java:
  declare: {{Row.__len__: "int length()"}}
"""
    checks = "def test_length(submission):\n    assert len(submission.Row()) == 2\n"
    course.make(spec, "class Row:\n    def __len__(self): return 2\n", checks=checks)
    assert mark_java(course, "static class Row { int length() { return 2; } }").lost == []
    wrong = "static class Row { int length() { return 0; } int size() { return 2; } }"
    assert mark_java(course, wrong).lost == ["row"]


def test_a_check_can_assign_to_an_item_and_use_the_handouts_operators(course):
    spec = f"""format: 1
{BOTH}
problems:
  cell:
    marks: 1
    signature: "Cell()"
    methods: ["__setitem__(at: int, n: int) -> None", "__add__(n: int) -> int"]
    checks: checks.py
java:
  declare: {{Cell.__add__: "int plus(int n)"}}
"""
    checks = """
        import pytest
        def test_cell(submission):
            cell = submission.Cell()
            cell[0] = 5
            with pytest.raises(TypeError):
                cell - 1
            with pytest.raises(TypeError):
                del cell[0]
            cell += 2
            assert cell == 7
    """
    reference = """
        class Cell:
            def __setitem__(self, at, n): self.n = n
            def __add__(self, n): return self.n + n
            def __delitem__(self, at): raise TypeError
    """
    course.make(spec, reference, checks=checks)
    right = (
        "static class Cell { int v; void set(int at, int n) { v = n; } int plus(int n) { return v + n; } }"
    )
    assert mark_java(course, right).lost == []
    assert mark_java(course, edited(right, "v = n", "v = at")).lost == ["cell"]
