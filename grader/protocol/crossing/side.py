"""One side of the wall: what it has lent, what it mirrors, and the news that goes with each message.

An object crosses as a handle. A worker numbers its own from 0, which is the module, and the checks number
theirs from -1. News is a list of `[what, handle, value]`, in the order in which it must be read:

- `class`: its name, module, bases, members, likeness and kinds
- `object`: its class, and the data that it is built on, if any
- `new`: an empty container of the named kind; `contents`: what a container now holds
- `forget`: the sender no longer holds this container
"""

from __future__ import annotations

import contextlib
import sys
from itertools import count

from grader.protocol.crossing import containers, standard
from grader.protocol.crossing.mirrors import is_mirror, lineage, mirror_class
from grader.protocol.values import Opaque, Record, decode, encode, is_leaf, is_scalar, simplify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IN_THE_TABLE_ALONE = 2  # References: the table's, and the one that is being counted.
_NAMED = (":constant", ":class", ":view", ":value")


class Side:
    def __init__(self, first: int, step: int) -> None:
        self._first, self._step = first, step
        self.reset(shares=False)

    def reset(self, shares: bool) -> None:
        """Unless it `shares`, data is copied, and a subclass of list or the like counts as data."""
        self.shares = shares
        self._numbers = count(self._first, self._step)
        self._objects: dict[int, Any] = {}
        self._handles: dict[int, int] = {}
        self._known: dict[int, list[Any]] = {}  # Each shared container's members, as the other side has them.
        self._unsent: list[int] = []
        self._news: list[list[Any]] = []

    # What each side does in its own way.

    def ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def attribute(self, mirror: Any, name: str) -> Any:
        return self.ask("get", mirror, name)

    def special(self, owner: Any, name: str, mirror: Any, /, *args: Any, **kwargs: Any) -> Any:
        """The special method that `owner` defines or inherits. With None, that of a built-in base."""
        if name == "__call__":
            return self.ask("call", mirror, *args, **kwargs)
        return self.ask("special", mirror, owner, name, *args, **kwargs)

    def keeps_quiet_about(self, name: str) -> bool:
        return False

    def _by_value(self, value: Any) -> Any:
        """Data or a record for an object that is not to be lent; else None."""
        raise NotImplementedError

    def _revive(self, value: Any) -> Any:
        """From a record or a call that is this side's own affair, or a handle that was never described."""
        raise NotImplementedError

    def _bases_and_members(self, cls: type) -> tuple[tuple[type, ...], dict[str, bool]]:
        raise NotImplementedError

    # Sending.

    def to_data(self, value: Any) -> Any:
        return encode(self._referring(value), self._converted)

    def news(self) -> list[list[Any]]:
        """After the values of a message have been made data."""
        self._unsent += [
            handle
            for handle, known in self._known.items()
            if containers.has_changed(self._objects[handle], known)
        ]
        while self._unsent:
            handle = self._unsent.pop()
            self._known[handle] = containers.members(self._objects[handle])
            data = encode(containers.contents(self._objects[handle], self._referring), self._converted)
            self._news.append(["contents", handle, data])
        for handle in sorted(self._known, key=abs):
            is_plain = type(self._objects[handle]) in containers.KINDS.values()
            if is_plain and sys.getrefcount(self._objects[handle]) <= _IN_THE_TABLE_ALONE:
                self._forget(handle)
                self._news.append(["forget", handle, None])
        news, self._news = self._news, []
        return news

    def hold(self, value: Any, handle: int | None = None) -> int:
        handle = next(self._numbers) if handle is None else handle
        self._objects[handle], self._handles[id(value)] = value, handle
        return handle

    def handle_of(self, value: Any) -> int | None:
        return self._handles.get(id(value))

    def has_lent(self, value: Any) -> bool:
        handle = self.handle_of(value)
        return handle is not None and (handle < 0) == (self._step < 0) and handle not in self._known

    def _forget(self, handle: int) -> None:
        if self._known.pop(handle, None) is not None:
            del self._handles[id(self._objects.pop(handle))]

    def _referring(self, value: Any) -> Any:
        """With a handle in place of each container that is shared."""
        if not self.shares or is_scalar(value) or is_leaf(value):
            return value
        if type(value) in (tuple, frozenset):
            return type(value)(map(self._referring, value))
        if type(value) in containers.KINDS.values() and id(value) not in self._handles:
            self._unsent.append(self.hold(value))
            self._news.append(
                ["new", self._unsent[-1], [type(value).__name__, getattr(value, "maxlen", None)]]
            )
        return self._converted(value) if type(value) not in (Record, Opaque) else value

    def _converted(self, value: Any) -> Any:
        if id(value) not in self._handles:
            if (data := self._by_value(value)) is not None or (data := standard.as_record(value)):
                return data
            handle, is_class = self.hold(value), issubclass(type(value), type)
            described = self._class_description(value) if is_class else self._object_description(value)
            self._news.append(["class" if is_class else "object", handle, described])
            if self.shares and not is_class and containers.base_of(value):
                self._unsent.append(handle)
        return Opaque(type(value).__name__, self._handles[id(value)])

    def _class_description(self, cls: type) -> Any:
        bases, members = self._bases_and_members(cls)
        names = (str(type.__getattribute__(cls, name)) for name in ("__qualname__", "__module__"))
        likeness, kinds = standard.likeness_of(cls), standard.kinds_of(cls)
        return encode((*names, bases, members, likeness, kinds), self._converted)

    def _object_description(self, value: Any) -> Any:
        data = None
        if issubclass(type(value), BaseException):
            data = BaseException.__dict__["args"].__get__(value)
        elif not containers.base_of(value) and type(plain := simplify(value)) is not Opaque:
            data = plain
        return encode((type(value), self._referring(data)), self._converted)

    # Receiving.

    def from_data(self, values: list[Any], news: list[list[Any]]) -> list[Any]:
        """Raises an Exception of any kind if they make no sense."""
        for what, handle, data in news:
            if what in ("new", "class", "object") and (
                (handle < 0) == (self._step < 0) or handle in self._objects
            ):
                raise ValueError("the handle is not the sender's to give")
            if what == "new":
                kind, longest = data
                self.hold(containers.KINDS[kind](**({"maxlen": longest} if longest else {})), handle)
            elif what == "class":
                self.hold(self._mirror_class(*self._decoded(data)), handle)
            elif what == "object":
                self.hold(_mirror(*self._decoded(data)), handle)
        for what, handle, data in news:
            if what == "contents":
                self._known.pop(handle, None)  # Hashing a key may send a message meanwhile.
                containers.fill(self._objects[handle], self._decoded(data))
                self._known[handle] = containers.members(self._objects[handle])
        decoded = list(map(self._decoded, values))
        for what, handle, _ in news:
            if what == "forget":
                self._forget(handle)
        return decoded

    def _decoded(self, data: Any) -> Any:
        return decode(data, self._resolved)

    def _resolved(self, value: Any) -> Any:
        if type(value) is tuple:
            return value
        if type(value) is Opaque and value.handle in self._objects:
            return self._objects[value.handle]
        is_standard = type(value) is Record and value._kind in _NAMED
        return standard.from_record(value) if is_standard else self._revive(value)

    def _mirror_class(
        self, name: str, module: str, bases: Any, members: dict[str, bool], likeness: str, kinds: list[str]
    ) -> type:
        usable = tuple(each for each in bases if is_mirror(each) or _is_built_on(each))
        cls = mirror_class(self, name, module, usable, members, standard.likeness_named(likeness))
        for kind in kinds:
            standard.kind_named(kind).register(cls)
        return cls


def _is_built_on(cls: type) -> bool:
    """Whether a mirror can hold the data of this base."""
    is_data = cls in standard.DATA_CLASSES or cls in containers.KINDS.values()
    return bool(standard.class_name(cls)) and (is_data or issubclass(cls, BaseException))


def _mirror(cls: Any, data: Any) -> Any:
    """A built-in exception is made for real."""
    if not is_mirror(cls) and not (_is_built_on(cls) and issubclass(cls, BaseException)):
        return object()
    base: Any = next(each for each in lineage(cls) if not is_mirror(each))
    if not issubclass(base, BaseException):
        return base.__new__(cls) if data is None else base.__new__(cls, data)
    if not is_mirror(cls):
        with contextlib.suppress(TypeError, ValueError):
            return cls(*data)
    error = base.__new__(cls)
    BaseException.__init__(error, *data)
    return error
