"""Where the reference settles a half or a tie in one of two right ways."""

import contextlib
import json
import sqlite3

import pytest
import yaml

from support import mark, scores, write

TIP = 'signature: "f(bill: float, percent: int) -> float"\nrequires: "bill > 0 and 0 <= percent <= 30"'
MEAN = 'signature: "f(a: int, b: int) -> int"'
WARMEST = 'signature: "f(readings: dict[str, int]) -> str"\nrequires: "len(readings) > 0"'
HALF_UP = "def f(a, b): return (a + b + 1) // 2"


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "shape", ["round({}, 2)", "float('%.2f' % ({}))", "round({}, ndigits=2)", "'{{t:.2f}}'.format(t={})"]
)
def test_another_right_formula_is_not_caught_at_a_half(course, shape, seed):
    def solution(total):
        return f"def f(bill, percent): return {shape.format(total)}"

    course.problem(TIP, solution("bill * (1 + percent / 100)"))
    assert course.mark(solution("bill + bill * percent / 100"), "--seed", seed).score == 4
    assert (
        course.mark("def f(bill, percent): return int(bill * (100 + percent)) / 100", "--seed", seed).score
        == 0
    )


@pytest.mark.parametrize("guard", ["if True:", "try:"])
def test_each_of_two_printed_amounts_may_fall_either_way(course, guard):
    def program(tip, total):
        lines = [
            "b, p = float(input()), int(input())",
            f"r = dict(t={total})",
            f"print(f\"{{{tip}:.2f}} {{r['t']:.2f}}\")",
        ]
        return f"{guard}\n    " + "\n    ".join(lines) + ("\nexcept: pass" if guard == "try:" else "")

    keys = 'program: true\ninputs: "bill: float, percent: int"\nrequires: "bill > 0 and 0 <= percent <= 30"'
    course.problem(keys, program("b * (p / 100)", "b * (1 + p / 100)"))
    assert course.mark(program("b * p / 100", "b + b * p / 100")).score == 4


def test_an_input_at_a_half_still_shows_another_mistake(course):
    right = 'def f(kg): return f"{kg:.0f} kg " + ("small" if kg <= 2.5 else "large")'
    assert course.problem('signature: "f(kg: float) -> str"', right).mark(right.replace("<=", "<")).score == 0


def test_nor_at_a_whole_number_that_is_cut(course):
    cases = "def prices(rng): return (rng.randrange(1, 40) * 50, rng.choice([7, 29, 57, 58]))"
    keys = 'signature: "f(price, percent)"\ngenerator: cases.prices'
    course.problem(keys, "def f(price, percent): return int(price * (percent / 100))", cases=cases)
    assert course.mark("def f(price, percent): return price * percent // 100").score == 4
    assert course.mark("def f(price, percent): return round(price * percent / 100)").score == 0


def test_an_exact_half_counts_once_an_example_shows_one(course):
    reference = "def f(a, b): return round((a + b) / 2)"
    assert course.problem(MEAN, reference).mark(HALF_UP).score == 4
    shown = course.problem(MEAN + "\nexamples: [{args: [1, 2], returns: 2}]", reference)
    assert shown.mark(HALF_UP).score == 0


def test_a_generators_halves_count_and_are_warned_of(course):
    cases = "def pairs(rng): return (rng.randrange(20), rng.randrange(20))"
    course.problem(MEAN + "\ngenerator: cases.pairs", "def f(a, b): return round((a + b) / 2)", cases=cases)
    assert course.mark(HALF_UP).score == 0
    assert "the reference rounds a half in f(" in course.run("verify", "--no-mutation").out


@pytest.mark.parametrize(
    "body",
    [
        "return max(readings, key=readings.get)",
        "names = list(readings); names.sort(key=lambda name: -readings[name]); return names[0]",
        "import collections; return collections.Counter(readings).most_common(1)[0][0]",
    ],
)
@pytest.mark.slow
def test_a_tie_that_no_example_shows_is_warned_of(course, body):
    result = course.problem(WARMEST, f"def f(readings): {body}").run("verify", "--no-mutation")
    assert result.code == 0 and "the reference breaks a tie in f(" in result.out


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ("examples: [{args: [{a: 1, b: 1}], returns: a}]", "readings.get"),
        ("", "lambda name: (readings[name], name)"),
    ],
)
@pytest.mark.slow
def test_a_tie_that_is_shown_or_cannot_happen_is_not(course, keys, key):
    course.problem(f"{WARMEST}\n{keys}", f"def f(readings): return max(readings, key={key})")
    result = course.run("verify", "--no-mutation")
    assert result.code == 0 and "breaks a tie" not in result.out


LONGEST = 'signature: "f(words: list[str]) -> str"\nrequires: "len(words) > 0"'
FIRST_LONGEST = """
def f(words):
    best = words[0]
    for word in words:
        if len(word) > len(best):
            best = word
    return best
"""
LAST_LONGEST = "def f(words): return sorted(words, key=len)[-1]"


