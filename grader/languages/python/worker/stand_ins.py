"""The student's side of a stand-in: functions that call out, so that the reference does a helper's job."""

from __future__ import annotations

import _thread
import builtins
import sys
from collections.abc import Callable

from grader.languages.python.worker.console import Console
from grader.languages.python.worker.loader import Loader
from grader.languages.python.worker.objects import Objects
from grader.languages.python.worker.peer import Peer
from grader.languages.python.worker.remote import perform
from grader.languages.python.worker.variables import Variables
from grader.protocol.pipe import Pipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from grader.languages.python.worker.peer import Effects

_REMEMBERED_CHARACTERS = 500_000


class StandIns(Peer):
    def __init__(
        self,
        loader: Loader,
        objects: Objects,
        variables: Variables,
        pipe: Pipe,
        console: Console,
        prefers_lists: bool,
    ) -> None:
        super().__init__(loader, objects, variables)
        self._pipe, self._console = pipe, console
        self._prefers_lists = prefers_lists
        self._turn = _thread.RLock()
        self._name = ""
        self._is_settled = True
        self._answers: dict[str, Effects] = {}  # Saves a trip when a call is made again just as before.
        self._room = _REMEMBERED_CHARACTERS

    def replacing(self, name: str) -> Callable[[Any], Any]:
        def replace(original: Any) -> Callable[..., Any]:
            code = getattr(original, "__code__", None)
            own_parameters = code.co_varnames[: code.co_argcount] if code else ()

            def stand_in(*args: Any, **kwargs: Any) -> Any:
                # The student's names for the parameters need not be the reference's.
                while len(args) < len(own_parameters) and own_parameters[len(args)] in kwargs:
                    args += (kwargs.pop(own_parameters[len(args)]),)
                with self._turn:
                    self._name = name
                    return self.call("stand_in", *args, **kwargs)

            for helper in ("cache_clear", "cache_info"):  # Of a function that the student has cached.
                if hasattr(original, helper):
                    setattr(stand_in, helper, getattr(original, helper))
            return stand_in

        return replace

    def call(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        with self._turn:  # Threads share one line to the grader.
            return super().call(operation, *args, **kwargs)

    def _exchange(self, effects: Effects) -> Effects:
        name, self._name = self._name, ""
        question = repr((name, effects)) if self._is_settled else ""
        if not (reply := self._answers.get(question)):
            self._pipe.send({"kind": "stand_in", "name": name, "effects": effects})
            reply = self._pipe.receive()["effects"]
            if question and reply.get("repeats") and len(question) < self._room:
                self._answers[question] = reply
                self._room -= len(question) + len(repr(reply))
        self._is_settled = "settled" in reply
        return reply

    def _perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "stdin":
            return sys.stdin
        if operation != "input":
            return perform(operation, args[0], args[1:], kwargs)
        prompt, place, is_pause = args
        if getattr(builtins.input, "__self__", None) is not self._console:
            return input(prompt)
        return self._console.read_line(prompt, place, lambda: bool(is_pause))

    def _restyle(self, items: tuple[Any, ...]) -> Any:
        """The student's code expects the form that their own helper gave: a list, or a named tuple."""
        if self._prefers_lists:
            return list(items)
        for name, kind in reversed(vars(self._loader.module).items()):
            is_named_tuple = type(kind) is type and issubclass(kind, tuple) and hasattr(kind, "_fields")
            if is_named_tuple and len(kind._fields) == len(items) and not self._objects.is_record(name):
                return tuple.__new__(kind, items)
        return items
