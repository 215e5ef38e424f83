"""The quick reading of a command line agrees with click's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.cli.check import check_command
from grader.cli.plain import plain_check
from support import ROOT

FLAGS = st.sampled_from(
    ["--spec", "--problem", "--assignment", "--course", "--format", "--seed", "--watch", "x"]
)
VALUES = st.sampled_from([str(ROOT), "json", "life", "", "-1", "--spec"])


@given(st.lists(st.tuples(FLAGS, VALUES), max_size=3))
def test_it_reads_what_click_would(pairs):
    arguments = [str(ROOT), *(word for pair in pairs for word in pair)]
    if plain := plain_check(arguments):
        read = check_command.make_context("check", arguments).params
        assert {name: value for name, value in read.items() if value} == {
            "form": "text",
            "reveal": "none",
        } | plain


@pytest.mark.parametrize(("more", "is_plain"), [([], True), (["--spec", "life"], True), (["--watch"], False)])
def test_what_is_plain(more, is_plain):
    assert bool(plain_check([str(ROOT), *more])) == is_plain
