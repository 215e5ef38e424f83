"""Read what can be learnt from files of JUnit tests without running them, and cut hidden tests out of them.

A check is `StackTest.java::Inner::method`. The class that is named after its file is left out of that.
"""

import operator
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from tree_sitter import Node

from grader.course.check_files import Test, selects
from grader.course.java_text import full_name, words_in
from grader.course.keys import VISIBILITIES
from grader.course.typed_signature import CLASSES, field_text, modifiers_of, package_of, parse_java, text_of

_WEIGHT_KEYS = ("points", "max_score", "maxScore", "marks", "score", "weight")  # Each library has its own.
_COMMENTS = ("line_comment", "block_comment")
_TEST = re.compile(r"(?!GradedTest)\w*Test|TestFactory|TestTemplate|Theory")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: int(left / right) if type(left) is type(right) is int else left / right,
}


class _Member(NamedTuple):
    file: str
    node: Node


def graded(test: Test, values: dict[str, Any]) -> Test:
    """Return the test with the values of its @GradedTest. Raise ValueError if one makes no sense."""
    visibility = str(values.get("visibility", "visible")).lower()
    if visibility not in VISIBILITIES:
        raise ValueError(f'"{visibility}" is not a known visibility')
    return test._replace(
        weight=float(next((values[key] for key in _WEIGHT_KEYS if key in values), 1)),
        purpose=str(values.get("name", test.purpose)),
        number=str(values.get("number", "")),
        visibility=visibility,
    )


class JUnitFiles:
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources
        self._roots = {file: parse_java(text) for file, text in sources.items()}
        self._members = [
            _Member(file, node) for file, root in self._roots.items() for node in _members_within(root)
        ]

    def top_classes(self, files: Iterable[str]) -> dict[str, str]:
        """Return the check that names each top-level class of these files, by the class's full name."""
        return {
            full_name(package_of(self._roots[top.file]), _name(top.node)): check
            for check, top in self._tops(files)
        }

    def tests(self, files: Iterable[str]) -> dict[str, Test]:
        """Return the tests of these files by their checks. Raise ValueError if a weight cannot be read."""
        found = {}
        for check, (file, node), is_test, is_skipped in self._methods(files):
            if is_test:
                annotations = _annotations(node)
                test = Test("::".join(check.split("::")[1:-1]), _name(node), is_skipped, "")
                try:
                    if shown := annotations.get("DisplayName", {}).get("value"):
                        test = test._replace(purpose=_unquoted(text_of(shown)))
                    if (arguments := annotations.get("GradedTest")) is not None:
                        wanted = arguments.keys() & {*_WEIGHT_KEYS, "name", "number", "visibility"}
                        test = graded(test, {key: self._value(arguments[key]) for key in wanted})
                except (ValueError, TypeError, ZeroDivisionError, RecursionError) as error:
                    place = f"{file}, line {node.start_point[0] + 1}"
                    raise ValueError(f"{place}: @GradedTest cannot be read, as {error}") from None
                found[check] = test
        return found

    def without(self, hidden: list[str], kept: list[str]) -> dict[str, str]:
        """Return the sources without the tests that only `hidden` selects, or anything that only they use."""
        methods = list(self._methods(self._sources))
        needed = {member for check, member, *_ in methods if any(selects(own, check) for own in kept)}
        tests = {member for check, member, is_test, _ in methods if is_test or check in hidden}
        cut = {member for check, member, *_ in methods if any(selects(own, check) for own in hidden)}
        cut = (cut & tests) - needed
        while cut and (unused := self._used_only_by(cut, tests)):
            cut |= unused
        return {file: self._blanked(file, cut) for file in self._sources}

    def _used_only_by(self, cut: set[_Member], tests: set[_Member]) -> set[_Member]:
        left = Counter(word for file in self._sources for word in words_in(self._blanked(file, cut)))
        gone = {word for member in cut for word in words_in(text_of(member.node))}
        owners = {test.node.parent for test in tests}
        unused = set()
        for member in set(self._members) - cut:
            node, inside = member.node, [test for test in tests if _holds(member, test)]
            if not cut.issuperset(inside) or any(_holds(other, member) for other in cut):
                continue
            # JUnit calls an annotated member, and the JDK may call an instance method, without naming it.
            is_named_to_be_used = node.type in CLASSES or (
                not _annotations(node).keys() - {"SuppressWarnings", "DataPoints"}
                and (node.parent in owners or bool(modifiers_of(node) & {"static", "private"}))
            )
            names, own = _names(node), Counter(words_in(self._blanked(member.file, cut, node)))
            if is_named_to_be_used and (inside or gone & names) and all(left[n] == own[n] for n in names):
                unused.add(member)
        return unused

    def _blanked(self, file: str, cut: set[_Member], part: Node | None = None) -> str:
        """Return a file, or a part of it, with only the line ends of what is cut and of its comments."""
        data = bytearray(self._sources[file].encode(errors="replace"))
        for node in (member.node for member in cut if member.file == file):
            first, last = node, node
            while (before := first.prev_sibling) and before.type in _COMMENTS:
                first = before
            if (after := node.next_sibling) and after.type in _COMMENTS:
                last = after if after.start_point[0] == node.end_point[0] else node
            span = slice(first.start_byte, last.end_byte)
            data[span] = re.sub(rb"[^\n]", b"\0", data[span])
        return (data[part.start_byte : part.end_byte] if part else data).replace(b"\0", b"").decode()

    def _tops(self, files: Iterable[str]) -> Iterator[tuple[str, _Member]]:
        for file in filter(self._roots.__contains__, files):
            for node in self._roots[file].named_children:
                if node.type in CLASSES:
                    is_main = f"{_name(node)}.java" == posixpath.basename(file)
                    yield file if is_main else f"{file}::{_name(node)}", _Member(file, node)

    def _methods(self, files: Iterable[str]) -> Iterator[tuple[str, _Member, bool, bool]]:
        """Yield each method's check and place, whether it is a test, and whether that is switched off."""
        for check, top in self._tops(files):
            yield from self._methods_of(check, top, (), is_skipped=False)

    def _methods_of(
        self, check: str, owner: _Member, outer: tuple[_Member, ...], is_skipped: bool
    ) -> Iterator[tuple[str, _Member, bool, bool]]:
        if owner in outer or owner.node.type != "class_declaration" or "abstract" in modifiers_of(owner.node):
            return
        lineage, seen = self._lineage(owner), set()
        is_test_case = any("TestCase" in field_text(base.node, "superclass") for base in lineage)
        is_skipped |= _is_disabled(owner.node)
        for file, node in (_Member(base.file, node) for base in lineage for node in _members_of(base.node)):
            name, member = _name(node), _Member(file, node)
            if (key := (name, field_text(node, "parameters"))) in seen:
                continue
            seen.add(key)
            if node.type == "method_declaration":
                is_test = any(map(_TEST.fullmatch, _annotations(node)))
                is_test |= is_test_case and name.startswith("test")
                yield f"{check}::{name}", member, is_test, is_skipped or _is_disabled(node)
            elif node.type == "class_declaration":
                yield from self._methods_of(f"{check}::{name}", member, (*outer, owner), is_skipped)

    def _lineage(self, owner: _Member) -> list[_Member]:
        """Return a class, and those among the sources that it extends or implements."""
        found = [owner]
        for _, node in found:
            heads = (part for part in node.children if part.type.startswith(("super", "extends")))
            bases = words_in(re.sub(r"<.*>", "", " ".join(map(text_of, heads))))
            found += [
                member
                for member in self._members
                if member.node.type in CLASSES and _name(member.node) in bases and member not in found
            ]
        return found

    def _value(self, node: Node) -> Any:
        """Work out a constant. The run on the reference confirms each weight and visibility."""
        text, parts = text_of(node), node.named_children
        if node.type in ("decimal_integer_literal", "decimal_floating_point_literal"):
            digits = text.replace("_", "").rstrip("lLfFdD")
            return int(digits) if "integer" in node.type else float(digits)
        if node.type == "string_literal":
            return _unquoted(text)
        if node.type == "parenthesized_expression":
            return self._value(parts[0])
        if node.type == "cast_expression" and text_of(parts[0]) in ("double", "float"):
            return float(self._value(parts[-1]))
        if operation := _OPERATORS.get(field_text(node, "operator")):
            values = list(map(self._value, parts))
            if any(isinstance(value, str) for value in values):
                return "".join(map(str, values))
            return operation(*([0, *values][-2:]))
        name = text.rpartition(".")[2]
        for _, field in self._members:
            for variable in field.children_by_field_name("declarator"):
                if _name(variable) == name and (value := variable.child_by_field_name("value")):
                    number = self._value(value)
                    return float(number) if field_text(field, "type") in ("double", "float") else number
        if name.lower() in VISIBILITIES:
            return name
        raise ValueError(f"{text} is not a constant of the tests; write its value there")


