"""The objects that two workers have in common during a call, each known to both by one number.

Every message brings the other side's copies up to date. In it, a value is a scalar, `[number]` for a shared
object, or `{"flat": ...}` as in values.py. A shared object is described as `[kind, label, members]`. What is
not data stays with its owner, and the other side gets a handle to it.
"""

from __future__ import annotations

import contextlib
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, MappingView
from types import CodeType, FrameType, ModuleType, TracebackType

from grader.languages.python.worker.foreign import (
    array_if_in_use,
    as_record,
    from_record,
    is_array,
    table_kind,
    to_plain,
)
from grader.languages.python.worker.objects import Objects
from grader.protocol.limits import MAX_ITEMS
from grader.protocol.values import Opaque, Unsendable, decode, encode, is_leaf, is_scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Node = list[Any]

_MAPPINGS: dict[str, Any] = {each.__name__: each for each in (Counter, OrderedDict, defaultdict, dict)}
_MUTABLE: dict[str, Any] = {"list": list, "set": set, "deque": deque, "bytearray": bytearray, **_MAPPINGS}
_TIMES = ("date", "datetime", "time", "timedelta")
_HANDLES = ("object", "iterator")
_REFILLED = {*_MUTABLE, "record", "array", "table"}
_NEVER_SHARED = (FrameType, CodeType, ModuleType, TracebackType)  # Each leads to all that a worker holds.


