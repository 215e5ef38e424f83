"""A spec's words and bans, as Java's handout states them."""

import json

import pytest

from grader.course.course import Course
from grader.handout import student_files


def handout(course, keys, languages="python, java"):
    keys = f'signature: "f(pass_mark: int) -> str"\n{keys}'
    course.problem(keys, "def f(pass_mark): return ''", f"languages: [{languages}]")
    return student_files(Course(course.root), ["stats"], "java")["stats.md"].decode()


@pytest.mark.parametrize(
    "literal",
    [
        '"None"',
        "'None'",
        "\u201cTrue\u201d",
        "\u2018False\u2019",
        '`"pass_mark: raise ValueError"`',
        '"It is\nNone"',
        "'None isn't True'",
        "None of them",
    ],
)
def test_a_quotation_is_not_translated(course, literal):
    text = f"A 5\" pupil's `None` is {literal}, and the pupils' pass_mark isn't True."
    expected = f"A 5\" pupil's `null` is {literal}, and the pupils' passMark isn't true."
    assert expected in handout(course, f"text: {json.dumps(text)}")


def test_a_spec_for_java_alone_has_only_its_names_translated(course):
    text = handout(course, "text: Answer None or True, and raise ValueError if pass_mark is 0.", "java")
    assert "Answer None or True, and throw IllegalArgumentException if passMark is 0." in text
