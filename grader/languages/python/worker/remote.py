"""Handles to objects in another worker, and what a handle to one of the reference's objects may do."""

from __future__ import annotations

from collections.abc import Callable, Container
from types import GeneratorType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROTOCOLS = ("iter", "next", "len", "bool", "str", "repr", "hash")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ARITHMETIC = ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "neg")
_OPERATORS = ("getitem", "setitem", "delitem", "contains", *_COMPARISONS, *_ARITHMETIC)
_BUILT_INS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (iter, len, bool, str, repr, hash)
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {**_BUILT_INS, "next": next, "get": getattr, "set": setattr}
_GENERATOR_METHODS = ("send", "close")


class Remote:
    """Whatever is done to it is done to the real object, in its own worker."""

    __slots__ = ("_forward",)
    _forward: Callable[..., Any]

    def __init__(self, forward: Callable[..., Any]) -> None:
        object.__setattr__(self, "_forward", forward)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._forward("call", self, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_forward":
            raise AttributeError(name)
        return self._forward("get", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._forward("set", self, name, value)


class RemoteIterator(Remote):
    __slots__ = ()

    def __iter__(self) -> RemoteIterator:
        return self

    def __next__(self) -> Any:
        return self._forward("next", self)


def _forwarding(operation: str) -> Callable[..., Any]:
    def method(self: Remote, *args: Any) -> Any:
        answer = self._forward(operation, self, *args)
        return (answer[0] if answer else NotImplemented) if operation in _OPERATORS else answer

    return method


for _operation in (*_BUILT_INS, *_OPERATORS):
    setattr(Remote, f"__{_operation}__", _forwarding(_operation))


def perform(operation: str, target: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    if operation == "call":
        return target(*args, **kwargs)
    if operation not in _OPERATORS:
        return _FUNCTIONS[operation](target, *args)
    # The method alone: Python would go on to the other operand, which would come straight back here.
    method = getattr(type(target), f"__{operation}__", None)
    if method is None and operation == "contains":
        return [args[0] in target]
    if method is None and operation.endswith("item"):
        raise TypeError(f"{type(target).__name__!r} object is not subscriptable")
    answer = method(target, *args) if method else NotImplemented
    return [] if answer is NotImplemented else [answer]


def check_allowed(operation: str, target: Any, args: list[Any], own_modules: Container[str]) -> None:
    """Student code may call the reference's objects, and reach public data of the reference's own classes."""
    is_own = type(target).__module__ in own_modules and not isinstance(target, type)
    if operation in ("get", "set"):
        name = args[0]
        is_generator_method = (
            type(target) is GeneratorType and operation == "get" and name in _GENERATOR_METHODS
        )
        if type(name) is not str or name.startswith("_") or not (is_own or is_generator_method):
            raise AttributeError(f"{type(target).__name__!r} object of a stand-in has no public {name!r}")
    elif not (operation in ("call", "eq", "ne", *_PROTOCOLS) or is_own):
        raise TypeError(f"{type(target).__name__!r} object of a stand-in does not support that")
