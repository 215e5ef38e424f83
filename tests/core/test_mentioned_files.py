"""Which files beside some code it may open."""

import pytest

from grader.submission.naming import is_mentioned


@pytest.mark.parametrize(
    "opened",
    ['"nouns.txt"', '"nouns" + end', "kind + '.txt'", 'f"{kind}s.txt"', '"%s.txt" % kind', '"*.txt"'],
)
def test_a_name_may_be_put_together(opened):
    assert is_mentioned("data/nouns.txt", f"open({opened})")


@pytest.mark.parametrize("opened", ['"words.txt"', 'f"{kind}_old.txt"', '"*.csv"'])
def test_another_files_name_is_no_mention(opened):
    assert not is_mentioned("nouns.txt", f"open({opened})")
