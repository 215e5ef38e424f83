from collections.abc import Callable
from typing import Any


def compose(f: Callable[[Any], Any], g: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: g(f(x))


def count_if(test: Callable[[Any], bool], items: list[Any]) -> int:
    return sum(1 for item in items if test(item))
