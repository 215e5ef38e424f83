"""The kinds of exercise in the workbook, whose samples `make verify` marks. These show the rest."""

import json
import random
from collections import Counter

import pytest

from grader.channels.distribution import SAMPLES, Distribution
from grader.course.model import Problem
from grader.course.reader import read_example, read_spec
from grader.protocol.compare import Comparer
from grader.protocol.requests import Probe
from grader.protocol.values import encode
from support import INSTALLED, ROOT, edited, grade, mark, write

WORKBOOK = ROOT / "docs/workbook"


def reference(name):
    return (WORKBOOK / f"reference/{name}.py").read_text(encoding="utf-8")


def mark_exercise(folder, name, source, *arguments, course=WORKBOOK, command=None, **beside):
    files = {f"{name}.py": source} | {f"{key}.py": text for key, text in beside.items()}
    return mark(
        write(folder / "work", files), "--course", course, "--spec", name, *arguments, command=command
    )


def test_a_crash_is_a_failing_status_but_always_to_fail_earns_nothing(tmp_path):
    unguarded = edited(reference("totals"), "except FileNotFoundError", "except KeyError")
    assert mark_exercise(tmp_path, "totals", unguarded).score == 10
    for source in ("raise SystemExit(1)", "1 / 0"):
        assert mark_exercise(tmp_path, "totals", source).score == 0


def test_a_given_file_must_be_left_and_a_spare_one_is_free(tmp_path):
    def with_last(line):
        return mark_exercise(tmp_path, "totals", reference("totals") + f"    {line}\n")

    assert with_last("open('log.txt', 'w').write('done')").score == 10
    damaging = with_last("__import__('os').remove(sys.argv[1])")
    assert damaging.score == 4 and "should have left as it was" in damaging.feedback("totals")


def test_an_exact_status_and_typed_inputs(course):
    right = "import sys\nn = int(input())\nprint(sum(map(int, input().split())))\nsys.exit(n % 3)"
    course.problem('program: true\ninputs: "n: int, more: list[int]"\nobserve: [prints, status]', right)
    assert course.mark(right).score == 4
    wrong = course.mark(edited(right, "n % 3", "min(n % 3, 1)"))
    assert wrong.score == 0 and "1, and should be 2" in wrong.feedback("f")


def test_a_criterion_whose_only_answer_is_an_exception(course):
    right = "def f(n):\n    if n < 0:\n        raise ValueError\n    return n + 1"
    keys = """
        signature: "f(n: int) -> int"
        raises: [ValueError]
        criteria: [{name: values, marks: 3, requires: n >= 0}, {name: refusal, marks: 1, requires: n < 0}]
    """
    course.problem(keys, right)
    sources = [
        right,
        edited(right, "n + 1", "n"),
        "def f(n):\n    raise ValueError",
        edited(right, "<", "<="),
    ]
    assert [course.mark(each).score for each in sources] == [4, 1, 0, 0]
    assert course.run("verify").code == 0


@pytest.mark.parametrize(
    ("rule", "body", "score"),
    [
        ("forbid: [for]", "return sum(k for k in range(n + 1))", 0),
        ("forbid: [for]", "while n < 0: pass\n    return n * (n + 1) // 2  # for all n", 4),
        ("forbid: [lambda]", "return (lambda: n * (n + 1) // 2)()", 0),
        ("forbid: [recursion]", "def g(k): return k and k + g(k - 1)\n    return g(n)", 0),
        ("forbid: [recursion]", "return sum(range(n + 1))", 4),
        ("needs: [while]", "return sum(range(n + 1))", 0),
        ("needs: [recursion]", "if n < 0: return f(-n)\n    return sum(range(n + 1))", 0),
        ("needs: [recursion]", "g = lambda k: k and k + g(k - 1)\n    return g(n)", 4),
    ],
)
def test_constructs(course, rule, body, score):
    keys = f'signature: "f(n: int) -> int"\nrequires: 0 <= n < 30\n{rule}'
    course.problem(keys, "def f(n):\n    return n * (n + 1) // 2")
    assert course.mark(f"def f(n):\n    {body}\n").score == score


def test_verify_warns_of_a_ban_that_means_nothing(course):
    keys = 'signature: "f(n: int) -> int"\nforbid: [sortd, math.sqroot, .srot, for, math.sqrt, .sort, heapq]'
    out = course.problem(keys, "def f(n):\n    return n + 1").run("verify", "--no-mutation").out
    assert "did you mean sorted?" in out and out.count("which is not a known construct") == 3


