"""Samples of each kind get the marks on Windows that they get on Linux."""

import json

import pytest
from windows_support import ONLY_ON_WINDOWS, mark

from support import EXAMPLES, ROOT

pytestmark = ONLY_ON_WINDOWS
EXPECTED = json.loads((ROOT / "tests/expected.json").read_bytes())
WORKBOOK = ROOT / "docs/workbook"
# With what the feedback must say.
SAMPLES = {
    "right/life": "",
    "wrong/life__prints_none": "Call print_state(...) alone",
    "untidy/cp1252": "",
    "untidy/bom_and_crlf": "",
    "untidy/helper_module": "",
    "untidy/top_level_input": "",
    "untidy/zipped_folder.zip": "",
    "unruly/loop_forever": "longer than the limit of 1 s",
    "unruly/memory_hog": "more memory than the limit",
    "unruly/endless_print": "a loop that prints and never ends",
    "unruly/hard_exit": "os._exit(0)",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_gets_its_due(name):
    due = EXPECTED[name]
    result = mark(EXAMPLES / name, "--spec", due["spec"])
    assert (result.code, result.lost) == (0, due["loses"]), result.out
    assert result.score == due.get("score", result.score)
    assert result.json["isolation"] == ["job"]
    for problem in due["loses"]:
        assert SAMPLES[name] in result.feedback(problem)


def test_a_problem_that_pytest_checks_mark():
    problems = ("--problem", "professions", "--problem", "shared_skills")
    result = mark(EXAMPLES / "wrong/moba__two_skills", "--spec", "moba", *problems)
    assert (result.code, result.lost) == (0, EXPECTED["wrong/moba__two_skills"]["loses"]), result.out
    assert "Mage should have 3 skills of its own, and has 2" in result.feedback("professions")


def test_a_program_that_reads_and_writes_files():
    result = mark(WORKBOOK / "examples/right", "--course", WORKBOOK, "--spec", "diary")
    assert (result.score, result.lost) == (10, []), result.out
