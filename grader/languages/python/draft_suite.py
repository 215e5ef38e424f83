"""Draft a spec from a solution and the tests that it already has."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from grader.course.check_files import Test, docstrings, imports_of, is_doctest, tests_in
from grader.course.model import VISIBILITIES
from grader.course.yaml_text import flow
from grader.languages.language import DRAFT_MARKS, Draft
from grader.results import indented, total
from grader.text import decode_text

_TIME_LIMIT = 10
_SHARED_STATE = re.compile(
    r"""scope=["'](module|session|package)|def (setUpModule|setup_module)|\bglobal \w"""
)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def draft_suite(solution: Path, tests: list[Path]) -> Draft:
    """Raises ValueError if the solution cannot be read, or no test is found."""
    try:
        tree = ast.parse(solution.read_bytes())
    except SyntaxError as error:
        raise ValueError(str(error)) from None
    title = (ast.get_docstring(tree) or solution.stem.replace("_", " ").capitalize()).partition("\n")[0]
    lines = ["format: 1", f"title: {flow(title.rstrip('.'))}", f"time_limit: {_TIME_LIMIT}"]
    own = {path.stem for path in solution.parent.iterdir()}
    if packages := sorted(imports_of(solution) - own - sys.stdlib_module_names - {""}):
        lines.append(f"packages: [{', '.join(packages)}]")
    if stubs := "\n\n\n".join(
        _stub(each) for each in tree.body if isinstance(each, _Definition) and each.name[0] != "_"
    ):
        future = ["from __future__ import annotations\n\n"] * bool(re.search(r"\w: |->", stubs))
        lines += ["given: |", indented("\n".join([*future, stubs]), 2)]
    problems: dict[str, list[str]] = {}
    is_weighted = any(each.weight is not None for path in tests for each in tests_in(path))
    for name, keys in (each for path in tests for each in _problems(path, is_weighted)):
        name = re.sub(r"(?<=[a-z\d])(?=[A-Z])|\W", "_", name).lower()
        name = re.sub(r"^tests?_|_tests?(_case)?$", "", name) or name
        problems[name if name not in problems else f"{name}_{len(problems) + 1}"] = keys
    if not problems:
        raise ValueError(f"no test was found in {tests[0].name}")
    lines += [
        "problems:",
        *(f"  {flow(name)}:\n" + indented("\n".join(keys), 4) for name, keys in problems.items()),
    ]
    listing = ", ".join(path.name for path in tests)
    to_do = [
        "Set each problem's marks and text. A problem's tests must all pass; split it with criteria.",
        f"To let students run the tests in their kit, add public: [{listing}].",
        "To add generated inputs beside the tests, add a problem with a signature.",
    ]
    return Draft("\n".join(lines) + "\n", to_do)


def examples_alone(solution: Path) -> str:
    """A solution's docstrings without its code, as a file of doctests."""
    body = ast.parse(solution.read_bytes()).body
    return "\n\n\n".join(_stub(each) for each in body if isinstance(each, _Definition)) + "\n"


def _stub(node: _Definition) -> str:
    def hollowed(each: _Definition) -> _Definition:
        docstring = each.body[:1] if ast.get_docstring(each) else []
        if not isinstance(each, ast.ClassDef):
            each.body = [*docstring, ast.Raise(ast.Name("NotImplementedError"))]
        else:
            members = (own for own in each.body if isinstance(own, _Definition))
            shown = [hollowed(own) for own in members if own.name[0] != "_" or own.name.endswith("__")]
            each.body = [*docstring, *shown] or [ast.Pass()]
            each.bases = [
                base
                for base in each.bases
                if isinstance(base, ast.Name) and base.id.endswith(("Error", "Exception"))
            ]
            each.keywords = []
        kept = ("property", "staticmethod", "classmethod")
        each.decorator_list = [
            own
            for own in each.decorator_list
            if ast.unparse(own) in kept or ast.unparse(own).endswith(".setter")
        ]
        if not isinstance(each, ast.ClassDef):  # A default may name what the template lacks.
            each.args.defaults = [
                own if isinstance(own, ast.Constant) else ast.Constant(None) for own in each.args.defaults
            ]
        return each

    return ast.unparse(hollowed(node))


def _problems(path: Path, is_weighted: bool) -> Iterator[tuple[str, list[str]]]:
    """One for each test with a weight, or else for each class, loose test or docstring."""
    if is_doctest(path):
        names = [name for name, text, _ in docstrings(path) if ">>>" in text] or [path.stem]
        yield from ((name, _keys(DRAFT_MARKS, [f"{path.name}::{name}"])) for name in names)
        return
    tests = [each for each in tests_in(path) if not each.is_skipped]
    if not is_weighted and _SHARED_STATE.search(decode_text(path.read_bytes())):
        yield path.stem, _keys(len(tests), [path.name])  # A test may rely on what those before it did.
        return
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(test.address if test.weight is not None else test.owner or test.name, []).append(
            test
        )
    for key, group in groups.items():
        first = group[0]
        is_whole = key == first.owner and len(group) == sum(each.owner == key for each in tests)
        checks = [f"{path.name}::{each}" for each in ([key] if is_whole else [own.address for own in group])]
        marks = total([max(first.weight or 0, 0)]) if is_weighted else DRAFT_MARKS if first.owner else 1
        yield key.rpartition("::")[2], _keys(marks, checks, None if key == first.owner else first)


def _keys(marks: float, checks: list[str], test: Test | None = None) -> list[str]:
    stated = (
        {"text": test.purpose * (test.visibility in ("", "visible")), "number": test.number} if test else {}
    )
    stated |= {"visibility": test.visibility} if test and test.visibility in VISIBILITIES else {}
    keys = [f"{key}: {flow(text)}" for key, text in stated.items() if text]
    return [f"marks: {marks}", *keys, f"checks: {flow(checks if checks[1:] else checks[0])}"]
