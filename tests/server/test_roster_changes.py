"""Work and marks stay with the right people, whatever the roster holds and however it changes."""

import pytest

from grader.cohort.sheets import parse_sheet
from grader.server.accounts import enrolment
from server_support import ROSTER, Server, make_course
from support import MEDIAN, MEDIAN_SPEC, edited, eventually, needs, scores

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def isolated():
    needs("landlock")
    needs("seccomp")


def load(ida, roster):
    return ida.upload("/staff/people/roster", {"r.csv": roster}, "roster")


def test_a_student_without_a_number_does_not_change_the_others_ids(tmp_path):
    roster = "id,email,role\ns1,ann@example.edu,\n,guest@example.edu,\nida,,instructor\n"
    with Server(make_course(tmp_path, spec=MEDIAN_SPEC, roster=roster)) as server:
        ida = server.visitor("ida")
        server.visitor("guest@example.edu").marked(MEDIAN)
        assert ida.at_desk("task", kind="publish").status == 200
        assert scores(server.out / "lab") == {"s1": "", "guest@example.edu": "4"}
        server.visitor("s1").marked(MEDIAN)
        assert eventually(lambda: "4 / 4" in ida.desk_page("s1"))


def test_a_roster_that_gives_one_students_id_to_another_is_refused(tmp_path):
    roster = "id,name,role\n1,Ida Pine,instructor\n2,Ann Ash,\n3,Bo Vane,\n"
    with Server(make_course(tmp_path, roster=roster)) as server:
        ann, ida = server.visitor("2"), server.visitor("1")
        refused = load(ida, edited(roster, "2,Ann Ash,\n3,", "2,"))
        assert refused.status == 422 and "2 was Ann Ash, and is now Bo Vane, who was 3" in refused.text
        assert "Ann Ash" in ann.get("/assignments/").text
        assert load(ida, edited(roster, "Ann Ash", "Bo Vane")).status == 303  # Two may have one name.


def test_a_new_teammate_gets_work_that_is_handed_in_again(tmp_path):
    with Server(make_course(tmp_path, "max_attempts: 1", MEDIAN_SPEC)) as server:
        bo, di, ida = map(server.visitor, ("bo", "di", "ida"))
        bo.marked(MEDIAN)
        load(ida, edited(ROSTER, "Di Moss,,", "Di Moss,,Red"))
        assert [bo.hand_in(MEDIAN).json["attempt"] for _ in range(2)] == [2, 2]
        assert eventually(lambda: "4 / 4" in di.get("/assignments/lab").text)


def test_one_who_left_a_team_gets_no_comment_on_its_later_work(tmp_path):
    roster = edited(ROSTER, "Di Moss,,", "Di Moss,,Red")
    with Server(make_course(tmp_path, spec=MEDIAN_SPEC, roster=roster)) as server:
        bo, ida = server.visitor("bo"), server.visitor("ida")
        bo.marked(MEDIAN)
        load(ida, ROSTER)
        bo.marked(MEDIAN + "# Later")
        assert eventually(lambda: all("# Later" in ida.desk_page(member) for member in ("bo", "cy")))
        assert ida.save("bo", "comment", "a", text="Much neater").status == 200
        assert ["Much neater" in ida.desk_page(member) for member in ("bo", "cy", "di")] == [
            True,
            True,
            False,
        ]


def test_a_draft_in_moodle_does_not_hold_back_work_that_the_server_received(tmp_path):
    roster = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 11,Ann Ash,Draft (not submitted),,4,-\n"
    )
    with Server(make_course(tmp_path, spec=MEDIAN_SPEC, roster=roster)) as server:
        server.visitor("11").marked(MEDIAN)
    assert scores(server.out / "lab") == {"11": "4"}


def test_teams_are_read_from_the_team_column_of_a_roster_that_also_has_groups():
    rows = "".join(f"s{number},Tuesday,pair {number // 2}\n" for number in range(8))
    accounts = enrolment(parse_sheet("roster", f"id,group,team\n{rows}".encode(), ["id"]), {}).accounts
    assert [accounts[f"s{number}"].team for number in (0, 1, 2)] == ["pair 0", "pair 0", "pair 1"]
