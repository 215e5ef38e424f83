"""However copies of a journal are changed and merged, no marker's last word is lost."""

import contextlib
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.cohort.journal import TABLES, Edit, Journal, Stale

KEY = ("mark", "")
COPY = st.integers(0, 2)


@contextlib.contextmanager
def journals(count):
    with contextlib.ExitStack() as stack:
        databases = [
            stack.enter_context(contextlib.closing(sqlite3.connect(":memory:"))) for _ in range(count)
        ]
        yield [each.executescript(TABLES) and Journal(each) for each in databases]


def shown(journal):
    last = journal.last("bo", KEY)
    return {each.new for each in (last, *(theirs for _, theirs in journal.conflicts())) if each}


@given(st.lists(st.tuples(COPY, st.none() | COPY), max_size=14))
def test_each_value_is_shown_until_someone_who_saw_it_replaces_it(steps):
    known, replaced = [set(), set(), set()], {}
    with journals(3) as copies:
        for value, (ours, theirs) in enumerate(steps):
            last = copies[ours].last("bo", KEY)
            if theirs is None:
                replaced[value] = shown(copies[ours])
                copies[ours].record("someone", [Edit("bo", KEY, value, last.id if last else "")])
                known[ours].add(value)
            else:
                copies[ours].merge(copies[theirs])
                known[ours] |= known[theirs]
            due = known[ours].difference(*(replaced[each] for each in known[ours]))
            assert shown(copies[ours]) == due
            assert not (last and last.new in due) or copies[ours].last("bo", KEY) == last


def test_a_change_from_a_stale_page_is_refused():
    with journals(1) as (journal,):
        journal.record("one", [Edit("bo", KEY, 1, "")])
        with pytest.raises(Stale):
            journal.record("another", [Edit("bo", KEY, 2, "")])
