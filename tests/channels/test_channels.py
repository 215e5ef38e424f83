"""What counts as the same answer, and each thing that a spec can observe."""

import pytest

VALUES = [
    ("[x, (1, {'a': [x / 3]})]", "(x, [1, {'a': (x / 3 + 1e-13,)}])", True),
    ("[x, 1.0]", "[x, 1.001]", False),
    ("[x, 1.0]", "[x, float('nan')]", False),
    ("[x, float('nan')]", "[x, float('nan')]", True),
    ("[x, float('inf')]", "[x, 1e308]", False),
    ("10**17 + x", "float(10**17 + x)", False),
    ("[x, 0.5, True]", "[numpy.int8(x), numpy.float32(0.5), numpy.bool_(1)]", True),
    ("[[x, 1], [2, 3]]", "numpy.array([[x, 1], [2, 3]])", True),
    ("x", "str(x)", False),
    ("{x, 99}", "frozenset([99, x])", True),
    ("{x, 99}", "[x, 99]", False),
    ("{'a': x}", "__import__('collections').Counter(a=x)", True),
    ("{'a': x}", "{'a': x, 'b': 0}", False),
    ("[x]", "iter([x])", False),
    ("iter([x])", "[x]", True),
    ("x / 4", "__import__('fractions').Fraction(x, 4)", True),
    ("str(x)", "str(x) + ' '", False),
    (
        "__import__('functools').reduce(lambda a, _: [a], range(3000), x / 3)",
        "__import__('functools').reduce(lambda a, _: (a,), range(3000), x / 3 + 1e-13)",
        True,
    ),
]


def test_values_are_compared_as_data(course):
    def module(column):
        return "".join(f"def f{n}(x):\n    return {row[column]}\n" for n, row in enumerate(VALUES))

    keys = 'signature: "f(x: int)"\ncases: 8\ngenerator: cases.small'
    cases = "def small(rng): return (rng.randint(-20, 20),)"
    course.problems(keys, len(VALUES), module(0), top="packages: [numpy]", cases=cases)
    problems = course.mark("import numpy\n" + module(1)).problems
    found = [(*row[:2], problems[f"f{n}"]["score"]) for n, row in enumerate(VALUES)]
    assert found == [(reference, answer, 4 if is_right else 0) for reference, answer, is_right in VALUES]


def test_printed_text(course):
    course.problem('signature: "f(x: int) -> None"', "def f(x):\n    print('a', x)\n    print('b')\n")
    assert course.mark("def f(x):\n    print(f'a {x}  \\r\\nb', end='')\n").score == 4
    assert "'a\\xa00'" in course.mark("def f(x):\n    print(f'a\\xa0{x}\\nb')\n").feedback("f")
    assert "Use print, not return" in course.mark("def f(x):\n    return f'a {x}\\nb'\n").feedback("f")


def test_any_order_counts_each_item(course):
    course.problem('signature: "f(x: list[int])"\nany_order: [returns]', "def f(x):\n    return x\n")
    assert course.mark("def f(x):\n    return sorted(x)\n").score == 4
    assert "lacks" in course.mark("def f(x):\n    return list(set(x))\n").feedback("f")


def test_exceptions_as_answers(course):
    reference = "def f(x):\n    if x < 0:\n        raise ValueError('negative')\n    return x\n"
    course.problem('signature: "f(x: int) -> int"\nraises: [ValueError]', reference)
    assert course.mark("class Own(ValueError): pass\n" + reference.replace("ValueError", "Own")).score == 4
    assert "silent" in course.mark("def f(x):\n    return x\n").kinds("f")
    assert "raised KeyError" in course.mark(reference.replace("ValueError", "KeyError")).feedback("f")


def test_arguments_changed_or_kept(course):
    course.problem(
        'signature: "f(items: list[int]) -> None"\nobserve: [items]', "def f(items):\n    items.sort()\n"
    )
    assert course.mark("def f(a):\n    a[:] = sorted(a)\n").score == 4
    assert course.mark("def f(a):\n    return sorted(a)\n").score == 0
    course.problem(
        'signature: "f(items: list[int])"\nkeeps_arguments: true', "def f(items):\n    return sorted(items)\n"
    )
    assert "changed" in course.mark("def f(a):\n    a.sort()\n    return a\n").kinds("f")


