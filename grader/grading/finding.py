"""Find a section's work, in whichever languages it was handed in."""

from grader.course.course import Course
from grader.course.shown import shown_spec
from grader.display import listed
from grader.languages.registry import NAMES, PYTHON, file_names, language_named, language_of
from grader.reports.notes import FileNote
from grader.submission.bundle import Bundle
from grader.submission.work import NotFound, Work


def find_works(course: Course, bundle: Bundle, spec_id: str, is_sole: bool = False) -> list[Work] | NotFound:
    """In the order of the spec's languages. An untouched template counts only if it is all there is."""
    present = set() if bundle.refusal else set(map(language_of, bundle.handed_in()))
    found = {
        name: _located(name, course, bundle, spec_id, is_sole)
        for name in NAMES
        if name in present | {PYTHON.name}
    }
    taken = course.spec(spec_id).languages
    works = [work for name in taken if isinstance(work := found.get(name), Work)]
    doubts = [each for name in taken if isinstance(each := found.get(name), NotFound) and each.needs_person]
    if len(works) + len(doubts) > 1:
        written = [work for work in works if not _is_template(course, spec_id, work)]
        works = written or ([] if doubts else works[:1])
    if works:
        return works
    return next(iter(doubts), None) or _absence(course, bundle, spec_id, found)


def find_work(course: Course, bundle: Bundle, spec_id: str, is_sole: bool = False) -> Work | NotFound:
    works = find_works(course, bundle, spec_id, is_sole)
    return works if isinstance(works, NotFound) else works[0]


def _located(name: str, course: Course, bundle: Bundle, spec_id: str, is_sole: bool) -> Work | NotFound:
    try:
        return language_named(name).locate(bundle, course, spec_id, is_sole)
    except NotFound as absence:
        return absence


def _is_template(course: Course, spec_id: str, work: Work) -> bool:
    spec = course.spec(spec_id)
    template = language_named(work.language).for_spec(spec_id, spec).template(spec_id, shown_spec(spec))
    return work.sources[work.main].split() == template.split()


def _absence(course: Course, bundle: Bundle, spec_id: str, found: dict[str, Work | NotFound]) -> NotFound:
    taken = course.spec(spec_id).languages
    absences = [each for name, each in found.items() if name in taken and isinstance(each, NotFound)]
    if attempted := next((each for each in absences if each.was_attempted), None):
        return attempted
    for name, each in found.items():
        if name not in taken and (isinstance(each, Work) or each.needs_person):
            file = (
                each.file
                if isinstance(each, Work)
                else next(p for p in bundle.handed_in() if language_of(p) == name)
            )
            titles = listed([language_named(other).title for other in taken], "or")
            note = FileNote.NOT_TAKEN(file=file, language=language_named(name).title, taken=titles)
            return NotFound(note.words(), isinstance(each, Work) or each.was_attempted, needs_person=True)
    if bundle.refusal or [name for name in found if name in taken] == [PYTHON.name]:
        absence = found[PYTHON.name]
        assert isinstance(absence, NotFound)
        return absence
    wanted = listed(file_names(course, [spec_id]), "or")
    return NotFound(f"{wanted} was not found. {contents(bundle)}", was_attempted=False)


def contents(bundle: Bundle) -> str:
    """What was handed in, and what is wrong with any file that cannot be marked."""
    has_others = any(language_of(path) not in (None, PYTHON.name) for path in bundle.handed_in())
    return PYTHON.contents(bundle, expects_python=not has_others)
