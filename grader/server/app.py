"""Build the Flask application. A student is never shown the words of an error that was not meant for them."""

import logging
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, g, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from grader import cache
from grader.desk.app import jinja_options
from grader.desk.guard import HEADERS
from grader.display import one_line
from grader.errors import GraderError, InputError
from grader.reports import html
from grader.server import access
from grader.server.limits import TOO_MANY_FILES, Refusal
from grader.server.routes import course, entry, hand_in, people, staff, student
from grader.server.site import Site
from grader.server.student_view import mark_text

_log = logging.getLogger("marksheet")
FORM_BYTES = 1 << 20  # An upload's own headings may take this much beside its files.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_OUR_FAULT = "The server could not do this, and nothing was changed. Try again in a minute."


def application(site: Site) -> Flask:
    app, public = Flask(__name__, static_folder=None), urlsplit(site.address)
    app.config.update(
        SITE=site,
        SECRET_KEY=site.state.cookie_key,
        # A cookie goes to every port of a host, so each server has a name of its own.
        SESSION_COOKIE_NAME=f"marksheet-{cache.digest(site.state.cookie_key)[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public.scheme == "https",
        SESSION_COOKIE_PATH=public.path or "/",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        MAX_CONTENT_LENGTH=site.limits.upload_bytes + FORM_BYTES,
    )
    app.jinja_options = jinja_options(Path(__file__).with_name("pages"))
    app.jinja_env.globals.update(html.FUNCTIONS, site=site, mark_text=mark_text)
    for module in (entry, student, hand_in, staff, people, course):
        app.register_blueprint(module.routes)
    app.before_request(access.check)
    app.url_defaults(_keep_the_student)
    app.after_request(_finish)
    app.register_error_handler(Exception, _failure)
    return app


def _keep_the_student(endpoint: str, values: dict[str, Any]) -> None:
    """An instructor who is looking at a student's pages stays on them."""
    if endpoint.startswith(("student.", "hand_in.")) and "as" in request.args:
        values.setdefault("as", request.args["as"])


def _finish(response: Response) -> Response:
    for name, value in (HEADERS | {"Content-Security-Policy": _POLICY}).items():
        response.headers.setdefault(name, value)
    response.headers["Cache-Control"] = "no-store"  # Flask would let a shared computer keep a download.
    if request.method != "GET" or response.status_code >= 400:
        # The route stands for the address, which may hold a link's secret.
        who = one_line(g.account.id, 80) if g.get("account") else "-"
        _log.info("%s %s %s %s", who, request.method, request.url_rule or "?", response.status_code)
    return response


def _failure(error: Exception) -> Response:
    is_staff = bool(g.get("account") and g.account.role != "student")
    if isinstance(error, RequestEntityTooLarge):
        # The form's reader raises this too, for an upload that has very many parts.
        limits = access.site().limits
        is_many = (
            request.mimetype == "multipart/form-data" and (request.content_length or 0) <= limits.upload_bytes
        )
        error = Refusal(TOO_MANY_FILES) if is_many else limits.too_large()
    if isinstance(error, Refusal):
        message, status = str(error), error.status
    elif isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 500
    elif isinstance(error, InputError) and is_staff:
        message, status = str(error), 422
    else:
        is_expected = isinstance(error, (GraderError, InputError, OSError))
        _log.error("%s failed: %s", request.url_rule, error, exc_info=not is_expected)
        message, status = f"{_OUR_FAULT} ({error})" if is_staff else _OUR_FAULT, 503 if is_expected else 500
    wants_json = "text/html" not in request.accept_mimetypes.values()
    return make_response(
        jsonify(error=message) if wants_json else render_template("refused.html", message=message), status
    )
