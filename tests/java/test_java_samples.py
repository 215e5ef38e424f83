"""Whole Java hand-ins. The samples and their marks are model-written and model-labelled."""

import json

import pytest

from java_support import SAMPLES
from support import EXAMPLES, mark, slow_if

pytestmark = pytest.mark.java
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
def test_sample_loses_marks_only_where_due(name):
    due = EXPECTED[name]
    result = mark(SAMPLES / name, "--spec", due["spec"], "--feedback", "marks")
    assert result.score is not None and result.lost == due["loses"]


@pytest.mark.parametrize(
    "spec", slow_if(lambda name: name != "life", ["life", "tree", "moba", "tanks", "othello"])
)
def test_model_solution_is_recognised_and_gets_full_marks(spec):
    (section,) = [each for each in mark(EXAMPLES / "java" / spec).json["sections"] if each["file"]]
    assert (section["id"], section["score"]) == (spec, section["max"])


def test_report_speaks_java():
    result = mark(EXAMPLES / "java/life__shallow_clone", "--spec", "life")
    feedback = result.feedback("go_next_state")
    assert "goNextState()" in feedback and "Line 24 copies only the outer array" in feedback
    assert (
        "copy.copy" not in feedback and result.problems["main"]["note"] == "right once goNextState is right"
    )
