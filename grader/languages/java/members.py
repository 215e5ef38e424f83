"""Read the classes of a Java file that compiles, to draft a spec or to find a reference's constants."""

import ast
import contextlib
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from grader.course.java_text import masked
from grader.course.typed_signature import (
    CLASSES,
    TypedSignature,
    field_text,
    modifiers_of,
    parse_java,
    signatures_in,
    text_of,
)
from grader.submission.naming import letters

_INTERFACE_LISTS = ("super_interfaces", "extends_interfaces")
_NAMES = ("identifier", "type_identifier")
_NUMBERS = ("decimal_integer_literal", "octal_integer_literal", "decimal_floating_point_literal")
_TEXTS = ("string_literal", "character_literal")
_DOES_SOMETHING = re.compile(r"[=(]|\+\+|--|\breturn\b")  # Any two words would parse as a declaration.


class Member(NamedTuple):
    signature: TypedSignature
    modifiers: set[str]
    comment: str  # This is its Javadoc, without the stars.
    node: Node | None  # A record's own constructor is not written out, and has none.

    @property
    def is_main(self) -> bool:
        return self.signature.head.name == "main"

    @property
    def source(self) -> str:
        return text_of(self.node) if self.node else ""

    @property
    def type_parameters(self) -> str:
        return field_text(self.node, "type_parameters") if self.node else ""


class Class(NamedTuple):
    name: str
    kind: str
    comment: str
    members: list[Member]
    constants: list[str]  # Only an enum has these.
    node: Node | None = None  # The class round a file of bare methods has none.

    @property
    def source(self) -> str:
        return text_of(self.node) if self.node else ""

    @property
    def modifiers(self) -> set[str]:
        return modifiers_of(self.node) if self.node else set()

    @property
    def is_nested(self) -> bool:
        return bool(self.node and self.node.parent and self.node.parent.type != "program")

    @property
    def type_parameters(self) -> str:
        return field_text(self.node, "type_parameters") if self.node else ""

    @property
    def base(self) -> str:
        return field_text(self.node, "superclass").removeprefix("extends").strip() if self.node else ""

    @property
    def interfaces(self) -> list[str]:
        parts = self.node.children if self.node else []
        lists = (part.named_children[-1] for part in parts if part.type in _INTERFACE_LISTS)
        return [text_of(name) for names in lists for name in names.named_children if not name.is_extra]

    @property
    def constructors(self) -> list[Member]:
        return [member for member in self.members if not member.signature.head.type]

    def source_without(self, members: list[Member]) -> str:
        """Return the class without these members and the comments above them. It is not indented."""
        assert self.node
        source, offset = self.source.encode(), self.node.start_byte
        nodes = (member.node for member in reversed(self.members) if member in members)
        for node in filter(None, nodes):
            before = node.prev_sibling
            while before and before.is_extra:
                before = before.prev_sibling
            source = (
                source[: (before.end_byte if before else node.start_byte) - offset]
                + source[node.end_byte - offset :]
            )
        first, newline, rest = source.decode().partition("\n")
        return first + newline + textwrap.dedent(rest)


def classes_in(source: str) -> list[Class]:
    """List a file's classes, each before those inside it."""
    return list(_classes_among(parse_java(source).named_children))


def split_classes(members: str) -> tuple[dict[str, str], str]:
    """Take the classes, with their comments, out of a class's body. Return them by name, and the rest."""
    body = parse_java(f"class Holder {{\n{members}\n}}").children[0].child_by_field_name("body")
    classes, rest, comments = {}, [], ""
    for node in body.named_children if body else ():
        if node.is_extra:
            comments += text_of(node) + "\n"
            continue
        if node.type in CLASSES:
            head, brace, tail = text_of(node).partition("{")
            head = re.sub(r"\b(static|private|protected)\s+", "", head)
            classes[field_text(node, "name")] = comments + head + brace + tail
        else:
            rest.append(comments + text_of(node))
        comments = ""
    return classes, "\n".join(rest)


def unreadable_line(source: str) -> int:
    """Return the first line outside any method's body that cannot be parsed, or 0 if there is none."""
    waiting = [parse_java(source)]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            return node.start_point[0] + 1
        if node.has_error and node.type not in ("block", "constructor_body"):
            waiting += reversed(node.children)
    return 0