def test_whole_program_with_prompts_kept_apart(course):
    keys = 'program: true\ngenerator: cases.pair\nexamples: [{input: "1\\n2", prints: "3"}]'
    cases = (
        "from grader import Case\ndef pair(rng):\n"
        "    return Case(input=[rng.randrange(9), rng.randrange(9)])\n"
    )
    course.problem(keys, "print(int(input('First? ')) + int(input()))\n", cases=cases)
    for right in (
        "print('a: ', end='')\na = int(input())\nif __name__ == '__main__':\n"
        "    print(a + int(input('b')))\n    exit()\n",
        "import sys\nprint(sum(map(int, sys.stdin)))\n",
        "import sys\nprint(int(sys.stdin.buffer.readline()) + int(sys.stdin.buffer.readline()))\n",
        "t = 0\ntry:\n    while True: t += int(input())\nexcept EOFError:\n    print(t)\n",
        "print(sum(map(int, open(0).read().split())))\n",
    ):
        result = course.mark(right)
        assert (result.score, result.notes) == (4, "")
    assert "typed" in course.mark("print(input() + input())\n").feedback("f")
    assert "input" in course.mark("while True:\n    try: input()\n    except: pass\n").kinds("f")


STACK = """
class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def pop(self):
        return self.items.pop()
    @property
    def size(self):
        return len(self.items)
"""


def test_class_with_methods(course):
    keys = """
        signature: Stack()
        methods: ["push(item: int) -> None", "pop() -> int", "size: int"]
        raises: [IndexError]
        examples: [{calls: [[push, 1], [size], [pop]], returns: [null, 1, 1]}]
    """
    assert course.problem(keys, STACK).mark(STACK).score == 4
    assert "it.pop()" in course.mark(STACK.replace("items.pop()", "items.pop(0)")).feedback("f")
    assert "raises IndexError" in course.mark(
        STACK.replace("items.pop()", "items.pop() if self.items else None")
    ).feedback("f")
    shared = STACK.replace("def __init__(self):\n        self.items = []", "items = []")
    assert course.mark(shared).score == 0


BAG = """
class Bag:
    def __init__(self):
        self.items = []
    def fill(self, items):
        self.items += items
    def __len__(self):
        return len(self.items)
    def __contains__(self, item):
        return item in self.items
"""
BAG_KEYS = """
    signature: Bag()
    methods: ["fill(items: list[int]) -> None", "__len__() -> int", "__contains__(item: int) -> bool"]
    keeps_arguments: true
"""


def test_special_methods_are_reached_as_python_does(course):
    course.problem(BAG_KEYS, BAG)
    iterable = (
        BAG.partition("    def __contains__")[0] + "    def __iter__(self):\n        yield from self.items\n"
    )
    assert course.mark(iterable).score == 4
    assert "TypeError" in course.mark(BAG.replace("len(self.items)", "len(self.items) / 1")).feedback("f")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("__contains__", "contains", "argument of type 'Bag' is not"),
        ("fill(self, items)", "fill(items)", "fill() takes 1 positional argument"),
        ("__init__(self)", "__init__(self, size)", "Bag has the wrong number of parameters"),
    ],
)
def test_the_faulty_method_is_named(course, old, new, words):
    assert words in course.problem(BAG_KEYS, BAG).mark(BAG.replace(old, new)).feedback("f")


def test_a_method_keeps_its_arguments(course):
    emptying = BAG.replace("+= items", "+= items; items.clear()")
    assert "changed" in course.problem(BAG_KEYS, BAG).mark(emptying).kinds("f")


def test_acceptor_judges_other_answers(course):
    accept = (
        "def divides(case, expected, got):\n"
        "    return got > 1 and case.args[0] % got == 0 or 'not a factor'\n"
    )
    generator = "def numbers(rng):\n    return (rng.randint(2, 200),)\n"
    reference = "def f(x):\n    return next(n for n in range(2, x + 1) if x % n == 0)\n"
    course.problem(
        'signature: "f(x)"\ngenerator: cases.numbers\naccept: cases.divides',
        reference,
        cases=accept + generator,
    )
    assert course.mark("def f(x):\n    return x\n").score == 4
    assert "not a factor" in course.mark("def f(x):\n    return 2\n").feedback("f")
    assert course.mark("def f(x):\n    return None\n").score == 0


