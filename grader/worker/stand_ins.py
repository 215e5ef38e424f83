"""Functions that call back out of the worker, so that the reference can do a helper's job from afar."""

from __future__ import annotations

import builtins
import contextlib
import sys
from collections.abc import Callable

from grader.values import overwrite
from grader.worker.channel import Channel
from grader.worker.faults import Missing
from grader.worker.loader import Loader
from grader.worker.objects import Objects
from grader.worker.variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class StandIns:
    def __init__(
        self, channel: Channel, loader: Loader, objects: Objects, variables: Variables, setup: dict[str, Any]
    ) -> None:
        self._channel, self._loader, self._objects, self._variables = channel, loader, objects, variables
        self._variable_names, self._records = list(setup["variables"]), setup["records"]

    def replacing(self, name: str, prefers_lists: bool) -> Callable[[Any], Any]:
        def replace(original: Any) -> Callable[..., Any]:
            code = getattr(original, "__code__", None)
            own_parameters = code.co_varnames[: code.co_argcount] if code else ()

            def stand_in(*args: Any, **kwargs: Any) -> Any:
                # The student's names for the parameters need not be the reference's.
                while len(args) < len(own_parameters) and own_parameters[len(args)] in kwargs:
                    args += (kwargs.pop(own_parameters[len(args)]),)
                return self._call(name, args, kwargs, list if prefers_lists else self._own_tuples())

            return stand_in

        return replace

    def _own_tuples(self) -> Callable[[Any], Any]:
        """The student's code expects the form that their own helper gave, such as a named tuple."""
        members = vars(self._loader.module).items()
        kinds = [
            each
            for key, each in members
            if type(each) is type and issubclass(each, tuple) and key not in self._records
        ]
        by_length = {len(each._fields): each for each in kinds if hasattr(each, "_fields")}
        return lambda items: tuple.__new__(by_length.get(len(items), tuple), items)

    def _own_error(self, names: list[str], message: str) -> BaseException:
        """The reference's exception as the student's class of that name, so that their `except` meets it."""
        known = vars(builtins) | vars(self._loader.module)
        for kind in map(known.get, names):
            if isinstance(kind, type) and issubclass(kind, BaseException):
                try:
                    return kind(message)
                except TypeError:
                    return kind.__new__(kind, message)
        return RuntimeError(message)

    def _call(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], restyle: Callable[[Any], Any]
    ) -> Any:
        to_data, from_data = self._objects.to_data, self._objects.from_data
        variables = {}
        for variable in self._variable_names:
            with contextlib.suppress(Missing):
                variables[variable] = to_data(self._variables.get(variable))
        sent = [to_data(value) for value in args]
        named = {key: to_data(value) for key, value in kwargs.items()}
        self._channel.send(
            {"kind": "stand_in", "name": name, "args": sent, "kwargs": named, "left": variables}
        )
        reply = self._channel.receive()
        sys.stdout.write(reply["printed"])
        if reply["raises"]:
            raise self._own_error(reply["raises"], reply["message"])
        for variable, data in reply["left"].items():
            if variable in variables and data != variables[variable]:
                self._variables.set(variable, from_data(data))
        for value, before, after in zip(args, sent, reply["args"], strict=False):
            if before != after:
                overwrite(value, from_data(after))
        return from_data(reply["value"], restyle)
