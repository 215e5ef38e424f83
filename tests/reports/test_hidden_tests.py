"""A test with a `visibility` is in nothing that a student gets, until its time has come."""

import json
import zipfile

import pytest
from msgspec.structs import replace

from grader import reports
from grader.reports.notes import FileNote
from grader.reports.student_view import as_record, restricted
from grader.results import (
    Comment,
    CriterionResult,
    Failure,
    ProblemResult,
    Report,
    SectionResult,
    Step,
    summed,
    summed_section,
    total,
)
from support import grade, mark, scores, write

STUDENTS_FORMATS = ("text", "markdown", "html", "junit", "github")


def criterion(name, passes, visibility="visible", kind="wrong"):
    failure = None if passes else Failure(kind, f"it fails {name}", f"the input of {name}")
    return CriterionResult(
        name, 2 * passes, 2, "passed" if passes else "failed", failure, visibility=visibility
    )


def problem(name, *criteria, **rest):
    score, most = (total(getattr(part, key) for part in criteria) for key in ("score", "max"))
    status = "passed" if score == most else "partial" if score else "failed"
    return ProblemResult(name, score, most, status, criteria=list(criteria), **rest).with_feedback()


def report(*problems, notes=(), **rest):
    section = summed_section(SectionResult("s", "S", None, 0, list(problems), file="s.py", notes=list(notes)))
    names = dict.fromkeys(("course", "course_hash", "submission", "submission_hash"), "x")
    return summed(Report(seed=0, score=None, max=0, isolation=[], sections=[section], **names, **rest))


def with_hidden_test(passes, visibility="hidden"):
    """The result of one hidden test reaches a stand-in's remark, a note on the file and a late penalty."""
    other = FileNote.OTHER_LANGUAGE(file="S.java", marked="s.py")
    lesser = FileNote.LESSER_LANGUAGE(file="S.java", score="3 / 6")
    return report(
        problem("helper", criterion("plain", True), criterion("secret", passes, visibility)),
        problem("caller", criterion("", True), note="" if passes else "right once helper is right"),
        notes=[(other if passes else lesser).words()],
        steps=[Step("late", 4 + 2 * passes, 3 + 2 * passes, "1 day late")],
    )


@pytest.mark.parametrize("form", STUDENTS_FORMATS)
@pytest.mark.parametrize("level", ["marks", "hints", "full"])
def test_the_view_is_the_same_whether_a_hidden_test_passes_or_fails(form, level):
    passing, failing = (restricted(with_hidden_test(passes), level) for passes in (True, False))
    assert passing == failing
    assert "secret" not in reports.render(failing, form) and "hidden / " in reports.render(failing, form)


@pytest.mark.parametrize("taken", ["0 marks", "1 mark", "up to 1 mark", "2.5 marks"])
def test_a_late_note_does_not_say_how_much_there_was_to_lose(taken):
    late = with_hidden_test(True)
    late.notes.append(f"Submitted at noon, 1 day late: {taken} off, at 25% a day.")
    assert restricted(late, "full").notes[0] == "Submitted at noon, 1 day late, at 25% a day."


def test_gradescope_shows_the_same_whether_a_hidden_test_passes_or_fails():
    passing, failing = (json.loads(reports.render(with_hidden_test(p), "gradescope")) for p in (True, False))
    assert (passing.pop("score"), failing.pop("score")) == (6, 4)
    assert passing["tests"].pop(1)["score"] == 2
    hidden = failing["tests"].pop(1)
    assert hidden["visibility"] == "hidden" and "the input of secret" in hidden["output"]
    assert passing == failing


@pytest.mark.parametrize(
    ("visibility", "stages"),
    [
        ("visible", ["none", "after_due_date", "after_published", "all"]),
        ("after_due_date", ["after_due_date", "after_published", "all"]),
        ("after_published", ["after_published", "all"]),
        ("hidden", ["all"]),
    ],
)
def test_each_visibility_has_its_time(visibility, stages):
    whole = with_hidden_test(False, visibility)
    every = ("none", "after_due_date", "after_published", "all")
    assert [stage for stage in every if restricted(whole, "full", stage) == whole] == stages


def test_the_record_keeps_all_but_its_feedback_is_the_students():
    record = as_record(with_hidden_test(False), "full")
    helper = record.sections[0].problems[0]
    assert (record.score, helper.criteria[1].failure.summary, helper.feedback) == (4, "it fails secret", "")


def test_a_visible_failure_is_explained_and_keeps_the_remarks_on_stand_ins():
    helper = problem("helper", criterion("plain", False), criterion("secret", False, "hidden"))
    caller = problem("caller", criterion("", True), note="right once helper is right")
    text = reports.render(restricted(report(helper, caller), "full"), "text")
    assert "the input of plain" in text and "right once helper" in text and "secret" not in text


def test_a_helper_that_pays_for_a_hidden_failure_does_not_show_it():
    helper = problem("helper", replace(criterion("secret", False, kind="between"), name=""))
    caller = problem("caller", criterion("a", True, "hidden"), between=["helper"], note="charged to helper")
    text = reports.render(restricted(report(helper, caller), "full"), "text")
    assert "secret" not in text and "charged" not in text