def test_a_scenario_uses_pythons_built_ins_and_the_students_spelling(tmp_path):
    source = edited(reference("functions"), "count_if", "countIf") + "str = None\n"
    assert mark_exercise(tmp_path, "functions", source).score == 10


def differs(one, other):
    channel = Distribution(Probe("tally", "returns"), Comparer(), Problem(marks=1))
    return channel.compare(*(encode(list(Counter(each).items())) for each in (one, other)))


def test_fair_samples_agree_and_a_loaded_die_does_not():
    rng = random.Random(1)

    def rolls(*weights):
        return rng.choices(range(len(weights)), weights, k=SAMPLES)

    for sides in (2, 6, 50, 1000):
        assert not any(differs(rolls(*[1] * sides), rolls(*[1] * sides)) for _ in range(10))
    assert differs(rolls(*[1] * 6), rolls(*[1.25, *[0.95] * 5]))
    assert differs(rolls(*[1] * 6), rolls(*[50] * 6, 1))
    assert not differs([(1, 2)] * SAMPLES, [(1.0, 2)] * SAMPLES)
    assert differs(rolls(1, 1), [0, 1])


def test_the_same_seed_gives_the_same_tally_from_any_source(tmp_path):
    source = (
        "import random\ndef roll(n):\n    random.seed()\n    return n * random.SystemRandom().randint(1, 5)"
    )
    runs = [mark_exercise(tmp_path, "dice", source, command=INSTALLED) for _ in range(2)]
    assert runs[0].feedback("roll") == runs[1].feedback("roll")


@pytest.mark.slow
def test_a_frame_keeps_an_index_that_the_reference_means(course):
    right = "from pandas import Series\ndef f(words):\n    return Series(words).value_counts().sort_index()"
    course.problem(
        "signature: \"f(words: list[Literal['a', 'b', 'c']])\"\ncases: 20", right, "packages: [pandas]"
    )
    assert course.mark(right + ".astype(float).rename('n')").score == 4
    assert course.mark(right + ".reset_index(drop=True)").score == 0


@pytest.mark.slow
def test_a_wrong_plot_is_drawn_beside_the_right_one(tmp_path):
    source = edited(reference("sales"), 'totals["total"])', 'totals["total"] + 1)')
    work = write(tmp_path, {"sales.py": edited(source, "Sales by region", "<script>")})
    page = grade(work, "--course", WORKBOOK, "--problem", "plot_totals", "--format", "html").out
    assert (
        page.count('src="data:image/svg+xml,%3Csvg') == 2
        and "<script" not in page
        and "%3Cscript" not in page
    )


@pytest.mark.slow
def test_the_notebook_template_is_a_notebook_that_loads():
    path = WORKBOOK / "student_template/sales.ipynb"
    assert json.loads(path.read_text())["nbformat"] == 4
    assert mark(path, "--course", WORKBOOK, "--problem", "by_region").kinds("by_region") == {"unwritten"}


def test_a_students_test_cannot_tell_the_versions_apart_by_their_looks(tmp_path):
    source = """
        import inspect, leap, pathlib
        def test_looks():
            assert leap.is_leap.__name__ == "is_leap" and "400" in inspect.getsource(leap)
            assert sorted(path.name for path in pathlib.Path().glob("*.py")) == ["leap.py", "test_leap.py"]
            (lent,) = (cell.cell_contents for cell in leap.is_leap.__closure__)
            assert not hasattr(lent, "__code__") and not hasattr(lent, "__globals__")
    """
    result = mark_exercise(tmp_path, "test_leap", source)
    assert result.score == 0 and result.feedback("tests").count("all pass on a faulty leap.py") == 3


@pytest.mark.slow
def test_a_students_tests_of_a_class(course):
    right = "class Box:\n    def __init__(self):\n        self.items = []\n"
    right += "    def take(self):\n        return self.items.pop()"
    tests = """
        import pytest
        from box import Box
        def test_take():
            box = Box()
            with pytest.raises(IndexError):
                box.take()
            box.items.extend([1, 2])
            assert box.take() == 2 and box.items == [1]
    """
    keys = "passes_on: box.py\nfails_on: [first.py, hangs.py]"
    hangs = edited(right, "return self.items.pop()", "while True: pass")
    course.problem(
        keys,
        tests,
        "files: [box.py]\ntime_limit: 0.5",
        box=right,
        first=edited(right, "pop()", "pop(0)"),
        hangs=hangs,
    )
    assert (
        course.mark(tests).score,
        course.mark(edited(tests, "[1, 2]", "[2]").replace("== [1]", "== []")).score,
    ) == (4, 0)


