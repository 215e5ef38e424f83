"""Decide which of a check's objects the student's code may use, and how far.

What the course defines is lent, and so are mocks, iterators and text in memory. All else goes as a copy.
Nothing that is lent leads on to the tests' source, to pytest, or to a mock's record of its calls.
"""

import inspect
import io
import pickle
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, SimpleNamespace, TracebackType
from typing import Any, NoReturn
from unittest import mock

from grader.errors import GraderError
from grader.languages.python.worker import arrays
from grader.protocol.crossing import containers, standard
from grader.protocol.crossing.containers import Kind
from grader.protocol.crossing.mirrors import is_mirror, lineage
from grader.protocol.crossing.paths import Replacement
from grader.protocol.crossing.policy import GuardedPolicy, Policy
from grader.protocol.limits import MAX_ITEMS
from grader.protocol.values import Opaque, Record, simplify

_NAMES = ("__name__", "__qualname__")
_METADATA = (*_NAMES, "__module__", "__doc__", "__isabstractmethod__")
_OPEN = (io.StringIO, io.BytesIO, SimpleNamespace)  # Every public attribute is harmless.
_CALLED_BACK = (partial, property, staticmethod, classmethod, Iterator, BaseException, mock.NonCallableMock)
_GENERATOR_METHODS = ("send", "throw", "close")


class Lending(GuardedPolicy):
    owner = "test"

    def __init__(self, folder: str, relays: bool = False) -> None:
        """With `relays`, the public parts of another worker's objects are lent too."""
        self.folder, self.relays = folder, relays
        self.obstacle = ""  # This last failed to cross, and the test may have failed because of it.
        self.is_blind = False  # The test could not see what it looked for, so even its passing means nothing.
        self.gives_lists = False  # If so, an array, a deque or a range arrives as a list.
        self.copied_paths: list[str] = []  # The code may open these, which a pickle would hide.
        self._arrays = arrays.SharedArray(self.as_copy)

    def note_blind_spot(self, obstacle: str) -> None:
        self.obstacle, self.is_blind = obstacle, True

    def refuse(self, reason: str) -> NoReturn:
        """Stop what a test is doing. It may catch the error, so the reason is noted too."""
        self.note_blind_spot(reason)
        raise PermissionError(reason)

    def kind_of(self, value: Any) -> Kind | None:
        return self._arrays if arrays.is_array_or_table(value) else super().kind_of(value)

    def kind_named(self, name: str) -> Kind:
        if name == self._arrays.name:
            return self._arrays
        return super().kind_named("list" if self.gives_lists and name == "deque" else name)

    def restyle(self, contents: Any) -> Any:
        if self.gives_lists and type(contents) is list:
            return [
                list(item) if type(item) is range and len(item) <= MAX_ITEMS else item for item in contents
            ]
        return contents

    def revive(self, value: Any) -> Any:
        if type(value) is not Record:
            return value
        return value.items if self.gives_lists and value._kind == ":array" else arrays.from_record(value)

    def as_copy(self, value: Any) -> Any:
        """Return None if the value is lent. So is a class that the worker needs to mirror an object."""
        if is_mirror(value):  # It belongs to another worker, or to an earlier load.
            return None if self.relays else simplify(value)  # A named tuple, say, goes as its data.
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in sys.stdlib_module_names:
            return Record(":module", name=value.__name__)
        if isinstance(value, TracebackType):  # `with` passes one to `__exit__`. Its frames stay here.
            return Record(":pickle", data=pickle.dumps(None))
        if standard.as_record(value) or (type(value) is not Replacement and self._is_lent(value)):
            return None
        if isinstance(value, PurePath):
            self.copied_paths.append(str(value))
        try:
            return Record(":pickle", data=pickle.dumps(value))
        except Exception:
            self.obstacle = f"a {type(value).__name__} object cannot be given to the student's code"
            raise TypeError(self.obstacle) from None

    def may_construct(self, cls: type) -> bool:
        return is_mirror(cls) or self.is_ours(cls)

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """The code may also list an object's public names, and read its name and docstring."""
        target = args[0]
        if operation == "dir":
            return [name for name in dir(target) if self.is_public(target, name)]
        if operation == "get" and args[1] == "__dict__" and self._has_data(target):
            return {key: item for key, item in vars(target).items() if self.is_public(target, key)}
        if operation == "get" and args[1] in (_NAMES if is_mirror(target) else _METADATA):
            return getattr(target, args[1])
        return super().perform(operation, args, kwargs)

    def note_refusal(self, operation: str, target: Any, name: str) -> None:
        would_work = operation != "get" or inspect.getattr_static(target, name, self) is not self
        if would_work and not name.startswith("__"):
            self.obstacle = f"the student's code may not reach .{name} of the test's {type(target).__name__}"

    def _has_data(self, target: Any) -> bool:
        is_own = self.is_ours(type(target)) or isinstance(target, (SimpleNamespace, FunctionType))
        return is_own and hasattr(target, "__dict__") and not (is_mirror(target) or isinstance(target, type))

    def is_public(self, target: Any, name: str) -> bool:
        if name.startswith("_"):
            return False
        if isinstance(target, mock.NonCallableMock):
            return not (hasattr(mock.AsyncMock, name) or name.startswith(("assert", "mock_", "method_calls")))
        if is_mirror(target) or isinstance(target, _OPEN):
            return True
        cls = target if isinstance(target, type) else type(target)
        if self.is_ours(cls):
            from_libraries = (
                base for base in lineage(cls) if not self.is_ours(base) and not standard.class_name(base)
            )
            return not any(name in vars(base) for base in from_libraries)
        if isinstance(target, FunctionType):
            return "mock" not in vars(target)  # With `autospec`, a function holds a mock's record of calls.
        return name in _GENERATOR_METHODS and isinstance(target, Iterator)

    def _is_lent(self, value: Any) -> bool:
        if isinstance(value, MethodType):
            return self.is_ours(value.__func__) or self.is_public(value.__self__, value.__name__)
        if isinstance(value, BuiltinMethodType):
            owner = value.__self__
            return bool(containers.kind_of_base(owner)) or isinstance(owner, (*_OPEN, Iterator))
        if isinstance(value, (type, FunctionType)):
            return self.is_ours(value) or (isinstance(value, type) and self._is_only_mirrored(value))
        return isinstance(value, (*_OPEN, *_CALLED_BACK)) or self.is_ours(type(value))

    def _is_only_mirrored(self, cls: type) -> bool:
        return issubclass(cls, (*_OPEN, *_CALLED_BACK, FunctionType, MethodType, BuiltinMethodType))

    def is_ours(self, value: Any) -> bool:
        """Say whether the course defines this function or class."""
        if isinstance(value, FunctionType):
            is_wrapper = "<locals>" in value.__qualname__ or {"__wrapped__", "mock"} & vars(value).keys()
            return bool(is_wrapper) or value.__code__.co_filename.startswith((self.folder, "<doctest "))
        module = sys.modules.get(getattr(value, "__module__", ""))
        return module is None or str(vars(module).get("__file__", "")).startswith(self.folder)


class DataOnly(Policy):
    """A worker that makes no mirrors, such as Java's, can be given only data and its own objects."""

    def __init__(self, language: str) -> None:
        self._language = language

    def as_copy(self, value: Any) -> Any:
        if type(data := arrays.to_plain(value)) is not Opaque or is_mirror(value):
            return data
        if not standard.as_record(value):
            raise GraderError(f"a check cannot give its functions or objects to {self._language}")
        return None