def _members_of(owner: Node) -> list[Node]:
    body = owner.child_by_field_name("body") or owner
    kinds = (*CLASSES, "method_declaration", "field_declaration", "constant_declaration")
    return [node for node in body.named_children if node.type in kinds]


def _members_within(owner: Node) -> Iterator[Node]:
    for node in _members_of(owner):
        yield node
        if node.type in CLASSES:
            yield from _members_within(node)


def _holds(outer: _Member, inner: _Member) -> bool:
    return outer.file == inner.file and outer.node.start_byte <= inner.node.start_byte < outer.node.end_byte


def _name(node: Node) -> str:
    return field_text(node, "name")


def _names(member: Node) -> set[str]:
    return set(map(_name, member.children_by_field_name("declarator") or [member]))


def _annotations(member: Node) -> dict[str, dict[str, Node]]:
    """Return the arguments of each annotation, by its simple name."""
    found: dict[str, dict[str, Node]] = {}
    for node in (node for part in member.children if part.type == "modifiers" for node in part.children):
        if node.type.endswith("annotation"):
            given = (part for own in node.children_by_field_name("arguments") for part in own.named_children)
            found[_name(node).rpartition(".")[2]] = {
                field_text(part, "key") or "value": part.named_children[-1]
                if part.type == "element_value_pair"
                else part
                for part in given
                if part.type not in _COMMENTS
            }
    return found


def _is_disabled(member: Node) -> bool:
    return bool(_annotations(member).keys() & {"Disabled", "Ignore"})


def _unquoted(code: str) -> str:
    """Return the text of the string literals in a piece of code."""
    text = "".join(re.findall(r'"((?:\\.|[^"\\])*)"', code))
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nt" else escape[1], text)