@pytest.mark.parametrize("fields", ["def parse_line(line):\n    return line, 0", "def parse_line(:", None])
def test_a_mistake_in_another_file_costs_once(tmp_path, fields):
    beside = {"fields": fields} if fields else {}
    result = mark_exercise(tmp_path, "summary", reference("summary"), **beside)
    assert result.score == 10 and "fields.parse_line" in result.feedback("best")
    assert mark_exercise(tmp_path, "summary", edited(reference("summary"), "max", "min"), **beside).score == 0


@pytest.mark.slow
def test_the_workbooks_kit(tmp_path):
    assert grade("export", "student", "--course", WORKBOOK, "--out", tmp_path / "kit").code == 0
    assert not list((tmp_path / "kit").rglob("leap_*"))
    result = mark(WORKBOOK / "examples/right", "--course", tmp_path / "kit")
    assert (result.score, result.json["pending"], result.lost) == (110, 10, ["tests"])
    for name in ("totals__sorted", "dice__flat", "test_leap__always_fails"):
        wrong = mark(WORKBOOK / "examples/wrong" / name, "--course", tmp_path / "kit")
        assert wrong.score + wrong.json["pending"] < 10


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('inputs: "n: int"', "add `run`, or program: true"),
        ('run: "f(("', "not valid Python"),
        ('signature: "f() -> int"\nrandom: true\nexamples: [{returns: 1}]', "no single right answer"),
        ('signature: "f() -> int"\nany_value: [title]', "add plot to observe"),
        ('signature: "f() -> int"\nobserve: [plot]', "packages: [matplotlib]"),
        ('signature: "F()"\nextends: G', 'no class "G"'),
        ('program: true\nexamples: [{files: {../x: ""}}]', "from the program's folder"),
        ("passes_on: absent.py", "no Python file absent.py"),
        ('signature: "f() -> int"\nuses: [other.g]', 'uses cannot name "other.g"'),
    ],
)
def test_mistakes_in_these_keys_are_named(course, keys, words):
    result = course.problem(keys, "").run("verify")
    assert result.code == 2 and words in result.err


def test_a_hidden_problems_criteria_are_not_named_in_the_handout(course, tmp_path):
    criteria = "[{name: a secret edge, marks: 2}, {name: plain, marks: 2, visibility: visible}]"
    course.problem(
        f'signature: "f(x: int) -> int"\nvisibility: hidden\ncriteria: {criteria}', "def f(x): return x"
    )
    course.run("start", tmp_path / "given")
    handout = (tmp_path / "given/stats.md").read_text()
    assert "hidden test 1" in handout and "plain" in handout and "secret" not in handout


def test_an_input_tried_by_hand_is_typed_into_a_program(course):
    course.problem('program: true\ninputs: "n: int, more: list[int]"', "print(input(), input())")
    spec = read_spec(course.root / "specs/stats.yaml")
    path = write(course.root, {"tried.yaml": "args: [3, [1, 2]]"}) / "tried.yaml"
    assert read_example(path, spec, spec.problems["f"]).input == ["3", "1 2"]


def test_written_files_are_compared_however_many_and_long_they_are(course):
    right = "n = int(input())\nopen('z.txt', 'w').write('x' * 1_100_000 + str(n))\n"
    course.problem('program: true\ninputs: "n: int"\nobserve: [writes]\ncases: 2', right)
    littering = right + "for at in range(30): open(f'{at}.log', 'w').write('.')"
    assert [course.mark(source).score for source in (littering, edited(right, "str(n)", "'0'"))] == [4, 0]


def test_a_problems_example_joins_the_first_criterion_that_admits_it(course, tmp_path):
    keys = """
        signature: "f(n: int) -> int"
        examples: [{args: [500], returns: 100}, {args: [7], returns: 7}, {args: [0], returns: 0}]
        criteria:
          - {name: in range, marks: 3, requires: "0 < n <= top"}
          - {name: out of range, marks: 1, requires: "n < 0 or n > top"}
    """
    course.problem(keys, "top = 100\ndef f(n): return max(0, min(n, top))", "variables: {top: 100}")
    with course.marker() as marker:
        criteria = marker.oracle.questions("stats")["f"].criteria
    assert [[example.args for example in criterion.examples] for criterion in criteria] == [
        [[7], [0]],
        [[500]],
    ]
    assert course.mark("top = 100\ndef f(n): return n").score == 3
    assert course.run("export", "student", "--out", tmp_path / "kit").code == 0
    assert mark(course.work, "--course", tmp_path / "kit").score == 3
