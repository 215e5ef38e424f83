"""The languages that Marksheet marks."""

from grader.course.course import Course
from grader.languages.java import files as java_files
from grader.languages.language import CourseLanguage, Language
from grader.languages.python.language import Python
from grader.submission.reader import CodeFiles

PYTHON: CourseLanguage = Python()  # A course's generators and checks are Python, whatever its students write.
_FILES: dict[str, CodeFiles] = {"python": PYTHON, "java": java_files}
NAMES = tuple(_FILES)


def language_named(name: str) -> Language:
    if name == PYTHON.name:
        return PYTHON
    from grader.languages.java.language import Java  # Python's path does not pay for it.

    return Java()


def languages_of(course: Course, spec_id: str) -> list[Language]:
    spec = course.spec(spec_id)
    return [language_named(name).for_spec(spec_id, spec) for name in spec.languages]


def file_names(course: Course, spec_ids: list[str]) -> list[str]:
    return [language.file_name(key) for key in spec_ids for language in languages_of(course, key)]


def language_of(path: str) -> str | None:
    return next((name for name, files in _FILES.items() if files.size_limit(path)), None)


def reference_language(course: Course, spec_id: str) -> str:
    """Python, unless there is no such file and the spec takes another language."""
    others = [name for name in course.spec(spec_id).languages if name != PYTHON.name]
    has_python = f"reference/{PYTHON.file_name(spec_id)}" in course.files
    in_use = {language_of(name) for name in course.files if name.startswith("reference/")}
    return next((name for name in others if name in in_use and not has_python), PYTHON.name)


class _AnyCode:
    def size_limit(self, path: str) -> int:
        return max(files.size_limit(path) for files in _FILES.values())

    def wanted_beside(self, path: str, code: str, beside: list[str]) -> set[str]:
        return _FILES[language_of(path) or PYTHON.name].wanted_beside(path, code, beside)


ANY_CODE: CodeFiles = _AnyCode()


def is_code(path: str) -> bool:
    return ANY_CODE.size_limit(path) > 0
