"""An only file is marked whatever its name, and the student is told if it looks like other work."""

from support import FLOORED_MEDIAN, MEDIAN, mark, write

QUESTION = "This exercise asks for stats.py, and {} looks like other work. Is it the right file?"


def mark_alone(course, name, source):
    return mark(write(course.work, {name: source}) / name, "--course", course.root, "--spec", "stats")


def test_a_file_with_none_of_the_functions_is_questioned(course):
    course.make()
    assert QUESTION.format("rain.py") in mark_alone(course, "rain.py", "def rain(): pass").notes
    assert mark_alone(course, "rain.py", MEDIAN).score == 4
    assert mark_alone(course, "rain.py", FLOORED_MEDIAN).notes == ""


def test_a_script_is_questioned_if_it_is_named_for_another_section_and_loses_marks(course):
    right, wrong = "print(2 * int(input()))", "print(input())"
    course.problem('program: true\ninputs: "n: int"\ncases: 10', right)
    write(course.root, {"specs/rain.yaml": "format: 1\nproblems: {essay: {marks: 1, manual: true}}\n"})
    assert QUESTION.format("rain.py") in mark_alone(course, "rain.py", wrong).notes
    assert mark_alone(course, "mine.py", wrong).notes == ""
    misnamed = mark_alone(course, "rain.py", right)
    assert (misnamed.score, misnamed.notes) == (4, "")
