"""Check that a course's sample submissions get the marks that examples/marks.yaml records for them."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.authoring.findings import Advice
from grader.authoring.language_checks import can_run
from grader.course.course import Course
from grader.course.document import Document
from grader.course.model import Samples
from grader.course.reader import read
from grader.course.selection import Selection
from grader.errors import InputError
from grader.grading.finding import find_work
from grader.grading.marker import Marker
from grader.grading.request import read_for
from grader.languages.registry import language_named
from grader.names import suggest
from grader.reports.wording import breakdown, breakdown_of
from grader.results import SectionResult, total
from grader.submission.bundle import Bundle
from grader.submission.work import Work

MARKS_PATH = "examples/marks.yaml"
SPEED_MARGIN = 10


class Sample(NamedTuple):
    path: str
    spec_id: str
    marks: str  # This is a breakdown such as 2/4/4, or a total.


def samples_of(course: Course, spec_ids: list[str]) -> list[Sample]:
    path = course.root / MARKS_PATH
    found = []
    for name, recorded in (read(path, Samples).samples if path.is_file() else {}).items():
        for spec_id, marks in recorded.items():
            if spec_id not in course.spec_ids:
                message = f'there is no spec "{spec_id}"; {suggest(spec_id, course.spec_ids)}'
                Document(path).fail(("samples", name, spec_id), message, at_key=True)
            if spec_id in spec_ids:
                found.append(Sample(name, spec_id, str(marks).replace(" ", "")))
    return found


def _bundle(course: Course, sample: Sample) -> Bundle:
    return read_for(course, (course.root / MARKS_PATH).parent / sample.path)


def digest_of(course: Course, sample: Sample) -> str:
    try:
        return _bundle(course, sample).digest()
    except InputError:  # Its check will say so.
        return ""


def gets_its_marks(marker: Marker, sample: Sample) -> Iterator[str]:
    course, selection = marker.course, Selection(((sample.spec_id,),))
    bundle = _bundle(course, sample)
    work = find_work(course, bundle, sample.spec_id, is_sole=True)
    if isinstance(work, Work) and not can_run(language_named(work.language)):
        yield Advice(f"examples/{sample.path} was not marked, as its language cannot be run here")
        return
    spec = course.spec(sample.spec_id)
    hurried = course.with_keys(sample.spec_id, time_limit=spec.time_limit / SPEED_MARGIN)
    full = [None if problem.is_manual else problem.marks for problem in spec.problems.values()]
    is_due_all = sample.marks in (
        breakdown_of(full),
        str(total(marks for marks in full if marks is not None)),
    )
    slow = _lost(_marked(hurried, marker, bundle, selection)) if is_due_all else []
    if is_due_all and not slow:  # With more time it could only do as well.
        return
    section = _marked(course, marker, bundle, selection)
    if sample.marks not in (breakdown(section), str(section.score)):
        yield f"examples/{sample.path} gets {breakdown(section)}, not the recorded {sample.marks}"
    elif slow and not _lost(section):
        advice = "raise time_limit"
        yield f"examples/{sample.path} needs more than a tenth of the time limit for {slow[0]}; {advice}"


def _marked(course: Course, marker: Marker, bundle: Bundle, selection: Selection) -> SectionResult:
    with Marker(course, marker.oracle.seed, explains=False) as plain:
        (section,) = plain.mark(bundle, selection).sections
    return section


def _lost(section: SectionResult) -> list[str]:
    return [problem.id for problem in section.problems if problem.status not in ("passed", "manual")]
