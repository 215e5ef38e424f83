"""Serve a student's pages. An instructor sees the same ones, with `as` in the address."""

import contextlib
import io
from collections.abc import Iterator

from flask import Blueprint, flash, redirect, render_template, request, send_file, url_for
from werkzeug.wrappers import Response

from grader.cohort.receipts import Receipts
from grader.cohort.releases import Regrade, Releases
from grader.cohort.store import Store
from grader.desk.forms import MAX_TEXT
from grader.languages.registry import file_names
from grader.server.access import AS_STUDENT, allow, now, offering_named, site, student
from grader.server.differences import differences
from grader.server.limits import Refusal
from grader.server.materials import handouts, kit_zip, template_zip
from grader.server.offering import Offering
from grader.server.student_view import Shown, StudentView

routes = Blueprint("student", __name__, url_prefix="/assignments")


def view_in(offering: Offering, store: Store) -> StudentView:
    return StudentView(offering, store, student().id, site().team_of(student(), offering), now())


@contextlib.contextmanager
def viewing(name: str) -> Iterator[tuple[StudentView, Store]]:
    """Nothing of an assignment is shown before it opens."""
    offering = offering_named(name)
    with offering.opened() as store:
        view = view_in(offering, store)
        if not offering.has_opened(now()):
            raise Refusal(view.terms.obstacle(now()), 403)
        yield view, store


def attempt_in(view: StudentView, number: int) -> Shown:
    if not 1 <= number <= len(view.terms.attempts):
        raise Refusal("There is no such attempt.", 404)
    return view.attempt(number)


def _page(name: str, **values: object) -> str:
    return render_template(name, student=student(), **values)


@routes.get("/")
@allow(*AS_STUDENT)
def home() -> str:
    with contextlib.ExitStack() as stack:
        offerings = list(site().offerings.values())
        return _page(
            "home.html", views=[view_in(one, stack.enter_context(one.opened())) for one in offerings]
        )


@routes.get("/<name>")
@allow(*AS_STUDENT)
def assignment(name: str) -> str:
    with viewing(name) as (view, _):
        course, spec_ids = view.offering.course, view.offering.selection.spec_ids
        team = [site().state.accounts[member] for member in site().team_of(student(), view.offering)]
        shown = {"handouts": handouts(course, tuple(spec_ids)), "file_names": file_names(course, spec_ids)}
        return _page("assignment.html", view=view, team=team, **shown)


@routes.get("/<name>/template.zip")
@allow(*AS_STUDENT)
def template(name: str) -> Response:
    with viewing(name) as (view, _):
        return send_file(
            io.BytesIO(template_zip(view.offering)), "application/zip", True, f"{name}-template.zip"
        )


@routes.get("/<name>/kit.zip")
@allow(*AS_STUDENT)
def kit(name: str) -> Response:
    with viewing(name) as (view, _):
        offering = view.offering
    return send_file(kit_zip(offering), "application/zip", True, f"{name}-kit.zip")


@routes.get("/<name>/attempts/<int:number>")
@allow(*AS_STUDENT)
def attempt(name: str, number: int) -> str:
    with viewing(name) as (view, store):
        shown = attempt_in(view, number)
        ahead = Receipts(store).waiting_before(shown.attempt.number)
        return _page("attempt.html", view=view, shown=shown, ahead=ahead)


@routes.get("/<name>/attempts/<int:number>/files.zip")
@allow(*AS_STUDENT)
def files(name: str, number: int) -> Response:
    with viewing(name) as (view, _):
        path = attempt_in(view, number).attempt.receipt.path_in(view.offering.hand_ins)
    return send_file(path, "application/zip", True, f"{name}-attempt-{number}.zip")


@routes.get("/<name>/changes")
@allow(*AS_STUDENT)
def changes(name: str) -> str:
    with viewing(name) as (view, _):
        before, after = (attempt_in(view, request.args.get(key, 0, int)) for key in ("from", "to"))
        found = differences(view.offering.hand_ins, before.attempt.receipt, after.attempt.receipt)
        return _page("changes.html", view=view, before=before, after=after, differences=found)


@routes.get("/<name>/marks")
@allow(*AS_STUDENT)
def marks(name: str) -> str:
    with viewing(name) as (view, _):
        if not view.release:
            raise Refusal("Your marks have not been published yet.", 404)
        return _page("marks.html", view=view)


@routes.post("/<name>/regrades")
@allow("student")
def regrade(name: str) -> Response:
    problem, text = (
        request.form.get("problem", ""),
        request.form.get("text", "").replace("\r\n", "\n").strip(),
    )
    if not 0 < len(text) <= MAX_TEXT:
        raise Refusal(f"Say why the mark should change, in at most {MAX_TEXT:,} characters.")
    with viewing(name) as (view, store), store.transaction():
        if problem not in view.open_to_regrade():
            raise Refusal(
                "You cannot ask for this regrade now. Either the time for requests is over, "
                "or you have already asked."
            )
        Releases(store).save_regrade(None, view.student, Regrade(problem, now(), text))
    flash("Your request has been sent. The reply will appear here.")
    return redirect(url_for(".marks", name=name, _anchor="regrades"), 303)
