"""`grade verify` tells the instructor of inputs that are too few, or that no example resembles."""

import re

from grader.authoring.findings import Advice
from grader.authoring.input_checks import choices_left_open, enough_inputs_are_found
from grader.oracle.build import KeyBuilder
from support import edited, verify


def test_a_doubtful_input_is_a_warning_whose_suggestion_removes_it(course):
    keys = 'signature: "f(n: int, items: list[str])"\nexamples: [{args: [2, [a]]}]'
    faults, warnings = verify(course.problem(keys, "def f(n, items): return n + len(items)"))
    assert not faults
    assert all(said in warnings for said in ("`n` is negative", "`n` is large", "`items` is empty"))
    course.problem(
        f"{keys}\n{re.search('requires: .*', warnings)[0]}", "def f(n, items): return n + len(items)"
    )
    assert verify(course) == ("", "")


def test_an_example_of_a_kind_ends_its_warning(course):
    keys = 'signature: "f(items: list[bool])"\nexamples: [{args: [[]]}]'
    assert verify(course.problem(keys, "def f(items): return sum(items)")) == ("", "")


def test_too_few_valid_inputs_are_reported_with_the_remedy(course):
    keys = 'signature: "f(a: str)"\nrequires: len(a) == 9 and sum(map(ord, a)) ** 2 % 100003 == 54720'
    assert "name a generator" in verify(course.problem(keys, "def f(a): return a"))[0]


def test_what_a_key_left_out_is_known_without_building_it_again(course, monkeypatch):
    keys = 'signature: "f(words: list[str]) -> str"\nrequires: "len(words) > 0"\ncases: 20'
    course.problem(keys, "def f(words): return max(words, key=len)")
    with course.marker() as marker:
        marker.oracle.key(marker.oracle.questions("stats")["f"])
    monkeypatch.delattr(KeyBuilder, "build")
    with course.marker() as marker:
        (warning,) = choices_left_open(marker, "stats")
        assert list(enough_inputs_are_found(marker, "stats")) == []
    assert isinstance(warning, Advice) and "breaks a tie" in warning


PURSE = """
class f:
    def __init__(self): self.total = 0
    def add(self, pence):
        if pence < 0: raise ValueError
        self.total += pence
    def take(self, pence, fee=0):
        self.total -= pence + fee
        return self.total
"""


def test_a_doubtful_argument_of_a_method_is_a_warning_unless_the_call_raises(course):
    keys = """
signature: "f()"
methods: ["add(pence: int) -> None", "take(pence: int, fee: int = 0) -> int"]
raises: [ValueError]
examples: [{calls: [[add, 5], [take, 2]]}]
"""
    faults, warnings = verify(course.problem(keys, PURSE))
    assert not faults and "`add`" not in warnings
    assert "`pence` of `take` is negative" in warnings and "`fee` of `take` is negative" in warnings
    guarded = edited(
        PURSE, "        self.total -=", "        if pence < 0: return None\n        self.total -="
    )
    assert course.mark(guarded).score == 0
    assert verify(course.problem(keys + re.search("requires: .*", warnings)[0], PURSE)) == ("", "")
    assert course.mark(guarded).score == 4


MEAN = """
numbers = list(map(int, iter(input, "-1")))
print(sum(numbers) / len(numbers) if numbers else "No data")
"""
MEAN_KEYS = """
program: true
inputs: "numbers: list[int]"
typed: "*numbers, -1"
requires: all(n >= 0 for n in numbers)
cases: 20
criteria:
  - {name: some, marks: 3, requires: len(numbers) > 0, examples: [{args: [[1, 2]], prints: "1.5"}]}
  - name: none
    marks: 1
"""


def test_verify_leads_to_a_criterion_for_one_edge_case(course):
    example = "    examples: [{args: [[]], prints: No data}]\n"
    faults, warnings = verify(course.problem(MEAN_KEYS + example, MEAN))
    assert not faults and 'a mistake in "some" loses both' in warnings
    narrowed = f"{MEAN_KEYS}    {re.search('requires: .*<= 0.*', warnings)[0]}\n"
    assert "remove the examples of those inputs" in verify(course.problem(narrowed + example, MEAN))[0]
    faults, warnings = verify(course.problem(narrowed, MEAN))
    assert not faults and "loses both" not in warnings
    assert course.mark(edited(MEAN, " / ", " // ")).score == 1
    assert course.mark("print('No data')").score == 0


def test_a_generator_gives_a_programs_inputs_as_an_example_does(course):
    keys, head = f"{MEAN_KEYS}    generator: cases.none", "from grader import Case\ndef none(rng): return "
    assert not verify(course.problem(keys, MEAN, cases=head + "Case([])"))[0]
    assert course.mark(edited(MEAN, " / ", " // ")).score == 1
    assert course.mark(edited(MEAN, "No data", "0")).score == 3
    faults, _ = verify(course.problem(keys, MEAN, cases=head + "Case(input=['-1'])"))
    assert "have the generator give a value" in faults


def test_keys_beside_checks_that_have_no_effect_are_named(course):
    keys = 'signature: "f(n: int) -> int"\nchecks: checks.py\ncases: 5\nexamples: [{args: [2], returns: 999}]'
    checks = "def test_f(submission):\n    assert submission.f(4) == 8\n"
    faults, warnings = verify(course.problem(keys, "def f(n): return 2 * n", checks=checks))
    assert not faults and "`cases` has no effect" in warnings and "but never run" in warnings
