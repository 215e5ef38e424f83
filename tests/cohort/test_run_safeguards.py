"""An instructor's slips, and a download's oddities, never put a wrong mark in a gradebook unannounced."""

import pytest

from support import FLOORED_MEDIAN, MEDIAN, MEDIAN_SPEC, isolation, rows, scores, write, write_zip

DEADLINE = ("--deadline", "2026-03-04 23:59 Europe/London", "--late-penalty", 25)
CANVAS_SHEET = "Student,ID,SIS User ID,SIS Login ID,Section,Essay (54)\n"


def add_other_spec(small):
    write(small.course.root, {"specs/other.yaml": MEDIAN_SPEC, "reference/other.py": MEDIAN})


def test_a_folder_of_results_stays_with_its_assignment(small):
    add_other_spec(small)
    small.run(adjust="student,mark,reason\n0071,1,Copied\n")
    write(small.source, {"Cy/stats.py": MEDIAN, "Cy/other.py": MEDIAN})
    assert "Remembered from an earlier run (1):\n  --adjust" in small.run().out
    assert {row["max"] for row in rows(small.out).values()} == {"4"}
    small.source = write(small.folder / "next", {"0071/other.py": MEDIAN})
    assert "choose another --out" in small.run("--spec", "other").err
    assert "nobody submitted stats.py" in small.run().err
    assert scores(small.out) == {"0071": "1", "Bo": "0", "Cy": "4"}


def test_a_remembered_sheet_that_has_changed_is_named(small):
    usual = small.run(adjust="student,mark,reason\n0071,1,Copied\n").err
    assert len(usual.splitlines()) == ("landlock" not in isolation())  # Its absence has a warning of its own.
    assert small.run().err == usual
    write(small.folder, {"adjust.csv": "student,mark,reason\n"})
    assert "adjust.csv has changed" in small.run().err and scores(small.out)["0071"] == "1"
    assert "adjust.csv has changed" in (small.out / "index.html").read_text()
    assert small.run("--adjust", small.folder / "adjust.csv").err == usual
    assert scores(small.out)["0071"] == "4"


def test_a_move_shows_while_a_manual_mark_is_pending(with_essay):
    with_essay.run()
    write(with_essay.source, {"Bo/stats.py": MEDIAN})
    assert "Bo: 0 so far -> 4 so far" in with_essay.run().out


def test_a_problems_mark_is_never_taken_for_a_total(with_essay):
    assert 'unknown column "part"' in with_essay.run(adjust="student,part,mark,reason\n0071,Q2,5,Good\n").err
    with_essay.run(adjust="student,name,question,mark\n0071,Ann,essay,5\n")
    assert scores(with_essay.out)["0071"] == "9"


def test_a_rosters_time_is_read_or_refused(small):
    assert "line 2: " in small.run(*DEADLINE, roster="id,submitted\n0071,10/03/2026 09:00\nBo,\n").err
    result = small.run(*DEADLINE, roster="id,submitted\n0071,2026-03-05 09:00\nBo,-\n")
    assert scores(small.out)["0071"] == "3" and "Bo: the submission time is not known" in result.out
    assert "must be a number" in small.run("--late-penalty", "nan").err


def test_a_later_attempt_under_an_earlier_time_is_flagged(small):
    small.source = write(small.folder / "first", {"leeann_481_9001_stats.py": FLOORED_MEDIAN})
    small.run(*DEADLINE, adjust="student,submitted\n481,2026-03-04 10:00\n")
    small.source = write(small.folder / "second", {"leeann_LATE_481_9002_stats-1.py": MEDIAN})
    for _ in range(2):
        assert (
            "is late, but its submission time meets the deadline; the submission has changed"
            in small.run().out
        )
    assert not small.run("--format", "json", adjust="student,submitted\n481,2026-03-05 10:00\n").json[
        "students"
    ][0]["concerns"]
    assert scores(small.out) == {"481": "3"}


