"""Which marks reach the LMS, and when."""

import html
import io
import json
import re
import zipfile
from datetime import datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from grader.cohort import results_folder
from grader.cohort.receipts import Receipts
from grader.desk.classroom import handle_of
from lti_support import SPEC, FakeLms, bystander, launched, set_up
from server_support import Server, make_course
from support import FLOORED_MEDIAN, MEDIAN, MEDIAN_SPEC, edited, eventually, grade, needs

pytestmark = pytest.mark.slow
OPTIONS = ("--lti", "--jobs", 1)
AGAIN = "# Once more.\n"


@pytest.fixture(autouse=True)
def isolated():
    needs("landlock")
    needs("seccomp")


def id_of(name):
    return f"{name}@example.edu"


def shown(owner, student):
    """Return the student's line on the page of marks in the LMS."""
    row = re.search(rf'(?s)<tr id="{handle_of(student)}">(.*?)</tr>', owner.get("/staff/lms/marks/lab").text)
    return html.unescape(" ".join(re.sub("<.*?>", " ", row[1]).split())) if row else ""


def expect_line(owner, name, words):
    assert eventually(lambda: words in shown(owner, id_of(name))), shown(owner, id_of(name))


def hand_in(server, lms, owner, name, code):
    """Return once the attempt is the one that the class's record counts."""
    student = launched(server, lms, name)
    student.marked(code)
    page = f"/staff/assignments/lab/desk/students/{handle_of(id_of(name))}"
    assert eventually(
        lambda: (
            (reply := owner.get(page)).status == 200
            and "def" in reply.text
            and ("Once more" in reply.text) == ("Once more" in code)
            and "until the server has marked" not in reply.text
        )
    )
    return student


def publish(owner):
    assert (reply := owner.at_desk("task", kind="publish")).status == 200, reply.text


def give(owner, name, problem, mark):
    """Set a mark by hand for the first time."""
    assert (reply := owner.save(id_of(name), "mark", problem, mark=mark, text="Seen")).status == 200, (
        reply.text
    )


def test_published_marks_reach_canvas_through_throttling_refusals_and_a_restart(tmp_path):
    with FakeLms("canvas") as lms:
        for name in ("ann", "bo", "cy", "di"):
            lms.add(name)
        lms.granted = ["lineitem", "score", "contextmembership.readonly"]
        with Server(make_course(tmp_path, roster=None), *OPTIONS) as server:
            owner = set_up(server, lms)
            assert lms.columns[1]["lineItem"]["scoreMaximum"] == 10
            for name, code in (("ann", MEDIAN), ("bo", FLOORED_MEDIAN), ("cy", MEDIAN)):
                hand_in(server, lms, owner, name, code)
            give(owner, "ann", "stats.essay", "5")
            give(owner, "bo", "stats.essay", "0")
            throttles = iter(
                [("Slow down", 429, {"Retry-After": "3"}), ("Rate Limit Exceeded", 403), ("", 401)]
            )
            lms.answers["/columns/1/scores u-bo"] = lambda: ("This assignment is <still> unpublished", 422)
            lms.answers["/columns/1/scores u-ann"] = lambda: next(throttles, ("Down for the night", 503))
            assert not lms.count("/columns/1")
            publish(owner)  # Nobody has followed the link, so the column is found by its tag.
            expect_line(owner, "bo", "Refused 0 / 10 The LMS answered 422: This assignment is <still> unpub")
            first, second = [moment for name, moment in lms.calls if name.startswith("/columns/1")][:2]
            assert second - first >= 3
            for words in ("Rate Limit", "answered 401", "Down for the night"):
                lms.answers["/columns/1/scores u-bo"] = lambda: ("Still unpublished", 422)
                owner.post("/staff/lms/again")
                assert eventually(lambda words=words: words in owner.get("/staff/lms/marks/lab").text)
            expect_line(owner, "ann", "Waiting 9 / 10")
            expect_line(owner, "cy", "Nothing to send The published total is pending.")
            expect_line(owner, "di", "Nothing to send Nothing was submitted.")
            expect_line(owner, "bo", "Still unpublished")
        lms.answers, refusals = {}, lms.count("/columns/1/scores u-bo")
        with Server(tmp_path, *OPTIONS) as server:
            expect_line(owner, "ann", "Arrived 9 / 10")
            assert lms.marks == {"ann": (9, 10)} and lms.count("/columns/1/scores u-bo") == refusals
            lms.revoke_tokens()
            owner.post("/staff/lms/again")
            expect_line(owner, "bo", "Arrived 0 / 10")
            posts = lms.count("/columns/1")
            give(owner, "ann", "stats.median", "3")
            hand_in(server, lms, owner, "bo", MEDIAN + AGAIN)  # The mark for his essay was for other work.
            publish(owner)
            expect_line(owner, "ann", "Arrived 8 / 10")
            expect_line(owner, "bo", "Nothing to send The published total is pending. The LMS took 0")
            assert lms.marks == {"ann": (8, 10), "bo": (0, 10)} and lms.count("/columns/1") == posts + 1
            assert lms.attempts_spent == 0
            with bystander() as elsewhere:
                service = {SPEC + "lti-ags/claim/endpoint": {"lineitem": f"{elsewhere}/columns/1"}}
                launched(server, lms, "ida", column=1, **service)
                assert eventually(lambda: "not a registered host" in owner.get("/staff/lms/marks/lab").text)
                owner.post("/staff/lms/columns/remove", column=f"{elsewhere}/columns/1")
                assert "not a registered host" not in owner.get("/staff/lms/marks/lab").text


