"""Each command, on Windows, in folders whose names have spaces and letters from outside the code page."""

import json
import re
import subprocess
import urllib.request
from importlib import metadata

import pytest
from windows_support import AWKWARD, ELSEWHERE, GRADE, ONLY_ON_WINDOWS, grade, mark

from grader.cohort.publish.files import write_whole
from support import FLOORED_MEDIAN, MEDIAN, rows, write

pytestmark = ONLY_ON_WINDOWS

SPEC = """format: 1
title: Médiane 中位数
problems:
  median:
    marks: 4
    signature: "median(numbers: list[int]) -> float"
    generator: cases.numbers
    cases: 12
    examples:
      - {args: [[1, 2]], returns: 1.5}
"""
CASES = "def numbers(rng):\n    return ([rng.randint(-99, 99) for _ in range(rng.randint(1, 6))],)\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {"specs/stats.yaml": SPEC, "specs/cases.py": CASES, "reference/stats.py": MEDIAN}
    return write(tmp_path_factory.mktemp("course") / AWKWARD, files)


def test_all_that_windows_needs_is_installed():
    from packaging.requirements import Requirement

    waiting, needed = ["marksheet"], set()
    while waiting:
        for need in map(Requirement, metadata.requires(waiting.pop()) or ()):
            if (not need.marker or need.marker.evaluate({"extra": ""})) and need.name not in needed:
                needed.add(need.name)
                waiting.append(need.name)
    assert {"colorama", "tzdata"} <= needed


def test_a_kit_marks_after_git_has_changed_its_line_ends(tmp_path, course):
    kit = tmp_path / AWKWARD
    assert grade("export", "student", "--course", course, "--out", kit).code == 0
    for path in filter(lambda each: each.is_file(), kit.rglob("*")):
        assert b"\r" not in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    for source, score in ((MEDIAN, 4), (FLOORED_MEDIAN, 0)):
        write(kit, {"stats.py": source})
        assert mark("stats.py", cwd=kit).score == score


def test_verify_proves_a_small_course(course):
    result = grade("verify", "--course", course, "--format", "json")
    assert (result.code, result.json["sound"]) == (0, True), result.out


def test_an_ordinary_suite_shares_its_files_in_utf_8(tmp_path):
    shout = "def shout():\n    text = open('in.txt').read()\n    with open('out.txt', 'w') as file:\n"
    files = {
        "specs/loud.yaml": "format: 1\nproblems:\n  shout: {marks: 2, checks: 'test_it.py::test_shout'}\n",
        "specs/test_it.py": (
            "from pathlib import Path\nfrom loud import shout\ndef test_shout():\n"
            "    Path('in.txt').write_text('é作\\n')\n    shout()\n"
            "    assert Path('out.txt').read_text() == 'É作\\n'\n"
        ),
        "reference/loud.py": shout + "        file.write(text.upper())\n",
    }
    course = write(tmp_path / AWKWARD, files)
    for written, score in (("text.upper()", 2), ("text", 0)):
        work = write(tmp_path / "work", {"loud.py": f"{shout}        file.write({written})\n"})
        result = mark(work, "--course", course)
        assert result.score == score, result.out


@pytest.mark.parametrize(("page", "title"), [("cp1252", r"Médiane \u4e2d"), ("cp932", r"M\xe9diane 中位数")])
def test_a_report_survives_a_console_that_is_not_utf_8(tmp_path, course, page, title):
    work = write(tmp_path / AWKWARD, {"stats.py": MEDIAN})
    result = grade(work, "--course", course, env={"PYTHONIOENCODING": page}, encoding=page)
    assert result.code == 0 and title in result.out and "4 / 4" in result.out


def test_a_document_is_utf_8_whatever_the_console(tmp_path, course):
    work = write(tmp_path, {"stats.py": MEDIAN})
    console = {"PYTHONIOENCODING": "cp1252"}
    result = grade(work, "--course", course, "--format", "markdown", env=console, encoding="utf-8")
    assert result.code == 0 and "Médiane 中位数" in result.out


def test_annotations_name_a_file_on_another_drive(tmp_path, course):
    if tmp_path.drive == ELSEWHERE.drive:
        pytest.skip("the temporary folder is on the checkout's drive")
    work = write(tmp_path, {"stats.py": "def median(numbers):\n    return 1 / 0\n"})
    result = grade(work, "--course", course, "--format", "github", encoding="utf-8")
    assert f"file={tmp_path.drive[0]}%3A/" in result.out and "/stats.py" in result.out


def test_a_sheet_that_is_open_elsewhere_is_named(tmp_path):
    sheet = write(tmp_path, {"grades.csv": "old"}) / "grades.csv"
    with sheet.open("rb"), pytest.raises(PermissionError, match="close any program") as raised:
        write_whole(sheet, b"new")
    assert (raised.value.filename, list(tmp_path.iterdir())) == (str(sheet), [sheet])


def test_a_class_with_a_deadline_and_then_its_desk(tmp_path, course):
    work = {"Zoë 李/stats.py": MEDIAN, "late/stats.py": MEDIAN, "Bo/stats.py": FLOORED_MEDIAN}
    source, out = write(tmp_path / AWKWARD, work), tmp_path / "résultats 成绩"
    times = "student,submitted\nZoë 李,2026-03-05 04:58Z\nlate,2026-03-05 05:01Z\nBo,2026-03-01 12:00\n"
    options = ["--adjust", write(tmp_path, {"times.csv": times}) / "times.csv", "--course", course]
    options += ["--deadline", "2026-03-04 23:59 America/New_York", "--late-penalty", "25"]
    result = grade("class", source, "--out", out, *options, "--jobs", "100", "--trust-code")
    assert result.code == 0, result.err
    due = {"Zoë 李": 4, "late": 3, "Bo": 0}
    assert {name: float(row["score"]) for name, row in rows(out).items()} == due
    assert (out / "students/Zoë 李.html").is_file()

    (out / "grades.csv").unlink()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*GRADE, "review", out, "--no-browser", "--marker", "Åsa", "--trust-code"]
    with subprocess.Popen(command, cwd=ELSEWHERE, **pipes) as desk:
        try:
            address = re.search(r"(http://127\.0\.0\.1:\d+)/\w+/", desk.stdout.readline().decode())
            assert address, desk.stderr.read()
            page = fetched(address[0])
            assert "Zoë 李" in page
            student = re.search(r'href="(/\w+/students/[^"]+)"', page)
            assert "median" in fetched(address[1] + student[1])
            assert not json.loads(fetched(address[0] + "task", {"kind": "publish"})).get("error")
        finally:
            desk.kill()
    assert {name: float(row["score"]) for name, row in rows(out).items()} == due


def fetched(address, posted=None):
    body = posted and json.dumps(posted).encode()
    request = urllib.request.Request(address, body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=300) as answer:
        return answer.read().decode()
