"""Work out a student's final report from the stored one, which is never changed."""

from datetime import datetime

from msgspec import UNSET
from msgspec.structs import replace

from grader.cohort.adjustments.by_hand import by_hand
from grader.cohort.adjustments.late import Extension, LateRule, late_rule
from grader.cohort.adjustments.model import Adjustments, Override
from grader.cohort.adjustments.sheet import EVERYONE, AdjustmentSheet
from grader.cohort.journal import Entries, Journal
from grader.cohort.people.person import Person
from grader.cohort.store import Rubric, RubricProblem, Settings
from grader.course.wording import marks_text
from grader.display import plural
from grader.reports.notes import Note
from grader.results import (
    CriterionResult,
    Marks,
    ProblemResult,
    Report,
    SectionResult,
    Status,
    Step,
    summed,
    summed_section,
    total,
)


class MarkPolicy:
    """Apply a class's rubric, deadline and adjustments.

    The desk overrides a student's own row in the sheet, and that row overrides the `*` row and the LMS.
    """

    def __init__(self, settings: Settings, rubric: Rubric, people: list[Person]) -> None:
        self.rubric, self.rule = rubric, late_rule(settings.in_force())
        self.attempt_rule, self._is_served = settings.in_force().attempt, settings.is_served
        self.sheet = AdjustmentSheet(settings.adjust, rubric, people, self.rule) if settings.adjust else None

    def adjustments(self, person: Person, own: Entries, shared: Entries) -> Adjustments:
        rows, desk = self.sheet.by_student if self.sheet else {}, by_hand(own, shared, self.rubric)
        if self._is_served and desk.submitted and not own["submitted",].work.endswith(person.unread or "?"):
            desk.submitted = None  # It was given for another attempt, and must not excuse a later one.
        for_all = rows.get(EVERYONE, Adjustments()) if person.has_work else Adjustments()
        found = desk.over(rows.get(person.id, Adjustments()))
        if self.rule and person.own_deadline:
            found.extension, found.extension_reason = _with_own_deadline(
                self.rule, person.own_deadline, found, for_all
            )
        found = found.over(for_all)
        for problem, marks in desk.criteria.items():
            stated = self.rubric.problems.get(problem)
            if stated and problem not in desk.problems and marks.keys() >= stated.criteria.keys():
                found.problems.pop(problem, None)
        return found

    def extension_of(self, person: Person, journal: Journal) -> Extension:
        return self.adjustments(person, journal.entries(person.id), {}).extension

    def time_of(self, person: Person, own: Adjustments) -> datetime | None:
        """Return when the work came in, or None if there is no deadline to compare that with."""
        return (own.submitted or person.time) if self.rule and person.has_work else None

    def final(self, report: Report, person: Person, own: Adjustments, is_held: bool = False) -> Report:
        """Return the report with its adjustments. A held total is pending, whatever the marks add up to."""
        steps: list[Step] = []
        marked = _counted(
            replace(report, sections=[_in_doubt(section, person.doubt) for section in report.sections]),
            self.rubric,
            set(),
        )
        sections = [self._section(section, own, steps) for section in marked.sections]
        result = _counted(
            replace(marked, sections=sections, notes=[*report.notes, *person.notes]),
            self.rubric,
            own.sections(),
        )
        earned = result.score
        is_known = not (is_held or result.pending or earned is None)
        time = self.time_of(person, own)
        penalty = (
            _late_penalty(result, own, self.rule, time, earned if is_known else None) if self.rule else None
        )
        if is_held:
            result.score, result.pending = None, result.pending or result.max
        elif own.total:
            result.notes.append(f"Your instructor set the total to {own.total.mark}: {own.total.reason}")
            steps.append(Step("total", None if result.pending else earned, own.total.mark, own.total.reason))
            result.score, result.pending = own.total.mark, 0
        elif person.hold and person.has_work and not own.submitted:
            result.notes.append(f"Your instructor will settle the total, as {person.hold}.")
            result.score, result.pending = None, result.pending or result.max
        elif self.rule and penalty and self.rule.is_past_cut_off(time, own.extension):
            steps.append(Step("late", earned if is_known else None, 0, penalty.reason))
            result.score, result.pending = 0, 0
        elif result.pending:
            result.score = None
        elif earned is not None and penalty:
            result.score = max(total([earned, -penalty.mark]), 0)
            steps.append(Step("late", earned, result.score, penalty.reason))
        if earned is not None and result.score is not None:
            result.adjustment = total([result.score, -earned])
        result.marked = marked.score if steps and marked.score is not None else UNSET
        result.steps, result.comments = steps or UNSET, own.comments or UNSET
        return result

    def _section(self, section: SectionResult, own: Adjustments, steps: list[Step]) -> SectionResult:
        problems = []
        for marked in section.problems:
            name = f"{section.id}.{marked.id}"
            result, reason = _problem(
                marked, self.rubric.problems.get(name, RubricProblem(marked.max)), name, own
            )
            if result.score is not None and (result.score != marked.score or name in own.problems):
                steps.append(Step(name, marked.score, result.score, reason))
            problems.append(result)
        return summed_section(replace(section, problems=problems))