def test_a_persons_reason_is_shown_without_the_marks():
    parts = criterion("plain", True), criterion("secret", False, "hidden")
    whole = report(
        problem("some", *parts, note="Your instructor gave 1.5 in place of 2: Hard to read"),
        problem("unseen", parts[1], note="Your instructor gave 1 in place of 0: secret is close"),
        comments=[Comment("See me"), Comment("secret again", "s.unseen")],
    )
    page = reports.render(restricted(whole, "full"), "html")
    assert "says: Hard to read" in page and "See me" in page
    assert "secret" not in page and "in place of" not in page


SPEC = """format: 1
problems:
  f:
    marks: 6
    signature: "f(n: int) -> int"
    criteria:
      - &first {name: secret one, marks: 1, visibility: hidden, requires: n < -9000, cases: 5,
                examples: [{args: [-987654], returns: -1975308}]}
      - {name: plain, marks: 2, requires: 0 <= n < 50, cases: 5}
      - {<<: *first, name: secret due, visibility: after_due_date}
      - {name: secret published, marks: 2, visibility: after_published, checks: test_secret.py}
  essay:
    marks: 2
    manual: true
    criteria: [{name: style, marks: 1}, {name: secret taste, marks: 1, visibility: hidden}]
"""
DOUBLE, WRONG = "def f(n):\n    return 2 * n\n", "def f(n):\n    return 2 * abs(n)\n"
CHECK = "from stats import f\n\ndef test_it():\n    assert f(-1) == -2\n"


def secrets_in(text):
    return [word for word in ("secret one", "secret due", "secret published") if word in text]


def test_one_submission_shows_hidden_tests_only_when_asked(course):
    course.make(SPEC, DOUBLE, test_secret=CHECK)
    assert course.mark(WRONG).score == 2
    shown = course.run(course.work)
    assert shown.code == 0 and "secret" not in shown.out and "plain  2 of 2" in shown.out
    assert len(secrets_in(course.run(course.work, "--reveal", "all").out)) == 3


def test_a_class_reveals_by_the_last_deadline_and_then_when_told(small):
    small.course.make(SPEC, DOUBLE, test_secret=CHECK)
    small.source = write(small.folder / "moodle", {"Ann Lee_7_assignsubmission_file/stats.py": WRONG})
    sheet = "Identifier,Full name,Grade\nParticipant 7,Ann Lee,\nParticipant 8,Bo Ray,\n"

    def shown():
        page = (small.out / "students/7.html").read_text()
        with zipfile.ZipFile(small.out / "moodle-feedback.zip") as archive:
            assert [archive.read(name).decode() for name in archive.namelist()] == [page]
        return secrets_in(page)

    adjust = "student,problem,mark,extension\n7,essay,2,\n"
    told = small.run("--deadline", "2020-01-01 12:00Z", roster=sheet, adjust=adjust + "8,,,2099-01-01\n").out
    assert shown() == [] and "--reveal after_published" in told and scores(small.out)["7"] == "4"
    assert len(secrets_in((small.out / "index.html").read_text())) == 3
    status = "No submission - Extension granted until: Friday, 2 January 2099, 10:00 AM"
    worksheet = (
        f'Identifier,Full name,Grade,Status\nParticipant 7,Ann Lee,,\nParticipant 8,Bo Ray,,"{status}"\n'
    )
    small.run(roster=worksheet, adjust=adjust)
    assert shown() == []
    small.run(roster=sheet, adjust=adjust)
    assert shown() == ["secret due"]
    small.run("--reveal", "after_published")
    small.run()
    assert shown() == ["secret due", "secret published"]


def test_a_kit_holds_nothing_of_a_hidden_test(course, tmp_path):
    spec = (
        SPEC + '  g: {marks: 1, signature: "g(n: int) -> int", visibility: hidden, generator: secret.make}\n'
    )
    spec = spec.replace("problems:", "languages: [python, java]\nproblems:")
    secret = "def make(rng):\n    return (987654 + rng.randint(0, 1),)\n"
    course.make(spec, DOUBLE + "def g(n):\n    return n\n", test_secret=CHECK, secret=secret)
    exported = course.run("export", "student", "--out", kit := tmp_path / "kit")
    assert exported.code == 0, exported.err
    held = {path.name: path.read_text() for path in kit.rglob("*.*")}
    assert [
        name for name, text in held.items() for word in ("secret", "987654", "9000") if word in text
    ] == []
    for source in (DOUBLE, WRONG):
        result = mark(write(tmp_path / "work", {"stats.py": source + "def g(n): return 1"}), "--course", kit)
        assert (result.score, result.json["pending"]) == (2, 7)
    assert grade("start", tmp_path / "again", "--course", kit).code == 0
    assert (tmp_path / "again/stats.md").read_text() == (kit / "submission/stats.md").read_text()


def test_a_kit_is_refused_if_a_public_file_holds_a_hidden_test(course, tmp_path):
    course.problem("checks: test_it.py\nvisibility: hidden", DOUBLE, "public: [test_it.py]", test_it=CHECK)
    result = course.run("export", "student", "--out", tmp_path / "kit")
    assert result.code == 2 and "test_it.py is given to students" in result.err
    assert not (tmp_path / "kit").exists()


def test_a_visible_criterions_inputs_are_not_made_from_a_hidden_example(course, tmp_path):
    hidden = "{name: b, marks: 2, visibility: hidden, examples: [{args: [424242], returns: 848484}]}"
    course.problem(f'signature: "f(n: int) -> int"\ncriteria: [{{name: a, marks: 2}}, {hidden}]', DOUBLE)
    assert course.run("export", "student", "--out", tmp_path / "kit").code == 0
    assert "42424" not in (tmp_path / "kit/keys/stats.json").read_text()