def test_moodles_unreadable_extension_is_refused_and_its_comments_are_not_altered(small):
    small.source = write(small.folder / "moodle", {"Ann Lee_7_assignsubmission_file/stats.py": MEDIAN})
    roster = (
        "Identifier,Full name,Status,Grade,Last modified (submission),"
        "Last modified (grade),Feedback comments\n"
        'Participant 7,Ann Lee,{},,"Thursday, 5 March 2026, 9:00 AM",-,- good\n'
    )
    result = small.run(*DEADLINE, roster=roster.format("Extension granted until: Friday"))
    assert result.code == 2 and 'line 2: "Friday" is not a date' in result.err
    small.run(*DEADLINE, roster=roster.format("Submitted for grading"))
    header, row = (small.out / "moodle.csv").read_text().splitlines()
    assert header.endswith("Last modified (grade)") and row.endswith(',3,"Thursday, 5 March 2026, 9:00 AM",-')


def test_the_column_is_named_and_its_marks_are_respected(small):
    sheet = CANVAS_SHEET + "Ann,1,0071,a,A,9.00\nBo,2,Bo,b,A,EX\n"
    out = small.run(roster=sheet).out
    assert 'fills the column "Essay (54)"' in out and "already holds 1 other mark" in out
    assert 'excused from "Essay (54)", so they are in no import file: Bo' in out
    assert (small.out / "canvas.csv").read_text().splitlines()[1:] == ["Ann,1,0071,a,A,4"]


def test_a_row_number_is_not_a_student_id(small):
    small.run(roster="ID,Name,Student number\n1,Ann,0071\n2,Bo,Bo\n")
    assert (small.out / "moodle.csv").read_text().split()[1:] == ["0071,4", "Bo,0.00"]


def test_two_gradescope_accounts_with_one_id_are_two_people(small):
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n  - {{':sid': '0071', ':email': {who}@example.org}}\n"
        for n, who in enumerate(("ann", "bo"))
    )
    files = {"submission_0/stats.py": MEDIAN, "submission_1/stats.py": FLOORED_MEDIAN}
    small.source = write(small.folder / "export", files | {"submission_metadata.yml": metadata})
    result = small.run(roster="id,email\n0071,ann@example.org\n0072,bo@example.org\n")
    assert result.out.count("shares the id 0071") == 2
    assert scores(small.out) == {"ann@example.org": "4", "bo@example.org": "0"}
    assert (small.out / "blackboard.csv").read_text().split()[1:] == ['"0071","4"', '"0072","0"']


@pytest.mark.parametrize(
    ("files", "roster", "concern"),
    [
        (["kingoliver_4821_99_stats.py"], "4821,Wei Li", "4821: not on the roster"),
        (
            ["liwei_4821_99_stats.py"],
            "1,Wei Li\n2,Wei Li",
            "4821: this student cannot be told from others by name",
        ),
        (["0071/stats.py"], "71,Ann Lee", "which has 71 (did a spreadsheet drop the zeros?)"),
        (
            [
                f"{name}_assignsubmission_file/stats.py"
                for name in ("Thomas James_7", "Al Ash_8", "Bo Vane_9")
            ],
            '1,James Thomas\n2,"Ash, Al"\n3,Bo Vane',
            "Needs a look (1):\n  7: this student cannot be told",
        ),
    ],
)
def test_a_doubtful_match_is_not_made(small, files, roster, concern):
    small.source = write(small.folder / "download", dict.fromkeys(files, MEDIAN))
    assert concern in small.run(roster=f"id,name\n{roster}\n").out


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["lab1/0071/stats.py", "lab1/0072/cw/Stats.py", "roster.csv"], ["0071", "0072"]),
        (["0071/src/stats.py", "0071/tests/test_stats.py"], ["0071"]),
        (["0071 /stats.py", "0072/stats.py"], ["0071", "0072"]),
        (["lab_1_1001_stats.py", "lab_1_1002_stats.py"], ["lab_1_1001_stats", "lab_1_1002_stats"]),
    ],
)
def test_every_student_of_a_folder_is_found(small, files, students):
    small.source = write(small.folder / "download", dict.fromkeys(files, MEDIAN))
    small.run()
    assert scores(small.out) == dict.fromkeys(students, "4")


def test_the_seed_of_a_kit_is_not_private(small):
    assert "the test cases are not private" in small.run("--seed", 0).out


def test_an_export_replaces_only_an_export(small):
    download = write_zip(small.folder / "download.zip", {"0071/stats.py": MEDIAN})
    before = download.read_bytes()
    assert small.course.run("export", "student", "--out", download).code == 2
    assert download.read_bytes() == before
    assert [small.course.run("export", "student", "--out", small.folder / "kit.zip").code for _ in "12"] == [
        0,
        0,
    ]
