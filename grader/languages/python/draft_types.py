"""Work out the type of a parameter that has no annotation."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from grader.languages.python.draft_docstrings import described_type, descriptions
from grader.languages.python.draft_usage import Usage, merged, parameters_of

_TEXT_NAME = re.compile(r"s[12]?|(\w+_)?(text|word|string|sentence|name|line|message|phrase)[12]?")
_CHECKED = {"list": "list[?]", "tuple": "tuple[?, ...]", "set": "set[?]", "dict": "dict[?, ?]"}


def inferred_type(
    name: str, function: ast.FunctionDef, helpers: list[ast.FunctionDef], values: list[Any]
) -> tuple[str, bool]:
    """The type, or an empty text; and whether it is a guess from how the parameter is used."""
    parameters = [each.arg for each in parameters_of(function)]
    described = map(described_type, descriptions(name, parameters, ast.get_docstring(function) or ""))
    stated = merged([type_of(values), *_checked(name, function), *described])
    if stated and "?" not in stated:
        return stated, False
    kind = merged([stated, Usage(function, helpers).type_of(ast.Name(name))])
    if not stated and kind in ("", "list[?]") and _TEXT_NAME.fullmatch(name):
        kind = "str"
    return kind.replace("dict[?", "dict[str").replace("?", "int"), True


def _checked(name: str, function: ast.FunctionDef) -> Iterator[str]:
    pattern = rf"isinstance\({name}, \(?([\w, |]+)\)|type\({name}\) (?:==|!=|is not|is) (\w+)"
    tests = [set(re.findall(r"\w+", "".join(each))) for each in re.findall(pattern, ast.unparse(function))]
    kinds = {kind for each in tests for kind in each}
    if kinds == {"int", "float"}:
        yield "float"
    elif len(kinds) == 1 and kinds <= {"int", "float", "str", "bool", *_CHECKED}:
        yield from (_CHECKED.get(kind, kind) for kind in kinds)


def type_of(values: list[Any]) -> str:
    kinds = {type(value) for value in values}
    if kinds == {int, float}:
        return "float"
    if len(kinds) != 1:
        return ""
    (kind,) = kinds
    if kind is dict:
        inner = [
            type_of([part for value in values for part in side(value)]) for side in (dict.keys, dict.values)
        ]
    elif kind is tuple and len(set(map(len, values))) == 1:
        inner = [type_of(list(column)) for column in zip(*values, strict=True)]
    elif kind in (list, set, frozenset, tuple):
        inner = [type_of([item for value in values for item in value]), *(["..."] if kind is tuple else [])]
    else:
        return kind.__name__ if kind in (int, float, str, bool) else ""
    return f"{kind.__name__}[{', '.join(inner)}]" if inner and all(inner) else ""
