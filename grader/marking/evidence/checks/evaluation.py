"""Keep the student's text from running in the tests' process.

A test that has the student's source can change it, compile it and run it in any number of ways, so the text
itself cannot be recognised. The rule is the other way round. Once a test has read or run a file, code runs
here only if it is known to be someone else's:

- a module from the course or from Python's own folders, and whatever such a library runs as it is imported;
- the methods that `dataclasses`, `namedtuple` and `mock` write;
- text that stands in the tests themselves, or is a whole file of the course;
- a plain expression, which has only literals, operators and the student's own objects;
- an annotation that calls nothing. This is checked even if the file was only imported.

`exec` sends any other code to the worker, unless it may hold the course's answers. Every other way of
running it is refused by an audit hook.
"""

import ast
import builtins
import contextlib
import dis
import os
import sys
from collections import ChainMap
from collections.abc import Callable, Mapping
from types import CodeType, FrameType
from typing import Any

import grader
from grader.course.folder import CODE_SUFFIX
from grader.marking.evidence.checks import audit
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.checks.module_import import StudentModules, is_students_module, is_tests_own
from grader.marking.evidence.checks.student_files import StudentFiles
from grader.protocol.crossing import paths
from grader.protocol.crossing.mirrors import is_mirror
from grader.protocol.values import is_scalar

_EVENTS = ("open", "compile", "exec", "function.__new__", "object.__setattr__")
_NOT_EVALUATED = "text from the student's code is evaluated only if it is literals and its own classes"
_NOT_RUN = "code that may be the student's runs only by import, runpy, exec or a python command"
_NO_ASSERT = "an assert that a test builds for exec must stand alone, and have only plain expressions"
_NO_HINT = "an annotation is evaluated only if it calls nothing, and names built-in types or those of typing"
_HARMLESS_NAMES = ("set", "frozenset", "Fraction", "Decimal")
_HARMLESS_VALUES = (set, frozenset, len, str, repr, int, float, list, tuple, dict, abs, round, sorted, range)
_PLAIN_NODES = (
    *(ast.Expression, ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Load, ast.Call, ast.keyword),
    *(ast.UnaryOp, ast.unaryop, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div),
)
_OPERATOR_NODES = (ast.operator, ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop, ast.Subscript, ast.Slice)
_STATEMENT_NODES = (ast.Module, ast.Assert, ast.Assign, ast.Expr)
_ANNOTATION_NODES = (
    *(ast.Expression, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Constant, ast.Tuple, ast.List),
    *(ast.Starred, ast.BinOp, ast.BitOr, ast.UnaryOp, ast.USub, ast.Load),
)
_READ_ANNOTATIONS = ("typing", "typing_extensions", "inspect", "annotationlib")
_MODULES_OF_TYPES = ("typing", "collections.abc")
_SHORTEST_CODE = 4
_IMPORTERS = (
    "importlib._bootstrap",
    "_frozen_importlib",
    "_pytest.assertion.rewrite",
    "grader.course.helpers",
)
_WRITE_METHODS = ("dataclasses", "collections", "unittest.mock")
_OWN_DOCTESTS = f"{__package__}.doctests"
_compile, _abspath = compile, os.path.abspath  # These are bound now, as a test may patch them.


