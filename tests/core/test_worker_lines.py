"""Where a worker says that code was when its time ran out."""

from types import SimpleNamespace

from grader.languages.python.worker.faults import line_of


def test_an_instruction_without_a_line_takes_the_one_before_it():
    spans = [(0, 2, 7), (2, 10, 9), (10, 12, None), (12, 20, 11)]
    code = SimpleNamespace(co_lines=lambda: iter(spans), co_firstlineno=7)
    assert line_of(SimpleNamespace(f_lineno=None, f_lasti=10, f_code=code)) == 9
