"""The limits on calls to an LMS, the matching of its people to a roster, and the stored file."""

import shutil
import threading
import time
from datetime import timedelta
from types import SimpleNamespace

import msgspec
import pytest

from grader.cohort.lms.registry import roster_of
from grader.cohort.sheets import parse_sheet
from grader.errors import InputError
from grader.server.accounts import enrolment
from grader.server.limits import Refusal
from grader.server.lti import calls, tickets
from grader.server.lti.messages import Member
from grader.server.lti.roster import take_members
from grader.server.lti_state import LmsCourse, LtiFile, OneTimeSecret
from grader.server.state import State
from lti_support import serving
from support import ROOT, edited


@pytest.mark.parametrize(
    ("url", "allows_loopback", "origin"),
    [
        ("https://LMS.example:443/a?b", False, "https://lms.example"),
        ("https://lms.example:8443", False, "https://lms.example:8443"),
        ("http://127.0.0.1:8/a", True, "http://127.0.0.1:8"),
        ("http://127.0.0.1:8/a", False, None),
        ("https://localhost/a", False, None),
        ("http://lms.example", True, None),
        ("https://lms.example@other.example", True, None),
        ("https://lms.example\\.other.example", True, None),
        ("https://lms.example/a\r\nb", True, None),
        ("https://lms.example:99999", True, None),
        ("javascript://localhost/a", True, None),
        ("", True, None),
    ],
)
def test_which_addresses_an_lms_may_have(url, allows_loopback, origin):
    if origin:
        assert calls.origin_of(url, allows_loopback) == origin
    else:
        with pytest.raises(calls.LmsError, match="not an https"):
            calls.origin_of(url, allows_loopback)


def test_an_answer_that_never_ends_is_cut_off(monkeypatch):
    def application(environ, start_response):
        start_response("200 OK", [])
        while True:
            yield b" " * (1 << 20 if environ["PATH_INFO"] == "/large" else 1)
            time.sleep(0.01)

    with serving(application) as address:
        caller = calls.Caller([address], allows_loopback=True)
        with pytest.raises(calls.LmsError, match="limit of 16 MB"):
            caller.call(f"{address}/large", {})
        monkeypatch.setattr(calls, "LIMIT_SECONDS", 0.5)
        with pytest.raises(calls.Unavailable, match="did not answer"):
            caller.call(f"{address}/slow", {})


def test_a_refusal_is_given_in_moodles_words():
    def application(environ, start_response):
        start_response("400 Incorrect score received", [])
        return [b"[]"]

    with (
        serving(application) as address,
        pytest.raises(calls.LmsError, match="400: Incorrect score received"),
    ):
        calls.Caller([address], allows_loopback=True).call(address, {}, b"{}")


def test_secrets_and_tickets_expire(monkeypatch):
    live, old = (OneTimeSecret.lasting(timedelta(hours=hours)) for hours in (1, -1))
    assert [live.matches(live.text), live.matches(old.text), old.matches(old.text)] == [True, False, False]
    issuer = tickets.Tickets()
    text = issuer.issue("state", "value")
    assert issuer.read("state", text).value == "value"
    for reader, purpose in ((issuer, "open"), (tickets.Tickets(), "state")):
        with pytest.raises(Refusal):
            reader.read(purpose, text)
    monkeypatch.setattr(time, "time", lambda now=time.time(): now + 602)  # noqa: B008
    with pytest.raises(Refusal, match="expired"):
        issuer.read("state", text)


def site_with(folder, roster):
    accounts, students, _ = enrolment(parse_sheet("roster", roster.encode(), ["id"]), {})
    site = SimpleNamespace(lock=threading.Lock(), lti=LtiFile(folder))
    site.amend_roster = lambda accounts, students: setattr(
        site, "state", State(accounts=accounts, students=students)
    )
    site.amend_roster(accounts, students)
    with site.lti.changing() as state:
        state.course = LmsCourse("platform", "deployment", "context", "Numbers")
    return site


