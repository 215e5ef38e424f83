"""Fit a student's Java to the course's JUnit tests."""

import re
from pathlib import Path

from msgspec.structs import replace

from grader.course.java_text import full_name, masked, path_of_class
from grader.errors import GraderError
from grader.languages.java.files import HOW_TO_GET_JUNIT, SUFFIX
from grader.languages.java.libraries import files_in
from grader.languages.java.scan import scan
from grader.languages.language import CourseDraft
from grader.protocol.requests import Program, TestSuite


def classes_of(sources: dict[str, str]) -> list[str]:
    scans = map(scan, sources.values())
    return sorted({full_name(found.package, name) for found in scans for name in found.top_types})


def tests_among(sources: dict[str, str], classes: list[str]) -> dict[str, str]:
    given = {name.rpartition(".")[2] for name in classes}
    own = {file: text for file, text in sources.items() if given.isdisjoint(scan(text).top_types)}
    return _in_package_of(classes, own)


def with_suite(program: Program, suite: TestSuite) -> Program:
    sources = program.sources
    if suite.names is not None:
        sources = _in_package_of(suite.classes, sources)
        sources = _without_clashes(sources, suite, program.libraries)
    return replace(program, sources=sources, suite=suite, built=None, is_reference=False)


def sources_to_read(program: Program, suite: TestSuite) -> dict[str, str]:
    if not any('.java"' in source for source in suite.sources.values()):
        return {}
    return {
        root + path.removesuffix(".class") + SUFFIX: source.encode(errors="replace").decode("latin-1")
        for source in program.sources.values()
        for path in scan(source).class_files()
        for root in ("", "src/", "src/main/java/")
    }


def require_libraries(program: Program, tests: dict[str, str]) -> None:
    from grader.languages.java.junit_runtime import ASSERTJ, JUNIT_4, JUNIT_5, PARAMETERS  # It is slow.

    code, held = "\n".join(map(masked, tests.values())), files_in(program.libraries)
    if not (tests or held.issuperset(JUNIT_4) or held.issuperset(JUNIT_5)):
        code = "org.junit.jupiter"  # A student's tests may be for either version.
    for used, needed, title in (
        (r"org\.junit\.jupiter", JUNIT_5, "JUnit 5.8 or later, with its launcher"),
        (r"jupiter\.params", PARAMETERS, "junit-jupiter-params"),
        (r"org\.junit\.(?!jupiter|platform)|junit\.framework", JUNIT_4, "JUnit 4, with Hamcrest"),
        (r"org\.assertj", ASSERTJ, "AssertJ"),
    ):
        if re.search(used, code) and not held.issuperset(needed):
            raise GraderError(f"the tests need {title}, which the spec's libraries lack. {HOW_TO_GET_JUNIT}")


def draft_course(given: list[Path]) -> CourseDraft | None:
    from grader.languages.java import junit_draft  # Only `grade init` needs it.

    return junit_draft.draft_course(given)


def _in_package_of(classes: list[str], sources: dict[str, str]) -> dict[str, str]:
    """Move the student's files into the reference's package, if each of the two uses only one."""
    wanted = {name.rpartition(".")[0] for name in classes}
    strays = {scan(text).package for text in sources.values()} - wanted
    if len(wanted) != 1 or len(strays) != 1:
        return sources
    (package,), (stray,) = wanted, strays
    line = f"package {package};" if package else ""
    moved = {}
    for file, text in sources.items():
        if stray:
            text = _replaced(text, rf"\bpackage +{re.escape(stray)} *;", line)
            text = _replaced(text, rf"\bimport +{re.escape(stray)}\.(\*|[A-Z]\w*) *;", "")
            text = _replaced(text, rf"(?<![\w.]){re.escape(stray)}\.(?=[A-Z])", full_name(package, ""))
        moved[file] = text if stray or scan(text).package else line + text
    return moved


def _without_clashes(sources: dict[str, str], suite: TestSuite, libraries: str) -> dict[str, str]:
    """Rename each extra class of the student's, such as `Test`, whose name the tests or a library use."""
    extras = {
        (found.package, name)
        for found in map(scan, sources.values())
        for name in found.top_types
        if full_name(found.package, name) not in suite.classes
    }
    for package, name in sorted(extras):
        is_in_tests = name not in (suite.names or ()) and any(
            name in found.words and found.package == package for found in map(scan, suite.sources.values())
        )
        if is_in_tests or path_of_class(package, name) + ".class" in files_in(libraries):
            own = rf"(?<![\w.$]){re.escape(name)}(?![\w$])"
            sources = {file: _replaced(text, own, f"{name}_") for file, text in sources.items()}
    return sources


def _replaced(source: str, pattern: str, new: str) -> str:
    """Replace a pattern in the code, and not in comments or literals."""
    for found in reversed(list(re.finditer(pattern, masked(source)))):
        source = source[: found.start()] + new + source[found.end() :]
    return source
