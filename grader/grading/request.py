"""Mark one path as a user asked for it."""

from pathlib import Path
from typing import NamedTuple

from grader.course.course import Course
from grader.course.selection import Selection, select
from grader.display import listed
from grader.errors import InputError
from grader.grading.finding import contents, find_work
from grader.grading.marker import Marker
from grader.languages.registry import ANY_CODE, file_names
from grader.oracle.key import CourseKeys
from grader.oracle.recorded import seed_for
from grader.results import Level, Report
from grader.submission.bundle import Bundle
from grader.submission.entries import Refused
from grader.submission.paths import read_submission
from grader.submission.work import Work


class NothingToMark(InputError):
    """The submission is at fault, and not the course or the command line."""

    def __init__(self, message: str, needs_person: bool) -> None:
        super().__init__(message)
        self.needs_person = needs_person  # There may be work in it that could not be read.


class MarkRequest(NamedTuple):
    assignment: str | None = None
    specs: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    seed: int | None = None
    feedback: Level | None = None
    keys: CourseKeys | None = None


def marker_for(course: Course, request: MarkRequest) -> Marker:
    level = request.feedback or course.settings.feedback
    marker = Marker(course, seed_for(course, request.seed), explains=level != "marks")
    marker.oracle.adopt(request.keys or {})
    return marker


def mark_path(marker: Marker, path: Path, request: MarkRequest) -> Report:
    course = marker.course
    bundle = read_for(course, path)
    return marker.mark(bundle, selection_for(course, bundle, request))


def read_for(course: Course, path: Path) -> Bundle:
    """The course's own files are never part of a submission that happens to contain them."""
    try:
        return read_submission(path, ANY_CODE, course.private_folders)
    except Refused as refusal:
        raise NothingToMark(f"{path} cannot be marked: {refusal}", needs_person=True) from None


def selection_for(course: Course, bundle: Bundle, request: MarkRequest) -> Selection:
    is_sole = len(course.spec_ids) == 1
    works = (
        {}
        if request.assignment or request.specs
        else {spec_id: find_work(course, bundle, spec_id, is_sole) for spec_id in course.spec_ids}
    )
    found = {spec_id for spec_id, work in works.items() if isinstance(work, Work)}
    attempted = {
        spec_id: work for spec_id, work in works.items() if not isinstance(work, Work) and work.was_attempted
    }
    doubts = {key for key, work in works.items() if not isinstance(work, Work) and work.needs_person}
    found |= doubts if is_sole else doubts & attempted.keys()
    if works and not found:
        wanted = listed(file_names(course, course.spec_ids), "or")
        reason = " ".join(map(str, attempted.values())) or f"Wanted: {wanted}. {contents(bundle)}"
        raise NothingToMark(
            f"nothing to mark in {bundle.name} for {course.title}. {reason}{course.if_wrong_course}",
            needs_person=bool(doubts),
        )
    return select(
        course, request.assignment, request.specs, request.problems, {*found, *attempted}.__contains__
    )
