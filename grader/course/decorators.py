"""Read what gradescope-utils' decorators have left on a test that pytest has collected."""

import math
import unittest
from itertools import groupby
from typing import Any, SupportsFloat

import pytest


def decorator_value(item: pytest.Item, name: str) -> Any:
    """Return the argument of a decorator such as `@weight`, or that of a pytest mark of the same name."""
    value = getattr(getattr(item, "obj", None), f"__{name}__", None)
    if value is None and (mark := item.get_closest_marker(name)) and mark.args:
        return mark.args[0]
    return value


def weight_of(item: pytest.Item) -> float | None:
    return _points(decorator_value(item, "weight"), "weight")


def score_of(item: pytest.Item) -> float | None:
    """Return what the test has given to `set_score`."""
    return _points(getattr(getattr(item, "obj", None), "__score__", None), "score")


def _points(value: Any, what: str) -> float | None:
    """Raise ValueError for anything but a finite number or None."""
    if value is None:
        return None
    if not isinstance(value, SupportsFloat) or not math.isfinite(points := float(value)):
        raise ValueError(f"its {what} is {value!r}, which is not a number")
    return points


def purpose_of(item: pytest.Item) -> str:
    """Return the first line of the test's docstring."""
    return (getattr(getattr(item, "obj", None), "__doc__", None) or "").strip().partition("\n")[0]


def is_unittest(item: pytest.Item) -> bool:
    return issubclass(getattr(item, "cls", None) or object, unittest.TestCase)


def in_order_of_home(items: list[pytest.Item]) -> list[pytest.Item]:
    """Put the classes of a file for unittest's runner in the order of their names, as that runner does."""
    ordered: list[pytest.Item] = []
    for path, group in groupby(items, lambda item: item.path):
        tests = list(group)
        is_weighted = any(is_unittest(test) and decorator_value(test, "weight") is not None for test in tests)
        if is_weighted or (all(map(is_unittest, tests)) and b"unittest.main(" in path.read_bytes()):
            tests.sort(key=lambda test: test.nodeid.rpartition("::")[0])
        ordered += tests
    return ordered