def _counted(report: Report, rubric: Rubric, adjusted_sections: set[str]) -> Report:
    """Count the section of each choice that may yet be the best.

    The total then waits until no other can beat it.
    """
    for group in rubric.groups:
        choices = [section for section in report.sections if section.id in group]
        attempted = [
            choice for choice in choices if choice.file or choice.pending or choice.id in adjusted_sections
        ] or choices
        best = max(
            attempted,
            key=lambda choice: (total([choice.score or 0, choice.pending]), not choice.pending),
            default=None,
        )
        for section in choices:
            section.counted = section is best
    return summed(report)


def _in_doubt(section: SectionResult, doubt: str) -> SectionResult:
    """Leave a section to a person if its work may lie in an archive that cannot be read."""
    if not doubt or section.file:
        return replace(section)
    words = Note.MANUAL().words()
    problems = [
        ProblemResult(problem.id, None, problem.max, "manual", words, problem.max, words)
        if problem.status == "missing"
        else problem
        for problem in section.problems
    ]
    return summed_section(replace(section, problems=problems))


def mark_before_items(
    marked: ProblemResult, stated: RubricProblem, name: str, own: Adjustments
) -> Marks | None:
    """Return the mark that a problem's items add to, or None while it is not marked."""
    criteria, items = own.criteria.get(name, {}), own.items.get(name, [])
    if name in own.problems:
        return own.problems[name].mark
    if stated.criteria and marked.status == "manual":
        return (
            total(criteria[key] for key in stated.criteria)
            if criteria.keys() >= stated.criteria.keys()
            else None
        )
    if marked.status == "manual" and items and name in own.starts:
        return marked.max if own.starts[name] == "full" else 0
    return marked.score


def _problem(
    marked: ProblemResult, stated: RubricProblem, name: str, own: Adjustments
) -> tuple[ProblemResult, str]:
    """Return the problem's adjusted result, and the reasons for what has changed."""
    override, items = own.problems.get(name), own.items.get(name, [])
    base = mark_before_items(marked, stated, name, own)
    if base is None or not (override or items or marked.score is None):
        return marked, ""
    mark = min(max(total([base, *(item.mark for item in items)]), 0), marked.max)
    reasons = [override.reason if override else "", *(_worded(item) for item in items)]
    reason = "; ".join(filter(None, reasons))
    if mark == marked.score and not override:
        note = f"Your instructor says: {reason}"
    else:
        was = "" if marked.score is None else f" in place of {marked.score}"
        note = f"Your instructor gave {mark}{was}" + (f": {reason}" if reason else ".")
    given = {} if override else own.criteria.get(name, {})
    criteria = [
        CriterionResult(key, given[key], most, _status(given[key], most))
        for key, most in stated.criteria.items()
        if key in given
    ]
    result = replace(marked, score=mark, status=_status(mark, marked.max), pending=0, error="", note=note)
    return replace(result, criteria=criteria or marked.criteria).with_feedback(), reason


def _worded(item: Override) -> str:
    return f"{item.reason} ({item.mark:+g})" if item.mark else item.reason


def _status(mark: Marks, most: Marks) -> Status:
    return "passed" if mark >= most else "partial" if mark else "failed"


def _with_own_deadline(
    rule: LateRule, own: datetime, row: Adjustments, for_all: Adjustments
) -> tuple[Extension, str]:
    """Return the extension and its reason for a student with a deadline of their own.

    Further days count from that deadline, and an extension for everyone never shortens it.
    """
    if row.extension is not None:
        return rule._replace(deadline=own).due(row.extension), row.extension_reason
    if for_all.extension is not None and rule.due(for_all.extension) > own:
        return for_all.extension, for_all.extension_reason
    return own, ""


def _late_penalty(
    report: Report, own: Adjustments, rule: LateRule, time: datetime | None, earned: Marks | None
) -> Override | None:
    """Return the penalty, and note the extension and the lateness in the report."""
    if extension := extension_text(own, rule):
        report.notes.append(f"Your deadline {extension}{'' if own.extension_reason else '.'}")
    if not time or not (days := rule.days_late(time, own.extension)):
        return None
    if rule.is_past_cut_off(time, own.extension):
        cost = "" if own.total else ", so it earns no marks"
        report.notes.append(f"Submitted at {rule.shown(time)}, after the cut-off{cost}.")
        return Override(report.max, "after the cut-off")
    penalty = rule.penalty(max(days - own.free_days, 0), report.max)
    taken = f"up to {marks_text(penalty)}" if earned is None else marks_text(min(penalty, earned))
    cost = f": {taken} off, at {rule.percent_per_day:g}% a day" if penalty and not own.total else ""
    report.notes.append(f"Submitted at {rule.shown(time)}, {plural(days, 'day')} late{cost}.")
    return Override(penalty, f"{plural(days, 'day')} late") if penalty else None


def extension_text(own: Adjustments, rule: LateRule | None) -> str:
    """Say what became of a student's deadline, as in "was extended to ...". Return "" if nothing did."""
    if not rule or own.extension is None:
        return ""
    due, reason = rule.due(own.extension), f": {own.extension_reason}" if own.extension_reason else ""
    return f"{'was extended to' if due > rule.deadline else 'was'} {rule.shown(due)}{reason}"
