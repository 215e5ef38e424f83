"""Execute a student's modules afresh, one top-level statement at a time."""

from __future__ import annotations
import __future__

import ast
import builtins
import os
import re
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import CodeType, ModuleType

from grader.names import spellings
from grader.worker.source import BROKEN_HOOK, Source, is_unwritten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Compiled:
    def __init__(self, path: str, text: str) -> None:
        self.source = Source(path, text)
        self.unwritten: set[str] = set()
        self.steps: list[tuple[CodeType, int]] = []
        self._flags = 0
        self._imports: dict[CodeType, ast.Import | ast.ImportFrom] = {}
        for statement in self.source.statements:
            if isinstance(statement, ast.FunctionDef):
                (self.unwritten.add if is_unwritten(statement) else self.unwritten.discard)(statement.name)
            for part in _one_import_each(statement):
                self._add(part)

    def _add(self, statement: ast.stmt) -> None:
        try:
            module = ast.Module([statement], [])
            code = compile(module, self.source.path, "exec", self._flags, dont_inherit=True)
        except (SyntaxError, RecursionError) as error:
            place = (self.source.path, statement.lineno, 1, "")
            found = error if isinstance(error, SyntaxError) else SyntaxError("nested too deeply", place)
            for stub in self.source.replace(statement, found):
                self._add(stub)
            return
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        self.steps.append((code, statement.lineno))
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            self._imports[code] = statement

    def is_unused_import(self, code: CodeType) -> bool:
        if code not in self._imports:
            return False
        bound = {alias.asname or alias.name.partition(".")[0] for alias in self._imports[code].names}
        nodes = ast.walk(ast.Module(self.source.statements, []))
        return bound.isdisjoint(["*", *(node.id for node in nodes if isinstance(node, ast.Name))])


def _one_import_each(statement: ast.stmt) -> list[ast.stmt]:
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]