class Evaluation:
    def __init__(
        self,
        link: Link,
        lending: Lending,
        files: StudentFiles | None,
        modules: StudentModules,
        course_folders: tuple[str, ...],
        own_text: str,
        course_code: list[str],
    ) -> None:
        """`own_text` is that of all the course's tests, and `course_code` has each of its Python files.

        `files` is None for work in another language.
        """
        self._course_code = course_code
        self._link, self._lending, self._files, self._modules = link, lending, files, modules
        self._course_folders, self._own_text = course_folders, own_text
        libraries = (*sys.path, os.path.dirname(grader.__file__))
        self._trusted = (*course_folders, *(os.path.join(folder, "") for folder in libraries if folder))
        self._untrusted = (os.path.join(os.getcwd(), ""),)
        self._last_source = ""
        self._approved: CodeType | None = None

    def install(self) -> None:
        """Guard this process for the rest of its life."""
        for name in ("exec", "eval"):
            paths.replace_function("builtins", name, self._call)
        audit.listen(_EVENTS, self._audit)

    def _is_on_guard(self) -> bool:
        return bool(self._files and self._files.is_used)

    def _call(self, original: Callable[..., Any], source: Any, /, *spaces: Any, **named: Any) -> Any:
        """Do the work of `exec` or `eval`."""
        frame, (outer, inner) = _caller(), (*spaces, None, None)[:2]
        outer, inner = named.pop("globals", outer), named.pop("locals", inner)
        is_given = outer is not None or inner is not None
        if outer is None:
            outer, inner = frame.f_globals, frame.f_locals if inner is None else inner
        if original.__name__ == "eval" and frame.f_globals.get("__name__") in _READ_ANNOTATIONS:
            return self._annotation(original, source, outer, inner, frame)
        is_tests = frame.f_code.co_filename.startswith(self._course_folders)
        if is_tests and isinstance(source, (str, bytes)) and not self._is_on_guard():
            self._check_returned_text(_text(source), frame)
        if is_tests and self._is_on_guard():
            # The dict may be shared with the worker. A module crosses by name, but its dict would be lent.
            outer.setdefault("__builtins__", builtins)
        if not (is_tests and self._is_on_guard()) or self._is_tests_own(source):
            return original(source, outer, inner, **named)
        namespace = outer if inner is None else inner
        is_given = is_given and namespace is not frame.f_locals
        text = self._last_source if isinstance(source, CodeType) else _text(source)
        scope = {**vars(builtins), **outer, **namespace}
        if original.__name__ == "exec" or isinstance(source, CodeType):
            code = source if isinstance(source, CodeType) else _compile(source, "<string>", "exec")
            if key := self._key_of(code):
                return self._modules.execute(key, outer, namespace, is_given)
            if any(_compiles_to(file, code) for file in self._course_code):
                self._approved = code
                return original(code, outer, inner)
            if isinstance(source, CodeType) and not _compiles_to(text, code):
                text = ""
        if original.__name__ == "exec":
            if self._is_plain_check(text, scope, is_given and not is_tests_own(namespace)):
                self._approved = _compile(text, "<string>", "exec")
                return original(self._approved, outer, inner)
            if self._adds_an_assert(text, code):
                self._lending.refuse(_NO_ASSERT)
            return self._modules.execute(self._modules.marshalled(code), outer, namespace, is_given)
        if isinstance(source, CodeType) and not text:
            self._lending.refuse(_NOT_RUN)
        self._require_plain(text, scope, lambda node: _is_harmless(node, scope))
        # The text is compiled again, so that what runs is what was checked.
        self._approved = _compile(text.strip(), "<string>", "eval")
        return original(self._approved, scope)

    def _is_plain_check(self, text: str, scope: Mapping[str, Any], may_assign: bool) -> bool:
        """Say whether statements only compare plain expressions, which the worker is not trusted to do."""
        nodes = _nodes(text, "exec")

        def is_plain(node: ast.AST) -> bool:
            if isinstance(getattr(node, "ctx", None), ast.Store):
                return may_assign and isinstance(node, ast.Name) and not node.id.startswith("_")
            if isinstance(node, ast.Name) and node.id not in scope:
                return True  # It is assigned here, or it raises NameError as it does at home.
            return isinstance(node, (*_PLAIN_NODES, *_STATEMENT_NODES, ast.Store)) or _is_harmless(
                node, scope
            )

        return any(isinstance(node, (ast.Assert, ast.Compare)) for node in nodes) and all(
            map(is_plain, nodes)
        )

    def _adds_an_assert(self, text: str, code: CodeType) -> bool:
        """Code that was compiled from a tree has no text, so its asserts can only be counted."""
        theirs = [ast.dump(node) for node in self._students_nodes() if isinstance(node, ast.Assert)]
        added = (node for node in _nodes(text, "exec") if isinstance(node, ast.Assert))
        return _count_asserts(code) > len(theirs) or any(ast.dump(node) not in theirs for node in added)

    def _students_nodes(self) -> list[ast.AST]:
        if not self._files:
            return []
        texts = [_text(self._files.contents[key]) for key in self._files.modules.values()]
        return [node for text in texts for node in _nodes(text, "exec")]

    def _annotation(
        self, original: Callable[..., Any], source: Any, outer: Any, inner: Any, frame: FrameType
    ) -> Any:
        """Evaluate an annotation for `typing` or `inspect`. It may be a string of the student's."""
        if isinstance(source, CodeType):
            text = getattr(frame.f_locals.get("self"), "__forward_arg__", "")
        else:
            text = _text(source)
        is_own = text and text.replace('"', "'") in self._own_text.replace('"', "'")
        if not (_is_plain_annotation(text) or is_own or self._is_working_for_a_library(frame)):
            self._lending.obstacle = _NO_HINT
            raise AssertionError(f"This cannot be evaluated: {text[:200]}")
        code = _compile(f"({text},)[0]" if text.startswith("*") else text.strip(), "<string>", "eval")
        scope = ChainMap(inner or {}, outer)
        types = {}
        if any(name not in vars(builtins) for name in code.co_names):
            for name, value in _imported_types(self._students_nodes()).items():
                if name not in scope or is_mirror(scope[name]):
                    types[name] = value
        self._approved = code
        try:
            return original(code, outer, scope.new_child(types))
        except NameError:
            if frame.f_code.co_name != "wrap_value":  # That part of `inspect` expects the error.
                self._lending.obstacle = _NO_HINT
            raise

    def _key_of(self, code: CodeType) -> str | None:
        assert self._files
        for key in self._files.modules.values():
            with contextlib.suppress(SyntaxError, ValueError):
                if _compile(_text(self._files.contents[key]), "", "exec") == code:
                    return key
        return None

    def _is_tests_own(self, source: Any) -> bool:
        """The student's whole file may happen to be a line of the tests, such as `print("Hello")`."""
        if not isinstance(source, str) or source.strip() not in self._own_text:
            return False
        assert self._files
        return source.encode(errors="replace").strip() not in map(bytes.strip, self._files.contents.values())

    def _check_returned_text(self, source: str, frame: FrameType) -> None:
        code, seen = source.strip(), self._link.texts_before(source)
        returned = [text for text in seen.returned if len(text) >= _SHORTEST_CODE]
        is_part = len(code) >= _SHORTEST_CODE and any(code in text for text in (*returned, *seen.written))
        holds_one = any(text.strip() in source for text in returned) and source not in self._course_code
        if holds_one or (is_part and code not in self._own_text):
            known = {*_HARMLESS_NAMES, *(name.partition(".")[2] for name in self._modules.expected_names())}
            scope = {**frame.f_builtins, **frame.f_globals, **frame.f_locals}
            self._require_plain(
                source,
                scope,
                lambda node: isinstance(node, _OPERATOR_NODES) or getattr(node, "id", None) in known,
            )

    def _require_plain(
        self, source: str, scope: Mapping[str, Any], allows: Callable[[ast.AST], bool]
    ) -> None:
        nodes = _nodes(source)
        if nodes and all(isinstance(node, _PLAIN_NODES) or allows(node) for node in nodes):
            return
        # Text with bad syntax or an unknown name fails at home too.
        bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        if nodes and names <= {*scope, *bound}:
            self._lending.obstacle = _NOT_EVALUATED
        raise AssertionError(f"This cannot be evaluated: {source[:200]}")

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            self._notice_opening(args[0])
            return
        if event == "compile":
            frame = sys._getframe(2)  # The hook lies between.
            if isinstance(args[0], (str, bytes)):
                self._last_source = _text(args[0])
                if frame.f_code.co_filename.startswith(self._course_folders) and not self._is_on_guard():
                    self._check_returned_text(self._last_source, frame)
            return
        if event in ("exec", "function.__new__"):
            code = args[0]
        elif event == "object.__setattr__" and args[1] == "__code__":
            code = args[2]
        else:
            return
        frame = _caller()
        is_doctest = frame.f_globals.get("__name__") == "doctest"  # It may be given the student's docstrings.
        if (self._is_on_guard() or is_doctest) and not self._may_run(code, frame):
            self._lending.refuse(_NOT_RUN)

    def _notice_opening(self, path: object) -> None:
        """Notice when a test reads the course's code. Python, pytest and the grader read it too."""
        name = str(path)
        if not (name.endswith(CODE_SUFFIX) and _abspath(name).startswith(self._course_folders)):
            return
        frame: FrameType | None = _caller()
        while frame and not frame.f_code.co_filename.startswith(self._course_folders):
            module = frame.f_globals.get("__name__", "")
            if module != paths.__name__ and module.startswith((*_IMPORTERS, "_pytest", "grader.", "runpy")):
                return
            frame = frame.f_back
        if frame:
            self._modules.has_read_course_code = True

    def _may_run(self, code: CodeType, frame: FrameType) -> bool:
        caller = frame.f_globals.get("__name__", "")
        if code is self._approved or caller in _WRITE_METHODS:
            return True
        if caller in _IMPORTERS:
            return self._is_trusted_file(code.co_filename) or code.co_filename.startswith("<frozen ")
        if self._is_working_for_a_library(frame):
            return True
        source = self._last_source
        lines = (line.strip() for line in source.splitlines())
        is_own = all(line in self._own_text for line in lines) if caller == "doctest" else False
        return (is_own or source.strip() in self._own_text) and _compiles_to(source, code)

    def _is_trusted_file(self, name: str) -> bool:
        path = _abspath(name)
        return path.startswith(self._trusted) and not path.startswith(self._untrusted)

    def _is_working_for_a_library(self, start: FrameType) -> bool:
        """Say whether a library that is being imported, or our own doctest runner, is nearer than a test."""
        frame: FrameType | None = start
        while frame and not frame.f_code.co_filename.startswith(self._course_folders):
            if frame.f_globals.get("__name__") == _OWN_DOCTESTS:
                return True
            if frame.f_code.co_name == "<module>":
                is_imported = frame.f_back and _caller(frame.f_back).f_globals.get("__name__") in _IMPORTERS
                if is_imported and self._is_trusted_file(frame.f_code.co_filename):
                    return True
            frame = frame.f_back
        return False


