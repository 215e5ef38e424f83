"""Give a test the student's module, however it asks: by `import`, by a path, by `runpy` or by `exec`.

The file always runs in the worker. The test gets a module whose attributes are read and set there.
"""

import builtins
import dis
import importlib
import marshal
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from grader.course.suite_layout import Packages, is_usual_place
from grader.marking.evidence.checks.job import CheckJob
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.checks.student_files import StudentFiles
from grader.marking.evidence.checks.surroundings import Surroundings
from grader.protocol.crossing.mirrors import SPECIALS, is_mirror, side_of
from grader.protocol.crossing.paths import replace_function

_FORWARDED = ("__doc__", "__version__", "__author__", "__annotations__")
_NO_SOURCE = "a test can read the student's source only if that is Python"
_MAY_BE_OURS = "a test that has read the course's own code can run only whole files, and no edited text"


class StudentModules:
    """This is an import hook. As in Python, a module runs again only if it is reloaded or forgotten."""

    def __init__(
        self,
        link: Link,
        lending: Lending,
        surroundings: Surroundings,
        files: StudentFiles | None,
        modules: list[str],
        job: CheckJob,
    ) -> None:
        """The first of `modules` is the main one."""
        self._link, self._lending, self._surroundings, self._files = link, lending, surroundings, files
        self._main, self._modules, self._control = modules[0], modules, job.control
        self._is_importable = job.is_importable
        self._expected = job.control.names if job.control else None  # It is None for the reference.
        self._packages: set[str] = set()
        self._mirrors: dict[str, Any] = {}  # Each module has the mirror of its latest run.
        self._executed_names: list[str] = []  # `exec` has put these among a test's own globals.
        self.has_run_again = False
        self.has_read_course_code = False
        self.is_script = False  # Importing the file did its work, and did not only define things.
        self.absent: dict[str, BaseException] = {}  # A test file imported these, and the code lacks them.
        self.absence_met: BaseException | None = None  # The running test has used such a name.

    def answer_imports(self, packages: Packages) -> None:
        """Answer `import` for the rest of this process."""
        for name in self._modules:
            sys.modules.pop(name, None)
        self._packages = packages.names
        sys.meta_path[:] = [self, *sys.meta_path, packages]

    def answer_paths(self, locate: Callable[[str], str]) -> None:
        """Answer `runpy`, `inspect` and a loader of a path for the rest of this process."""
        self._locate = locate
        replace_function("inspect", "getsourcelines", self._source_lines)
        if not self._files:
            return
        replace_function("inspect", "getfile", self._file_of)
        replace_function("runpy", "run_path", self._run_path)
        replace_function("runpy", "run_module", self._run_module)

        def exec_module(
            loader: Any, module: ModuleType, original: Any = SourceFileLoader.exec_module
        ) -> None:
            if code := self._code_at(loader.path):
                title = os.path.basename(loader.path).rpartition(".")[0]
                _forward(module, self, title, self._run(code, module.__name__, _preset(module)))
            else:
                original(loader, module)

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, title = name.rpartition(".")
        if title not in self._modules or (package and package not in self._packages):
            return None
        if package and PathFinder.find_spec(name, path):  # A library or the course has its own.
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if self._files:
            spec.origin, spec.has_location = self._files.path_of(title), True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        title = module.__name__.rpartition(".")[2]
        if is_students_module(module):
            self.has_run_again = True
            self._link.ask("reload", type(module).mirror)  # type: ignore[attr-defined]
            return
        if title in self._mirrors and self._files:
            self.has_run_again = True
            self._mirrors[title] = self._new_module(self._files.modules[title], title, {})
        _forward(module, self, title, self.mirror(title))

    def mirror(self, name: str) -> Any:
        if name not in self._mirrors:
            self._mirrors[name] = self._first_import(name)
        return self._mirrors[name]

    def _first_import(self, name: str) -> Any:
        link = self._link
        if name != self._main:
            if self._is_importable:
                link.loaded_module()  # The way in which this is loaded may mend what it imports.
            link.start()
            return link.ask("import", link.module, name)
        is_patched, uses, link.has_printed = self._surroundings.has_patches(), link.uses, False
        module = link.loaded_module(self._control.is_script if self._control else is_patched)
        has_acted = link.has_printed or link.uses > uses + 1
        if not self._control and self._files and has_acted:
            self.is_script = is_patched or not any(
                callable(getattr(module, name)) for name in _public(module)
            )
        return module

    def key_of(self, name: str) -> str | None:
        """Return the key of the student's file that a name such as `hw` or `src.hw` stands for."""
        assert self._files
        package, _, title = name.rpartition(".")
        key = self._files.modules.get(title)
        if not (key and package):
            return key
        if package not in self._packages and not is_usual_place(package.split(".")):
            return None
        try:
            path = getattr(importlib.import_module(package), "__path__", [])
        except ImportError:
            return key
        return None if PathFinder.find_spec(name, path) else key

    def marshalled(self, code: CodeType) -> bytes:
        """Prepare edited text for the worker, which must never get an edited copy of the reference."""
        if self.has_read_course_code:
            self._lending.refuse(_MAY_BE_OURS)
        return marshal.dumps(code)

    def _run(self, code: str | bytes, name: str, given: dict[str, Any]) -> Any:
        assert self._files
        self._files.note_use()
        return self._new_module(code, name, given)

    def _new_module(self, code: str | bytes, name: str, given: dict[str, Any]) -> Any:
        self._link.start()
        return self._link.ask("run_as_module", self._link.module, code, name, given)

    def _code_at(self, given: Any) -> str | bytes | None:
        """Return what the worker is to run for a path, or None if the file is not the student's."""
        assert self._files
        path = os.path.abspath(self._locate(os.fspath(given)))
        if key := self._files.key_at(path):
            return key
        may_be_students = self._files.is_used or self._surroundings.has_taken_files
        if not (may_be_students and path.startswith(os.path.join(self._files.working, ""))):
            return None
        with open(path, "rb") as file:  # The test may have made it from the student's text.
            return self.marshalled(compile(file.read(), os.path.basename(path), "exec"))

    def _run_path(self, original: Any, path_name: Any, init_globals: Any = None, run_name: Any = None) -> Any:
        if not (code := self._code_at(path_name)):
            return original(path_name, init_globals, run_name)
        return _Globals(self._run(code, run_name or "<run_path>", _to_give(init_globals or {})))

    def _run_module(
        self, original: Any, mod_name: str, init_globals: Any = None, run_name: Any = None, **options: Any
    ) -> Any:
        if not (key := self.key_of(mod_name)):
            return original(mod_name, init_globals, run_name, **options)
        return _Globals(self._run(key, run_name or mod_name.rpartition(".")[2], _to_give(init_globals or {})))

    def execute(
        self, code: str | bytes, outer: dict[str, Any], namespace: dict[str, Any], is_given: bool
    ) -> None:
        """Do what `exec` does. The code shares namespaces of its own, and never sees a test's globals."""
        if outer.get("__builtins__") is vars(builtins) and not is_tests_own(outer):
            del outer["__builtins__"]
        if is_given and type(namespace) is dict and not is_tests_own(namespace):
            if type(outer) is not dict or is_tests_own(outer):
                outer = namespace
            self._link.start()
            self._link.ask("run_in_namespace", self._link.module, code, outer, namespace)
            return
        is_main = namespace.get("__name__", outer.get("__name__")) == "__main__"
        given = {} if outer is namespace else _to_give(outer)
        module = self._run(code, "__main__" if is_main else "<exec>", given)
        # As with `import *`, the student must not be able to replace one of the test's own names.
        names = _public(module) if self._expected is None else self.public_names(self._main)
        self._executed_names += names
        present = set(dir(module))
        for name in filter(present.__contains__, names):
            namespace[name] = getattr(module, name)

    def _source_lines(self, original: Any, thing: Any) -> Any:
        if not self._files and (is_mirror(thing) or is_students_module(thing)):
            self._lending.note_blind_spot(_NO_SOURCE)
        if not (self._files and is_mirror(thing)):
            return original(thing)
        self._files.note_use()
        text, line = side_of(thing).ask("source", thing)
        return str(text).splitlines(keepends=True), line

    def _file_of(self, original: Any, thing: Any) -> Any:
        assert self._files
        if not is_mirror(thing):
            return original(thing)
        module = getattr(thing, "__module__", None)
        return self._files.path_of(module if module in self._modules else self._main)

    def names(self) -> list[str]:
        own = [f"{module}.{name}" for module, mirror in self._mirrors.items() for name in _public(mirror)]
        return list(dict.fromkeys([*own, *(f"{self._main}.{name}" for name in self._executed_names)]))

    def expected_names(self) -> list[str]:
        """Return the reference's own names, as `module.name`."""
        return self._expected or self.names()

    def public_names(self, module: str) -> list[str]:
        """Return the names for `import *`. The student must not be able to replace one of the test's."""
        if self._expected is None:
            return _public(self.mirror(module))
        return [name.partition(".")[2] for name in self._expected if name.startswith(f"{module}.")]

    def imported(self, module: str, name: str, mirror: Any = None) -> Any:
        """A name that is missing fails only the tests that use it."""
        try:
            return getattr(self.mirror(module) if mirror is None else mirror, name)
        except AttributeError as error:
            if f"{module}.{name}" not in (self._expected or ()):
                raise
            self.absent[name] = error
            return _absent(self, error)

    def absence_in(self, code: CodeType) -> BaseException | None:
        """Return the error for the first absent name that this code mentions, if there is one."""
        if not self.absent:
            return None
        loads = (step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
        own = (self.absent[step.argval] for step in loads if step.argval in self.absent)
        inner = (self.absence_in(const) for const in code.co_consts if isinstance(const, CodeType))
        return next(own, None) or next(filter(None, inner), None)


class StudentModule(ModuleType):
    """Each of the student's modules has a subclass of this, which holds its mirror."""


def is_students_module(value: Any) -> bool:
    return issubclass(type(value), StudentModule)


def _forward(module: ModuleType, modules: StudentModules, title: str, target: Any) -> None:
    """Make a module stand for one in the worker."""

    class Forwarding(StudentModule):
        mirror = target

        def __getattribute__(self, name: str) -> Any:
            if name == "__all__":
                return modules.public_names(title)
            caller = sys._getframe(1)
            if name.startswith("__") and name not in _FORWARDED:
                return super().__getattribute__(name)
            return modules.imported(title, name, target) if _is_importing(caller) else getattr(target, name)

        def __setattr__(self, name: str, value: Any) -> None:
            if name.startswith("__"):
                super().__setattr__(name, value)
            else:
                setattr(target, name, value)

        def __delattr__(self, name: str) -> None:
            delattr(target, name)

        def __dir__(self) -> list[str]:
            return dir(target)

    module.__class__ = Forwarding


class _Globals(Mapping[str, Any]):
    """These are the variables of a module in the worker. Only one that the test asks for has to cross."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getitem__(self, name: str) -> Any:
        try:
            return getattr(self._module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self._module) if not name.startswith("__"))

    def __len__(self) -> int:
        return len(list(iter(self)))


def _public(mirror: Any) -> list[str]:
    return list(getattr(mirror, "__all__", None) or (name for name in dir(mirror) if name[0] != "_"))


def is_tests_own(namespace: Mapping[str, Any]) -> bool:
    """Say whether these are the globals of a module in this process, or a copy of them."""
    return "__spec__" in namespace and "__file__" in namespace


def _to_give(namespace: Mapping[str, Any]) -> dict[str, Any]:
    return {} if is_tests_own(namespace) else dict(namespace)


def _preset(module: ModuleType) -> dict[str, Any]:
    """Return what a test has put in a module before running it, such as its own `input`."""
    variables = ModuleType.__getattribute__(module, "__dict__")
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _is_importing(frame: FrameType) -> bool:
    instruction = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    return instruction in ("IMPORT_FROM", "IMPORT_STAR", "CALL_INTRINSIC_1")


def _absent(modules: StudentModules, error: BaseException) -> Any:
    def fail(*args: Any, **kwargs: Any) -> NoReturn:
        modules.absence_met = error  # A test that expects an exception must not take this for it.
        raise error

    def get(self: Any, name: str) -> Any:
        if name.startswith("_") or name in ("pytestmark", "obj"):  # pytest probes all that a file holds.
            raise AttributeError(name)
        fail()

    harmless = {"__repr__", "__hash__", "__init__", "__get__", "__set__", "__delete__"}
    return type("Absent", (), {**dict.fromkeys(SPECIALS - harmless, fail), "__getattr__": get})()
