"""From a link to a published mark, through the real server."""

import contextlib
import hashlib
import io
import json
import re
import shutil
import sqlite3
import zipfile
from datetime import datetime, timedelta, timezone

import pytest

from grader.desk.classroom import handle_of
from server_support import ESSAY, ROSTER, Server, make_course
from support import (
    FLOORED_MEDIAN,
    MEDIAN,
    MEDIAN_SPEC,
    edited,
    eventually,
    grade,
    needs,
    scores,
    write,
    write_zip,
)


@pytest.fixture(autouse=True)
def isolated():
    needs("landlock")
    needs("seccomp")


def in_days(days):
    return f"{datetime.now(timezone.utc) + timedelta(days=days):%Y-%m-%d %H:%M} UTC"


def marks(report):
    return [problem["score"] for problem in report["sections"][0]["problems"]]


def test_from_a_link_to_a_published_mark_and_a_regrade(tmp_path):
    work = write(tmp_path / "work", {"stats.py": FLOORED_MEDIAN, ".git/config": "x"})
    with Server(make_course(tmp_path)) as server:
        result = grade("submit", work, "--to", server.link("ann"), "--format", "json")
        assert (result.code, marks(result.json), result.json["seed"]) == (0, [0, None], None)
        line = f"{hashlib.sha256(FLOORED_MEDIAN.encode()).hexdigest()}  stats.py\n"
        assert hashlib.sha256(line.encode()).hexdigest() in result.err
        ann, mo, ida = map(server.visitor, ("ann", "mo", "ida"))
        assert marks(ann.marked(MEDIAN)) == [4, None]
        assert "<ins>" in ann.get("/assignments/lab/changes?from=1&to=2").text
        assert eventually(lambda: "4 / 4" in mo.desk_page("ann"))
        assert mo.save("ann", "mark", "stats.essay", mark="5", text="Clear").status == 200
        assert mo.at_desk("task", kind="publish").status == 403
        link = server.link("ann")
    assert scores(server.out / "lab") == {"ann": "9", "bo": "", "cy": "", "di": ""}
    assert grade("total", server.out / "lab", "--out", tmp_path / "term").code == 0
    with Server(tmp_path) as server:
        assert server.link("ann") == link
        pages = [
            ann.get(path) for path in ("/assignments/", "/assignments/lab", "/assignments/lab/attempts/2")
        ]
        assert all(
            page.status == 200 and "Clear" not in page.text and "9 / 10" not in page.text for page in pages
        )
        assert ann.get("/assignments/lab/marks").status == 404
        assert ida.at_desk("task", kind="publish").status == 200
        assert "Clear" in (page := ann.get("/assignments/lab/marks").text) and "9 / 10" in page
        assert [
            ann.post("/assignments/lab/regrades", problem="stats.essay", text="Why?").status for _ in "12"
        ] == [303, 422]
        assert "Why?" in ida.get("/staff/assignments/lab").text
        assert ida.post("/staff/assignments/lab/regrades/1", text="It stands.").status == 303
        assert "It stands." in ann.get("/assignments/lab/marks").text
        assert "ann,Ann Ash,9" in ida.get("/staff/assignments/lab/gradebooks/grades.csv").text
        for name, inside in (("template", "stats.py"), ("kit", "keys/stats.json")):
            assert (
                inside in zipfile.ZipFile(io.BytesIO(ann.get(f"/assignments/lab/{name}.zip").data)).namelist()
            )
    assert link.rpartition("/")[2] not in server.log.read_text()


