"""Who gets in from an LMS, and who does not."""

import base64
import hmac
import json
import re
import stat
import sys
from pathlib import Path

import pytest

from grader.desk.classroom import handle_of
from lti_support import (
    ASSISTANT,
    INSTRUCTOR,
    LEARNER,
    SPEC,
    VOCABULARY,
    FakeLms,
    Launcher,
    bystander,
    connect,
    fetch,
    form_in,
    jwt,
    launched,
    new_secret,
    owner_of,
    private_key,
    registration_url,
    set_up,
)
from server_support import Server, make_course
from support import MEDIAN, MEDIAN_SPEC, eventually, grade, needs, scores

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def isolated():
    needs("landlock")
    needs("seccomp")


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    folder = make_course(tmp_path_factory.mktemp("lti"), spec=MEDIAN_SPEC, roster=None)
    with FakeLms("canvas") as lms, Server(folder, "--lti", "--jobs", 1) as server:
        lms.add("ann")
        owner = set_up(server, lms)
        assert eventually(lambda: "was fetched" in owner.get("/staff/lms/").text)
        yield server, lms, owner


def roles_in(server):
    accounts = json.loads((server.out / "server.json").read_text())["accounts"]
    return {name: account["role"] for name, account in accounts.items()}


def children_of(server):
    files = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return {child for file in files for child in file.read_text().split()}


def assert_refused(visitor, reply, words):
    assert reply.status in (401, 403) and words in reply.text, reply.text
    assert visitor.get("/").status == 401


def test_from_an_empty_server_to_one_connected_course(tmp_path):
    with FakeLms("moodle") as lms, Server(make_course(tmp_path, roster=None), "--lti", "--jobs", 1) as server:
        owner, stranger, file = owner_of(server), server.visitor(), server.out / "lti.json"
        desk = "/staff/assignments/lab/desk/"
        pages = ["/staff/", "/staff/people/", "/staff/lms/", "/staff/assignments/lab", desk]
        pages += re.findall(rf'href="({desk}[^"#]*)', owner.get(desk).text)
        assert {page: status for page in pages if (status := owner.get(page).status) >= 400} == {}
        assert owner.at_desk("task", kind="publish").status == 200

        assert stranger.get(registration_url("/lti/register/guess", lms)).status == 403 and not lms.calls
        invitation = registration_url(new_secret(owner, "invitation"), lms)
        assert stranger.get(invitation.partition("?")[0]).status == 400
        lms.answers["/register"] = lambda: ("Not now", 500)
        assert "Not now" in stranger.get(invitation).text
        lms.answers.clear()
        assert [stranger.get(invitation).status for _ in "12"] == [200, 403]
        assert stranger.get(registration_url(new_secret(owner, "invitation"), lms)).status == 409

        lms.add("ann")
        lms.add("eve", INSTRUCTOR)
        code, visitor = new_secret(owner, "code"), Launcher(server.address)
        before, elsewhere = file.read_bytes(), {"context": {"id": "course-2"}}
        assert_refused(visitor, visitor.launch(lms.login_url("ann")), "has not connected")
        action, fields = form_in(visitor.launch(lms.login_url("eve", **elsewhere)).text)
        assert_refused(visitor, visitor.post(action, **fields | {"code": "é" * 32}), "code is wrong")
        assert file.read_bytes() == before and roles_in(server) == {"instructor": "instructor"}

        teacher = Launcher(server.address)
        _, own_fields = form_in(teacher.launch(lms.login_url("ida")).text)
        assert teacher.post(action, **own_fields | {"code": code}).headers["Location"] == "/staff/"
        assert "Numbers &lt;b&gt;101" in teacher.get("/staff/lms/").text
        code = new_secret(owner, "code")
        assert_refused(visitor, visitor.post(action, **fields | {"code": code}), "another course")
        assert eventually(lambda: "Ann" in owner.get("/staff/assignments/lab").text)
        assert connect(server, lms.login_url("ida", deployment_id="installed-again")).status == 303
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert invitation.partition("?")[0].rpartition("/")[2] not in server.log.read_text()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"exp": 1_700_000_000}, "expired"),
        ({"exp": None}, "exp"),
        ({"iat": 4_000_000_000}, "not yet valid"),
        ({"aud": "client-2"}, "Audience"),
        ({"aud": ["client-1", "client-2"], "azp": "client-1"}, "another tool"),
        ({"azp": "client-2"}, "another tool"),
        ({"iss": "https://canvas.example/other"}, "issuer"),
        ({"iss": "canvas"}, "issuer"),
        ({"nonce": "other"}, "another launch"),
        ({"deployment_id": "deployment-2"}, "has not connected"),
        ({"deployment_id": "deployment-2", "roles": INSTRUCTOR}, "Connect this course"),
        ({"context": {"id": "course-2"}}, "another course"),
        ({"context": {"id": "course-2"}, "roles": INSTRUCTOR}, "another course"),
        ({"context": None}, "context"),
        ({"sub": None}, "sub"),
        ({"version": "1.1"}, "version"),
        ({"message_type": "LtiStartProctoring"}, "message_type"),
        ({"resource_link": None}, "lacks"),
        ({"sub": "u-dean", "roles": [VOCABULARY + "institution/person#Instructor"]}, "does not list you"),
        ({"choosing": True}, "Only an instructor"),
    ],
)
def test_a_wrong_claim_is_refused(connected, changes, words):
    server, lms, _ = connected
    visitor, before = Launcher(server.address), roles_in(server)
    assert_refused(visitor, visitor.launch(lms.login_url("ann", **changes)), words)
    assert roles_in(server) == before


