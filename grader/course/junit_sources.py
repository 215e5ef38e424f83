"""Find the files in specs/ that a spec's JUnit tests need. This parses nothing, so it is quick."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache

from grader.course.check_files import file_of, is_junit
from grader.course.folder import CODE_SUFFIX, CourseFolder
from grader.course.java_text import masked, types_in, words_in
from grader.course.model import Spec
from grader.names import is_jar
from grader.text import decode_text


def junit_files_of(spec: Spec) -> list[str]:
    checks = (check for problem in spec.problems.values() for check in problem.all_checks())
    return sorted({file_of(check) for check in checks if is_junit(check)})


def sources_for(course: CourseFolder, spec: Spec, names: Iterable[str]) -> dict[str, str]:
    """Return those of these files that exist, and the Java files in specs/ that they mention."""
    not_tests = {*spec.files}
    for problem in spec.problems.values():
        not_tests.update(problem.passes_on, *(keys.fails_on for keys, _ in problem.with_criteria()))
    texts = java_under(course, "specs")
    answers = {name for text in java_under(course, "reference").values() for name in _top_types(text)}
    helpers = {
        name: text
        for name, text in texts.items()
        if name not in not_tests and answers.isdisjoint(_top_types(text))
    }
    return with_mentioned({name: texts[name] for name in names if name in texts}, helpers)


def with_mentioned(sources: dict[str, str], helpers: dict[str, str]) -> dict[str, str]:
    """Add the helpers whose classes the sources mention. Of two with one class, the nearer is taken."""
    found, waiting = dict(sources), list(sources)
    declared = {name for text in sources.values() for name in _top_types(text)}
    for user in waiting:
        words = set(words_in(found[user]))
        for name in sorted(helpers, key=lambda name: -len(posixpath.commonpath([name, user]))):
            types = _top_types(helpers[name])
            if types & words and not types & declared:
                found[name] = helpers[name]
                waiting.append(name)
                declared |= types
    return found


@cache
def _top_types(source: str) -> frozenset[str]:
    return frozenset(types_in(masked(source))[1])


def data_for(course: CourseFolder, sources: dict[str, str]) -> dict[str, str]:
    """Return the data files in specs/ that the sources name, by each path under which they may be opened."""
    names = [
        name
        for name in course.files_under("specs")
        if not (is_junit(name) or is_jar(name) or name.endswith(CODE_SUFFIX))
    ]
    found: dict[str, str] = {}
    for user, source in sources.items():
        for text in re.findall(r'"([\w./ -]+)"', source):
            path = posixpath.normpath(f"/{text}")
            places = (posixpath.normpath(f"/{posixpath.dirname(user)}/{text}"), path)
            exact = [place[1:] for place in places if place[1:] in names]
            alike = [name for name in names if path.endswith(f"/{name}") or f"/{name}".endswith(path)]
            for name in (exact or sorted(alike, key=len, reverse=True))[:1]:
                found |= {name: name, path.lstrip("/"): name}
    return found


def java_under(course: CourseFolder, folder: str) -> dict[str, str]:
    return {name: decode_text(data) for name, data in course.files_under(folder).items() if is_junit(name)}
