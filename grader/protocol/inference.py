"""Infer a type from values."""

from typing import Any

from grader.protocol.notation import literal
from grader.protocol.types import Type
from grader.protocol.values import Record

_SCALARS: dict[type, Any] = {int: "int", float: "float", str: "str", bool: "bool", type(None): "none"}


def in_order(items: Any) -> list[Any]:
    """A set's order would differ from run to run."""
    return sorted(items, key=literal) if isinstance(items, (set, frozenset)) else list(items)


def type_of(values: list[Any]) -> Type | None:
    """What the examples show, where the signature does not say. None if they hold something else."""
    options: list[Type | None] = []
    for kind in dict.fromkeys(map(type, values)):
        alike: list[Any] = [each for each in values if type(each) is kind]
        if kind in _SCALARS:
            options.append(Type(_SCALARS[kind], kind.__name__))
        elif kind is Record:
            options.append(Type("named", alike[0]._kind, alike[0]._kind))
        elif kind is dict:
            options.append(
                _holding(
                    "dict",
                    [[key for each in alike for key in each], [v for each in alike for v in each.values()]],
                )
            )
        elif kind is tuple and len(set(map(len, alike))) == 1:
            options.append(_holding("tuple", list(map(list, zip(*alike, strict=True)))))
        elif kind in (list, tuple, set, frozenset):
            items = [item for each in alike for item in in_order(each)]
            options.append(_holding("row" if kind is tuple else kind.__name__, [items]))
    known = tuple(filter(None, options))
    return known[0] if len(known) == 1 else Type("union", "", members=known) if known else None


def _holding(kind: Any, columns: list[list[Any]]) -> Type | None:
    members = [type_of(column) for column in columns]
    return Type(kind, kind, members=tuple(filter(None, members))) if members and all(members) else None
