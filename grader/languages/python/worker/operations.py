"""Serve a course's checks: do what they ask of the student's objects, and call back theirs."""

from __future__ import annotations

import _thread
import builtins
import operator
import os
import random
import sys
from collections.abc import Callable
from types import MethodType, new_class

from grader.languages.python.worker import foreign
from grader.languages.python.worker.objects import attribute, describe
from grader.languages.python.worker.own_tests import run_tests
from grader.languages.python.worker.stage import Stage
from grader.protocol.crossing import standard
from grader.protocol.crossing.files import FileWatch
from grader.protocol.crossing.mirrors import SPECIALS, lineage
from grader.protocol.crossing.side import Side
from grader.protocol.pipe import Pipe
from grader.protocol.values import Opaque, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

_FRAMES_PER_CALLBACK = 30
_ON_CLASSES: dict[str, Any] = {"iter": iter, "len": len, "getitem": operator.getitem}


class Operations(Side):
    def __init__(self, stage: Stage, pipe: Pipe, take: Callable[[Message], None]) -> None:
        """`take` serves a request that a check makes while it is being called back."""
        super().__init__(0, 1)
        self._stage, self._pipe, self._take = stage, pipe, take
        self._lock = _thread.RLock()
        self._originals: dict[tuple[str, str], Any] = {}
        self._patches: dict[tuple[str, str], Any] = {}
        self.depth = 0  # Of callbacks.

    def begin(self, shares: bool) -> Any:
        self.reset(shares)
        self._files = FileWatch(self._stage.layout.working_folder)
        return self.to_data(Opaque("module", self.hold(self._stage.loader.module)))

    def perform(self, request: Message, reply: Message) -> None:
        given, names = [request["surroundings"], *request["args"]], request["kwargs"]
        surroundings, *values = self.from_data([*given, *names.values()], request["news"])
        args, kwargs = values[: len(given) - 1], dict(zip(names, values[len(given) - 1 :], strict=True))
        if surroundings:
            self._adopt(*surroundings)
        copies = [*args[1:], *kwargs.values()] if self.shares else []
        before = list(map(foreign.state_of, copies))
        try:
            value = self._patched(getattr(self, "_" + request["operation"]), *args, **kwargs)
            reply["value"] = self.to_data(value)
            if request["operation"] == "call" and not self.shares:
                reply["args"] = list(map(self.to_data, args[1:]))
            elif any(before):
                reply["args"] = [
                    self.to_data(each if foreign.state_of(each) != was else None)
                    for each, was in zip(copies, before, strict=True)
                ]
        except BaseException as error:
            if not isinstance(error, MemoryError):
                reply["value"], reply["is_error"] = self.to_data(error), True
            raise
        finally:
            reply["news"] = self.news()
            if self.shares:
                reply["files"] = self._files.changes()

    def ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        with self._lock:
            self._swap(self._originals)
            sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_PER_CALLBACK)
            try:
                answer = self._call_back(operation, args, kwargs)
                (value,) = self.from_data([answer["value"]], answer["news"])
            finally:
                self._swap(self._patches)
        if answer["is_error"]:
            raise value
        return value

    def attribute(self, mirror: Any, name: str) -> Any:
        """Code may name a special method, as `heapq.merge` does `__next__`."""
        if name in SPECIALS and any(vars(each).get(name) for each in lineage(type(mirror))[:-2]):
            bound = object.__getattribute__(mirror, name)
            return MethodType(lambda own, *args, **named: bound(*args, **named), mirror)
        return super().attribute(mirror, name)

    def _call_back(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Message:
        message = {"kind": "callback", "operation": operation, "args": list(map(self.to_data, args))}
        message["kwargs"] = {name: self.to_data(value) for name, value in kwargs.items()}  # type: ignore[assignment]
        self._pipe.send({**message, "news": self.news(), **self._stage.console.take()})
        return self.awaited("answer")

    def awaited(self, kind: str) -> Message:
        """Before it answers, a check may make requests of its own."""
        self.depth += 1
        try:
            while (answer := self._pipe.receive())["kind"] != kind:
                self._take(answer)
        finally:
            self.depth -= 1
        return answer  # type: ignore[no-any-return]

    # The check's surroundings.

    def _adopt(self, patches: Any, state: Any, files: Any, variables: Any) -> None:
        if patches is not None:
            self._patches = {(module, name): value for module, name, value in patches}
        if state:
            random.setstate(state)
        self._files.write(dict(files))
        for name, text in variables:
            if text is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = text

    def _patched(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """This worker needs the real `open` and the like, so patches hold only while the code runs."""
        outer = self._originals
        modules = {key: __import__(key[0], fromlist=["_"]) for key in self._patches}
        self._originals = {key: getattr(module, key[1], None) for key, module in modules.items()}
        self._swap(self._patches)
        try:
            return work(*args, **kwargs)
        finally:
            self._swap(self._originals)
            self._originals = outer

    def _swap(self, values: dict[tuple[str, str], Any]) -> None:
        for key in self._originals.keys() & values.keys():
            setattr(sys.modules[key[0]], key[1], values[key])

    # The operations.

    def _get(self, owner: Any, name: str) -> Any:
        stage = self._stage
        return stage.variables.get(name) if owner is stage.loader.module else attribute(owner, name)

    def _set(self, owner: Any, name: str, value: Any) -> None:
        if owner is self._stage.loader.module and not self.shares:
            self._stage.variables.set(name, value)
        else:
            setattr(owner, self._spelt(owner, name), value)

    def _delete(self, owner: Any, name: str) -> None:
        delattr(owner, self._spelt(owner, name))

    def _spelt(self, owner: Any, name: str) -> str:
        return (self._stage.loader.spelling(name) if owner is self._stage.loader.module else None) or name

    def _call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    def _describe(self, value: Any) -> Any:
        return describe(value)

    def _dir(self, value: Any) -> Any:
        return dir(value) if self.shares else describe(value)["members"]

    def _raw(self, cls: type, name: str) -> Any:
        return vars(cls).get(name)

    def _member(self, instance: Any, owner: Any, name: str) -> Any:
        bases = lineage(owner) if owner else filter(standard.class_name, lineage(type(instance)))
        member = next(vars(each)[name] for each in bases if name in vars(each))
        return member.__get__(instance, type(instance)) if hasattr(member, "__get__") else member

    def _special(self, instance: Any, owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._member(instance, owner, name)(*args, **kwargs)

    def _apply(self, cls: type, name: str, *args: Any) -> Any:
        return _ON_CLASSES[name](cls, *args)

    def _subclass(self, name: str, bases: tuple[type, ...], members: Any) -> type:
        return new_class(name, bases, exec_body=lambda namespace: namespace.update(members))

    def _import(self, module: Any, name: str) -> Any:
        return builtins.__import__(name)

    def _reload(self, module: Any) -> None:
        module.__loader__.exec_module(module)

    def _run_tests(self, module: Any, name: str, lent: Any) -> tuple[int, str]:
        return run_tests(self._stage, name, lent)

    # How its objects cross.

    def _by_value(self, value: Any) -> Any:
        if self.shares:
            return foreign.as_record(value)
        data = foreign.to_plain(value)
        return None if type(data) is Opaque else data

    def _revive(self, value: Any) -> Any:
        if type(value) is Record and value._kind == ":pickle":  # From the checks, which are trusted.
            import pickle

            return pickle.loads(value.data)
        if type(value) is Record and value._kind == ":module":
            return __import__(value.name, fromlist=["_"])
        return self._stage.objects.revive(value)

    def _bases_and_members(self, cls: type) -> tuple[tuple[type, ...], dict[str, bool]]:
        bases = type.__getattribute__(cls, "__bases__")
        return bases, {name: member is not None for name, member in vars(cls).items() if type(name) is str}