class Loader:
    """Also the import hook through which the student's modules find each other."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self.sources: dict[str, str] = setup["sources"]
        self.main_path: str = setup["main"]
        self.module = ModuleType("unloaded")
        self.run_step: Callable[[CodeType, dict[str, Any], int], None] | None = None
        self.skipped: list[tuple[str, int, BaseException]] = []
        self._setup = setup
        self.skip = {(path, line) for path, line in setup["skip"]}
        self._compiled: dict[str, _Compiled] = {}
        self._modules: dict[str, ModuleType] = {}
        self._overrides: dict[str, Callable[[Any], Any]] = {}
        self._installed: dict[str, Any] = {}
        self._displaced: set[str] = set()
        self._loading = False
        self._paths = {_module_name(path): path for path in self.sources if self._is_importable(path)}
        self._packages = {name[:dot] for name in self._paths for dot, c in enumerate(name) if c == "."}
        for name in self._paths:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        setattr(builtins, BROKEN_HOOK, self._raise_syntax_error)

    def compiled(self, path: str) -> _Compiled:
        if path not in self._compiled:
            self._compiled[path] = _Compiled(path, self.sources[path])
        return self._compiled[path]

    def syntax_errors(self) -> list[SyntaxError]:
        return [broken.error for each in self._compiled.values() for broken in each.source.broken]

    def load(self, overrides: dict[str, Callable[[Any], Any]], as_program: bool = False) -> None:
        """`overrides` maps a name to a function from the student's own object to its replacement."""
        for name, module in self._modules.items():
            sys.modules.pop(name, None)
            vars(module).clear()  # Frees at once what the last case held.
        self.skipped.clear()
        name = self._setup["name"]
        name = "__main__" if as_program else f"{name}_" if name in sys.stdlib_module_names else name
        self.module = sys.modules[name] = ModuleType(name)
        self._modules = {name: self.module}
        gated = {} if as_program else dict.fromkeys(self._setup["procedures"], self._gate)
        self._overrides = {each: make for key, make in (gated | overrides).items() for each in spellings(key)}
        self._installed, self._displaced = {}, set()
        self._loading = not as_program
        try:
            for key in overrides:
                for each in spellings(key):
                    self._install(each, None)
            self._execute(self.main_path, self.module)
        finally:
            self._loading = False
        for key in overrides:  # Calling a function by another spelling than one's own is one's own mistake.
            if self._displaced.intersection(spellings(key)):
                for undefined in set(spellings(key)) - self._displaced:
                    vars(self.module).pop(undefined, None)
        for key, gate in self._installed.items():
            if self._overrides[key] == self._gate and vars(self.module).get(key) is gate:
                vars(self.module)[key] = getattr(gate, "__wrapped__", gate)

    def spelling(self, name: str) -> str | None:
        """The name as this module spells it. Written code counts before a placeholder left in."""
        namespace = vars(self.module)
        found = [each for each in spellings(name) if each in namespace]
        if len(found) > 1 and found[0] in self.compiled(self.main_path).unwritten:
            return found[1]
        return found[0] if found else None

    def raise_if_unmade(self, name: str) -> None:
        """If the statement that should have made a variable failed, that is the fault to report."""
        lines = {line for code, line in self.compiled(self.main_path).steps if name in code.co_names}
        errors = [error for path, line, error in self.skipped if path == self.main_path and line in lines]
        if errors and not self.spelling(name):
            raise self.skipped[0][2] if isinstance(errors[0], NameError) else errors[0]

    def sharing(self, name: str) -> list[dict[str, Any]]:
        """The main namespace, and that of each helper from which the name may have been imported."""
        main = vars(self.module)
        others = (vars(module) for module in self._modules.values() if module is not self.module)
        return [main, *(each for each in others if name in main and each.get(name, self) is main[name])]

    def _gate(self, function: Any) -> Any:
        """While the module loads, a procedure such as `main` does nothing."""
        if not callable(function):
            return function

        def gate(*args: Any, **kwargs: Any) -> Any:
            return None if self._loading else function(*args, **kwargs)

        gate.__wrapped__ = function  # type: ignore[attr-defined]
        return gate

    def _install(self, name: str, original: Any) -> None:
        replacement = self._installed[name] = self._overrides[name](original)
        for namespace in self.sharing(name):
            namespace[name] = replacement

    def _execute(self, path: str, module: ModuleType) -> None:
        namespace = vars(module)
        namespace["__file__"] = os.path.join(self._setup["scratch"], path)
        compiled = self.compiled(path)
        forgiving = self._loading and self._setup["lenient"]
        for broken in compiled.source.broken:
            if not self._setup["lenient"] or not (forgiving or broken.name):
                raise broken.error.with_traceback(None)
        watched = self._overrides.keys() if module is self.module else ()
        for code, line in compiled.steps:
            if forgiving and self.skip and (path, line) in self.skip:
                continue
            try:
                self.run_step(code, namespace, line) if self.run_step else exec(code, namespace)
            except BaseException as error:
                is_stray = isinstance(error, ImportError) and self._setup["lenient"]
                if not (forgiving or (is_stray and compiled.is_unused_import(code))):
                    raise
                self.skipped.append((path, line, error))
            for name in watched:
                if name in namespace and namespace[name] is not self._installed.get(name):
                    self._displaced.add(name)
                    self._install(name, namespace[name])

    def _raise_syntax_error(self, path: str, index: int) -> None:
        raise self._compiled[path].source.broken[index].error.with_traceback(None)

    def _is_importable(self, path: str) -> bool:
        """A file named like a standard module counts only if the student asks it for a name of their own."""
        name = _module_name(path).partition(".")[0]
        if path == self.main_path or name in self._setup["packages"]:
            return False
        if name not in sys.stdlib_module_names:
            return True
        uses = re.findall(rf"\b{name}\.(\w+)|from {name} import \(?([\w, *]+)", self.sources[self.main_path])
        wanted = set(re.findall(r"\w+", " ".join(part for use in uses for part in use)))
        if any("*" in listed for _, listed in uses):
            wanted |= set(re.findall(r"\w+", self.sources[self.main_path]))
        own = wanted & set(re.findall(r"^(?:def |class |(?=\w+ *=))(\w+)", self.sources[path], re.MULTILINE))
        try:
            return bool(own) and not own <= set(dir(__import__(name)))
        except ImportError:
            return True

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self._paths or name in self._packages:
            return ModuleSpec(name, self, is_package=name in self._packages)  # type: ignore[arg-type]
        if folder := self._setup["packages"].get(name):
            return PathFinder.find_spec(name, [folder])
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._modules[module.__name__] = module
        if path := self._paths.get(module.__name__):
            self._execute(path, module)


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
