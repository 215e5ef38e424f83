"""Call a function many times, and count how often each answer comes."""

from __future__ import annotations

from collections.abc import Callable

from grader.languages.python.worker.clock import cpu_time
from grader.protocol.values import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LIMITS_IN_ALL = 10  # Each call has the time limit, until all of them together have used this many.


def tally(call: Callable[[], Any], plan: dict[str, Any], before_call: Callable[[bool], None]) -> Any:
    """`call` gives data. The result is a list of each answer with its count."""
    counts: dict[str, list[Any]] = {}
    deadline = cpu_time() + _LIMITS_IN_ALL * plan["seconds"]
    for _ in range(plan["samples"]):
        if cpu_time() < deadline:
            before_call(True)
        data = call()
        counts.setdefault(repr(data), [data, 0])[1] += 1
    return [(decode(data), count) for data, count in counts.values()]