def test_attempts_lateness_teams_and_the_staffs_exceptions(tmp_path):
    schedule = f"due: {in_days(-0.5)}, closes: {in_days(1)}, late_penalty: 25, max_attempts: 2"
    with Server(make_course(tmp_path, schedule, MEDIAN_SPEC)) as server:
        bo, cy, di, mo, ida = map(server.visitor, ("bo", "cy", "di", "mo", "ida"))
        warned = bo.hand_in(MEDIAN)
        assert (
            warned.status == 409 and "1 day late, which costs up to 1 of its 4" in warned.json["warnings"][0]
        )
        assert bo.get("/assignments/lab/attempts/1").status == 404
        assert bo.marked(MEDIAN)["score"] == 3 and cy.hand_in(MEDIAN).json["attempt"] == 1
        assert cy.marked(FLOORED_MEDIAN)["score"] == 0
        assert "none left" in bo.hand_in(MEDIAN + "# again").json["error"]
        assert bo.marked(MEDIAN)["score"] == 3  # To go back to earlier files is free.
        assert di.get("/assignments/lab/attempts/1").status == 404
        assert "only an instructor" in mo.save("bo", "attempts", text="1").json["error"]
        assert "only an instructor" in mo.save("bo", "extension", until="2").json["error"]
        action = ida.save("bo", "extension", until="2").json["action"]
        assert "only an instructor" in mo.at_desk("undo", action=action).json["error"]
        ida.save("cy", "attempts", text="1")
        assert bo.hand_in(MEDIAN + "# again").status == 201
        assert eventually(lambda: [ida.desk_total(who) for who in ("bo", "cy")] == ["4", "3"])
        as_di = f"?as={handle_of('di')}"
        ida.hand_in(MEDIAN, as_di, confirm=ida.hand_in(MEDIAN, as_di).json["confirm"])
        assert (
            "1 made, 2 left" in di.get("/assignments/lab").text
            and "Ida Pine" in di.get("/assignments/lab").text
        )
        assert eventually(lambda: ida.desk_total("di") == "3")
        ida.save("di", "submitted", text=in_days(-1))
        assert ida.desk_total("di") == "4"
        di.marked(MEDIAN + "# later")  # That time was given for the first attempt alone.
        assert eventually(lambda: ida.desk_total("di") == "3")
        assert "as <bdi>Di Moss</bdi> does" in ida.get(f"/assignments/lab{as_di}").text


@pytest.mark.parametrize(
    ("schedule", "words"),
    [(f"opens: {in_days(1)}", "opens at"), (f"due: {in_days(-2)}, closes: {in_days(-1)}", "closed at")],
)
def test_nothing_is_taken_outside_the_schedule(tmp_path, schedule, words):
    with Server(make_course(tmp_path, schedule)) as server:
        refused = grade(
            "submit",
            write(tmp_path / "w", {"stats.py": MEDIAN}),
            "--to",
            server.link("ann"),
            "--assignment",
            "lab",
        )
        assert refused.code == 2 and words in refused.err
        statuses = {
            server.visitor("ann").get(f"/assignments/lab{path}").status for path in ("", "/template.zip")
        }
        assert statuses == {403 if "opens" in schedule else 200}
        if "closes" in schedule:
            warned = server.visitor("ida").hand_in(MEDIAN, f"?as={handle_of('ann')}")
            assert "earns no marks unless" in warned.json["warnings"][0]


def test_the_files_show_which_assignment_is_meant(tmp_path):
    others = {"specs/other.yaml": MEDIAN_SPEC, "specs/beans.yaml": MEDIAN_SPEC + "languages: [java]\n"}
    write(
        make_course(tmp_path) / "course",
        others | {f"reference/{name}.py": MEDIAN for name in ("other", "beans")},
    )
    with Server(tmp_path) as server:
        ann = server.visitor("ann")
        replies = [
            ann.hand_in({name: MEDIAN}, assignment="").json for name in ("stats.py", "other.py", "mine.txt")
        ]
        assert [reply.get("assignment") for reply in replies] == ["lab", "other", None]
        assert "--assignment" in replies[2]["error"]


def test_a_file_that_looks_like_other_work_counts_only_once_it_is_confirmed(tmp_path):
    with Server(make_course(tmp_path)) as server:
        ann = server.visitor("ann")
        asked = ann.hand_in({"rain.py": "print('Days:', input())"})
        assert asked.status == 409 and "rain.py looks like other work" in asked.text
        assert ann.hand_in({"rain.py": MEDIAN}).json["attempt"] == 1


