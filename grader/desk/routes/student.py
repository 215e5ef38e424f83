"""Serve one student's page, which shows their work beside the rubric."""

import contextlib

from flask import Blueprint, request

from grader.cohort.adjustments.by_hand import marks_outside_rubric, on_earlier_work
from grader.cohort.journal import CLASS, Change
from grader.cohort.model.conflicts import Clash, clashes, outdated
from grader.cohort.model.student import StudentState, marked_place
from grader.cohort.model.summary import mistake_handle
from grader.cohort.people.person import Person
from grader.course.model import Problem
from grader.course.yaml_text import input_text
from grader.desk.handed_in import File
from grader.desk.tabs import Tab, content_of, first_tab, listed, tabs_of
from grader.desk.visit import Visit, visit
from grader.errors import InputError
from grader.results import Failure, problems_by_name

routes = Blueprint("student", __name__)
_OWN_PAGES = ("appeal", "files")


@routes.get("/students/<handle>")
def page(handle: str) -> str:
    here, wish = visit(), request.args.get("show", "")
    asked = request.args.get("problem", "")
    now = here.state_of(here.person(handle), asked.partition(".")[0] if wish == "choice" else "")
    problem = asked if asked in problems_by_name(now.final) else _first_problem(here, now)
    files: list[File] = []
    with contextlib.ExitStack() as stack:
        unlisted = ""
        try:
            if not isinstance(here.intake, str):
                files = stack.enter_context(
                    here.desk.download.files(here.intake, now.person.id, now.marked.submission_hash)
                )
        except InputError as error:
            unlisted = str(error)
        tabs = tabs_of(now, files)
        tab = None if wish in _OWN_PAGES else first_tab(tabs, now, problem, wish)
        content = content_of(tab, here, now) if tab else {}
    earlier, later = _neighbours(here, now.person)
    comments = [change for key, change in now.entries.items() if key[0] == "comment" and change.new]
    return here.page(
        "work.html",
        now=now,
        handle=handle,
        problem=problem,
        kept=asked if asked in here.classroom.rubric.problems else problem,
        marked=problems_by_name(now.marked),
        tabs=tabs,
        tab=tab,
        own_page=None if tab else wish if wish in _OWN_PAGES else "files",
        kept_show=wish if wish in _OWN_PAGES else tab.kind if tab and wish else None,
        content=content,
        unlisted=unlisted,
        earlier=earlier,
        later=later,
        comments=comments,
        remarks=_remarks(tab, now, len(content.get("lines", ())), comments),
        listed_tabs=listed(tabs, tab),
        history=_history(here, now) if wish == "appeal" else [],
        question=asked_for.text.strip()
        if (asked_for := _problem(here, problem)) and asked_for.is_manual
        else "",
        is_on_earlier_work=bool(on_earlier_work(now.entries, now.work)),
        has_marks_outside_rubric=bool(marks_outside_rubric(now.entries, here.classroom.rubric)),
        other_choices=_other_choices(here, now),
        wish=wish,
        clashes=clashes(here.store.journal, now.person.id),
        class_clashes=_class_clashes(here, now),
        outdated=outdated(here.store.journal, now.person.id),
        example=_example(here, now, problem, asked_for) if wish == "appeal" else None,
        mistake_handle=mistake_handle,
    )


def _first_problem(here: Visit, now: StudentState) -> str:
    problems = problems_by_name(now.final)
    lost = [name for name, problem in problems.items() if problem.score != problem.max]
    ranked = [*now.left_to_mark(), *lost, *problems]
    return next(filter(here.share.has_problem, ranked), ranked[0])


def _class_clashes(here: Visit, now: StudentState) -> list[Clash]:
    """Return the conflicts over the items, or how they count, of each problem where this student has one."""
    return [
        clash
        for clash in clashes(here.store.journal, CLASS)
        if any(ours.key[0] != "share" and here.record(now, ours.key[1]).items for ours, _ in clash.pairs)
    ]


def _neighbours(here: Visit, person: Person) -> tuple[str, str]:
    """Return the handles of the previous and the next student, within the marker's share."""
    order = [
        other.id
        for other in here.classroom.in_order(here.hides_names)
        if other is person or (other.has_work and here.share.has_student(other))
    ]
    at, handles = order.index(person.id), here.classroom.handles
    return handles[order[at - 1]] if at else "", handles[order[at + 1]] if order[at + 1 :] else ""


def _remarks(
    tab: Tab | None, now: StudentState, length: int, comments: list[Change]
) -> dict[int, list[tuple[str, Failure | Change]]]:
    """Return the failures and comments by line, each with its problem.

    Line 0 has those that belong at no line that is shown.
    """
    found: dict[int, list[tuple[str, Failure | Change]]] = {}
    if tab and (section := tab.section):
        for problem in section.problems:
            for failure in problem.failures():
                if failure.file == tab.name or failure.file not in (section.code or {}):
                    line = failure.line if failure.file == tab.name and failure.line <= length else 0
                    found.setdefault(line, []).append((f"{section.id}.{problem.id}", failure))
    for comment in comments:
        if tab and marked_place(comment.new.get("file", ""), now.marked) == marked_place(
            tab.place, now.marked
        ):
            found.setdefault(comment.new["line"] if comment.new["line"] <= length else 0, []).append(
                ("", comment)
            )
    return found


def _history(here: Visit, now: StudentState) -> list[tuple[Change, int]]:
    """Return the student's changes, each with the number of students whom its action reached."""
    journal = here.store.journal
    return [
        (change, len({other.student for other in journal.action(change.action) if other.student}))
        for change in journal.history(now.person.id)
    ]


def _problem(here: Visit, name: str) -> Problem | None:
    spec_id, _, problem_id = name.partition(".")
    return None if isinstance(here.intake, str) else here.intake.course.spec(spec_id).problems.get(problem_id)


def _example(here: Visit, now: StudentState, name: str, problem: Problem | None) -> str | None:
    """Return an input to start from: one that failed, or else any of the class's.

    Return None if the problem takes no input.
    """
    if not (problem and problem.has_cases()) or isinstance(here.intake, str):
        return None
    if failing := next(
        (failure.input for failure in problems_by_name(now.marked)[name].failures() if failure.input), ""
    ):
        return failing
    spec_id, _, problem_id = name.partition(".")
    key = here.store.keys(here.intake.course, [spec_id], here.classroom.settings.seed or 0)[spec_id].get(
        problem_id, []
    )
    cases = [
        *(example.case() for example in problem.all_examples()),
        *(entry.case for own in key for entry in own),
    ]
    return input_text(cases[0]) if cases else ""


def _other_choices(here: Visit, now: StudentState) -> list[str]:
    """Return the first problem of each choice for which no work was found."""
    present, firsts = {section.id for section in now.marked.sections}, dict[str, str]()
    for name in here.classroom.rubric.problems:
        firsts.setdefault(name.partition(".")[0], name)
    return [name for section, name in firsts.items() if section not in present]
