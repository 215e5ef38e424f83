"""A signature such as `median(numbers: list[int]) -> float`, or `root: Tree` for a variable."""

import ast
from functools import cache
from typing import Any

from msgspec import Struct


class Parameter(Struct):
    name: str
    annotation: ast.expr | None
    default: ast.expr | None

    def default_value(self) -> Any:
        return ast.literal_eval(self.default) if self.default else None


class Signature(Struct):
    text: str
    name: str
    parameters: list[Parameter]
    returns: ast.expr | None
    is_variable: bool = False

    @property
    def is_procedure(self) -> bool:
        return isinstance(self.returns, ast.Constant) and self.returns.value is None

    @property
    def required(self) -> int:
        return sum(parameter.default is None for parameter in self.parameters)


@cache
def parse_signature(text: str) -> Signature:
    """Raises ValueError, with advice, for anything else."""
    text = text.strip().removeprefix("def ").removesuffix(":")
    is_variable = not text.partition("(")[0].strip().isidentifier() or "(" not in text
    try:
        (node,) = ast.parse(text if is_variable else f"def {text}: pass").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        node = None
    if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
        return Signature(text, node.target.id, [], node.annotation, is_variable=True)
    if not isinstance(node, ast.FunctionDef):
        raise ValueError('this is not a signature; write one like "area(width: int) -> int" or "total: int"')
    if node.args.vararg or node.args.kwarg or node.args.kwonlyargs:
        raise ValueError("arguments are passed by position; list each parameter, without * or **")
    names = node.args.posonlyargs + node.args.args
    defaults = [None] * (len(names) - len(node.args.defaults)) + list(node.args.defaults)
    parameters = [Parameter(a.arg, a.annotation, default) for a, default in zip(names, defaults, strict=True)]
    return Signature(text, node.name, [each for each in parameters if each.name != "self"], node.returns)
