"""Decide which of a course's hidden tests a class's pages show."""

from collections.abc import Iterable
from datetime import datetime, timezone

from msgspec.structs import replace

from grader.cohort.intake import Intake
from grader.cohort.journal import Journal
from grader.course.course import Course
from grader.course.keys import Visibility
from grader.course.model import Problem
from grader.results import ProblemResult, Report, Reveal, is_shown

_ON_THE_SERVER = (
    'until you allow them under "Hidden tests to show" on the assignment\'s page, and publish again'
)
_WHEN_SERVED = {
    "after_due_date": (
        "until you publish after the assignment has closed for everyone, which needs `closes`, "
        'or allow them under "Hidden tests to show" on its page'
    ),
    "after_published": _ON_THE_SERVER,
    "hidden": _ON_THE_SERVER,
}
_WHEN = {
    "after_due_date": (
        "until you run grade class after the deadline and every extension, or with --reveal after_due_date"
    ),
    "after_published": "until you run grade class with --reveal after_published",
    "hidden": "unless you run grade class with --reveal all",
}


def reveal_now(intake: Intake, journal: Journal) -> Reveal:
    """The due date has passed only once it has for everyone, as students can show each other their pages."""
    if intake.settings.reveal:
        return intake.settings.reveal
    rule, now = intake.late_rule, datetime.now(timezone.utc)
    extensions = (intake.policy.extension_of(person, journal) for person in intake.people.values())
    if rule and intake.settings.is_served:  # Until the server closes, a test that is shown can be copied.
        is_past = all(rule.is_past_cut_off(now, extension) for extension in extensions)
    else:
        is_past = bool(rule and all(rule.days_late(now, extension) for extension in extensions))
    return "after_due_date" if is_past else "none"


def labelled(report: Report, course: Course) -> Report:
    """Take each visibility from today's spec, since a stored report or a mark by hand may lack it."""
    sections = []
    for section in report.sections:
        stated = course.spec(section.id).problems if section.id in course.spec_ids else {}
        problems = [
            _labelled_problem(result, stated[result.id]) if result.id in stated else result
            for result in section.problems
        ]
        sections.append(replace(section, problems=problems))
    return replace(report, sections=sections)


def _labelled_problem(result: ProblemResult, problem: Problem) -> ProblemResult:
    stated = {criterion.name: criterion.visibility for criterion in problem.criteria}
    criteria = [
        replace(criterion, visibility=stated.get(criterion.name) or criterion.visibility)
        for criterion in result.criteria
    ]
    return replace(result, criteria=criteria, visibility=problem.visibility or result.visibility)


def visibilities(course: Course, spec_ids: Iterable[str]) -> set[Visibility]:
    return {
        criterion.visibility or problem.visibility or "visible"
        for spec_id in spec_ids
        for problem in course.spec(spec_id).problems.values()
        for criterion in problem.resolved_criteria
    }


def advice_on_hidden_tests(intake: Intake, reveal: Reveal) -> list[str]:
    used = visibilities(intake.course, intake.selection.spec_ids)
    return [
        f"The students' pages leave out the {visibility} tests, and each mark that includes one, {when}."
        for visibility, when in (_WHEN_SERVED if intake.settings.is_served else _WHEN).items()
        if visibility in used and not is_shown(visibility, reveal)
    ]
