"""The languages that Marksheet marks."""

from grader.languages.language import Language, ReferenceLanguage
from grader.languages.python.language import Python
from grader.submission.reader import CodeFiles

REFERENCE: ReferenceLanguage = Python()
DEFAULT: Language = REFERENCE  # Of templates and handouts, and of work in which nothing is found.
LANGUAGES: tuple[Language, ...] = (DEFAULT,)


def language_named(name: str) -> Language:
    return next(language for language in LANGUAGES if language.name == name)


class _AnyCode:
    def size_limit(self, path: str) -> int:
        return max(language.size_limit(path) for language in LANGUAGES)

    def wanted_beside(self, code: str) -> set[str]:
        return {name for language in LANGUAGES for name in language.wanted_beside(code)}


ANY_CODE: CodeFiles = _AnyCode()


def is_code(path: str) -> bool:
    return ANY_CODE.size_limit(path) > 0