def test_bad_uploads_are_refused_and_cost_nothing(tmp_path):
    def zipped(files):
        return write_zip(io.BytesIO(), files).getvalue()

    with Server(make_course(tmp_path, "max_attempts: 1"), "--max-upload", 1) as server:
        ann = server.visitor("ann")
        for files, words in (
            ({}, "No file arrived"),
            ({"stats.py": ""}, "stats.py is empty"),
            ({"stats.py": "#" * (3 << 19)}, "limit of 1 MB"),
            ({"work.zip": zipped({"stats.py": MEDIAN})[:-30]}, "work.zip is damaged"),
            ({"work.zip": zipped({"stats.py": MEDIAN, "zeros": bytes(80 << 20)})}, "unpacks to more"),
            ({"essay.docx": "words"}, "stats.py was not found"),
            ({"work.rar": "Rar!"}, "has none of the files for"),
            ({f"{number}.txt": "x" for number in range(301)}, "limit is 300 files"),
            ({f"{number}.txt": "x" for number in range(1001)}, "limit is 300 files"),
        ):
            assert words in ann.hand_in(files).json["error"]
        assert list((server.out / "lab/hand-ins").iterdir()) == []
        assert marks(ann.marked({"../../stats.py": MEDIAN})) == [4, None]
        assert {ann.hand_in({}).status for _ in range(30)} == {422, 429}


def test_feedback_cannot_be_mined(tmp_path):
    """The student's code holds every input that it has been shown, and gives each of its own away."""
    spec = """\
format: 1
problems:
  double: {marks: 1, signature: "double(n: int) -> int", cases: 8, examples: [{args: [3], returns: 6}]}
"""
    table, lost = {}, []
    with Server(make_course(tmp_path, spec=spec, reference="def double(n):\n    return 2 * n\n")) as server:
        students = [server.visitor(who) for who in ("ann", "bo", "di")]
        for number in range(60):
            code = f"# {number}\ndef double(n):\n    print(n)\n    if n in {table}:\n"
            code += f"        return {table}[n]\n    raise ValueError(n)\n"
            report = students[number % 3].marked(code)
            (criterion,) = report["sections"][0]["problems"][0]["criteria"]
            lost.append(report["score"] == 0)
            if not (shown := re.findall(r"double\((-?\d+)\)", json.dumps(report))):
                break
            table |= {int(n): 2 * int(n) for n in shown}
        assert (
            all(lost)
            and len(table) > 2
            and "is private, so it is not shown" in criterion["failure"]["detail"]
        )
        assert (
            "ValueError:" not in students[number % 3].get(f"/assignments/lab/attempts/{number // 3 + 1}").text
        )


def test_hidden_tests_cannot_be_worked_out(tmp_path):
    spec = edited(MEDIAN_SPEC, "marks: 4", "marks: 4\n    visibility: hidden")
    schedule = f"attempt: best, due: {in_days(-1.5)}, late_penalty: 25"
    with Server(make_course(tmp_path, schedule, spec)) as server:
        seen = []
        for who, attempts in (("ann", (MEDIAN, FLOORED_MEDIAN)), ("di", (FLOORED_MEDIAN, MEDIAN))):
            student = server.visitor(who)
            reports = [student.marked(code) for code in attempts]
            for report in reports:
                del report["submission_hash"]
                report["notes"] = [re.sub(r"\d\d:\d\d", "", note) for note in report["notes"]]
            table = student.get("/assignments/lab").text.partition('id="attempts"')[2]
            seen.append((reports, re.sub(r"<time.*?</time>", "", table)))
        assert seen[0] == seen[1]