class Shared:
    def __init__(self, objects: Objects, make_handle: Callable[[bool], Any]) -> None:
        self._records, self._make_handle = objects, make_handle
        self._objects: dict[int, Any] = {}
        self._nodes: dict[int, Node] = {}  # As both sides last agreed.
        self._numbers: dict[int, int] = {}  # By id.
        self._lent: set[int] = set()  # This side's objects, to which the other has a handle.
        self._next = 0

    def clear(self) -> None:
        self._objects, self._nodes, self._numbers, self._lent, self._next = {}, {}, {}, set(), 0

    def has_lent(self, value: Any) -> bool:
        return self._numbers.get(id(value)) in self._lent

    @property
    def lends_anything(self) -> bool:
        return bool(self._lent)

    def send(self, values: list[Any]) -> dict[str, Any]:
        waiting = [number for number, node in self._nodes.items() if node[0] in _REFILLED]
        tokens = self._tokens(values, waiting)
        changes, size = [], 0
        for number in waiting:
            node = self._describe(number, waiting)
            if (size := size + len(node[2])) > MAX_ITEMS:
                raise Unsendable(f"is too large (more than {MAX_ITEMS:,} items)")
            if not _is_same(node, self._nodes.get(number)):
                self._nodes[number] = node
                changes.append([number, node])
        return {"values": tokens, "changes": changes, "dropped": self._drop_unused()}

    def receive(self, message: dict[str, Any], restyle: Callable[[Any], Any] = tuple) -> list[Any]:
        """`restyle` gives a new tuple the form that this side's code expects."""
        changes: dict[int, Node] = dict(message["changes"])
        new = [number for number in changes if number not in self._objects]
        if any(number in self._lent for number in changes):
            raise ValueError("a lent object cannot be overwritten")
        self._nodes |= changes
        self._next = max([self._next, *(number + 1 for number in new)])
        for number in new:
            if (shell := self._shell(*changes[number])) is not None:
                self._adopt(number, shell)
        for number in new:
            self._build(number, restyle)
        # Records come first, as a key's hash may need its fields; arrays last, as they copy their rows.
        order = {"record": 0, "array": 2}
        for number in sorted(changes, key=lambda each: (order.get(self._kind(each), 1), -each)):
            self._refill(number)
        for number in reversed(new):
            if changes[number][0] == "record":
                self._records.initialise(self._objects[number], self._fields(number))
        if any(changes[number][0] == "copy" for number in new):
            self._agree_on_copies(changes.values())
        values = self._values(message["values"])
        for number in message["dropped"]:
            self._forget(number)
        return values

    def _tokens(self, values: Any, waiting: list[int]) -> list[Any]:
        return [each if is_scalar(each) else self._token(each, waiting) for each in values]

    def _token(self, value: Any, waiting: list[int]) -> Any:
        if (number := self._numbers.get(id(value))) is None:
            if isinstance(value, _NEVER_SHARED):
                raise TypeError(f"a {type(value).__name__} cannot pass to or from a stand-in")
            if is_leaf(value):
                return encode(value)
            number, self._next = self._next, self._next + 1
            self._adopt(number, value)
            waiting.append(number)
        return [number]

    def _describe(self, number: int, waiting: list[int]) -> Node:
        value = self._objects[number]
        kind, label, members = ("list", None, value) if type(value) is list else self._parts(value)
        if kind in ("array", "table"):
            return [kind, label, [encode(members)]]
        if kind in _HANDLES:
            self._lent.add(number)
        return [kind, label, self._tokens(members, waiting)]

    def _parts(self, value: Any) -> tuple[str, Any, Any]:
        if table_kind(value):
            return "table", None, as_record(value)
        if type(value) is not dict and (record := self._records.as_record(value)):
            return "record", [record._kind, *vars(record)], vars(record).values()
        for kind, base in _MUTABLE.items():
            if isinstance(value, base):
                if kind not in _MAPPINGS:
                    return kind, value.maxlen if kind == "deque" else None, value
                factory = [value.default_factory] if kind == "defaultdict" else []
                return kind, None, [*value, *value.values(), *factory]
        if isinstance(value, (tuple, frozenset)):
            return "tuple" if isinstance(value, tuple) else "frozenset", None, value
        name = type(value).__name__
        if type(value).__module__ == "datetime" and name in _TIMES and not getattr(value, "tzinfo", None):
            return "time", name, value.__reduce__()[1]
        if isinstance(value, MappingView):
            return "copy", None, [list(value)]  # type: ignore[call-overload]
        if type(data := to_plain(value)) is Opaque:
            return "iterator" if isinstance(value, Iterator) else "object", name, []
        return ("array", value.dtype.name, data) if is_array(value) else ("copy", None, [data])

    def _shell(self, kind: str, label: Any, members: list[Any]) -> Any:
        """An empty object, so that others can hold it before it is filled. None if it must be built whole."""
        if kind in _MUTABLE:
            return deque(maxlen=label) if kind == "deque" else _MUTABLE[kind]()
        if kind in _HANDLES:
            return self._make_handle(kind == "iterator")
        if kind == "table":
            return from_record(decode(members[0]))
        if kind == "array":
            return array_if_in_use(decode(members[0]), label)
        return self._records.blank(label[0]) if kind == "record" else None

    def _build(self, number: int, restyle: Callable[[Any], Any]) -> None:
        waiting = [number]
        while waiting:
            if (number := waiting[-1]) in self._objects:
                waiting.pop()
                continue
            kind, label, members = self._nodes[number]
            if unbuilt := [
                each[0] for each in members if type(each) is list and each[0] not in self._objects
            ]:
                waiting += unbuilt
                if len(waiting) > MAX_ITEMS:
                    raise ValueError("a tuple holds itself")
                continue
            values = self._values(members)
            if kind == "record":
                self._adopt(number, self._records.build(label[0], self._fields(number)))
            elif kind == "time" and label in _TIMES:
                self._adopt(number, getattr(__import__("datetime"), label)(*values))
            elif kind == "frozenset":
                self._adopt(number, frozenset(map(_hashable, values)))
            elif kind == "tuple" and isinstance(styled := restyle(tuple(values)), tuple):
                self._adopt(number, styled)
            else:  # It may be a list that then changes, so it goes back as a new object.
                self._objects[number] = styled if kind == "tuple" else values[0]

    def _refill(self, number: int) -> None:
        target, (kind, _, members) = self._objects[number], self._nodes[number]
        if kind not in _REFILLED or isinstance(target, tuple):
            return
        if kind == "table":
            target.__init__(from_record(decode(members[0])))  # It takes the other's data in place.
            return
        values = decode(members[0]) if kind == "array" else self._values(members)
        if kind == "record":
            self._records.fill(target, self._fields(number))
        elif type(target) is list:
            target[:] = values
        elif kind in _MAPPINGS:
            half = len(values) // 2
            target.clear()
            for key, value in zip(values[:half], values[half:], strict=False):
                target[_hashable(key)] = value
            if kind == "defaultdict":
                target.default_factory = values[-1]
        elif self._kind(number) == "array":
            with contextlib.suppress(ValueError):  # It is read-only, or cannot take the new shape.
                target[...] = values
        else:
            target.clear()
            target.update(map(_hashable, values)) if kind == "set" else target.extend(values)

    def _agree_on_copies(self, nodes: Iterable[Node]) -> None:
        """A list of NumPy numbers, say, has not changed merely because it holds plain ones here."""
        for node in nodes:
            for at, token in enumerate(node[2]):
                if type(token) is list and self._nodes[token[0]][0] == "copy":
                    node[2][at] = self._nodes[token[0]][2][0]

    def _kind(self, number: int) -> str:
        kind: str = self._nodes[number][0]
        return "array" if is_array(self._objects[number]) else kind

    def _fields(self, number: int) -> dict[str, Any]:
        _, label, members = self._nodes[number]
        return dict(zip(label[1:], self._values(members), strict=True))

    def _values(self, tokens: list[Any]) -> list[Any]:
        return [
            self._objects[each[0]] if type(each) is list else decode(each) if type(each) is dict else each
            for each in tokens
        ]

    def _adopt(self, number: int, value: Any) -> None:
        self._objects[number], self._numbers[id(value)] = value, number

    def _forget(self, number: int) -> None:
        if self._numbers.get(identity := id(self._objects.pop(number))) == number:
            del self._numbers[identity]
        del self._nodes[number]
        self._lent.discard(number)

    def _drop_unused(self) -> list[int]:
        """What only this table holds can no longer matter here. Kept, it would slow every later call."""
        dropped, unused = [], _holders({0: []}, 0)
        for number in list(self._objects):
            if number not in self._lent and _holders(self._objects, number) <= unused:
                self._forget(number)
                dropped.append(number)
        return dropped


def _holders(table: dict[int, Any], number: int) -> int:
    return sys.getrefcount(table[number])


def _is_same(node: Node, other: Node | None) -> bool:
    """`1`, `1.0` and `True` are equal, but they print differently."""
    return other is not None and node == other and list(map(type, node[2])) == list(map(type, other[2]))


def _hashable(key: Any) -> Any:
    """A tuple that was restyled as a list is still a tuple where it is a key."""
    return tuple(map(_hashable, key)) if type(key) is list else key
