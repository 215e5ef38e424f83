"""Read what can be learnt from a file of checks without running it."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.folder import CODE_SUFFIX
from grader.text import decode_python

FIXTURES = {"submission", "reference", "rng"}
CHECK = re.compile(r"(\w[\w-]*/)*[\w-]+\.(py|txt|rst|md|java)(::.+)?")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Test(NamedTuple):
    """`weight`, `number` and `visibility` come from decorators, so only a collected test has them."""

    owner: str  # This is the name of its class, if it has one.
    name: str
    is_skipped: bool
    purpose: str
    weight: float | None = None
    number: str = ""
    visibility: str = ""

    @property
    def address(self) -> str:
        return f"{self.owner}::{self.name}".removeprefix("::")


def file_of(check: str) -> str:
    return check.partition("::")[0]


def is_junit(check: str) -> bool:
    return file_of(check).endswith(".java")


def selects(check: str, test: str) -> bool:
    return test == check or test.startswith((f"{check}::", f"{check}["))


def without_parameters(test: str) -> str:
    return test.partition("[")[0]


def _tree(path: Path) -> ast.Module | None:
    try:
        return _parsed(path.read_bytes()) if path.suffix == CODE_SUFFIX else None
    except (OSError, SyntaxError, ValueError):
        return None  # pytest will say what is wrong with it.


@cache
def _parsed(content: bytes) -> ast.Module:
    """Parse a file. The result is cached by content, since under `--watch` a file can change."""
    return ast.parse(decode_python(content))


def _functions(tree: ast.Module | None) -> list[_Function]:
    return [node for node in ast.walk(tree) if isinstance(node, _Function)] if tree else []


def our_fixtures_in(path: Path) -> frozenset[str]:
    return _our_fixtures(_tree(path), _tree(path.with_name("conftest.py")))


@cache
def _our_fixtures(tree: ast.Module | None, conftest: ast.Module | None) -> frozenset[str]:
    """Return the grader's fixtures that the tests take.

    A name does not count if the file or its conftest defines it, or if a decorator fills it in.
    """
    taken = set()
    for function in _functions(tree):
        decorators = " ".join(map(ast.unparse, function.decorator_list))
        if function.name.startswith("test") or "fixture" in decorators:
            names = (arg.arg for arg in (*function.args.args, *function.args.kwonlyargs))
            is_filled_in = "parametrize" in decorators or "patch" in decorators
            taken |= {name for name in names if not is_filled_in or name == "submission"}
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (
            "usefixtures",
            "getfixturevalue",
        ):
            taken |= {str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)}
    own = {function.name for function in _functions(tree)}
    own |= {function.name for function in _functions(conftest)} - {"submission"}
    return frozenset(taken & (FIXTURES - own))


def is_doctest(path: Path) -> bool:
    """Say whether the file is text, or Python that has examples and no tests."""
    if path.suffix != CODE_SUFFIX:
        return not is_junit(path.name)
    has_tests = any(function.name.startswith("test") for function in _functions(_tree(path)))
    return not has_tests and any(">>>" in text for _, text, _ in docstrings(path))


def docstrings(path: Path) -> Iterator[tuple[str, str, int]]:
    """Yield the dotted name of each docstring's owner, its text and its line."""
    waiting: list[tuple[str, Any]] = [("", tree)] if (tree := _tree(path)) else []
    for name, node in waiting:
        if text := ast.get_docstring(node, clean=False):
            yield name or path.stem, text, node.body[0].lineno
        inner = (child for child in node.body if isinstance(child, _Function | ast.ClassDef))
        waiting += [(f"{name}.{child.name}".removeprefix("."), child) for child in inner]


def imports_of(path: Path) -> set[str]:
    names = set()
    for node in ast.walk(tree) if (tree := _tree(path)) else ():
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module or "")
    if is_doctest(path) and path.is_file():
        names |= set(re.findall(r">>> (?:from|import) (\w+)", decode_python(path.read_bytes())))
    return {name.partition(".")[0] for name in names}


def keywords_in(path: Path, function: str) -> dict[str, ast.expr]:
    """Return the keyword arguments of the file's calls to a function."""
    nodes = ast.walk(tree) if (tree := _tree(path)) else ()
    calls = (
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(function)
    )
    return {keyword.arg: keyword.value for call in calls for keyword in call.keywords if keyword.arg}


def tests_in(path: Path) -> list[Test]:
    """Return the tests that pytest would find, in order. A class inherits from its bases in this file."""
    found: list[Test] = []
    methods: dict[str, dict[str, _Function]] = {}
    for node in tree.body if (tree := _tree(path)) else ():
        if isinstance(node, _Function) and node.name.startswith("test"):
            found.append(_test(None, node))
        elif isinstance(node, ast.ClassDef):
            bases = list(map(ast.unparse, node.bases))
            own = {name: method for base in bases[::-1] for name, method in methods.get(base, {}).items()}
            own |= {child.name: child for child in node.body if isinstance(child, _Function)}
            methods[node.name] = own
            if node.name.startswith("Test") or any("Test" in base for base in bases):
                found += [_test(node, method) for name, method in own.items() if name.startswith("test")]
    return found


def _test(owner: ast.ClassDef | None, function: _Function) -> Test:
    decorators = [*function.decorator_list, *(owner.decorator_list if owner else ())]
    is_skipped = any(
        re.match(r"[\w.]*(skip|xfail|expectedFailure)\b", ast.unparse(decorator)) for decorator in decorators
    )
    purpose = (ast.get_docstring(function) or "").strip().partition("\n")[0]
    return Test(owner.name if owner else "", function.name, is_skipped, purpose)


def has_weight_decorator(path: Path) -> bool:
    tree = _tree(path)
    definitions = (
        (node for node in ast.walk(tree) if isinstance(node, _Function | ast.ClassDef)) if tree else ()
    )
    decorators = (ast.unparse(decorator) for node in definitions for decorator in node.decorator_list)
    return any(re.match(r"([\w.]+\.)?(weight|partial_credit)\(", text) for text in decorators)
