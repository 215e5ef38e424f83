"""Mark one submission, and print its report."""

import contextlib
from pathlib import Path

from msgspec.structs import replace

from grader import reports
from grader.cli.output import complain, emit, say, wants_colour
from grader.course.course import find_course
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.grading.request import MarkRequest, NothingToMark, mark_path, marker_for
from grader.languages.registry import ANY_CODE
from grader.reports import text
from grader.reports.wording import problems_of
from grader.results import Level, Report, Reveal, as_record, restricted
from grader.submission.paths import read_submission


def check(
    path: Path,
    course_folder: Path | None = None,
    assignment: str | None = None,
    specs: tuple[str, ...] = (),
    problems: tuple[str, ...] = (),
    seed: int | None = None,
    cases: Path | None = None,
    form: str = "text",
    feedback: Level | None = None,
    reveal: Reveal = "none",
    fail_under: float | None = None,
    watch: bool = False,
    is_seed_private: bool = False,
) -> int:
    """Gives the exit status."""
    course = find_course(course_folder, path)
    request = MarkRequest(assignment, specs, problems, seed, feedback)
    if cases:
        from grader.cohort.store import kept_cases  # SQLite is slow to import.

        seed, keys = kept_cases(cases, course)
        request = request._replace(seed=seed, keys=keys)

    def mark_once(marker: Marker) -> Report:
        try:
            report = mark_path(marker, path, request)
        except NothingToMark as error:
            if form == "gradescope":
                from grader.reports.gradescope import refusal

                _refuse_to_guess(path)
                say(refusal(str(error)))
            raise
        if form == "gradescope" and not all(each.file for each in report.sections if each.counted):
            _refuse_to_guess(path)
        is_hidden = form != "json" and (cases or is_seed_private)
        level = feedback or marker.course.settings.feedback
        if form == "json":
            shown = as_record(report, level, reveal)
        else:  # Gradescope itself decides when to show a hidden test.
            shown = restricted(report, level, "all" if form == "gradescope" else reveal)
        show(replace(shown, seed=None) if is_hidden else shown, form)
        return report

    if watch:
        from grader.cli.watch import watch as keep_marking

        keep_marking(path, course, request, mark_once)
    with marker_for(course, request) as marker:
        report = mark_once(marker)
    if report.score is None:
        return 3
    return 1 if fail_under is not None and report.score < fail_under else 0


def _refuse_to_guess(path: Path) -> None:
    """Gradescope would record a zero for work that may lie in an archive which cannot be read."""
    with contextlib.suppress(InputError):
        if doubt := read_submission(path, ANY_CODE).unreadable_archive():
            raise GraderError(f"{doubt}, so there is no mark; look inside it")


def show(report: Report, form: str) -> None:
    if form == "github":
        from grader.reports.github import append_summary

        append_summary(report)
    if form == "gradescope":  # Its results leave out the cause, and what is printed here is for staff alone.
        for problem in problems_of(report):
            if problem.error:
                complain(f"grader error in {problem.id}: {problem.error}")
    if form == "text":
        say(text.render(report, wants_colour()))
    else:
        emit(reports.render(report, form))