def _classes_among(declarations: list[Node]) -> Iterator[Class]:
    for declaration in declarations:
        if declaration.type not in CLASSES:
            continue
        body = declaration.children_by_field_name("body")[0].named_children
        if body and body[-1].type == "enum_body_declarations":
            body = body[:-1] + body[-1].named_children
        comment = _javadoc(declaration)
        members = [Member(signature, {"public"}, comment, None) for signature in signatures_in(declaration)]
        members += [
            Member(signature, modifiers_of(node), _javadoc(node), node)
            for node in body
            if node.type not in CLASSES
            for signature in signatures_in(node)
        ]
        names = [field_text(node, "name") for node in body if node.type == "enum_constant"]
        kind = declaration.type.removesuffix("_declaration")
        yield Class(field_text(declaration, "name"), kind, comment, members, names, declaration)
        yield from _classes_among(body)


def _javadoc(declaration: Node) -> str:
    """Return the last block comment above a declaration, or else all of the line comments there.

    Code that is commented out may be a solution, so only a `/** */` comment keeps any.
    """
    comments: list[Node] = []
    before = declaration.prev_sibling
    while before and before.type in ("block_comment", "line_comment"):
        comments.insert(0, before)
        before = before.prev_sibling
    for block in (text_of(comment) for comment in reversed(comments) if comment.type == "block_comment"):
        text = _unstarred(block[2:-2].lstrip("*").split("\n"))
        if text := text if block.startswith("/**") else _without_code(text):
            return text
    code_row = before.end_point[0] if before else -1  # A comment on that row is about the code there.
    rows = {
        comment.start_point[0]: text_of(comment).lstrip("/")
        for comment in comments
        if comment.type == "line_comment" and comment.start_point[0] > code_row
    }
    lines = [rows.get(row, "") for row in range(code_row + 1, declaration.start_point[0])]
    return _without_code(_unstarred(lines))


def _unstarred(lines: list[str]) -> str:
    return "\n".join(re.sub(r"^\s*\*? ?", "", line).rstrip() for line in lines).strip()


def _without_code(comment: str) -> str:
    """Of a paragraph that holds code, keep only the whole sentences before the code."""
    paragraphs = []
    for paragraph in re.split(r"\n{2,}", comment):
        lines = paragraph.split("\n")
        start = next((at for at in range(len(lines)) if _begins_with_code(lines[at:])), None)
        if start is not None:
            lines = lines[:start]
            while lines and not lines[-1].endswith("."):
                lines.pop()
        paragraphs.append("\n".join(lines))
    return "\n\n".join(filter(None, paragraphs))


def _begins_with_code(lines: list[str]) -> bool:
    """Prose may end in a semicolon or a brace too, but it does not parse as a statement."""
    if re.search(r"^\}|\{$", masked(lines[0]).strip()):
        return True
    ends = (at for at, line in enumerate(lines, 1) if masked(line).rstrip().endswith((";", "}")))
    texts = ("\n".join(lines[:end]) for end in ends)
    return any(_DOES_SOMETHING.search(text) and not parse_java(text).has_error for text in texts)


def constants(names: list[str], sources: list[str]) -> tuple[list[float], list[str]]:
    """Return the numbers and texts in the members of these names, and in the members that they mention."""
    members = _members_by_name(sources)
    numbers: list[float] = []
    texts: list[str] = []
    waiting = [letters(name) for name in names or ["main"]]
    for name in waiting:
        for node, is_thrown in _descendants(members.pop(name, [])):
            if node.type in _NAMES:
                waiting.append(letters(text_of(node)))
            elif node.type in _NUMBERS:
                digits = text_of(node).replace("_", "").rstrip("lLfFdD")
                with contextlib.suppress(ValueError):
                    numbers.append(int(digits) if digits.isdigit() else float(digits))
            elif node.type in _TEXTS and not is_thrown:
                with contextlib.suppress(SyntaxError, ValueError):
                    texts.append(str(ast.literal_eval(text_of(node))))
    return numbers, texts


def _members_by_name(sources: list[str]) -> dict[str, list[Node]]:
    """Index members by the letters of their names. A class's name stands for its instance members."""
    found = defaultdict(list)
    for owner in (owner for source in sources for owner in classes_in(source)):
        for member in owner.members:
            if member.node:
                found[letters(member.signature.head.name)].append(member.node)
                if "static" not in member.modifiers:
                    found[letters(owner.name)].append(member.node)
    return found


def _descendants(roots: list[Node]) -> Iterator[tuple[Node, bool]]:
    """Yield each node in the order of the source, and whether it is inside a `throw` statement."""
    waiting = [(root, False) for root in reversed(roots)]
    while waiting:
        node, is_thrown = waiting.pop()
        yield node, is_thrown
        is_thrown = is_thrown or node.type == "throw_statement"
        waiting += [(child, is_thrown) for child in reversed(node.named_children)]
