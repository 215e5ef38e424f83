"""The members of a sound Java file: for drafting a spec, and for finding a reference's constants."""

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.course.typed_signature import TypedSignature, parse_typed, split_at_commas
from grader.languages.java.scan import masked
from grader.submission.naming import letters

_CLASS = re.compile(r"\b(class|record|interface|enum)\s+(\w+)\s*(?:<[^{(]*>)?\s*(\([^)]*\))?")
_ANNOTATION = re.compile(r"@\w+(\([^)]*\))?")
_NUMBER = re.compile(r"(?<![\w.])(\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?)[lLfFdD]?(?![\w.])")
_TEXT = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bthrow\b[^;]*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')""", re.DOTALL
)


class Member(NamedTuple):
    signature: TypedSignature
    modifiers: set[str]
    comment: str  # Its Javadoc, without the stars.
    source: str


class Class(NamedTuple):
    name: str
    kind: str
    comment: str
    members: list[Member]
    constants: list[str]  # Of an enum.


def classes_in(source: str) -> list[Class]:
    """Each comes before those inside it. Raises ValueError if the braces do not pair up."""
    code = masked(source)
    if code.count("{") != code.count("}"):
        raise ValueError("its braces do not pair up")
    found: list[Class] = []
    _read(source, code, 0, len(code), None, found)
    return found


def _read(source: str, code: str, start: int, end: int, owner: Class | None, found: list[Class]) -> None:
    for first, head_end, last in _declarations(code, start, end):
        head = _ANNOTATION.sub("", code[first:head_end]).partition("=")[0].strip()
        comment = _javadoc(source[first : first + len(code[first:]) - len(code[first:].lstrip())])
        if kind := _CLASS.search(head):
            listing = re.sub(r"\([^)]*\)|\{[^}]*\}", "", code[head_end + 1 : last - 1]).partition(";")[0]
            names = re.findall(r"\w+", listing) if kind[1] == "enum" else []
            found.append(Class(kind[2], kind[1], comment, [], names))
            with contextlib.suppress(ValueError):  # A record's components are its constructor's parameters.
                found[-1].members.append(
                    Member(parse_typed(kind[2] + (kind[3] or "")), {"public"}, comment, "")
                )
            _read(source, code, head_end + 1, last - 1, found[-1], found)
        elif owner:
            owner.members.extend(_members(head, comment, source[first:last]))


def _members(head: str, comment: str, source: str) -> Iterator[Member]:
    modifiers = set(re.findall(r"\b(public|private|protected|static|final|abstract)\b", head))
    head = re.sub(r"^((?:[a-z]+\s+)*)<.*?>\s+(?=\w)", r"\1", head)  # A generic method's own types.
    first, *others = [head] if "(" in head else split_at_commas(head) or [""]
    with contextlib.suppress(ValueError):
        yield Member(signature := parse_typed(first), modifiers, comment, source)
        yield from (
            Member(parse_typed(f"{signature.head.type} {each}"), modifiers, "", "") for each in others
        )


def _declarations(code: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Where each begins, where its head ends, and where it ends."""
    depth, head_end = 0, -1
    for mark in re.compile(r"[{};]").finditer(code, start, end):
        head_end = mark.start() if head_end < 0 else head_end
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth and (mark[0] == ";" or "=" not in _ANNOTATION.sub("", code[start:head_end])):
            yield start, head_end, mark.end()
            start, head_end = mark.end(), -1


def _javadoc(lead: str) -> str:
    blocks = re.findall(r"/\*+(.*?)\*/", lead, re.DOTALL)
    lines = blocks[-1].split("\n") if blocks else re.findall(r"^[ \t]*//+(.*)", lead, re.MULTILINE)
    return "\n".join(re.sub(r"^\s*\*? ?", "", line).rstrip() for line in lines).strip()


def constants(names: list[str], sources: list[str]) -> tuple[list[float], list[str]]:
    """The numbers and texts in the members of these names, and in those that they mention."""
    bodies: dict[str, str] = {}
    for source in sources:
        with contextlib.suppress(ValueError):
            for owner in classes_in(source):
                for member in owner.members:
                    for name in (
                        member.signature.head.name,
                        *[owner.name] * ("static" not in member.modifiers),
                    ):
                        bodies[letters(name)] = bodies.get(letters(name), "") + member.source
    waiting, reached = list(map(letters, names or ["main"])), []
    for name in waiting:
        if name in bodies:
            reached.append(bodies.pop(name))
            waiting += map(letters, re.findall(r"\w+", masked(reached[-1])))
    text = "\n".join(reached)
    numbers = [each.replace("_", "") for each in _NUMBER.findall(masked(text))]
    words = []
    for quoted in filter(None, _TEXT.findall(text)):
        with contextlib.suppress(SyntaxError, ValueError):
            words.append(str(ast.literal_eval(quoted)))
    return [int(each) if each.isdigit() else float(each) for each in numbers], words
