"""Draft a course from a project that has JUnit tests, as Maven, Gradle or an IDE lays one out."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.course.check_files import CHECK, Test
from grader.course.folder import is_spec_name
from grader.course.java_text import path_of_class, words_in
from grader.course.junit_files import JUnitFiles
from grader.course.yaml_text import flow
from grader.display import indented, listed, plural
from grader.languages.java.drafter import spec_name
from grader.languages.java.files import HOW_TO_GET_JUNIT, SUFFIX
from grader.languages.java.libraries import libraries_among, with_linked_jars
from grader.languages.java.scan import scan
from grader.languages.java.stubs import stubs_of
from grader.languages.language import CourseDraft, Draft
from grader.names import is_jar
from grader.results import total
from grader.text import decode_text

_TIME_LIMIT = 10
_NOT_SOURCES = ("build", "target", "out", "bin", "gradle", "node_modules")


def draft_course(given: list[Path]) -> CourseDraft | None:
    paths = dict(_files_in(given))
    solution, tests = _sources(paths)
    parsed = JUnitFiles(tests)
    if not (found := {file: own for file in tests if (own := parsed.tests([file]))}):
        return None
    if absent := [path for path in given if not path.exists()]:
        raise ValueError(f"there is no {absent[0]}")
    if not solution:
        raise ValueError("it has tests and no solution; name that too, with --from")
    if odd := [file for file in found if not CHECK.fullmatch(file)]:
        raise ValueError(f"the name of {odd[0]} has more than letters, digits, _ and -")
    words = Counter(word for text in tests.values() for word in words_in(text))
    packages = {name: own.package for own in map(scan, solution.values()) for name in own.top_types}
    holder = max(packages, key=lambda name: (any(name in file for file in found), words[name]))
    resources, test_data = _data(paths, solution, "main"), _data(paths, tests, "test")
    jars = _jars(paths, path_of_class(packages[holder], holder) + ".class")
    template = stubs_of(solution, {holder, *words})
    lines = ["format: 1", f"title: {holder}", "languages: [java]", f"time_limit: {_TIME_LIMIT}"]
    lines += [f"files: {flow(list(resources))}"] if resources else []
    lines += ["problems:", *_problems(found), "java:", f"  class: {holder}"]
    lines += ["  libraries: [lib]", "  template:"] if jars else ["  template:"]
    for file in sorted(template, key=lambda file: holder not in scan(template[file]).top_types):
        lines += [f"    {file}: |", indented(template[file].rstrip(), 6)]
    files = {f"reference/{name}": text.encode() for name, text in solution.items()}
    files |= {f"specs/{name}": text.encode() for name, text in tests.items()}
    files |= {f"specs/{name}": data for name, data in (test_data | resources | jars).items()}
    draft = Draft("\n".join(lines) + "\n", _to_do(found, list(tests), bool(jars), paths))
    return CourseDraft(spec_name(holder), draft, files)


def _files_in(given: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yield each file, with its path from the folder that was named."""
    for top in given:
        if top.is_file():
            yield top, top.name
        for folder, folders, names in os.walk(top):
            is_source = "src" in Path(folder).relative_to(top).parts
            folders[:] = sorted(
                name for name in folders if name[0] != "." and (is_source or name not in _NOT_SOURCES)
            )
            for path in (Path(folder, name) for name in sorted(names) if name[0] != "."):
                if path.is_file():
                    yield path, path.relative_to(top).as_posix()


def _sources(paths: dict[Path, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the solution's files and the tests', each in the folder of its package."""
    solution: dict[str, str] = {}
    tests: dict[str, str] = {}
    for path, name in paths.items():
        if path.suffix == SUFFIX and (found := scan(text := decode_text(path.read_bytes()))).top_types:
            is_test = found.has_tests or re.search(r"(^|/)tests?/", name) or "GradedTest" in found.top_types
            place = posixpath.join(found.package.replace(".", "/"), path.name)
            if (tests if is_test else solution).setdefault(place, text) != text:
                raise ValueError(f"it has two versions of {place}")
    return solution, tests


def _data(paths: dict[Path, str], sources: dict[str, str], part: str) -> dict[str, bytes]:
    """Return the resources of the `main` or `test` part of a project, and other files that its code names."""
    code, found = "\n".join(sources.values()), {}
    for path, name in paths.items():
        _, is_resource, place = name.rpartition(f"src/{part}/resources/")
        is_named = re.search(rf'["/]{re.escape(path.name)}"', code) and "/resources/" not in name
        if (is_resource or is_named) and not (path.suffix == SUFFIX or is_jar(name) or is_spec_name(place)):
            found[place] = path.read_bytes()
    return found


def _jars(paths: dict[Path, str], main_class_file: str) -> dict[str, bytes]:
    libraries = libraries_among((path for path in paths if is_jar(path.name)), main_class_file)
    return {f"lib/{name}": data for path, _ in libraries for name, data in with_linked_jars(path).items()}


def _problems(found: dict[str, dict[str, Test]]) -> Iterator[str]:
    """Yield a problem for each file. Without weights, each test is worth one mark."""
    is_weighted = any(test.weight is not None for tests in found.values() for test in tests.values())
    taken: set[str] = set()
    for file, every in found.items():
        tests = {check: test for check, test in every.items() if not test.is_skipped}
        name = spec_name(re.sub(r"(?<=.)Tests?$|^Tests?(?=[A-Z])", "", Path(file).stem))
        name += f"_{len(taken) + 1}" if name in taken else ""
        taken.add(name)
        if is_weighted and tests:
            marks = total([sum(max(test.weight or 0, 0) for test in tests.values())])
            yield f"  {flow(name)}:\n    marks: {marks}\n    checks: {file}"
        elif tests:
            yield f"  {flow(name)}:\n    marks: {len(tests)}\n    criteria:"
            titles = Counter(test.purpose or test.name for test in tests.values())
            for check, test in tests.items():
                title = test.purpose or test.name
                title += f" ({test.address})" if titles[title] > 1 else ""
                yield f"      - {{name: {flow(title)}, marks: 1, checks: {flow(check)}}}"


def _to_do(
    found: dict[str, dict[str, Test]], tests: list[str], has_jars: bool, paths: dict[Path, str]
) -> list[str]:
    to_do = [] if has_jars else [f"Add JUnit. {HOW_TO_GET_JUNIT}."]
    if any(path.name.startswith(("pom.xml", "build.gradle")) for path in paths):
        to_do.append("The build script is not read, so add the jars of its other dependencies to specs/lib/.")
    if skipped := sum(test.is_skipped for own in found.values() for test in own.values()):
        to_do.append(
            f"{plural(skipped, 'test')} with @Disabled or @Ignore will not be run, and got no marks."
        )
    return [
        *to_do,
        "Set each problem's marks and text, and look over the template, which shows what the tests name.",
        "If students are given a class, move it from reference/ to specs/, and list it under files.",
        f"To let students run the tests in their kit, list {listed(tests)} under public.",
    ]
