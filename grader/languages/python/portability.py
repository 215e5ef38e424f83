"""Rewrite a reference to stop at a step that a language with other numbers would take differently."""

import ast
import contextlib
import re

from msgspec.structs import replace

from grader.protocol.requests import Program

_MODULE = "_marksheet_steps"
_GROWING_OPERATORS = (ast.Mult, ast.Pow, ast.LShift)
_GROWING_FUNCTIONS = ("factorial", "prod", "pow", "perm", "comb", "lcm")
_GUARDS = """
import re
from decimal import Decimal

class Unportable(BaseException):
    pass

def whole(value):
    if type(value) is int and LARGEST is not None and abs(value) > LARGEST:
        raise Unportable
    return value

def rounded(value, places=0):
    # Python rounds the binary value, and a half to even; Java rounds the printed digits, and a half up.
    if type(value) is float and type(places) is int and abs(value) < 1e15 and abs(places) < 12:
        if abs(Decimal(repr(value)).scaleb(places)) % 1 == Decimal("0.5"):
            raise Unportable
    return value

def formatted(values, places):
    for value in values if type(values) is tuple else [values]:
        for each in places:
            rounded(value, each)
    return values

def round_(value, places=None):
    return round(rounded(value, places or 0), places)
"""


def guarded(program: Program, largest: int | None) -> Program | None:
    """None if the reference has no such step."""
    guarder, sources = _Guarder(), dict(program.sources)
    for name, source in program.sources.items():
        with contextlib.suppress(SyntaxError, ValueError):
            sources[name] = ast.unparse(guarder.visit(ast.parse(source)))
    sources[f"{_MODULE}.py"] = f"LARGEST = {largest}\n{_GUARDS}"
    return replace(program, sources=sources) if guarder.guards else None


def _places(template: ast.AST | None) -> list[int]:
    """Of each float in a format such as `.2f`."""
    texts = (
        (str(node.value) for node in ast.walk(template) if isinstance(node, ast.Constant)) if template else ()
    )
    return [int(count) for text in texts for count in re.findall(r"\.(\d)f", text)]


class _Guarder(ast.NodeTransformer):
    def __init__(self) -> None:
        self.guards = 0

    def _guard(self, name: str) -> ast.expr:
        self.guards += 1
        return ast.parse(f"__import__({_MODULE!r}).{name}", mode="eval").body

    def _formatted(self, value: ast.expr, template: ast.AST | None) -> ast.expr:
        if not (places := _places(template)):
            return value
        return ast.Call(self._guard("formatted"), [value, ast.parse(repr(places), mode="eval").body], [])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mod) and isinstance(node.left, ast.Constant):
            node.right = self._formatted(node.right, node.left)
        return ast.Call(self._guard("whole"), [node], []) if isinstance(node.op, _GROWING_OPERATORS) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        has_effects = any(isinstance(each, (ast.Call, ast.NamedExpr)) for each in ast.walk(node.target))
        if has_effects or not isinstance(node.op, _GROWING_OPERATORS):
            return [node]
        return [node, ast.Expr(ast.Call(self._guard("whole"), [node.target], []))]

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        # Before Python 3.12, quotes inside an f-string may not be written out again.
        if not any(
            isinstance(each, ast.Constant) and isinstance(each.value, str) for each in ast.walk(node.value)
        ):
            node.value = self._formatted(self.visit(node.value), node.format_spec)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = getattr(node.func, "id", getattr(node.func, "attr", ""))
        if name == "round" and isinstance(node.func, ast.Name) and not node.keywords:
            node.func = self._guard("round_")
        elif name == "format" and node.args:
            template = node.func.value if isinstance(node.func, ast.Attribute) else node.args[-1]
            node.args = [
                each if isinstance(each, ast.Starred) else self._formatted(each, template)
                for each in node.args
            ]
        return ast.Call(self._guard("whole"), [node], []) if name in _GROWING_FUNCTIONS else node
