"""Find what a Java file declares and mentions, even if it does not compile.

This uses patterns where `members.py` uses a parser, because a parser loses the methods and classes around
an error, such as an unclosed quote, and a student's work must still be found.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from grader.course.java_text import masked, path_of_class, types_in, words_in
from grader.submission.naming import letters

_MEMBER = re.compile(r"((?<![\w$])[\w$]+|[>\]])\s+([\w$]+)\s*([(=;,\[])")
_NO_TYPE = ("new", "return", "else", "throw", "case", "yield", "assert", "import", "package", "instanceof")
_TEST_IMPORT = re.compile(r"\bimport\s+(static\s+)?(org\.junit|junit\.|org\.testng)")
_TEST_HEADER = re.compile(r"@[\w.]*Test\b[^;]{0,500}?\bvoid\s+\w+")


class Scan(NamedTuple):
    package: str
    types: list[str]
    top_types: list[str]
    methods: set[str]  # These and the variables are named by their letters alone.
    variables: set[str]
    words: set[str]
    called_on_others: set[str]  # These names follow a dot.
    statements: int
    has_tests: bool  # It imports a test library.

    def class_files(self) -> list[str]:
        """Return the paths that its top-level classes would have in a jar."""
        return [path_of_class(self.package, name) + ".class" for name in self.top_types]


@lru_cache(maxsize=256)
def scan(source: str) -> Scan:
    code = masked(source)
    package = re.search(r"^[ \t]*package\s+([\w.]+)", code, re.MULTILINE)
    types, top_types = types_in(code)
    # An IDE names each test after the method that it tests.
    spaced = re.sub(r"([>\]])(?=\w)", r"\1 ", _TEST_HEADER.sub("", code))
    members = [found for found in _MEMBER.findall(spaced) if found[0] not in _NO_TYPE]
    return Scan(
        package[1] if package else "",
        types,
        top_types,
        {letters(name) for _, name, after in members if after == "("},
        {letters(name) for _, name, after in members if after != "("},
        set(words_in(code)),
        set(re.findall(r"(?:\.|::)\s*([\w$]+)", code)),
        code.count(";") - len(re.findall(r"\b(import|package)\b", code)),
        bool(_TEST_IMPORT.search(code)),
    )
