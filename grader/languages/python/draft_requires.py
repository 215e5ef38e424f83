"""Draft `requires` from a function's assertions, guard clauses and docstring."""

import ast
import math
import re
from collections.abc import Iterator
from typing import Any

from grader.languages.python.draft_docstrings import described_conditions, descriptions

_FUNCTIONS: dict[str, Any] = {
    each.__name__: each for each in (len, all, any, min, max, sum, abs, sorted, zip, range)
}
_FUNCTIONS |= {each.__name__: each for each in (set, list, tuple, int, float, str)}
_STATED = re.compile(
    r"^\W*(?:pre(?:-?conditions?)?|requires?|assumes?)\s*:(.*(?:\n[ \t]+\S.*)*)", re.I | re.M
)
_OPPOSITES: dict[type, type] = {ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Eq: ast.NotEq, ast.In: ast.NotIn}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def guards(function: ast.FunctionDef) -> list[ast.If]:
    """Opening `if ...: raise` clauses. One that the docstring speaks of is part of the task instead."""
    if re.search(r"raise|throw|Error|Exception", ast.get_docstring(function) or "", re.IGNORECASE):
        return []
    clauses = [each for each in _opening(function) if isinstance(each, ast.If)]
    names = {arg.arg for arg in function.args.posonlyargs + function.args.args}
    return [each for each in clauses if _is_about(each.test, names) or _checks_a_type(each.test)]


def drafted_requires(
    function: ast.FunctionDef, kinds: dict[str, str], examples: list[dict[str, Any]], to_do: list[str]
) -> str:
    tests = [each.test for each in _opening(function) if isinstance(each, ast.Assert)]
    tests += [_negated(each.test) for each in guards(function)]
    docstring = ast.get_docstring(function) or ""
    for line in (line.strip(" \t-*.") for each in _STATED.findall(docstring) for line in each.split("\n")):
        if (test := _expression(line)) and (_is_about(test, set(kinds)) or _checks_a_type(test)):
            tests.append(test)
        elif line:
            to_do.append(f'{function.name}: check that requires says "{line}"')
    parts = [part for test in tests for part in _conjuncts(test) if _is_about(part, set(kinds))]
    clauses = [
        f"({ast.unparse(each)})" if isinstance(each, ast.BoolOp) else ast.unparse(each) for each in parts
    ]
    for name, kind in kinds.items():
        for description in descriptions(name, list(kinds), docstring):
            clauses += described_conditions(name, kind, description)
    inputs = [dict(zip(kinds, each["args"], strict=False)) for each in examples]
    return " and ".join(
        each for each in dict.fromkeys(clauses) if all(_allows(each, args) for args in inputs)
    )


def _opening(function: ast.FunctionDef) -> Iterator[ast.stmt]:
    """Later checks may be of values that have changed."""
    for statement in function.body:
        is_guard = isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Raise)
        if is_guard or isinstance(statement, ast.Assert):
            yield statement
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            return


def _expression(text: str) -> ast.expr | None:
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError):
        return None
    if isinstance(tree, ast.Tuple):
        return ast.BoolOp(ast.And(), tree.elts)
    is_prose = re.search(r"\bis\b(?! (not )?None)", text)  # "n is positive" parses.
    return None if is_prose or isinstance(tree, (ast.Name, ast.Constant)) else tree


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return [each for value in test.values for each in _conjuncts(value)]
    return [test]


def _negated(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return test.operand
    if isinstance(test, ast.BoolOp):
        return ast.BoolOp(
            ast.And() if isinstance(test.op, ast.Or) else ast.Or(), list(map(_negated, test.values))
        )
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _OPPOSITES:
        return ast.Compare(test.left, [_OPPOSITES[type(test.ops[0])]()], test.comparators)
    return ast.UnaryOp(ast.Not(), test)


def _is_about(test: ast.expr, parameters: set[str]) -> bool:
    """Whether it speaks of parameters, and of nothing that a spec cannot see."""
    names = [each for each in ast.walk(test) if isinstance(each, ast.Name)]
    free = {each.id for each in names} - {each.id for each in names if isinstance(each.ctx, ast.Store)}
    return bool(free & parameters) and free <= {*parameters, *_FUNCTIONS, "re", "math"}


def _checks_a_type(test: ast.expr) -> bool:
    return bool(re.search(r"\b(isinstance|type)\(", ast.unparse(test)))


def _allows(clause: str, args: dict[str, Any]) -> bool:
    """A spec whose example breaks `requires` would not load."""
    try:
        return bool(eval(clause, {"__builtins__": _FUNCTIONS, "re": re, "math": math} | args))
    except NameError:  # Of a parameter that the example leaves to its default.
        return True
    except Exception:
        return False
