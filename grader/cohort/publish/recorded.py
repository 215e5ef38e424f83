"""A class as its results folder records it. One of version 1 is made out from its reports and its roster."""

import contextlib
from pathlib import Path

from msgspec.structs import replace

from grader.cohort.journal import CLASS
from grader.cohort.lms.registry import roster_of
from grader.cohort.people.enrol import enrol
from grader.cohort.people.handins import Download, HandIn
from grader.cohort.people.person import Person
from grader.cohort.people.roster import lasting_ids
from grader.cohort.store import Asked, Rubric, Store
from grader.errors import InputError
from grader.results import Report, total


def recorded_class(store: Store, folder: Path) -> tuple[Rubric, list[Person]]:
    if (rubric := store.fact("rubric", Rubric)) and (people := store.people()):
        return rubric, people
    published = store.published()
    reports = {
        each: report
        for each in store.marked_students()
        if each in published and (report := store.report(each))
    }
    if not reports:
        raise InputError(f"no run in {folder} has finished; run grade class on it again")
    return _rubric_of(list(reports.values())), _people_of(store, folder, list(reports))


def is_out_of_date(store: Store) -> bool:
    """Whether the desk has changed anything since the folder's files were written."""
    return (store.fact("published", list[int]) or [0, 0]) != [store.journal.length(), store.results_version()]


def with_unpublished_pending(store: Store, people: list[Person]) -> list[Person]:
    """Take away the published total of each student whose marks the desk has changed since."""
    length, _ = store.fact("published", list[int]) or [0, 0]
    changed: set[str] = set()
    for change in store.journal.latest(store.journal.length() - length):
        if change.key[0] in ("item", "start"):
            items = (key for key in store.journal.entries(CLASS) if key[0] == "item")
            for item in (key for key in items if key[1 : len(change.key)] == change.key[1:]):
                changed |= store.journal.holders(("has", *item[1:]))
        elif change.key[0] != "comment":
            changed.add(change.student)
    return [
        replace(person, score=None, has_work=True) if person.id in changed else person for person in people
    ]


def _rubric_of(reports: list[Report]) -> Rubric:
    sections = [section for report in reports for section in report.sections]
    problems: dict[str, Asked] = {}
    for section in sections:
        for problem in section.problems:
            asked = problems.setdefault(f"{section.id}.{problem.id}", Asked(problem.max, is_manual=True))
            asked.is_manual &= problem.status in ("manual", "grader_error")
    titles = {each.id: each.title for each in sections}
    always = [
        key
        for key in titles
        if all(any(own.id == key and own.counted for own in each.sections) for each in reports)
    ]
    choices = tuple(key for key in titles if key not in always)
    groups = (*((key,) for key in always), *[choices] * bool(choices))
    return Rubric(", ".join(titles.values()), groups, problems, reports[0].max)


def _people_of(store: Store, folder: Path, marked: list[str]) -> list[Person]:
    sheet, published = store.settings().roster, store.published()
    roster = roster_of(sheet, marked) if sheet else None
    layout = (
        "moodle" if (folder / "moodle-feedback.zip").exists() and all(map(str.isdigit, marked)) else "folders"
    )
    people = []
    for student in enrol(Download(layout, [HandIn(each) for each in marked], []), roster):
        person = Person(student.id, student.name, student.aliases, has_work=bool(student.hand_in))
        person.lasting_ids, person.time = lasting_ids(student, roster, layout), store.last_time(student.id)
        with contextlib.suppress(KeyError, ValueError):
            person.score = total([float(published[student.id][1])])
        people.append(person)
    return sorted(people, key=lambda each: each.id)