def test_a_tie_in_a_loop_that_no_example_shows_costs_no_mark(course):
    course.problem(LONGEST, FIRST_LONGEST)
    assert course.mark(LAST_LONGEST).score == 4
    assert course.mark("def f(words): return max(words, key=lambda word: (len(word), word))").score == 4


def test_nor_does_one_that_a_pair_happens_to_settle(course):
    course.problem(LONGEST, "def f(words): return max((len(word), word) for word in words)[1]")
    assert [course.mark(source).score for source in (FIRST_LONGEST, LAST_LONGEST)] == [4, 4]


def test_nor_is_a_wrong_answer_shown_a_tie(course):
    wrong = "def f(words): return sorted(words[:3], key=len)[-1]"
    failure = course.problem(LONGEST, FIRST_LONGEST).mark(wrong).problems["f"]["criteria"][0]["failure"]
    (words,) = yaml.safe_load(failure["input"])["args"]
    assert len(words) == 4 and len(words[3]) > max(map(len, words[:3]))


@pytest.mark.parametrize("keys", ["examples: [{args: [[ab, cd]], returns: ab}]", "generator: cases.words"])
def test_a_tie_counts_if_an_example_or_a_generator_shows_it(course, keys):
    cases = "def words(rng): return ([rng.choice(['a', 'ab', 'cd']) for _ in range(4)],)"
    assert course.problem(f"{LONGEST}\n{keys}", FIRST_LONGEST, cases=cases).mark(LAST_LONGEST).score == 0


@pytest.mark.parametrize(("example", "score"), [("[[ab, c]]", 4), ("[[ab, cd]]", 1)])
def test_a_tie_is_sought_by_the_match_of_each_criterion(course, example, score):
    keys = f"""{LONGEST.replace(" -> str", "")}
observe: [prints]
match: {{only: numbers}}
criteria:
  - {{name: length, marks: 1}}
  - {{name: word, marks: 3, match: {{}}, examples: [{{args: {example}, prints: ab 2}}]}}
"""
    course.problem(keys, FIRST_LONGEST.replace("return best", "print(best, len(best))"))
    last = "def f(words):\n    best = sorted(words, key=len)[-1]\n    print(best, len(best))"
    assert course.mark(last).score == score


def test_a_class_whose_stored_cases_hold_ties_is_not_marked_on_them(course, tmp_path):
    course.problem(LONGEST, FIRST_LONGEST)
    source, out = write(tmp_path / "in", {"Bo/stats.py": LAST_LONGEST}), tmp_path / "out"
    course.run("class", source, "--out", out)
    with contextlib.closing(sqlite3.connect(out / "results.sqlite")) as db, db:
        key = json.loads(db.execute("SELECT json FROM keys").fetchone()[0])
        key[0].insert(0, {"case": {"args": [["a", "b"]]}, "answers": [{"returns": "a"}], "draw": 0})
        db.execute("UPDATE keys SET json = ?", [json.dumps(key)])
    assert mark(source / "Bo", "--course", course.root, "--cases", out).score == 0
    course.run("class", source, "--out", out, "--remark")
    assert scores(out) == {"Bo": "4"}


@pytest.mark.parametrize("shape", ["float(np.round({}, 2))", "np.array([{}]).round(decimals=2).tolist()[0]"])
@pytest.mark.slow
def test_numpys_rounding_has_an_edge_too(course, shape):
    def solution(total):
        return f"import numpy as np\ndef f(bill, percent): return {shape.format(total)}"

    course.problem(TIP, solution("bill * (1 + percent / 100)"), top="packages: [numpy]")
    assert course.mark(solution("bill + bill * percent / 100")).score == 4
    assert course.mark(solution("bill * (1 + percent / 100) - 0.004")).score == 0


def test_an_acceptor_is_not_asked_about_an_edge(course):
    cases = "def close(case, expected, got): return abs(expected - got) < 1e-9"
    reference = "def f(bill, percent): return round(bill * (1 + percent / 100), 2)"
    course.problem(TIP + "\naccept: cases.close", reference, cases=cases)
    assert course.mark("def f(bill, percent): return round(bill + bill * percent / 100, 2)").score == 4


def test_a_stored_key_is_searched_for_ties_only_once(course):
    course.problem(LONGEST + "\ncases: 20", FIRST_LONGEST)
    workers = []
    for _ in range(2):
        with course.marker() as marker:
            question = marker.oracle.questions("stats")["f"]
            key = marker.oracle.key(question)
            assert marker.oracle.without_open_ties(question, key) == key
            workers.append(marker.oracle.sandbox.counts.workers)
    assert workers[0] > 0 and workers[1] == 0
