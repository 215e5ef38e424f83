"""Let an instructor register an LMS, connect its course, and see which marks have reached it."""

from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from flask import Blueprint, flash, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from grader.server.access import allow, now, offering_named, site
from grader.server.accounts import Account
from grader.server.limits import Refusal
from grader.server.lti.calls import LmsError
from grader.server.lti.exchange import exchange
from grader.server.lti.keys import public_pem
from grader.server.lti.marks import Mark, marks_due
from grader.server.lti.registration import checked
from grader.server.lti.tool import tool
from grader.server.lti_state import Column, LmsCourse, OneTimeSecret, Platform, Post

routes = Blueprint("lms", __name__, url_prefix="/staff/lms")
_REQUIRED_FIELDS = ("issuer", "client_id", "login_url", "token_url", "keys_url")


class Line(NamedTuple):
    student: Account
    status: str
    mark: Mark | None
    post: Post | None  # This is the LMS's last answer, which may be to an earlier mark.
    reason: str


def _back(message: str) -> Response:
    flash(message)
    return redirect(url_for(".page"), 303)


def _require_course() -> None:
    if not tool().state.course:
        raise Refusal("No course of an LMS is connected yet.")


@routes.get("/")
@allow("instructor")
def page() -> str:
    state = tool().state
    return render_template(
        "lti.html",
        tool=tool(),
        state=state,
        exchange=exchange(),
        public_key=public_pem(state.private_keys[0]),
    )


@routes.post("/invitation")
@allow("instructor")
def invite() -> Response:
    with tool().file.changing() as state:
        state.invitation = OneTimeSecret.lasting(timedelta(days=7))
    return _back("The invitation is below. Any earlier one no longer works.")


@routes.post("/code")
@allow("instructor")
def make_code() -> Response:
    with tool().file.changing() as state:
        state.code = OneTimeSecret.lasting(timedelta(hours=1))
    return _back("The code is below. Any earlier one no longer works.")


@routes.post("/platforms")
@allow("instructor")
def save_platform() -> Response:
    issuer, client_id, login, token, keys = (request.form.get(name, "").strip() for name in _REQUIRED_FIELDS)
    if not (issuer and client_id):
        raise Refusal("Give the LMS's issuer, and the client ID that it gave this server.")
    hosts, audience = tuple(request.form.get("other_hosts", "").split()), request.form.get("audience", "")
    try:
        platform = Platform(issuer, client_id, login, token, keys, hosts, audience.strip())
        platform = checked(platform, tool().allows_loopback)
    except LmsError as error:
        raise Refusal(str(error)) from None
    with tool().file.changing() as state:
        state.platforms[platform.key] = platform
    if state.course:
        exchange().try_again()
    return _back("The registration is saved.")


@routes.post("/platforms/remove")
@allow("instructor")
def remove_platform() -> Response:
    key = request.form.get("platform", "")
    with tool().file.changing() as state:
        if state.course and state.course.platform == key:
            raise Refusal("The connected course uses this registration.")
        state.platforms.pop(key, None)
    return _back("The registration is removed.")


@routes.post("/key")
@allow("instructor")
def rotate_key() -> Response:
    tool().rotate_key()
    return _back("The server now signs with a new key. If the key was pasted into the LMS, paste this one.")


@routes.post("/posting")
@allow("instructor")
def posting() -> Response:
    with tool().file.changing() as state:
        state.posts_after_attempts = request.form.get("when") == "attempt"
    return _back("Saved.")


@routes.post("/again")
@allow("instructor")
def try_again() -> Response:
    _require_course()
    exchange().try_again()
    return _back("The roster is being fetched, and the marks that were refused are being sent again.")


@routes.post("/columns/remove")
@allow("instructor")
def remove_column() -> Response:
    _require_course()
    with tool().file.changing_course() as course:
        course.columns.pop(request.form.get("column", ""), None)
    return _back("The column is forgotten. If it is still in the LMS, following its link fills it again.")


@routes.get("/marks/<name>")
@allow("instructor")
def marks(name: str) -> str:
    offering, course, columns = offering_named(name), tool().state.course, []
    if course:
        due = marks_due(offering, tool().state.posts_after_attempts, now())
        for url, column in course.columns_of(name).items():
            lines = _lines(course, column, due)
            columns.append((url, column, lines, Counter(line.status for line in lines)))
    return render_template(
        "lti_marks.html", offering=offering, columns=columns, exchange=exchange(), tool=tool()
    )


def _lines(course: LmsCourse, column: Column, due: dict[str, Mark | str]) -> list[Line]:
    subjects, lines = course.subjects(), []
    for student in filter(None, map(site().state.accounts.get, due)):
        mark, post = due[student.id], column.posts.get(subjects.get(student.id, ""))
        if isinstance(mark, str):
            lines.append(Line(student, "Nothing to send", None, post, mark))
        elif student.id not in subjects:
            lines.append(Line(student, "Cannot be sent", mark, None, "The LMS has not listed this student."))
        elif post and mark.is_answered_by(post):
            lines.append(Line(student, "Refused" if post.refusal else "Arrived", mark, post, post.refusal))
        else:
            lines.append(Line(student, "Waiting", mark, post, ""))
    order = ["Refused", "Cannot be sent", "Waiting", "Nothing to send", "Arrived"]
    return sorted(lines, key=lambda line: order.index(line.status))
