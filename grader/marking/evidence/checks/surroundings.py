"""What a test changes around the code: the standard library's names, the environment, chance and files."""

import contextlib
import importlib
import os
import random
import sys
from collections.abc import Iterator
from typing import Any

from grader.protocol.crossing.files import FileWatch

WATCHED = ("builtins", "datetime", "math", "os", "os.path", "random", "secrets", "time")
_OF_SYS = ("stdin", "argv", "exit")
_get_state, _draw = random.getstate, random.random
Patches = dict[tuple[str, str], Any]


class Surroundings:
    """A patch would also reach the grader's own code, so it is taken off while that talks to the worker."""

    def __init__(self) -> None:
        self._modules = {name: vars(importlib.import_module(name)) for name in WATCHED}
        self._real = {name: dict(names) for name, names in self._modules.items()}
        self._modules["sys"], self._real["sys"] = vars(sys), {name: vars(sys)[name] for name in _OF_SYS}
        self._files = FileWatch(os.getcwd())
        self._state: Any = None
        self._environment = dict(os.environ)
        self._variables: dict[str, str] = {}  # Those that a test has set, as the worker has them.
        self._sent: Patches = {}
        self._lifted: list[Patches] = []
        self.has_taken_files = False

    @contextlib.contextmanager
    def unpatched(self, tells: bool = True) -> Iterator[Any]:
        """Gives what the worker has not yet been told, if there is any."""
        self._lifted.append(patches := self._patches())
        self._put({key: self._real[key[0]][key[1]] for key in patches})
        try:
            yield self._news(patches) if tells else None
        finally:
            self._put(self._lifted.pop())

    @contextlib.contextmanager
    def patched(self) -> Iterator[None]:
        """For a callback."""
        self._put(self._lifted[-1])
        try:
            yield
        finally:
            self._put({key: self._real[key[0]][key[1]] for key in self._lifted[-1]})

    @property
    def is_lifted(self) -> bool:
        """Whether the grader is talking to the worker."""
        return bool(self._lifted)

    def take_files(self, changes: dict[str, str | None]) -> None:
        self.has_taken_files |= bool(changes)
        self._files.write(changes)

    def _patches(self) -> Patches:
        return {
            (module, name): now
            for module, names in self._real.items()
            for name, real in names.items()
            if (now := self._modules[module].get(name, real)) is not real and not _is_pytests(name, now)
        }

    def _put(self, values: Patches) -> None:
        for (module, name), value in values.items():
            self._modules[module][name] = value

    def _news(self, patches: Patches) -> Any:
        is_same = patches.keys() == self._sent.keys() and all(
            patches[key] is self._sent[key] for key in patches
        )
        state = None if (now := _get_state()) == self._state else now
        if state:
            _draw()  # So that seeding again in the same way is seen.
            self._state = _get_state()
        self._sent, files = patches, tuple(self._files.changes().items())
        listed = None if is_same else tuple((*key, value) for key, value in patches.items())
        variables = self._changed_variables()
        return None if is_same and not (state or files or variables) else (listed, state, files, variables)

    def _changed_variables(self) -> tuple[tuple[str, str | None], ...]:
        """The grader's own environment stays out of the sandbox."""
        was, environment = self._variables, self._real["os"]["environ"]
        self._variables = now = {
            name: text
            for name, text in environment.items()
            if text != self._environment.get(name) and not name.startswith("PYTEST_")
        }
        return tuple((name, now.get(name)) for name in was | now if was.get(name) != now.get(name))


def is_passed_on(target: Any, name: str) -> bool:
    """Say whether a patch of this attribute of a module or class takes effect on the student's code."""
    if target is sys:
        return name in (*_OF_SYS, "stdout", "stderr")
    return any(target is sys.modules[module] for module in WATCHED)


def _is_pytests(name: str, value: Any) -> bool:
    return name.startswith("_") or type(value).__module__.startswith("_pytest")
