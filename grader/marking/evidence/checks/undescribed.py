"""Mirrors of a module, and of the objects of a worker that does not describe its classes, as Java's."""

import contextlib
from typing import Any

from grader.protocol.crossing.mirrors import is_mirror, mirror_class
from grader.protocol.crossing.side import Side

_OF_OBJECTS = ("__str__", "__len__", "__getitem__", "__contains__", "__eq__", "__hash__")


def undescribed(side: Side, kind: str) -> Any:
    def is_instance(cls: Any, value: Any) -> bool:
        return is_mirror(value) and any(cls is each for each in side.ask("describe", value)["bases"])

    def items(self: Any) -> Any:
        iterator = side.special(None, "__iter__", self)
        while iterator.hasNext():
            yield iterator.next()

    def text(self: Any) -> str:
        with contextlib.suppress(AttributeError):
            return str(side.special(None, "__str__", self))
        return repr(self)

    own: dict[str, Any] = {"__repr__": lambda self: f"<{kind} object>", "__bool__": lambda self: True}
    if kind == "class":
        own["__instancecheck__"] = is_instance
        own["__subclasscheck__"] = lambda cls, other: cls is other or is_instance(cls, other)
    is_object = kind not in ("module", "class", "function")
    own |= {"__iter__": items, "__str__": text} if is_object else {"__str__": own["__repr__"]}
    own["__format__"] = lambda self, spec: format(str(self), spec)
    cls = mirror_class(side, kind, "", (), dict.fromkeys(_OF_OBJECTS if is_object else ["__call__"], True))
    for name, method in own.items():
        type.__setattr__(cls, name, method)
    return object.__new__(cls)
