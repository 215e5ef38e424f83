"""Build the Flask application. Each request opens the database anew, and each failure gets a message."""

import contextlib
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from flask import Flask, Response, g, jsonify, make_response, render_template, request, send_file
from werkzeug.exceptions import HTTPException

from grader.cohort import results_folder
from grader.cohort.journal import Stale
from grader.cohort.model.concerns import troubles
from grader.desk import words
from grader.desk.forms import Refusal
from grader.desk.guard import HEADERS
from grader.desk.previews.code import colours
from grader.desk.routes import changes, cohort, files, student
from grader.desk.visit import Desk, Visit
from grader.errors import GraderError, InputError
from grader.reports import html, wording

_REPORT_PAGES = Path(html.__file__).with_name("pages")


def jinja_options(pages: Path) -> dict[str, Any]:
    """Return how to render the templates in this folder, which extend those of the reports."""
    return {
        "loader": jinja2.FileSystemLoader([pages, _REPORT_PAGES]),
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "finalize": html.without_controls,
    }


def application(desk: Desk) -> Flask:
    app = Flask(__name__)
    app.jinja_options = jinja_options(Path(__file__).with_name("pages"))
    app.jinja_env.globals.update(wording=wording, words=words)
    app.jinja_env.filters.update(troubles=troubles)
    for routes in (cohort, student, files, changes):
        app.register_blueprint(routes.routes)
    app.add_url_rule("/table.js", "table", lambda: send_file(_REPORT_PAGES / "table.js", "text/javascript"))
    app.add_url_rule("/colours.css", "colours", lambda: Response(colours(), mimetype="text/css"))

    @app.before_request
    def begin() -> None:
        g.stack = contextlib.ExitStack()
        if request.blueprint:
            g.visit = Visit(desk, g.stack.enter_context(results_folder.opened(desk.places.folder)))

    @app.after_request
    def secure(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.teardown_request
    def end(_: BaseException | None) -> None:
        g.get("stack", contextlib.ExitStack()).close()
        if request.blueprint == changes.routes.name:
            desk.backups.note_change()

    app.register_error_handler(Exception, _failure)
    return app


def _failure(error: Exception) -> Response:
    if isinstance(error, Stale):
        message = words.stale(error, g.visit.label_of)
        return make_response(jsonify(error=message, seen=error.version, isConflict=error.is_conflict), 409)
    if isinstance(error, (Refusal, msgspec.DecodeError)):
        return _error_response(str(error), 422)
    if isinstance(error, HTTPException):
        return _error_response(error.description or error.name, error.code or 500)
    try:
        with g.stack:  # The store words a failure of the database as it closes.
            raise error
    except (InputError, GraderError, OSError) as worded:
        return _error_response(str(worded), 503)
    except Exception as bug:
        return _error_response(f"a bug in Marksheet: {type(bug).__name__}: {bug}", 500)


def _error_response(message: str, status: int) -> Response:
    body = (
        jsonify(error=message)
        if request.method == "POST"
        else render_template("trouble.html", message=message)
    )
    return make_response(body, status)
