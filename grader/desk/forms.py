"""Read what a marker typed into one form, as a value for the journal."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.cohort.adjustments.by_hand import ABOUT_THE_WORK, HandMark, Item, items_of
from grader.cohort.adjustments.late import Extension, parse_extension
from grader.cohort.journal import CLASS, Edit, Entries, Key
from grader.cohort.model.student import StudentState, student_state
from grader.cohort.sheets import parse_number
from grader.cohort.store import RubricProblem, Store
from grader.desk.classroom import Classroom
from grader.results import Marks, problems_by_name, total
from grader.times import parse_time

MAX_TEXT = 10_000
Name = Annotated[str, Meta(max_length=500)]
RUBRIC_CHANGED = "the rubric has changed; reload the page"


class Refusal(Exception):
    """The message is shown beside what was typed."""


class Form(Struct, forbid_unknown_fields=True):
    student: Name  # This is a handle, or "" for the class.
    key: Annotated[list[Name], Meta(min_length=1, max_length=3)]
    fields: dict[str, str]  # With none filled in, the value is taken away.
    seen: Name = ""
    work: Name = ""


def student_of(classroom: Classroom, handle: str) -> str:
    if handle not in classroom.by_handle:
        raise Refusal("this student is no longer in the class")
    return classroom.by_handle[handle].id


def with_items(
    record: HandMark, names: list[str], problem: str, stated: RubricProblem, shared: Entries
) -> HandMark:
    """Return the record with just these items. Those that it has already stay as they were given."""
    offered = items_of(shared, problem) | record.items
    if not offered.keys() >= set(names):
        raise Refusal("this item has been deleted")
    chosen = shared.get(("start", problem))
    start = record.start or (chosen.new if chosen else None)
    items = {name: offered[name] for name in names}
    if stated.is_manual and not stated.criteria and not start and any(item.mark for item in items.values()):
        raise Refusal(
            f"first choose whether this problem's items count down from {stated.marks} or up from 0"
        )
    return replace(record, items=items, start=start)


class FormReader:
    def __init__(self, classroom: Classroom, store: Store, form: Form) -> None:
        self._classroom, self._store, self._form = classroom, store, form
        self._fields = {
            name: text.replace("\r\n", "\n").expandtabs(4).strip() for name, text in form.fields.items()
        }
        self._student = student_of(classroom, form.student) if form.student else CLASS
        self._shared = store.journal.entries(CLASS)

    def edit(self) -> Edit:
        if any(len(text) > MAX_TEXT for text in self._fields.values()):
            raise Refusal(f"the text is longer than the limit of {MAX_TEXT:,} characters")
        key = tuple(self._form.key)
        value = self._value(key)
        work = self._form.work or (self._state().work if key[0] in (*ABOUT_THE_WORK, "submitted") else "")
        return Edit(self._student, key, value, self._form.seen, work)

    def _state(self) -> StudentState:
        classroom = self._classroom
        return student_state(classroom.policy, self._store, classroom.people[self._student], self._shared)

    def _value(self, key: Key) -> Any:
        mark, text = self._fields.get("mark", ""), self._fields.get("text", "")
        match key, self._student == CLASS:
            case ("mark", problem), False:
                return self._record(problem, mark, text).value()
            case ("comment", _), False:
                return self._comment(text) if text else None
            case ("extension",), False:
                return self._extension(self._fields.get("until", ""), text)
            case ("submitted",), False:
                if text and self._classroom.settings.is_served and not self._state().person.has_work:
                    raise Refusal("a submission time belongs to one attempt, so submit the work first")
                return self._time(text, parse_time) if text else None
            case ("attempts",), False:
                return int(_number(text, 0, 1000)) or None if text else None
            case ("item", problem, _), True:
                return self._item(self._asked(problem).marks, mark, text) if mark or text else None
            case ("start", problem), True if self._asked(problem) and self._fields.get("start") in (
                "full",
                "zero",
            ):
                return self._fields["start"]
            case ("share", _), True:
                return self._share()
        raise Refusal(RUBRIC_CHANGED)

    def _asked(self, problem: str) -> RubricProblem:
        if problem not in self._classroom.rubric.problems:
            raise Refusal(RUBRIC_CHANGED)
        return self._classroom.rubric.problems[problem]

    def _named(self, kind: str) -> dict[str, str]:
        """Return the filled-in fields whose names are `kind:name`, by name."""
        parts = ((*name.partition(":"), text) for name, text in self._fields.items())
        return {name: text for prefix, _, name, text in parts if prefix == kind and text}

    def _record(self, problem: str, mark: str, reason: str) -> HandMark:
        stated = self._asked(problem) if problem else RubricProblem(self._classroom.rubric.most)
        if reason and not mark:
            raise Refusal("give a mark, or empty both boxes to take it away")
        number = _number(mark, 0, stated.marks) if mark else None
        if mark and not reason:
            automatic = problems_by_name(self._state().marked).get(problem)
            if not (stated.is_manual or (automatic and automatic.score is None)):
                raise Refusal("an override needs a reason, which the student will see")
        if not stated.criteria.keys() >= self._named("criterion").keys():
            raise Refusal(RUBRIC_CHANGED)
        criteria = {
            name: _number(text, 0, stated.criteria[name]) for name, text in self._named("criterion").items()
        }
        last = self._store.journal.last(self._student, ("mark", problem))
        record = with_items(
            HandMark.of(last and last.new), list(self._named("item")), problem, stated, self._shared
        )
        return replace(record, mark=number, reason=reason, criteria=criteria)

    def _comment(self, text: str) -> dict[str, Any]:
        problem, line = self._fields.get("problem", ""), self._fields.get("line", "")
        comment: dict[str, Any] = {"text": text} | (
            {"problem": problem} if problem and self._asked(problem) else {}
        )
        if not line:
            return comment
        if not (
            line.isascii() and line.isdigit() and len(line) < 8 and int(line) and self._fields.get("file")
        ):
            raise Refusal(f"there is no line {line}")
        return comment | {"file": self._fields["file"], "line": int(line)}

    def _extension(self, until: str, reason: str) -> dict[str, str] | None:
        if not (until or reason):
            return None
        if not until:
            raise Refusal("give a number of days or a new deadline, or empty both boxes to take it away")
        return {"text": self._time(until, parse_extension), "reason": reason}

    def _time(self, text: str, parse: Callable[[str], Extension]) -> str:
        if not (rule := self._classroom.policy.rule):
            raise Refusal("the class has no deadline; give one in course.yaml or with --deadline")
        try:
            rule.days_late(rule.due(parse(text)), None)
        except (ValueError, OverflowError) as error:
            raise Refusal(str(error)) from None
        return text

    def _item(self, most: Marks, mark: str, text: str) -> dict[str, Any]:
        if not text:
            raise Refusal("an item needs a comment, which the student will see")
        return Item(_number(mark or "0", -most, most), text).value()

    def _share(self) -> dict[str, Any] | None:
        try:
            part, parts = int(self._fields.get("part") or 1), int(self._fields.get("parts") or 1)
        except ValueError:
            raise Refusal("give your part, and the number of parts, as whole numbers") from None
        if not 1 <= part <= parts:
            raise Refusal(f"there is no part {part} of {parts}")
        problems = [name for name in self._classroom.rubric.problems if self._fields.get(name)]
        return {"part": part, "parts": parts, "problems": problems} if parts > 1 or problems else None


def _number(text: str, least: Marks, most: Marks) -> Marks:
    try:
        number = parse_number(text.replace("−", "-").removeprefix("+"))
    except ValueError as error:
        raise Refusal(str(error)) from None
    if not least <= number <= most:
        raise Refusal(f"{number:g} is outside {least:g} to {most:g}")
    return total([number])
