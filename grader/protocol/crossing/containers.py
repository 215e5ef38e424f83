"""Lists, dicts and sets that both sides hold. Each side tells the other of every change."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable

from grader.protocol.crossing.mirrors import is_mirror

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KINDS: dict[str, Any] = {each.__name__: each for each in (list, dict, set, deque, bytearray)}


def base_of(value: Any) -> Any:
    return next((each for each in KINDS.values() if issubclass(type(value), each)), None)


def members(container: Any) -> list[Any]:
    """Read so that no override runs. A dict's keys come before its values."""
    base = base_of(container)
    return (
        [*dict.keys(container), *dict.values(container)] if base is dict else list(base.__iter__(container))
    )


def has_changed(container: Any, known: list[Any]) -> bool:
    now = members(container)
    return len(now) != len(known) or not all(map(operator.is_, now, known))


def contents(container: Any, convert: Callable[[Any], Any]) -> Any:
    """As a plain container, so that its keys are checked as it is decoded."""
    base, items = base_of(container), list(map(convert, members(container)))
    if base is dict:
        return dict(zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True))
    return set(items) if base is set else items


def fill(container: Any, items: Any) -> None:
    """An OrderedDict must use its own methods, and a mirror must not."""
    base = base_of(container)
    kind = base if is_mirror(container) else type(container)
    kind.clear(container)
    (kind.update if base in (dict, set) else kind.extend)(container, items)
