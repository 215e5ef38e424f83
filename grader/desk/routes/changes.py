"""Handle the requests that change something. Each is answered only once its change is on disk."""

from typing import Any, TypeVar

import msgspec
from flask import Blueprint, abort, request

from grader.desk import tasks, words
from grader.desk.actions import Actions, Gift
from grader.desk.forms import Form, Name, Refusal
from grader.desk.visit import visit

T = TypeVar("T")
routes = Blueprint("changes", __name__)


class Saving(msgspec.Struct):
    form: Form
    alone: bool = False


class Undoing(msgspec.Struct):
    action: Name


class Settling(msgspec.Struct):
    chosen: Name
    other: Name
    student: Name = ""  # If this handle is given, the conflict is settled only for them.


class SettlingAnItem(msgspec.Struct):
    change: Name
    item: Name
    keeps: Name = ""


class OnWork(msgspec.Struct):
    student: Name
    work: Name = ""


def _asked(kind: type[T]) -> T:
    return msgspec.json.decode(request.data, type=kind)


def _actions() -> Actions:
    here = visit()
    return Actions(here.classroom, here.store, here.marker, here.is_instructor)


def _done(action: str) -> dict[str, Any]:
    """Tell the page which action was recorded, if any, and what it concerned."""
    here = visit()
    if not (changes := here.store.journal.action(action)):
        return {}
    return {"action": action, "seen": changes[0].id, "about": words.about(changes, here.label_of)}


@routes.before_request
def refuse_if_read_only() -> None:
    if visit().desk.is_read_only and request.endpoint != "changes.task":
        raise Refusal("this folder is read-only; make it writable, or work in a copy of it")


@routes.post("/save")
def save() -> dict[str, Any]:
    asked = _asked(Saving)
    return _done(_actions().save(asked.form, asked.alone))


@routes.post("/give")
def give() -> dict[str, Any]:
    return _done(_actions().give(_asked(Gift)))


@routes.post("/undo")
def undo() -> dict[str, Any]:
    return _done(_actions().undo(_asked(Undoing).action))


@routes.post("/settle")
def settle() -> dict[str, Any]:
    asked = _asked(Settling)
    student = visit().person(asked.student).id if asked.student else None
    return _done(_actions().settle(asked.chosen, asked.other, student))


@routes.post("/settle-item")
def settle_item() -> dict[str, Any]:
    asked = _asked(SettlingAnItem)
    return _done(_actions().settle_item(asked.change, asked.item, bool(asked.keeps)))


@routes.post("/confirm")
def confirm() -> dict[str, Any]:
    asked = _asked(OnWork)
    return _done(_actions().confirm(visit().person(asked.student).id, asked.work))


@routes.post("/drop")
def drop() -> dict[str, Any]:
    return _done(_actions().drop_misfits(visit().person(_asked(OnWork).student).id))


@routes.post("/task")
def task() -> dict[str, Any]:
    here, asked = visit(), _asked(tasks.Task)
    if asked.kind == "publish" and not here.is_instructor:
        abort(403, "only an instructor can publish")
    done = tasks.perform(asked, here.desk.places, here.marker, here.desk.trusts_code)
    if here.hides_names and asked.kind == "publish":
        done.message = "Published. The marks that changed are not listed while names are hidden."
    return dict(msgspec.to_builtins(done))