def test_a_launch_works_once_and_only_in_its_own_browser(connected):
    server, lms, _ = connected
    ann, other = Launcher(server.address), Launcher(server.address)
    fields, others_fields = (
        ann.begin(lms.login_url("ann", aud=["client-1"])),
        other.begin(lms.login_url("ida")),
    )
    cookie, others_cookie = ann.cookie, other.cookie
    assert_refused(other, other.post("/lti/enter", **fields), "this browser")
    assert_refused(
        other, other.post("/lti/enter", **fields, proof=others_cookie.partition("=")[2]), "this browser"
    )
    assert_refused(
        other, other.post("/lti/enter", **fields | {"state": others_fields["state"]}), "another launch"
    )
    assert_refused(
        ann, ann.post("/lti/enter", **fields | {"state": fields["state"][1:]}), "did not begin here"
    )
    for path in ("/lti/enter", "/lti/open", "/lti/connect"):
        assert_refused(ann, ann.request("POST", path, Origin=lms.address), "own pages")
    assert ann.post("/lti/enter", **fields).status == 303
    other.cookie = cookie
    assert_refused(other, other.post("/lti/enter", **fields), "used already")
    assert_refused(other, other.post("/lti/login", iss="https://other.example"), "not registered")
    assert_refused(other, other.post("/lti/launch", error="login_required"), "login_required")


def test_a_frame_gets_no_session_and_its_ticket_works_once(connected):
    server, lms, owner = connected
    frame, window = Launcher(server.address), Launcher(server.address)
    pages = [frame.launch(lms.login_url("ann", column=1), framed="yes") for _ in "12"]
    assert (
        "frame-ancestors" not in pages[0].headers["Content-Security-Policy"] and frame.get("/").status == 401
    )
    (action, first), (_, second) = (form_in(page.text) for page in pages)
    opened = window.post(action, **first)
    assert opened.headers["Location"] == "/assignments/lab" and "SameSite=Lax" in opened.headers["Set-Cookie"]
    assert "frame-ancestors 'none'" in window.get("/assignments/lab").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in owner.get("/staff/lms/").headers["Content-Security-Policy"]
    assert_refused(frame, frame.post(action, **first), "used already")
    owner.post(f"/staff/people/{handle_of('ann@example.edu')}/link")
    assert_refused(frame, frame.post(action, **second), "has changed")