def test_marks_reach_moodle_after_each_attempt_without_what_is_unpublished(tmp_path):
    roster = "id,name,email,role\ns1,A. Ash,Ann@example.edu,\ns2,Bo,,\nida,Ida Pine,,instructor\n"
    with (
        FakeLms("moodle") as lms,
        Server(make_course(tmp_path, "", MEDIAN_SPEC, roster=roster), *OPTIONS) as server,
    ):
        for name in ("ann", "bo", "cy"):
            lms.add(name)
        lms.granted = ["contextmembership.readonly", "lineitem.readonly"]
        owner = set_up(server, lms)
        owner.post("/staff/lms/posting", when="attempt")
        launched(server, lms, "ann", column=1).marked(FLOORED_MEDIAN)
        assert eventually(lambda: "did not allow score" in owner.get("/staff/lms/").text)
        lms.granted = None
        assert eventually(lambda: lms.marks) == {"ann": (0, 4)}
        server.visitor("s1").marked(MEDIAN)  # Her email led to the account that has this link.
        assert eventually(lambda: lms.marks == {"ann": (4, 4)})
        server.visitor("s2").marked(MEDIAN)  # His name did not.
        assert eventually(lambda: "Cannot be sent" in shown(owner, "s2"))

        hand_in(server, lms, owner, "bo", FLOORED_MEDIAN)
        give(owner, "bo", "stats.median", "3")
        conflicts = iter([("Too soon", 409)])
        lms.answers["/columns/1/scores u-cy"] = lambda: next(conflicts, None)
        hand_in(server, lms, owner, "cy", MEDIAN)
        expect_line(owner, "cy", "Arrived 4 / 4")
        assert lms.marks["bo"] == (0, 4)
        publish(owner)
        expect_line(owner, "bo", "Arrived 3 / 4")
        hand_in(server, lms, owner, "bo", FLOORED_MEDIAN + AGAIN)
        hand_in(server, lms, owner, "cy", FLOORED_MEDIAN + AGAIN)
        expect_line(owner, "cy", "Arrived 0 / 4")
        assert lms.marks == {"ann": (4, 4), "bo": (3, 4), "cy": (0, 4)}

        person = f"/staff/people/{handle_of(id_of('cy'))}"
        record = json.loads(
            zipfile.ZipFile(io.BytesIO(owner.get(f"{person}/data.zip").data)).read("lms.json")
        )
        assert (record["id"], [mark["sent"]["score"] for mark in record["marks"]]) == ("u-cy", [0])
        assert grade("backup", server.out, tmp_path / "backup").code == 0
        copy, file = tmp_path / "backup/lti.json", server.out / "lti.json"
        assert copy.read_bytes() == file.read_bytes() and copy.stat().st_mode & 0o777 == 0o600

        posts = lms.count("/columns/1/scores u-cy")
        with results_folder.opened(server.out / "lab") as store, store.transaction():
            receipts = Receipts(store)  # An attempt whose files are lost meets a grader error.
            receipts.add(replace(receipts.of(id_of("cy"))[-1].receipt, hash="lost"), [id_of("cy")])
        assert eventually(lambda: "met a grader error" in owner.get("/staff/assignments/lab").text)
        expect_line(owner, "cy", "Nothing to send The total is pending. The LMS took 0")
        publish(owner)
        server.visitor("s1").marked(FLOORED_MEDIAN + AGAIN)
        assert eventually(lambda: lms.marks["ann"] == (0, 4))
        assert lms.marks["cy"] == (0, 4) and lms.count("/columns/1/scores u-cy") == posts

        del lms.people["u-cy"]
        assert owner.post(f"{person}/erase", id=id_of("cy")).status == 303
        assert "u-cy" not in file.read_text() and "cy@" not in file.read_text() and "u-bo" in file.read_text()


