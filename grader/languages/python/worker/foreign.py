"""Values of packages that count as plain data. Each such type is one case here."""

from __future__ import annotations

import contextlib
import sys

from grader.protocol.values import Record, checked_size, simplify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_array(value: Any) -> bool:
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def to_plain(value: Any) -> Any:
    """The data behind a value, or an `Opaque`."""
    numpy = sys.modules.get("numpy")
    kinds = (getattr(numpy, "generic", ()), getattr(numpy, "ndarray", ()))
    if not issubclass(type(value), kinds) or issubclass(type(value), (float, str)):
        return simplify(value)
    checked_size(value.size)
    return value.tolist()


def as_record(value: Any) -> Record | None:
    """For a test, which is given a value of the package's own type."""
    numpy = sys.modules.get("numpy")
    if numpy and issubclass(type(value), (numpy.ndarray, numpy.generic)):
        checked_size(value.size)
        shape = list(value.shape) if is_array(value) else None
        return Record(":array", items=value.tolist(), kind=value.dtype.str, shape=shape)
    return None


def from_record(record: Record) -> Any:
    if record._kind != ":array":
        return record
    array = make_array(record.items, str(record.kind)[:4] if str(record.kind)[1] in "biufc" else None)
    return array[()] if record.shape is None else array.reshape(record.shape)


def make_array(*args: Any) -> Any:
    return __import__("numpy").array(*args)


def array_if_in_use(rows: Any, kind: str) -> Any:
    return make_array(rows, kind) if "numpy" in sys.modules else []


def in_form_of(own: Any, value: Any) -> Any:
    """Code that keeps a variable as an array is given an array."""
    if type(value) is list and is_array(own):
        with contextlib.suppress(ValueError, TypeError, OverflowError):
            if (array := make_array(value)).tolist() == value:
                return array
    return value