def test_an_edited_course_is_checked_before_it_is_used(tmp_path):
    with Server(make_course(tmp_path, spec=MEDIAN_SPEC)) as server:
        ann, di, ida = map(server.visitor, ("ann", "di", "ida"))
        assert [ann.marked(MEDIAN)["score"], di.marked(FLOORED_MEDIAN)["score"]] == [4, 0]
        write(tmp_path, {"course/reference/stats.py": FLOORED_MEDIAN})
        assert "It cannot be used" in ida.check_the_edit()
        assert ida.post("/staff/course/accept", version="x").status == 422
        write(tmp_path, {"course/specs/stats.yaml": edited(MEDIAN_SPEC, "1.5", "1")})
        page = ida.check_the_edit()
        assert re.findall(r'<td class="number">(\d)', page) == ["4", "0", "4", "0", "4", "4"]
        assert server.visitor("bo").marked(MEDIAN)["score"] == 4
        version = re.search(r'name="version" value="(\w+)"', page)[1]
        assert ida.post("/staff/course/accept", version=version).status == 303
        assert eventually(lambda: [ida.desk_total(who) for who in ("ann", "bo", "di")] == ["4"] * 3)
        assert ann.marked(MEDIAN + "# again")["score"] == 0


def test_a_grader_error_costs_no_attempt_and_is_marked_again(tmp_path):
    make_course(tmp_path, "max_attempts: 1", MEDIAN_SPEC)
    with Server(tmp_path) as server:
        ann = server.visitor("ann")
        receipt = ann.hand_in(MEDIAN).json
        assert ann.report(receipt)["score"] == 4
    (stored,) = (server.out / "lab/hand-ins").iterdir()
    shutil.move(stored, tmp_path / "aside")
    with contextlib.closing(sqlite3.connect(server.out / "lab/results.sqlite")) as db:
        db.executescript("DELETE FROM attempts; UPDATE receipts SET state = 'waiting', result = '{}'")
    with Server(tmp_path) as server:
        assert ann.report(receipt)["score"] is None and "1 made, 1 left" in ann.get("/assignments/lab").text
        assert "missing from" not in ann.get("/assignments/lab/attempts/1").text
        shutil.move(tmp_path / "aside", stored)
        assert eventually(lambda: ann.report(receipt)["score"] == 4)


def test_a_new_roster_and_a_new_link(tmp_path):
    with Server(make_course(tmp_path, spec=MEDIAN_SPEC + ESSAY)) as server:
        ann, di, ida = map(server.visitor, ("ann", "di", "ida"))
        di.marked(MEDIAN)
        assert eventually(lambda: ida.save("di", "comment", "a", text="Good").status == 200)
        old = server.link("ann")
        ida.post(f"/staff/people/{handle_of('ann')}/link")
        assert ann.get("/assignments/").status == ann.get(old.removeprefix(server.address)).status == 401
        without_ida = ida.upload("/staff/people/roster", {"r.csv": "id\nann\n"}, "roster")
        assert "would sign you out" in without_ida.json["error"]
        ida.upload("/staff/people/roster", {"r.csv": edited(ROSTER, "di,Di Moss", "ed,Ed Oak")}, "roster")
        assert di.get("/assignments/").status == 401 and marks(server.visitor("ed").marked(MEDIAN)) == [
            4,
            None,
        ]
    with Server(tmp_path) as server:  # The file that --roster names has not changed, so it is not read again.
        assert server.link("ed")
        ida.upload("/staff/people/roster", {"r.csv": ROSTER}, "roster")
        assert "4 / 10" in server.visitor("di").get("/assignments/lab").text


def test_it_does_not_start_without_isolation(tmp_path, monkeypatch, installed_command):
    monkeypatch.setenv("MARKSHEET_WITHOUT", "seccomp")
    places = ["--course", make_course(tmp_path) / "course", "--roster", tmp_path / "roster.csv"]
    refused = grade("serve", *places, "--out", tmp_path / "out")
    assert refused.code == 2 and "lacks seccomp" in refused.err and not (tmp_path / "out").exists()


def test_the_check_of_an_edit_keeps_a_corrected_submission_time(tmp_path):
    with Server(make_course(tmp_path, f"due: {in_days(-0.5)}, late_penalty: 25", MEDIAN_SPEC)) as server:
        ida = server.visitor("ida")
        server.visitor("ann").marked(MEDIAN)
        assert eventually(lambda: ida.desk_total("ann") == "3")
        ida.save("ann", "submitted", text=in_days(-1))
        assert ida.desk_total("ann") == "4"
        write(tmp_path, {"course/reference/stats.py": MEDIAN + "# Edited\n"})
        assert "No total would move" in ida.check_the_edit()