def test_hidden_tests_reach_the_lms_only_once_published_and_past_the_deadline(tmp_path):
    spec = edited(MEDIAN_SPEC, "marks: 4", "marks: 4\n    visibility: hidden")

    def course(days):
        due = f"due: {datetime.now(timezone.utc) + timedelta(days=days):%Y-%m-%d %H:%M} UTC"
        return make_course(tmp_path, due, spec, roster=None)

    with FakeLms("canvas") as lms:
        lms.add("ann")
        with Server(course(2), *OPTIONS) as server:
            owner = set_up(server, lms)
            launched(server, lms, "ida", column=1)
            owner.post("/staff/lms/posting", when="attempt")
            hand_in(server, lms, owner, "ann", MEDIAN)
            expect_line(owner, "ann", "Nothing to send It is not published yet.")
            publish(owner)
            expect_line(owner, "ann", "waits for the deadline")
        assert not lms.count("/columns/1")
        with Server(course(-2), *OPTIONS):
            assert eventually(lambda: lms.marks) == {"ann": (4, 4)}


def test_a_column_that_is_given_to_another_assignment_gets_no_marks_of_the_first(tmp_path):
    folder = make_course(tmp_path, spec=MEDIAN_SPEC, roster=None)
    with (folder / "course/specs/course.yaml").open("a") as settings:
        settings.write("  resit: {sections: [stats]}\n")
    with FakeLms("canvas") as lms, Server(folder, *OPTIONS) as server:
        lms.add("ann")
        owner = set_up(server, lms)
        launched(server, lms, "ida", column=1)
        hand_in(server, lms, owner, "ann", MEDIAN)
        lms.columns[2] = lms.columns[1]
        lms.columns[1] = {"custom": {"assignment": "resit"}, "lineItem": {"tag": "marksheet:resit"}}
        publish(owner)
        assert eventually(lambda: lms.count("/columns/2/scores")) and not lms.count("/columns/1/scores")
        assert "no marks are sent" in owner.get("/staff/lms/marks/lab").text
        assert "on hold" in owner.get("/staff/lms/").text

        lms.columns[1]["custom"] = {"assignment": "lab"}  # The link is edited by hand, and the tag stays.
        launched(server, lms, "ida", column=1)
        give(owner, "ann", "stats.median", "3")
        assert eventually(lambda: lms.count("/columns/1/scores"))
        publish(owner)
        assert eventually(lambda: lms.count("/columns/1/scores") == 2)
        assert "on hold" not in owner.get("/staff/lms/").text
