"""Read a Java declaration, such as `int area(int width, int height)` or `int[][] board`."""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

CLASSES = ("class_declaration", "interface_declaration", "record_declaration", "enum_declaration")
_CALLABLES = ("method_declaration", "constructor_declaration", "record_declaration")
_FIELDS = ("field_declaration", "constant_declaration")
_HOME = re.compile(r"(?<=\s)(\w+)\.(?=\w+\s*\()")


class TypedName(NamedTuple):
    type: str  # A constructor's is empty.
    name: str


class TypedSignature(NamedTuple):
    head: TypedName
    parameters: list[TypedName] | None  # A variable has None.


def parse_typed(text: str) -> TypedSignature:
    """Read one declaration of a spec. Raise `ValueError`, with advice, for anything else."""
    text = _HOME.sub("", text, count=1)
    text = re.sub(r"^\s*(?:public\s+)?(\w+)\s*(<[^(]*>)\s*\(", r"\2 \1(", text)  # As in `Deque<T>()`.
    ending = "{}" if "(" in text else ";"
    root = parse_java(f"class Holder {{ {text.strip().removesuffix(';')}\n{ending} }}")
    if not root.has_error and root.child_count == 1 and "=" not in text:
        members = root.children[0].children_by_field_name("body")[0].named_children
        signatures = [signature for member in members for signature in signatures_in(member)]
        if len(signatures) == 1:
            (kind, name), parameters = signatures[0]
            # A generic method's header must keep its own type parameters, as in `<T> T first(T[] items)`.
            generics = field_text(members[0], "type_parameters")
            return TypedSignature(TypedName(f"{generics} {kind}".strip(), name), parameters)
    raise ValueError('this is not a declaration; write one like "int area(int width)" or "int[] totals"')


def home_in(text: str) -> str:
    """Return the class in a declaration such as `int Sorting.largest(int[] items)`, or else ""."""
    return found[1] if (found := _HOME.search(text)) else ""


def parse_java(source: str) -> "Node":
    """Return the root of a file's syntax tree. What cannot be parsed is in nodes of the type `ERROR`."""
    import tree_sitter_java  # Work in Python does not pay for these imports.
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_java.language())).parse(source.encode(errors="replace")).root_node


def signatures_in(member: "Node") -> list[TypedSignature]:
    """Return what a member of a class declares. One line may declare several fields."""
    kind = field_text(member, "type")
    if member.type in _FIELDS:
        return [
            TypedSignature(_typed_name(kind, field), None)
            for field in member.children_by_field_name("declarator")
        ]
    if member.type not in _CALLABLES:
        return []
    parameters = []
    for parameter in member.children_by_field_name("parameters")[0].named_children:
        if parameter.type == "formal_parameter":
            parameters.append(_typed_name(field_text(parameter, "type"), parameter))
        elif parameter.type == "spread_parameter":
            parts = [
                part for part in parameter.named_children if part.type != "modifiers" and not part.is_extra
            ]
            parameters.append(_typed_name(f"{text_of(parts[0])}[]", parts[-1]))
    return [TypedSignature(_typed_name(kind, member), parameters)]


def _typed_name(kind: str, declarator: "Node") -> TypedName:
    """Move the brackets of `int scores[]` to the type, and tidy its spaces."""
    kind = " ".join((kind + field_text(declarator, "dimensions")).split())
    return TypedName(re.sub(r" (?=[\[\]])", "", kind), field_text(declarator, "name"))


def package_of(root: "Node") -> str:
    lines = (node for node in root.named_children if node.type == "package_declaration")
    return next((text_of(line.named_children[-1]) for line in lines), "")


def modifiers_of(member: "Node") -> set[str]:
    return {word.type for part in member.children if part.type == "modifiers" for word in part.children}


def field_text(node: "Node", field: str) -> str:
    """Return the source of a node's field, or "" if it has none."""
    return "".join(map(text_of, node.children_by_field_name(field)))


def text_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
