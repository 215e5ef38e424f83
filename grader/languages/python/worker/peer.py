"""Calls between the student's worker and the reference's. Either may call the other, to any depth.

Each message is one record of effects: what was printed, which variables were rebound, which shared objects
changed, and then a call to make, or the result or error of the last one.
"""

from __future__ import annotations

import builtins
import contextlib
import sys

from grader.languages.python.worker.faults import Missing
from grader.languages.python.worker.loader import Loader
from grader.languages.python.worker.objects import Objects
from grader.languages.python.worker.remote import Remote, RemoteIterator
from grader.languages.python.worker.sharing import Shared
from grader.languages.python.worker.variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Effects = dict[str, Any]


class Peer:
    """One side's end of the line."""

    def __init__(self, loader: Loader, objects: Objects, variables: Variables) -> None:
        self._loader, self._objects, self._variables = loader, objects, variables
        self._shared = Shared(objects, self._handle)
        self._bound: dict[str, Any] = {}  # Each variable's object, as both sides last agreed.
        self._case = 0

    def end_case(self) -> None:
        """No handle outlives its case."""
        self._case += 1
        self._forget()

    def call(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        effects = self._exchange(
            self._pack({"ask": operation, "names": list(kwargs)}, [*args, *kwargs.values()])
        )
        while "ask" in effects:
            effects = self._exchange(self._answer(effects))
        values = self._unpack(effects)
        if "raises" in effects:
            raise self._own_error(effects["raises"], values)
        return values[0]

    def _exchange(self, effects: Effects) -> Effects:
        raise NotImplementedError

    def _perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _printed(self) -> str:
        """Output that belongs on the other side's screen."""
        return ""

    def _restyle(self, items: tuple[Any, ...]) -> Any:
        return items

    def _answer(self, effects: Effects) -> Effects:
        try:
            values = self._unpack(effects)
            split = len(values) - len(effects["names"])
            kwargs = dict(zip(effects["names"], values[split:], strict=True))
            result = self._perform(effects["ask"], values[:split], kwargs)
        except BaseException as error:
            return self._pack({"raises": [base.__name__ for base in type(error).__mro__]}, list(error.args))
        return self._pack({}, [result])

    def _pack(self, effects: Effects, values: list[Any]) -> Effects:
        rebound = {}
        for name in self._variables.names:
            with contextlib.suppress(Missing):
                if (value := self._variables.get(name)) is not self._bound.get(name, self):
                    rebound[name] = self._bound[name] = value
        effects |= {"rebound": list(rebound), "printed": self._printed()}
        return effects | self._shared.send([*rebound.values(), *values])

    def _unpack(self, effects: Effects) -> list[Any]:
        values = self._shared.receive(effects, self._restyle)
        for name, value in zip(effects["rebound"], values, strict=False):
            if name in self._variables.names:
                self._variables.set(name, value)
                self._bound[name] = self._variables.get(name)
        if effects["printed"]:
            sys.stdout.write(effects["printed"])
        if effects.get("settled"):
            self._forget()
        return values[len(effects["rebound"]) :]

    def _forget(self) -> None:
        self._shared.clear()
        self._bound = {}

    def _handle(self, is_iterator: bool) -> Remote:
        case = self._case

        def forward(operation: str, /, *args: Any, **kwargs: Any) -> Any:
            if case != self._case:
                raise RuntimeError("this came from a stand-in in an earlier case, and is no longer there")
            return self.call(operation, *args, **kwargs)

        return (RemoteIterator if is_iterator else Remote)(forward)

    def _own_error(self, names: list[str], args: list[Any]) -> BaseException:
        """The exception as this side's class of that name, so that its `except` meets it."""
        known = vars(builtins) | vars(self._loader.module)
        for kind in map(known.get, names):
            if isinstance(kind, type) and issubclass(kind, BaseException):
                try:
                    return kind(*args)
                except TypeError:
                    return kind.__new__(kind, *args)
        return RuntimeError(*args)
