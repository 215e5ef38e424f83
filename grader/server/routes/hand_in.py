"""Take an upload and give its result, for the browser and for `grade submit` alike."""

import threading
from collections.abc import Iterable
from typing import IO, Any

import msgspec
from flask import Blueprint, flash, request, url_for

from grader.cohort.receipts import Receipts
from grader.reports.json import without_code
from grader.server.access import AS_STUDENT, account, allow, now, offering_named, site, student
from grader.server.admission import Unconfirmed, admit, offering_for
from grader.server.limits import Refusal
from grader.server.routes.student import attempt_in, viewing
from grader.server.uploads import packed

routes = Blueprint("hand_in", __name__, url_prefix="/api")
_WAIT_SECONDS = 10
_NEAR_THE_FRONT = 4
# In a rush, the students who ask for their place must leave the processor to marking.
_SECONDS_A_PLACE, _LONGEST_PAUSE_SECONDS = 0.1, 10
_uploads_at_once = threading.Semaphore(2)  # Looking an upload over takes memory in proportion to its code.


@routes.get("/limits")
@allow(*AS_STUDENT)
def limits() -> dict[str, Any]:
    return {"bytes": site().limits.upload_bytes, "too_large": str(site().limits.too_large())}


@routes.post("/hand-in")
@allow(*AS_STUDENT)
def hand_in() -> tuple[dict[str, Any], int]:
    """The form has `files`, their `paths` as a JSON list, and perhaps `assignment` and `confirm`."""
    name, is_by_staff = request.form.get("assignment"), account().role != "student"
    offerings = (
        [offering_named(name)]
        if name
        else [offering for offering in site().offerings.values() if offering.has_opened(now())]
    )
    if not offerings:
        raise Refusal("No assignment is open yet.", 403)
    who = student()
    with _uploads_at_once, packed(_files(), offerings[0].hand_ins, now(), account().label) as upload:
        if sum(size for _, size in upload.receipt.files) > site().limits.upload_bytes:
            raise site().limits.too_large()
        offering = offerings[0] if name else offering_for(upload, offerings)
        try:
            number, receipt, notes = admit(
                site(), offering, who, upload, is_by_staff, request.form.get("confirm", "")
            )
        except Unconfirmed as doubt:
            return {"warnings": doubt.warnings, "confirm": doubt.token}, 409
    if not request.authorization:
        for note in notes:
            flash(note)
    place = {"name": offering.name, "number": number}
    return {
        "assignment": offering.name,
        "attempt": number,
        "time": receipt.time.isoformat(timespec="seconds"),
        "files": [{"name": path, "size": size} for path, size in receipt.files],
        "hash": receipt.hash,
        "notes": notes,
        "page": url_for("student.attempt", **place),  # type: ignore[arg-type]
        "result": url_for(".result", **place),  # type: ignore[arg-type]
    }, 201


@routes.get("/assignments/<name>/attempts/<int:number>")
@allow(*AS_STUDENT)
def result(name: str, number: int) -> dict[str, Any]:
    """Wait a little for the report. Without one, say how many are ahead and when to ask again."""
    with viewing(name) as (view, store):
        receipts, serial = Receipts(store), attempt_in(view, number).attempt.number
        if receipts.waiting_before(serial) < _NEAR_THE_FRONT:
            site().marking.wait_until(
                lambda: (own := receipts.get(serial)) is None or own.state != "waiting", _WAIT_SECONDS
            )
        if (attempt := receipts.get(serial)) and attempt.state != "waiting":
            view.terms.attempts[number - 1] = attempt
            if report := view.attempt(number).report:
                return {"report": msgspec.to_builtins(without_code(report))}
        ahead = receipts.waiting_before(serial)
        pause = _SECONDS_A_PLACE * (ahead + 1) + (0 if ahead < _NEAR_THE_FRONT else 0.5)
        return {"ahead": ahead, "pause": min(pause, _LONGEST_PAUSE_SECONDS)}


def _files() -> Iterable[tuple[str, IO[bytes]]]:
    files = request.files.getlist("files")
    try:
        paths = msgspec.json.decode(request.form.get("paths", "[]"), type=list[str])
    except msgspec.MsgspecError:
        paths = []
    if paths and len(paths) != len(files):
        raise Refusal("The upload was cut short. Try again.")
    return zip(paths or [file.filename or "" for file in files], [file.stream for file in files], strict=True)
