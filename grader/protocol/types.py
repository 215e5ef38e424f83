"""The type tree: what a signature says of a value, in no language's terms."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

TypeKind = Literal[
    "none", "bool", "int", "float", "str",
    "list", "set", "frozenset",  # One member.
    "row",  # A tuple of any length, with one member.
    "tuple",  # A member for each place.
    "dict",  # Keys, then values.
    "array",
    "union",  # Any one of its members.
    "literal",  # Any one of its `choices`.
    "named",  # A record, or something of which only the name is known.
]  # fmt: skip


class Type(Struct, frozen=True):
    kind: TypeKind
    text: str  # As the spec writes it.
    name: str = ""  # Its leading name as written, by which a record is known.
    members: tuple[Type, ...] = ()
    choices: tuple[Any, ...] = ()

    def holds(self, kind: TypeKind) -> bool:
        return self.kind == kind or any(member.holds(kind) for member in self.members)