def test_only_the_registered_keys_and_algorithm_count_and_keys_rotate(connected):
    server, lms, owner = connected

    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    def keyed_by_public_key(claims):
        text = ".".join(
            encoded(json.dumps(part).encode()) for part in ({"alg": "HS256", "kid": "first"}, claims)
        )
        serialization = pytest.importorskip("cryptography.hazmat.primitives.serialization")
        form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        secret = private_key("first").public_key().public_bytes(*form)
        return f"{text}.{encoded(hmac.digest(secret, text.encode(), 'sha256'))}"

    def refused(sign, words):
        visitor = Launcher(server.address)
        fields = visitor.begin(lms.login_url("ann"))
        token = sign(jwt.decode(fields["id_token"], options={"verify_signature": False}))
        assert_refused(visitor, visitor.post("/lti/enter", **fields | {"id_token": token}), words)

    def with_key(name, algorithm, key_id):
        return lambda claims: jwt.encode(claims, name and private_key(name), algorithm, {"kid": key_id})

    refused(keyed_by_public_key, "alg")
    for sign in (
        with_key(None, "none", "first"),
        *(with_key("first", alg, "first") for alg in ("RS512", "PS256")),
    ):
        refused(sign, "alg")
    refused(with_key("second", "RS256", "first"), "verification failed")
    refused(lambda claims: "not a token", "was refused")
    lms.key_names = ["second"]
    launched(server, lms, "ann")
    fetches = lms.count("/keys")
    for key_id in ("first", "made-up", "made-up-too"):
        refused(with_key("first", "RS256", key_id), "unknown key")
    assert lms.count("/keys") < fetches + 3

    before = server.visitor().get("/lti/keys").json["keys"]
    owner.post("/staff/lms/key")
    new, *kept = server.visitor().get("/lti/keys").json["keys"]
    assert kept == before and set(new) == {"kty", "alg", "use", "kid", "n", "e"}
    action, fields = form_in(Launcher(server.address).launch(lms.login_url("ida", choosing=True)).text)
    assert jwt.get_unverified_header(fields["JWT"])["kid"] == new["kid"] and "added" in fetch(action, fields)


def test_each_launch_sets_the_role(connected):
    server, lms, _ = connected
    lms.add("kim")
    earlier = Launcher(server.address)
    for roles, statuses in [
        (INSTRUCTOR, [200, 200]),
        (ASSISTANT, [403, 200]),
        ([*LEARNER, ASSISTANT[1]], [403, 403]),
    ]:
        kim = launched(server, lms, "kim", roles=roles)
        assert [kim.get(page).status for page in ("/staff/lms/", "/staff/")] == statuses
        assert earlier.get("/").status == 401
        earlier = kim
    visitor = Launcher(server.address)
    mentor = lms.login_url("kim", roles=[VOCABULARY + "membership#Mentor"])
    assert_refused(visitor, visitor.launch(mentor), "does not list you")
    assert earlier.get("/").status == 401 and "kim@example.edu" not in roles_in(server)
    del lms.people["u-kim"]


def test_moodles_non_editing_teacher_is_a_marker_whom_the_roster_does_not_sign_out(tmp_path):
    with FakeLms("moodle") as lms, Server(make_course(tmp_path, roster=None), "--lti", "--jobs", 1) as server:
        owner = set_up(server, lms)

        def role_once_listed_as(roles):
            lms.add("kim", roles)
            lms.add(newcomer := f"s{len(lms.people)}")
            owner.post("/staff/lms/again")
            assert eventually(lambda: f"{newcomer}@example.edu" in roles_in(server))
            return roles_in(server)["kim@example.edu"]

        assert role_once_listed_as(LEARNER) == "student"
        kim = launched(server, lms, "kim", roles=INSTRUCTOR)
        assert role_once_listed_as(LEARNER) == "marker"
        launched(server, lms, "kim", roles=INSTRUCTOR)
        assert [kim.get(page).status for page in ("/staff/lms/", "/staff/")] == [403, 200]
        launched(server, lms, "kim")
        assert kim.get("/staff/").status == 401 and role_once_listed_as(LEARNER) == "student"
        launched(server, lms, "kim", roles=INSTRUCTOR)
        assert [role_once_listed_as(roles) for roles in (INSTRUCTOR, LEARNER)] == ["instructor", "student"]