def test_records_from_annotations_use_the_students_class(course):
    reference = "def f(node):\n    return node.value + f(node.next) if node else 0\n"
    course.problem(
        'signature: "f(node: Link) -> int"',
        reference,
        top='records: ["Link(value: int, next: Link | None = None)"]',
    )
    own = """
        class Link:
            __slots__ = ("value", "next")
            def __init__(self, v): self.value = v
            def total(self): return self.value + (self.next.total() if self.next else 0)
        def f(node): return node.total()
    """
    assert course.mark(own).score == 4
    assert "→" in course.mark("def f(node):\n    return node.value\n").feedback("f")


def test_arrays_as_arguments(course):
    keys = """
        signature: "f(a: np.ndarray) -> np.ndarray"
        generator: cases.arrays
        keeps_arguments: true
        examples: [{args: [!python "np.array([1.0, 3.0])"], returns: [-1, 1]}]
    """
    cases = "import numpy\ndef arrays(rng):\n    return (numpy.array([rng.random() for _ in range(3)]),)\n"
    right = "def f(a):\n    return a - a.mean()\n"
    assert course.problem(keys, right, top="packages: [numpy]", cases=cases).mark(right).score == 4
    assert "changed" in course.mark("def f(a):\n    a -= a.mean()\n    return a\n").kinds("f")


def test_a_record_used_twice_is_refused_rather_than_split(course):
    cases = (
        "from grader import Record\ndef same(rng):\n"
        "    node = Record('Node', value=rng.random())\n    return node, node\n"
    )
    course.problem(
        'signature: "f(a, b)"\ngenerator: cases.same',
        "def f(a, b):\n    return a.value\n",
        top="records: [Node(value)]",
        cases=cases,
    )
    assert "one Record twice" in course.mark("").feedback("f")


@pytest.mark.parametrize("seed", range(5))
def test_annotations_meet_the_references_boundaries(course, seed):
    reference = (
        "def f(hour, minute):\n    return hour * 60 + minute if 0 <= hour < 24 and 0 <= minute < 60 else -1\n"
    )
    course.problem('signature: "f(hour: int, minute: int) -> int"', reference)
    assert course.mark(reference.replace("minute < 60", "minute <= 60"), "--seed", seed).score == 0


SHALLOW = {
    "between whole numbers": ("x: float", "", "x > 37", "x >= 38", ""),
    "numerals": ("x: str", "{args: ['12'], returns: true}", "x.isdigit()", "x in ('12', '1', '2')", ""),
    "long chains": (
        "x: Link",
        "",
        "1 + f(x.next) if x else 0",
        "min(5, 1 + f(x.next)) if x else 0",
        'records: ["Link(value: int, next: Link | None = None)"]',
    ),
}


@pytest.mark.parametrize("name", SHALLOW)
@pytest.mark.slow
def test_annotations_reach(course, name):
    parameter, example, right, wrong, top = SHALLOW[name]
    course.problem(
        f'signature: "f({parameter})"\nexamples: [{example}]', f"def f(x):\n    return {right}\n", top=top
    )
    assert [course.mark(f"def f(x):\n    return {wrong}\n", "--seed", seed).score for seed in range(3)] == [
        0
    ] * 3


def test_a_program_that_writes_a_file_may_pause(course):
    cases = "from grader import Case\ndef one(rng):\n    return Case(input=[rng.randrange(99)])\n"
    source = "out = open('out.txt', 'w')\nout.write(input('Number: '))\n"
    course.problem("program: true\ngenerator: cases.one\ncases: 5\nobserve: [writes]", source, cases=cases)
    assert course.mark(source + "key = input('Press Enter')\n").score == 4
    assert course.mark(source + "out.write('!')\nkey = input('Press Enter')\n").score == 0


def test_the_last_digits_of_a_float_cost_nothing_in_a_file_as_on_the_screen(course):
    source = "def f(n):\n    with open('out.txt', 'w') as out:\n        print('Share:', {}, file=out)\n"
    keys = 'signature: "f(n: int) -> None"\nrequires: 0 < n < 99\ncases: 30\nobserve: [writes]'
    course.problem(keys, source.format("n * 3 / 7"))
    assert course.mark(source.format("n / 7 * 3")).score == 4
    assert course.mark(source.format("round(n * 3 / 7, 4)")).score == 0
