"""A declaration in a typed language, such as `int area(int width, int height)` or `int[][] board`."""

import re
from typing import NamedTuple

_MODIFIERS = re.compile(r"\b(public|private|protected|static|final|synchronized)\s+|@\w+\s+")
_TYPED_NAME = re.compile(r"(?:([\w.$<>?,\[\] ]*[\w$>\]])(?:\s+|(?<=[>\]])))?([^\W\d][\w$]*)((?:\s*\[\s*\])*)")


class TypedName(NamedTuple):
    type: str  # Empty for a constructor.
    name: str


class TypedSignature(NamedTuple):
    head: TypedName
    parameters: list[TypedName] | None  # None for a variable.


def parse_typed(text: str) -> TypedSignature:
    """Raises ValueError, with advice, for anything else."""
    head, bracket, rest = _MODIFIERS.sub("", text).strip().removesuffix(";").partition("(")
    inside, closing, after = rest.partition(")")
    if bracket and (not closing or (after.strip() and not after.strip().startswith("throws "))):
        raise _misread()
    parameters = [_typed_name(each) for each in split_at_commas(inside)]
    signature = TypedSignature(_typed_name(head), parameters if bracket else None)
    if not all(each.type for each in parameters) or not (bracket or signature.head.type):
        raise _misread()
    return signature


def split_at_commas(text: str) -> list[str]:
    """Only at those outside angle brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "<") - (character == ">")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts] if text.strip() else []


def _typed_name(text: str) -> TypedName:
    if not (found := _TYPED_NAME.fullmatch(" ".join(text.replace("...", "[] ").split()))):
        raise _misread()
    kind = re.sub(r"\s+(?=[\[\]])", "", (found[1] or "") + found[3])
    if kind.count("<") != kind.count(">") or kind.count("[") != kind.count("]"):
        raise _misread()
    return TypedName(kind, found[2])


def _misread() -> ValueError:
    return ValueError('this is not a declaration; write one like "int area(int width)" or "int[] totals"')
