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
    "right/tree": "",
    "wrong/tree__mutable_default": "kept between calls",
    "wrong/life__prints_none": "Call print_state(...) alone",
    "wrong/moba__two_skills": "Mage should have 3 skills of its own, and has 2",  # By pytest checks.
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


def test_programs_that_read_and_write_files():
    result = mark(WORKBOOK / "examples/right", "--course", WORKBOOK, "--spec", "totals", "--spec", "diary")
    assert (result.score, result.lost) == (20, []), result.out
