"""Serve the protocol of docs/architecture.md for one program."""

from __future__ import annotations

import builtins
import contextlib
import random
import sys
import warnings
from collections.abc import Callable
from functools import partial
from types import CodeType, FrameType

from grader.values import Unsendable, decode
from grader.worker.channel import EXIT_CHANNEL_CLOSED, Channel, leave
from grader.worker.clock import Clock, cpu_time
from grader.worker.console import Console
from grader.worker.faults import describe_error, stack
from grader.worker.folder import Folder
from grader.worker.loader import Loader
from grader.worker.objects import Objects, attribute, describe, method, plain_class
from grader.worker.outline import outline, trial_lines
from grader.worker.stand_ins import StandIns
from grader.worker.variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

_RECURSION_LIMIT = 1050  # Python's usual 1000, above the worker's own frames.
_SLOW_STATEMENT_SECONDS = 0.03
_seed_random = random.seed


class Session:
    """Created before the process is confined; student code arrives only afterwards, in `serve`."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._console = Console(lambda why: self._stop(why, sys._getframe()))
        self._clock = Clock(self._stop)
        self._plan: Message = {}

    def serve(self, scratch: str, packages: dict[str, str]) -> None:
        self._setup = setup = self._channel.receive() | {"scratch": scratch, "packages": packages}
        self._loader = Loader(setup)
        self._folder = Folder(scratch, setup["files"])
        self._variables = Variables(self._loader)
        self._objects = Objects(setup["records"], self._variables.get)
        self._stand_ins = StandIns(self._channel, self._loader, self._objects, self._variables, setup)
        warnings.simplefilter("ignore")
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        self._builtins = dict(vars(builtins))
        sys.argv = [setup["main"]]
        while True:
            request = self._channel.receive()
            self._plan = request.get("plan", self._plan)
            if request["op"] == "cases":
                for case in request["cases"]:
                    self._reply(self._run_case, case)
            else:
                self._reply(getattr(self, "_do_" + request["op"]), request)

    def _reply(self, work: Callable[[Message, Message], None], request: Message) -> None:
        reply: Message = {"kind": "reply"}
        started = cpu_time()
        self._clock.start(self._plan["seconds"])
        self._attempt(work, request, reply)
        reply["cpu"] = cpu_time() - started
        try:
            self._channel.send(reply)
        except Unsendable as error:
            self._channel.send({"kind": "reply", "fault": describe_error(error, ())})

    def _attempt(self, work: Callable[[Message, Message], None], request: Message, reply: Message) -> None:
        try:
            work(request, reply)
        except BaseException as error:
            sys.setrecursionlimit(_RECURSION_LIMIT)
            reply["fault"] = describe_error(error, self._loader.sources)
        try:
            reply.update(self._console.take(self._plan["prints"]) | reply)
        except OSError:
            leave(EXIT_CHANNEL_CLOSED)

    def _stop(self, why: str, frame: FrameType | None) -> None:
        """End the process: an exception could be swallowed by a bare `except`."""
        try:
            sys.setrecursionlimit(sys.getrecursionlimit() + 100)
            fault = {"kind": why, "frames": stack(frame, self._loader.sources)}
            self._channel.send({"kind": "stopped", "fault": fault, **self._console.take(in_full=False)})
        finally:
            leave(0)

    def _load(self, case: Message, as_program: bool = False) -> None:
        vars(builtins).update(self._builtins)
        sys.setrecursionlimit(_RECURSION_LIMIT)
        self._folder.restore()
        self._objects.release()
        self._variables.forget()
        self._console.connect()
        self._console.begin(case.get("input") if as_program else None, as_program)
        _seed_random(case.get("seed", 0))
        self._loader.load(self._overrides(), as_program)
        if as_program:
            return
        given = case.get("set", {})
        for name, data in self._setup["variables"].items():
            if name not in given:
                self._variables.reset(name, self._objects.from_data(data))
        for name, data in given.items():
            self._variables.set(name, self._objects.from_data(data))
        if self._plan["mistake"]:
            self._make_mistake(*self._plan["mistake"])

    def _overrides(self) -> dict[str, Callable[[Any], Any]]:
        overrides: dict[str, Callable[[Any], Any]] = {}
        for name in self._plan["stand_ins"]:
            if name in self._setup["records"]:
                overrides[name] = partial(plain_class, name, self._setup["records"][name])
            else:
                overrides[name] = self._stand_ins.replacing(name, self._plan["lists"])
        for name, expression in self._plan["replace"].items():
            overrides[name] = _always(eval(expression, {}))
        return overrides

    def _make_mistake(self, module: str, function: str) -> None:
        version = partial(getattr(__import__(module), function), self._loader.module)
        name = self._plan["name"]
        if name and callable(original := self._variables.get(name)) and not isinstance(original, type):
            self._variables.set(name, version)
        else:
            version()  # With no function to replace, a mistake alters the module.

    def _run_case(self, case: Message, reply: Message) -> None:
        if self._plan["form"] == "program":
            with contextlib.suppress(SystemExit):
                self._load(case, as_program=True)
            _wait_for_threads()
            return
        self._load(case)
        self._observe(case, reply)
        if self._plan["twice"]:
            again: Message = {"kind": "reply"}
            reply.update(self._console.take(in_full=False))
            self._attempt(self._observe, case, again)
            if "fault" in again or again["value"] != reply["value"]:
                reply["again"] = again
        if "again" in reply or self._plan["serving"]:
            reply["drew"] = random.random() != random.Random(case.get("seed", 0)).random()

    def _observe(self, case: Message, reply: Message) -> None:
        plan, objects = self._plan, self._objects
        self._console.begin(case.get("input"), plan["prints"])
        if plan["form"] == "variable":
            self._loader.raise_if_unmade(plan["name"])
        value = self._variables.get(plan["name"])
        if plan["form"] != "variable":
            args = [objects.from_data(data) for data in case.get("args", ())]
            kwargs = {name: objects.from_data(data) for name, data in case.get("kwargs", {}).items()}
            function = value
            self._clock.restart()
            for _ in range(case.get("times", 1)):
                value = function(*args, **kwargs)
            if plan["args"]:
                reply["args"] = [objects.to_data(arg) for arg in args]
        if plan["methods"]:
            instance, value = value, []
            for name, *given in case.get("calls", ()):
                args = [objects.from_data(data) for data in given]
                value.append(self._call_method(instance, name, args))
                if plan["args"]:
                    reply["args"] += map(objects.to_data, args)
        reply["value"] = objects.to_data(value) if plan["returns"] else None
        if plan["watch"]:
            reply["left"] = {name: objects.to_data(self._variables.get(name)) for name in plan["watch"]}

    def _call_method(self, instance: Any, name: str, args: list[Any]) -> Any:
        form = self._plan["methods"][name]
        try:
            value = attribute(instance, name) if form == "variable" else method(instance, name)(*args)
        except Exception as error:
            for base in type(error).__mro__:
                if base.__name__ in self._plan["raises"]:
                    return {"raises": base.__name__}
            raise
        # A snapshot, since a later call may change what this one returned.
        return None if form == "procedure" else decode(self._objects.to_data(value))

    def _do_survey(self, request: Message, reply: Message) -> None:
        """Load once, announcing each statement, so that one which ends the process is known."""
        self._loader.run_step = self._survey_step
        files = self._loader.sources
        try:
            self._load({})
        finally:
            self._loader.run_step = None
        reply["skipped"] = [(path, line, describe_error(e, files)) for path, line, e in self._loader.skipped]
        for error in self._loader.syntax_errors():
            reply["skipped"].append((error.filename, error.lineno, describe_error(error, files)))

    def _survey_step(self, code: CodeType, namespace: dict[str, Any], line: int) -> None:
        place = (code.co_filename, line)
        self._channel.send({"kind": "at", "at": place})
        before, started = list(map(id, namespace.values())), cpu_time()
        exec(code, namespace)
        # A slow print(...) that binds nothing is a demonstration, not worth a wait in every case.
        is_slow = cpu_time() - started > _SLOW_STATEMENT_SECONDS
        if code.co_names[:1] == ("print",) and is_slow and before == list(map(id, namespace.values())):
            self._loader.skip.add(place)

    def _do_outline(self, request: Message, reply: Message) -> None:
        reply["outline"] = {}
        for path in self._loader.sources:
            is_main = path == self._loader.main_path
            module = self._setup["name"] if is_main else path.removesuffix(".py").replace("/", ".")
            reply["outline"] |= outline(module, self._loader.compiled(path).source)
        main = self._loader.compiled(self._loader.main_path).source
        reply["trials"] = trial_lines(main, self._setup["callables"], self._setup["procedures"])

    def _do_load(self, request: Message, reply: Message) -> None:
        self._load(request)
        self._console.begin()
        reply["value"] = self._objects.to_handles(self._loader.module)

    def _do_seed(self, request: Message, reply: Message) -> None:
        _seed_random(request["seed"])

    def _do_read(self, request: Message, reply: Message) -> None:
        with open(request["name"], encoding="utf-8-sig", errors="backslashreplace") as file:
            reply["value"] = file.read()

    def _do_get(self, request: Message, reply: Message) -> None:
        self._console.begin()
        owner, name = self._objects.from_data(request["target"]), request["name"]
        value = self._variables.get(name) if owner is self._loader.module else attribute(owner, name)
        reply["value"] = self._objects.to_handles(value)

    def _do_set(self, request: Message, reply: Message) -> None:
        owner, value = (self._objects.from_data(request[key]) for key in ("target", "value"))
        if owner is self._loader.module:
            self._variables.set(request["name"], value)
        else:
            setattr(owner, request["name"], value)

    def _do_call(self, request: Message, reply: Message) -> None:
        objects = self._objects
        args = [objects.from_data(data) for data in request["args"]]
        kwargs = {name: objects.from_data(data) for name, data in request["kwargs"].items()}
        self._console.begin(ask=self._ask)
        reply["value"] = objects.to_handles(objects.from_data(request["target"])(*args, **kwargs))
        reply["args"] = [objects.to_handles(arg) for arg in args]

    def _do_describe(self, request: Message, reply: Message) -> None:
        reply["value"] = self._objects.to_handles(describe(self._objects.from_data(request["target"])))

    def _ask(self) -> str | None:
        self._channel.send({"kind": "input", **self._console.take()})
        line: str | None = self._channel.receive()
        self._clock.restart()
        return line


def _wait_for_threads() -> None:
    """As Python does at the end of a program."""
    if threading := sys.modules.get("threading"):
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()


def _always(replacement: Any) -> Callable[[Any], Any]:
    return lambda original: replacement
