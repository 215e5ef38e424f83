"""Test inputs against a spec's `requires`, which is a Python expression."""

import ast
import builtins
import contextlib
import math
import re
from typing import Any

from grader.course.model import Problem, Spec
from grader.protocol.requests import CaseData
from grader.protocol.values import array_as_list, decode

_SLOW_ON_LARGE_NUMBERS = ("range", "pow", "factorial", "comb", "perm")
_LIBRARIES = {"re": re, "math": math}
_OPPOSITES: dict[type[ast.cmpop], ast.cmpop] = {
    ast.Lt: ast.GtE(),
    ast.LtE: ast.Gt(),
    ast.Gt: ast.LtE(),
    ast.GtE: ast.Lt(),
    ast.Eq: ast.NotEq(),
    ast.NotEq: ast.Eq(),
}


class Precondition:
    def __init__(self, text: str | None, spec: Spec, problem: Problem) -> None:
        """Raise SyntaxError or ValueError if the text is not an expression."""
        self.tree = ast.parse(f"({text or 'True'}\n)", mode="eval")
        self._code = compile(self.tree, "requires", "eval") if text else None
        self.problem = problem
        self._variables = spec.variables
        self._parameters = problem.parameters()

    @property
    def names(self) -> list[str]:
        """Return the names to which an input gives a value."""
        return [
            *(parameter.name for parameter in self._parameters),
            *self._variables,
            "input",
            "calls",
            "argv",
            "files",
        ]

    def used_names(self) -> set[str]:
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, (ast.Name, ast.arg))]
        bound = {node.arg if isinstance(node, ast.arg) else node.id for node in nodes if not _is_read(node)}
        return {node.id for node in nodes if isinstance(node, ast.Name)} - bound

    def quoted_words(self) -> set[str]:
        """Return the texts in the condition, among which are the methods that it speaks of."""
        constants = (node.value for node in ast.walk(self.tree) if isinstance(node, ast.Constant))
        return {value for value in constants if isinstance(value, str)}

    def opposite(self) -> str:
        """Write the opposite condition. A comparison is turned round, so that it still guides the search."""
        test = self.tree.body
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _OPPOSITES:
            return ast.unparse(ast.Compare(test.left, [_OPPOSITES[type(test.ops[0])]], test.comparators))
        return f"not ({ast.unparse(test)})"

    def unknown_names(self) -> list[str]:
        return sorted(self.used_names() - {*self.names, *_LIBRARIES, *vars(builtins)})

    def grows_with_numbers(self) -> bool:
        """Say whether a large number could make the test very slow, as in `range(n)` or `2 ** n`."""
        amounts: list[ast.expr] = []
        for node in ast.walk(self.tree):
            if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Pow, ast.LShift)):
                amounts.append(node.right)
            elif (
                isinstance(node, ast.Call)
                and ast.unparse(node.func).removeprefix("math.") in _SLOW_ON_LARGE_NUMBERS
            ):
                amounts += node.args
        return any(
            re.search("[A-Za-z_]", re.sub(r"len\(\w+\)", "", ast.unparse(amount))) for amount in amounts
        )

    def holds(self, case: CaseData) -> bool:
        return self._code is None or self.objection(case) is None

    def objection(self, case: CaseData) -> str | None:
        """Return None if the condition holds, an empty text if it is false, and otherwise what it raised."""
        try:
            return None if not self._code or eval(self._code, self._scope(case)) else ""
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def _scope(self, case: CaseData) -> dict[str, Any]:
        scope: dict[str, Any] = _LIBRARIES | {"input": list(case.get("input", ()))}
        scope |= {"argv": list(case.get("argv", ())), "files": dict(case.get("files", {}))}
        scope["calls"] = [list(map(decode, call)) for call in case.get("calls", ())]
        scope |= {name: decode(data) for name, data in (self._variables | case.get("set", {})).items()}
        args = case.get("args", ())
        scope |= {
            parameter.name: decode(data, array_as_list)
            for parameter, data in zip(self._parameters, args, strict=False)
        }
        for parameter in self._parameters[len(args) :]:
            with contextlib.suppress(ValueError):  # A default need not be a literal.
                scope[parameter.name] = parameter.default_value()
        return scope


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)