def _caller(start: FrameType | None = None) -> FrameType:
    """Return the nearest frame that is not one of this guard's."""
    frame = start or sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, paths.__name__, audit.__name__):
        frame = frame.f_back
    return frame


def _text(source: str | bytes) -> str:
    return source.decode(errors="replace") if isinstance(source, bytes) else source


def _compiles_to(source: str, code: CodeType) -> bool:
    for mode in ("exec", "eval", "single"):
        with contextlib.suppress(SyntaxError, ValueError):
            if _compile(source.lstrip(" \t"), "", mode) == code:
                return True
    return False


def _nodes(source: str, mode: str = "eval") -> list[ast.AST]:
    """Return the parts of an expression, or of statements. Text with bad syntax has none."""
    try:
        return list(ast.walk(ast.parse(source.strip(), mode=mode)))
    except (SyntaxError, ValueError):
        return []


def _count_asserts(code: CodeType) -> int:
    """Python may compile one statement twice, as in `finally`, so this counts lines."""
    lines, line = set(), 0
    starts = dict(dis.findlinestarts(code))
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        is_common = step.opname == "LOAD_COMMON_CONSTANT" and step.arg == 0  # Python 3.14 has this.
        if is_common or step.opname == "LOAD_ASSERTION_ERROR":
            lines.add(line)
    return len(lines) + sum(_count_asserts(const) for const in code.co_consts if isinstance(const, CodeType))


