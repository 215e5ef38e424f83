"""A module in the sandbox, as pytest checks see it. Data is copied out; other objects stay there."""

import builtins
import sys
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from grader.languages.registry import PYTHON
from grader.oracle.reference import describe_fault
from grader.oracle.stand_in import StandIn
from grader.protocol.limits import MAX_ITEMS
from grader.protocol.replies import Fault, Screen, StandInCall, Value, WantsInput
from grader.protocol.requests import (
    CallObject,
    Describe,
    GetAttribute,
    Load,
    Plan,
    Request,
    SetAttribute,
    Typed,
)
from grader.protocol.values import Opaque, decode, encode, overwrite
from grader.reports.drawing import Notation
from grader.sandbox.runner import Runner
from grader.sandbox.worker import Ended

MAX_TYPED_LINES = 10_000
_REMEMBERED_CALLS = 4


class StudentError(BaseException):
    """An exception in the sandbox also inherits from the built-in exception that it was."""

    link: "Link"
    fault: Fault
    call: str


class Stopped(StudentError):
    """The code hung, exited or crashed."""


class Link:
    def __init__(self, runner: Runner, plan: Plan, stand_in: StandIn | None) -> None:
        self._runner, self._plan, self._stand_in = runner, plan, stand_in
        self.notation: Notation = runner.language
        self._stopped: Stopped | None = None
        self._seed = 0
        self._is_loaded = False
        self.uses = 0  # How often the module has been asked for more than loading.
        self.keyboard: Callable[[str], str | None] | None = None
        self.screen = ""
        self.last_call = ""
        self.history: deque[str] = deque(maxlen=_REMEMBERED_CALLS)

    def load(self, seed: int | None = None) -> "Proxy":
        self._seed = self._seed if seed is None else seed
        self.forgive()
        self.history.clear()
        self._is_loaded = False
        self._runner.close()
        if self._stand_in:
            self._stand_in.end_case()
        self.request("loading the file", Load(self._plan, self._seed))
        self._is_loaded = True
        return Proxy(self, Opaque("module", 0), "")

    def loaded_module(self) -> "Proxy":
        self.raise_if_stopped()
        return Proxy(self, Opaque("module", 0), "") if self._is_loaded else self.load()

    def forgive(self) -> None:
        self._stopped = None

    def raise_if_stopped(self) -> None:
        if self._stopped:
            raise self._stopped

    def request(self, call: str, request: Request) -> Value:
        self.raise_if_stopped()
        self._typed, self._last_typed = 0, ""
        self.uses += not isinstance(request, Load)
        if self._stand_in:
            self._stand_in.renew()
        outcome = self._runner.ask(request, Value, self._plan.seconds, self._respond)
        self._show(outcome)
        if outcome.fault:
            raise self._error(outcome.fault, "\n".join([*self.history, call + self._last_typed]))
        return outcome

    def to_data(self, value: Any) -> Any:
        def convert(item: Any) -> Any:
            is_ours = isinstance(item, Proxy) and item._link is self
            return item._remote if is_ours else PYTHON.to_plain(item)

        return encode(value, convert)

    def from_data(self, data: Any, label: str) -> Any:
        return decode(data, lambda item: Proxy(self, item, label) if isinstance(item, Opaque) else item)

    def _show(self, message: Screen) -> None:
        sys.stdout.write(message.printed)
        if self.keyboard:
            self.screen += message.printed if message.screen is None else message.screen

    def _respond(self, message: StandInCall | WantsInput) -> Request:
        if isinstance(message, StandInCall):
            if not self._stand_in:
                raise Ended("garbled")
            return self._stand_in.respond(message)
        self._show(message)
        self._typed += 1
        if self._stand_in:
            self._stand_in.renew()
        line = self.keyboard(self.screen) if self.keyboard and self._typed <= MAX_TYPED_LINES else None
        self._last_typed = self._last_typed if line is None else f", having been typed {line!r}"
        return Typed(line)

    def _error(self, fault: Fault, call: str) -> StudentError:
        error: StudentError
        if fault.kind in ("exception", "signature", "missing", "syntax"):
            known = (getattr(builtins, name, None) for name in fault.types if "Unicode" not in name)
            usable = (each for each in known if isinstance(each, type) and issubclass(each, Exception))
            base = next((each for each in usable if "Group" not in each.__name__), Exception)
            error = type(base.__name__, (base, StudentError), {})(describe_fault(fault))
        else:
            error = self._stopped = Stopped(describe_fault(fault))
            self._is_loaded = False
        error.link, error.fault, error.call = self, fault, call
        return error


class Proxy:
    """Getting, setting and calling pass through. Two proxies are equal only if they are one object."""

    __slots__ = ("_label", "_link", "_remote")
    _link: Link
    _remote: Opaque
    _label: str

    def __init__(self, link: Link, remote: Opaque, label: str) -> None:
        for name, value in (("_link", link), ("_remote", remote), ("_label", label)):
            object.__setattr__(self, name, value)

    def __getattr__(self, name: str) -> Any:
        label = f"{self._label}.{self._link.notation.reworded(name)}".removeprefix(".")
        if name.startswith("_") and self._link._stopped:  # pytest probes values as it words a failure.
            raise AttributeError(name)
        reply = self._link.request(label, GetAttribute(encode(self._remote), name))
        self._link.last_call = self._link.last_call if name.startswith("_") else label
        return self._link.from_data(reply.value, label)

    def __setattr__(self, name: str, value: Any) -> None:
        data = self._link.to_data(value)
        self._link.request(f"{self._label}.{name} = ...", SetAttribute(encode(self._remote), name, data))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        link = self._link
        sent = [link.to_data(arg) for arg in args]
        named = {name: link.to_data(value) for name, value in kwargs.items()}
        shown = [link.notation.literal(arg) for arg in args] + [
            f"{name}={link.notation.literal(value)}" for name, value in kwargs.items()
        ]
        label = link.last_call = link.notation.call("", self._label, shown, self._remote.kind == "class")
        try:
            reply = link.request(label, CallObject(encode(self._remote), sent, named))
        finally:
            if "." in self._label:  # An object's state depends on what was done to it.
                link.history.append(label)
        for arg, before, after in zip(args, sent, reply.args, strict=False):
            if before != after and not isinstance(arg, Proxy):
                overwrite(arg, link.from_data(after, label))
        return link.from_data(reply.value, label)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Proxy)
            and other._link is self._link
            and other._remote.handle == self._remote.handle
        )

    def __hash__(self) -> int:
        return hash(repr(self._remote.handle))

    def __repr__(self) -> str:
        return repr(self._remote)

    def __bool__(self) -> bool:
        try:
            return bool(self.__getattr__("__bool__")())
        except AttributeError:
            return True

    def __dir__(self) -> list[str]:
        return self._describe()["members"]  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return self.__getattr__("__len__")()  # type: ignore[no-any-return]

    def __getitem__(self, key: Any) -> Any:
        return self.__getattr__("__getitem__")(key)

    def __iter__(self) -> Iterator[Any]:
        step = self.__getattr__("__iter__")().__getattr__("__next__")
        for _ in range(MAX_ITEMS):
            try:
                yield step()
            except StopIteration:
                return
        raise AssertionError(f"{self._label} yields items without end.")

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, Proxy) and self in instance._describe()["bases"]

    def __subclasscheck__(self, subclass: object) -> bool:
        return subclass == self or self.__instancecheck__(subclass)

    def _describe(self) -> dict[str, Any]:
        reply = self._link.request(self._label, Describe(encode(self._remote)))
        return self._link.from_data(reply.value, self._label)  # type: ignore[no-any-return]
