"""Stop the code when it calls something that the plan bans, by whatever route it has reached that.

The source cannot show whose method `items.insert` is, nor what `getattr(builtins, name)` gives. So each call
`f(x)` is rewritten as `hook(f, file, line)(x)`, and so is any text that the code hands to `eval` or `exec`.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import operator
import sys
from collections.abc import Callable, Mapping
from functools import partial
from types import FrameType, MethodWrapperType, ModuleType

from grader.languages.python.worker.outline import CONSTRUCTS
from grader.protocol.limits import OWN_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HOOK = "__marksheet_bans__"
# These call their first argument, where no rewritten code sees it.
_HIGHER_ORDER = ("map", "filter", "partial", "reduce", "starmap", "call")


class BanWatch:
    hook = _HOOK

    def __init__(self, files: Mapping[str, str], stop: Callable[[FrameType, str], None]) -> None:
        self._files, self._stop = files, stop
        self._bans: list[list[Any]] = []
        self._bans_by_line: dict[tuple[str, int], list[str]] = {}

    def rewrite(self, tree: ast.Module, file: str) -> ast.Module:
        return ast.fix_missing_locations(_Checker(file).visit(tree))  # type: ignore[no-any-return]

    def follow(self, plan: dict[str, Any]) -> None:
        self._bans, self._bans_by_line = plan["bans"], {}

    def __call__(self, callee: Any, file: str, line: int, is_attribute: bool = False) -> Any:
        """Return what the code is to call: nearly always `callee` itself."""
        target = _unwrapped(callee)
        for ban in self._bans_at(file, line):
            if self._is_named(target, ban, is_attribute):
                self._stop(sys._getframe(), ban)
        if callee is eval or callee is exec:
            return partial(self._evaluate, callee, file, line)
        if callee is compile:
            return partial(self._compile, file, line)
        if callee is __import__ or callee is importlib.import_module:
            return partial(self._import, callee, file, line)
        return callee

    def uses(self, names: tuple[str, ...], file: str, line: int) -> None:
        """Note constructs or modules, which are known by name alone."""
        for ban in self._bans_at(file, line):
            if any(f"{name}.".startswith(f"{ban}.") for name in names):
                self._stop(sys._getframe(), ban)

    def _bans_at(self, file: str, line: int) -> list[str]:
        if (file, line) not in self._bans_by_line:
            found = [name for own, first, last, name in self._bans if own == file and first <= line <= last]
            self._bans_by_line[file, line] = found
        return self._bans_by_line[file, line]

    def _is_named(self, callee: Any, ban: str, is_attribute: bool) -> bool:
        if type(callee) is operator.methodcaller:
            return ban == f".{callee.__reduce__()[1][0]}"
        name, module = _attribute(callee, "__qualname__"), _attribute(callee, "__module__")
        if getattr(sys.modules.get(module), "__file__", None) in self._files:
            return ban == OWN_NAME + name
        if ban.startswith("."):
            is_method = (is_attribute or "." in name) and not module.startswith("grader.")
            return is_method and f".{name}".endswith(ban)
        banned = _loaded_object(ban)
        if isinstance(banned, ModuleType):  # The C half of `heapq` is `_heapq`.
            return f"{module.lstrip('_')}.".startswith(f"{ban}.")
        return banned is not None and banned is callee

    def _evaluate(self, run: Any, file: str, line: int, code: Any, /, *scopes: Any, **options: Any) -> Any:
        caller = sys._getframe(1)
        given = dict(zip(("globals", "locals"), scopes, strict=False)) | options
        global_names, local_names = given.get("globals"), given.get("locals")
        if global_names is None:
            global_names = caller.f_globals
            local_names = caller.f_locals if local_names is None else local_names
        if isinstance(code, (str, bytes)):
            text = code.lstrip() if run is eval else code
            code = self._compile(file, line, text, "<string>", run.__name__)
        if "__builtins__" in global_names:  # They may be the student's own, which lack the hook.
            global_names[_HOOK] = self
        return run(code, global_names, local_names)

    def _compile(
        self, file: str, line: int, /, source: Any, filename: Any, mode: str, *more: Any, **options: Any
    ) -> Any:
        if isinstance(source, (str, bytes)) and not (more or options):
            tree = _Checker(file, line).visit(ast.parse(source, filename, mode))
            source = ast.fix_missing_locations(tree)
        return compile(source, filename, mode, *more, **options)

    def _import(self, load: Any, file: str, line: int, /, name: str, *args: Any, **kwargs: Any) -> Any:
        self.uses((name,), file, line)
        return load(name, *args, **kwargs)


class _Checker(ast.NodeTransformer):
    def __init__(self, file: str, evaluated_at: int = 0) -> None:
        """Text for `eval` or `exec` counts as written on the line that evaluates it."""
        self._file, self._evaluated_at = file, evaluated_at

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.Call):
            called = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            node.func = self._checked(node.func)
            if called in _HIGHER_ORDER and node.args and not isinstance(node.args[0], ast.Starred):
                node.args[0] = self._checked(node.args[0])
            for keyword in node.keywords:
                if keyword.arg == "key":
                    keyword.value = self._checked(keyword.value)
        # The outline has listed the constructs and imports of all but evaluated text.
        if not (self._evaluated_at and (names := _names_used_by(node))):
            return node
        uses = ast.Attribute(ast.Name(_HOOK, ast.Load()), "uses", ast.Load())
        note = self._hook_call(uses, ast.Constant(names), self._evaluated_at)  # type: ignore[arg-type]
        return ast.BoolOp(ast.Or(), [note, node]) if isinstance(node, ast.expr) else [ast.Expr(note), node]

    def _checked(self, callee: ast.expr) -> ast.expr:
        line = self._evaluated_at or callee.end_lineno or callee.lineno
        call = self._hook_call(ast.Name(_HOOK, ast.Load()), callee, line)
        call.args.append(ast.Constant(isinstance(callee, ast.Attribute)))
        return call if self._evaluated_at else ast.copy_location(call, callee)

    def _hook_call(self, hook: ast.expr, subject: ast.expr, line: int) -> ast.Call:
        return ast.Call(hook, [subject, ast.Constant(self._file), ast.Constant(line)], [])


def _names_used_by(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, ast.Import):
        return tuple(alias.name for alias in node.names)
    if isinstance(node, ast.ImportFrom) and node.module != "__future__":
        return tuple(f"{node.module}.{alias.name}" for alias in node.names)
    return CONSTRUCTS.get(type(node), ())


def _unwrapped(callee: Any) -> Any:
    if type(callee) is partial:
        return _unwrapped(callee.func)
    if type(callee) is MethodWrapperType and callee.__name__ == "__call__":
        return _unwrapped(callee.__self__)
    return callee


def _attribute(owner: Any, name: str) -> str:
    try:
        value = getattr(owner, name)
    except Exception:  # The student's own `__getattr__` may raise anything.
        return ""
    return value if isinstance(value, str) else ""


def _loaded_object(dotted: str) -> Any:
    """Return what a ban names, or None if its module has not been imported."""
    first, *rest = dotted.split(".")
    found = vars(builtins).get(first, sys.modules.get(first))
    for name in rest:
        found = getattr(found, name, None)
    return found