def _is_plain_annotation(text: str) -> bool:
    nodes = _nodes(text.removeprefix("*"))
    is_private = any(getattr(node, "attr", "").startswith("_") for node in nodes)
    return bool(nodes) and not is_private and all(isinstance(node, _ANNOTATION_NODES) for node in nodes)


def _imported_types(nodes: list[ast.AST]) -> dict[str, Any]:
    """Return this process's own value for each name that the code imports from `typing` and the like."""
    types: dict[str, Any] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if alias.name in _MODULES_OF_TYPES:
                    top = alias.name.partition(".")[0]
                    types[alias.asname or top] = sys.modules[alias.name if alias.asname else top]
        elif isinstance(node, ast.ImportFrom) and node.module in _MODULES_OF_TYPES:
            module = sys.modules[node.module]
            for alias in node.names:
                for name in module.__all__:
                    if alias.name in ("*", name):
                        types[alias.asname or name] = getattr(module, name)
    return types


def _is_harmless(node: ast.AST, scope: Mapping[str, Any]) -> bool:
    """Say whether a part of an expression leads only to data, or to what is in the sandbox."""
    if isinstance(node, ast.Attribute):
        owner = scope.get(node.value.id) if isinstance(node.value, ast.Name) else None
        return not node.attr.startswith("_") and (is_mirror(owner) or is_students_module(owner))
    if not isinstance(node, ast.Name):
        return isinstance(node, _OPERATOR_NODES)
    value = scope.get(node.id, node)
    if is_mirror(value) or is_students_module(value) or is_scalar(value):
        return True
    return node.id in _HARMLESS_NAMES or any(value is harmless for harmless in _HARMLESS_VALUES)
