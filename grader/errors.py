"""The two ways a run can fail without the student being at fault."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_MAX_TRIES = 6


class InputError(Exception):
    """Bad usage, a spec that cannot be loaded, or nothing to mark. Exit status 2."""


class GraderError(Exception):
    """A fault of the reference, a check or the sandbox. Exit status 3, and never a mark."""


class WorkerLost(GraderError):
    """Something outside ended a worker, so its work says nothing and can be done again."""


def persistently(work: Callable[[], T]) -> T:
    """Do work again if something outside ended one of its workers."""
    for _ in range(_MAX_TRIES - 1):
        try:
            return work()
        except WorkerLost:
            continue
    return work()
