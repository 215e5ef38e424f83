"""What `import life` gives a test file that takes none of our fixtures: the student's module."""

import ast
import contextlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.marking.evidence.checks.proxy import Link, Proxy, StudentError
from grader.text import decode_text

FIXTURES = {"submission", "reference", "rng"}
_PROTOCOL_METHODS = ("__bool__", "__len__", "__getitem__", "__iter__")


@cache
def takes_our_fixtures(path: Path) -> bool:
    """A fixture of the file's own, a parameter of its own or a plain helper's argument is none of ours."""
    try:
        nodes = list(ast.walk(ast.parse(decode_text(path.read_bytes()))))
    except (OSError, SyntaxError, ValueError):
        return True  # pytest will say what is wrong with it.
    functions = [node for node in nodes if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    taken = set()
    for function in functions:
        decorators = " ".join(map(ast.unparse, function.decorator_list))
        if function.name.startswith("test") or "fixture" in decorators:
            names = (arg.arg for arg in (*function.args.args, *function.args.kwonlyargs))
            taken |= {name for name in names if "parametrize" not in decorators or name == "submission"}
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (
            "usefixtures",
            "getfixturevalue",
        ):
            taken |= {str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)}
    return bool(taken & (FIXTURES - {function.name for function in functions}))


class StudentModule(ModuleType):
    """As under plain pytest, it is loaded once for all of the file's tests, unless one of them ends it."""

    __slots__ = ("_link",)
    _link: Link

    def __init__(self, name: str, link: Link) -> None:
        super().__init__(name)
        ModuleType.__setattr__(self, "_link", link)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        try:
            if name == "__all__":
                return dir(self._link.loaded_module())
            value = getattr(self._link.loaded_module(), name)
        except StudentError:
            if name == "__all__":
                raise
            return _Imported(self._link, name)  # It fails again in the tests that use it, and only in those.
        return _Imported(self._link, name) if isinstance(value, Proxy) else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__"):
            ModuleType.__setattr__(self, name, value)
        else:
            setattr(self._link.loaded_module(), name, value)

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        displaced = sys.modules.get(self.__name__)
        sys.modules[self.__name__] = self
        try:
            yield
        finally:
            sys.modules.pop(self.__name__, None)
            if displaced:
                sys.modules[self.__name__] = displaced


class _Imported(Proxy):
    """Looked up at each use, as the module is loaded again after a crash."""

    __slots__ = ()

    def __init__(self, link: Link, name: str) -> None:
        object.__setattr__(self, "_link", link)
        object.__setattr__(self, "_label", name)

    def __getattr__(self, name: str) -> Any:
        if name == "_remote":
            return getattr(self._link.loaded_module(), self._label)._remote
        if name.startswith("_") and name not in _PROTOCOL_METHODS:  # pytest probes all that a file holds.
            raise AttributeError(name)
        return getattr(getattr(self._link.loaded_module(), self._label), name)

    def __repr__(self) -> str:
        return self._label