def test_the_roster_is_every_page_and_a_failed_fetch_removes_nobody(connected):
    server, lms, owner = connected

    def fetched(words):
        owner.post("/staff/lms/again")
        assert eventually(lambda: words in owner.get("/staff/lms/").text), owner.get("/staff/lms/").text
        return roles_in(server).keys()

    for number in range(110):
        lms.add(f"s{number}")
    owner.post("/staff/lms/again")
    assert eventually(lambda: "s109@example.edu" in roles_in(server))
    before, leaver = roles_in(server).keys(), launched(server, lms, "s0")
    del lms.people["u-s0"]
    lms.people["u-s1"]["status"], lms.people["u-s2"]["name"] = "Inactive", "New Name"
    page = {"context": {"id": "course-1"}, "members": []}
    with bystander() as elsewhere:
        for call, answer, words in [
            ("/Members 2", ("Concluded", 422), "Concluded"),
            ("/Members 2", "<html>", "cannot be read"),
            ("/Members 2", (page, {"Link": f'<{elsewhere}/more>; rel="next"'}), "not a registered host"),
            ("/Members 2", ("", 302, {"Location": elsewhere}), "answered 302"),
            ("/Members 2", (page, {"Link": "</Members?Page=2>; rel=next"}), "does not end"),
            ("/Members 3", page | {"context": {"id": "course-2"}}, "roster of another course"),
            ("/Members", page, "nobody in it"),
        ]:
            lms.answers = {call: lambda answer=answer: answer}
            assert fetched(words) == before
        settings = {"deep_link_return_url": elsewhere, "accept_types": ["ltiResourceLink"]}
        choosing = lms.login_url("ida", True, **{SPEC + "lti-dl/claim/deep_linking_settings": settings})
        assert "not a registered host" in Launcher(server.address).launch(choosing).text
    lms.answers = {}
    owner.post("/staff/lms/again")
    assert eventually(lambda: before - roles_in(server).keys() == {"s0@example.edu", "s1@example.edu"})
    assert leaver.get("/").status == 401
    assert eventually(lambda: "New Name" in owner.get("/staff/assignments/lab").text)


def test_first_launches_do_not_restart_marking(connected):
    server, lms, owner = connected
    marking = children_of(server)
    for number in range(30):
        lms.add(f"late{number}")
        student = launched(server, lms, f"late{number}", column=1)
    assert student.marked(MEDIAN)["score"] == 4
    assert marking and marking <= children_of(server)

    def is_published():
        owner.at_desk("task", kind="publish")
        return scores(server.out / "lab").get("late29@example.edu") == "4"

    assert eventually(lambda: "Late29" in owner.get("/staff/assignments/lab/desk/").text) and eventually(
        is_published
    )
    assert eventually(lambda: lms.marks) == {"late29": (4, 4)}


def test_the_missing_extra_is_named(tmp_path, installed_command):
    without = "import sys; sys.modules['jwt'] = None; from grader.cli import main; main()"
    folder = make_course(tmp_path)
    arguments = ("serve", "--lti", "--course", folder / "course", "--out", folder / "out")
    result = grade(*arguments, command=(sys.executable, "-c", without))
    assert result.code == 2 and "marksheet[lti]" in result.err and not (folder / "out").exists()
