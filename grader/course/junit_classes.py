"""Find the classes that a spec's JUnit tests ask a student to write."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from grader.course.check_files import file_of, is_junit
from grader.course.folder import CourseFolder
from grader.course.java_text import path_of_class
from grader.course.junit_files import JUnitFiles
from grader.course.junit_sources import java_under, junit_files_of, sources_for, with_mentioned
from grader.course.kinds import CheckCriterion
from grader.course.model import Spec
from grader.course.typed_signature import field_text, package_of, parse_java, text_of
from grader.names import UNWRITTEN
from grader.results import is_shown

_EMPTY = {
    "class_declaration": "class {}",
    "interface_declaration": "interface {}",
    "enum_declaration": "enum {}",
    "record_declaration": "record {}()",
    "annotation_type_declaration": "@interface {}",
}


class _Class(NamedTuple):
    package: str
    name: str
    kind: str

    @property
    def path(self) -> str:
        return path_of_class(self.package, self.name) + ".java"

    @property
    def empty_source(self) -> str:
        package = f"package {self.package};\n\n" if self.package else ""
        return f"{package}public {_EMPTY[self.kind].format(self.name)} {{\n    // {UNWRITTEN}.\n}}\n"


def with_default_template(course: CourseFolder, spec_id: str, spec: Spec) -> Spec:
    """Give the spec a file for each class that its visible tests use, if the main class is not enough."""
    holder = spec.java.holder_for(spec_id)
    used = _used_classes(course, spec, also={holder})
    # A spec with signatures has its template made from those.
    if {own.name for own in used} <= {holder} or spec.asked_names() or spec.java.given:
        return spec
    used.sort(key=lambda own: own.name != holder)
    return replace(spec, java=replace(spec.java, template={own.path: own.empty_source for own in used}))


def absent_classes(course: CourseFolder, spec: Spec, sources: Iterable[str]) -> list[str]:
    """List the classes that students were told of and the tests use, but that these sources lack."""
    told = {own.name for own in _classes_in(spec.java.template.values())}
    tests = sources_for(course, spec, junit_files_of(spec)).values()
    code = "\n".join(sources)  # It may not parse.
    return [
        own.name
        for own in _used_classes(course, spec, also=told & _names_in(tests))
        if not re.search(rf"(?i:class|interface|enum|record)\s+{own.name}\s*([{{(<]|ext|impl|permits)", code)
    ]


def _used_classes(course: CourseFolder, spec: Spec, also: set[str]) -> list[_Class]:
    """Return the reference's classes that are in `also`, or that the visible tests use and are not given."""
    tests, in_specs = _visible_tests(course, spec), java_under(course, "specs")
    given = [in_specs[name] for name in spec.files if name in in_specs]
    names = (_names_in(tests) | also) - {own.name for own in _classes_in([*tests, *given])} - {"Test"}
    imports = (node for source in tests for node in parse_java(source).named_children)
    packages = {
        name: package
        for node in imports
        if node.type == "import_declaration"
        for package, _, name in [text_of(node.named_children[0]).rpartition(".")]
    }
    # The folder also holds other sections' classes, and one may be named as a library's is.
    found = {
        own.name: own
        for own in _classes_in(java_under(course, "reference").values())
        if own.name in names and packages.get(own.name, own.package) == own.package
    }
    return sorted(found.values())


def _visible_tests(course: CourseFolder, spec: Spec) -> list[str]:
    shown = [
        check
        for problem in spec.problems.values()
        for criterion in problem.resolved_criteria
        if isinstance(criterion, CheckCriterion) and is_shown(criterion.visibility or problem.visibility)
        for check in filter(is_junit, criterion.checks)
    ]
    files = junit_files_of(spec)
    cut = JUnitFiles(sources_for(course, spec, files)).without(files, shown)
    return list(
        with_mentioned({name: cut[name] for name in map(file_of, shown) if name in cut}, cut).values()
    )


def _classes_in(sources: Iterable[str]) -> Iterator[_Class]:
    for root in map(parse_java, sources):
        for node in root.named_children:
            if node.type in _EMPTY:
                yield _Class(package_of(root), field_text(node, "name"), node.type)


def _names_in(sources: Iterable[str]) -> set[str]:
    """Return the names in the code, and in a text that is only a name, as for `Class.forName`.

    An import does not count by itself, since it may be there for a hidden test.
    """
    names: set[str] = set()
    waiting: list[Node] = list(map(parse_java, sources))
    imported = []
    for node in waiting:
        if node.type == "import_declaration":
            imported.append(text_of(node.named_children[0]).split("."))
        elif node.type in ("identifier", "type_identifier", "string_fragment"):
            names.add(text_of(node).rpartition(".")[2])
        else:
            waiting += node.named_children
    return names.union(*(parts for parts in imported if parts[-1] in names))