def test_only_an_unambiguous_email_leads_to_an_account(tmp_path):
    site = site_with(
        tmp_path,
        "id,name,email,role,team\ns1,Ann,ann@x.example,,red\ns2,Bo,twice@x.example,,\ns3,Cy,twice@x.example,,\n"
        "s4,Di,di@x.example,,\nida@x.example,Ida,,instructor,\n",
    )
    emails = ["ANN@x.example", "twice@x.example", "di@x.example", "di@x.example", "ida@x.example", "s2", None]
    link = site.state.accounts["s1"].secret
    take_members(site, [Member(number, ["Learner"], "Bo", email) for number, email in enumerate(emails)])
    take_members(site, [Member("later", ["Learner"], "Ann", "ann@x.example")])
    first, *others = site.lti.state.course.people.values()
    assert first == "s1" and len(set(others)) == 7 and all(other.startswith("lms-") for other in others)
    assert (site.state.accounts["s1"].secret, site.state.accounts["s1"].team) == (link, "red")

    take_members(site, [Member("new", ["Learner"], "", "new@x.example")], leavers=["0"])
    take_members(site, [Member("heir", ["Learner"], "", "new@x.example")], leavers=["new"])
    assert {"s1", "new@x.example"}.isdisjoint(site.state.accounts) and "s2" in site.state.accounts
    take_members(
        site,
        [
            Member(0, ["Learner"], "Ann", "changed@x.example"),
            Member("ida", ["Instructor"], "", "ida@x.example"),
        ],
    )
    take_members(site, [Member("ida", ["Learner"])])
    assert site.state.accounts["s1"].name == "Ann" and site.state.accounts["ida@x.example"].role == "student"
    assert not site.state.accounts["instructor"].is_listed  # Someone must be able to look after the server.


@pytest.mark.parametrize(
    "roster",
    [
        "email\nann@x.example\n",
        "student\nann@x.example\n",
        "First name,Surname,ID number,Email address\nA.,Ash,0071,ann@x.example\n",
        'Student,ID,SIS Login ID,Section\nPoints Possible,,,\n"Ash, Ann",17,ann@x.example,A\n',
        "Identifier,Full name,Email address,Status,Grade\nParticipant 17,A. Ash,ann@x.example,,\n",
    ],
)
def test_the_instructors_own_sheet_keeps_its_kind_and_its_ids(tmp_path, roster):
    site = site_with(tmp_path, roster)
    before = roster_of(site.state.students)
    take_members(
        site, [Member(1, ["Learner"], "Ann Ash", "ann@x.example"), Member(2, ["Learner"], "Bo\nVane")]
    )
    take_members(site, [Member(3, ["Learner"], "Cy", "cy@x.example"), Member(4, ["Instructor"], "Ida")])
    after = roster_of(site.state.students)
    listed = {after.ids(row)[0]: after.name(row) for row in after.rows}
    assert after.kind == before.kind and list(listed.values()) == ["Ann Ash", "Bo Vane", "Cy"]
    assert next(iter(listed)) == before.ids(before.rows[0])[0]
    assert listed == {one.id: one.name for one in site.state.accounts.values() if one.role == "student"}


def test_the_first_format_opens_whole_and_a_later_one_is_refused(tmp_path):
    text = (ROOT / "tests/fixtures/lti-1/lti.json").read_text()
    shutil.copy(ROOT / "tests/fixtures/lti-1/lti.json", tmp_path)
    file = LtiFile(tmp_path)
    assert msgspec.json.decode(msgspec.json.encode(file.state)) == msgspec.json.decode(text)
    assert file.state.platforms[file.state.course.platform].key == file.state.course.platform
    assert file.record_of("ann@example.edu")["marks"][0]["sent"].score == 9
    (tmp_path / "lti.json").write_text(edited(text, '"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="newer Marksheet"):
        LtiFile(tmp_path)
