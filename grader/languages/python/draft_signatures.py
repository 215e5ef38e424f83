"""Word the signatures of a drafted spec."""

import ast
import contextlib
from collections.abc import Sequence
from typing import Any

from grader.languages.python.draft_types import inferred_type
from grader.languages.python.draft_usage import parameters_of


def parameter_types(
    name: str,
    node: ast.FunctionDef,
    inputs: list[list[Any]],
    to_do: list[str],
    helpers: Sequence[ast.FunctionDef] = (),
) -> dict[str, str]:
    """Each parameter's, or an empty text. `inputs` are arguments that the solution itself passes."""
    kinds = {}
    for index, (arg, default) in enumerate(_with_defaults(node)):
        seen = [args[index] for args in inputs if index < len(args)]
        if arg.annotation or (default and not seen):
            kind, is_guess = ast.unparse(arg.annotation) if arg.annotation else "", False
        else:
            kind, is_guess = inferred_type(arg.arg, node, list(helpers), seen)
        if "ndarray" in kind:
            to_do.append(f"{name}: name a generator that makes the array {arg.arg}")
        elif not kind and not default:
            to_do.append(f"{name}: annotate {arg.arg} in the signature, or name a generator")
        elif is_guess:
            to_do.append(f"{name}: check `{arg.arg}: {kind}`, which was guessed from how it is used")
        kinds[arg.arg] = kind
    return kinds


def _with_defaults(node: ast.FunctionDef) -> list[tuple[ast.arg, ast.expr | None]]:
    positional = parameters_of(node)
    defaults = [None] * (len(positional) - len(node.args.defaults)) + list(node.args.defaults)
    return list(zip(positional, defaults, strict=False))


def signature(name: str, node: ast.FunctionDef, kinds: dict[str, str]) -> str:
    parts = []
    for arg, default in _with_defaults(node):
        kind = kinds[arg.arg]
        value = (" = " if kind else "=") + ast.unparse(default) if default else ""
        parts.append(arg.arg + (f": {kind}" if kind else "") + value)
    returns = ast.unparse(node.returns) if node.returns else "" if returns_a_value(node) else "None"
    return f"{name}({', '.join(parts)})" + (f" -> {returns}" if returns else "")


def constructor(node: ast.ClassDef, to_do: list[str]) -> str:
    kinds = parameter_types(node.name, initializer(node), [], to_do)
    return signature(node.name, initializer(node), kinds).removesuffix(" -> None")


def member(method: ast.FunctionDef, to_do: list[str]) -> str:
    if any(ast.unparse(each) == "property" for each in method.decorator_list):
        return f"{method.name}: {ast.unparse(method.returns) if method.returns else 'object'}"
    return signature(method.name, method, parameter_types(method.name, method, [], to_do))


def is_record(node: ast.ClassDef) -> bool:
    """Whether the class keeps its arguments under their own names, and nothing else."""
    function = initializer(node)
    parameters = {arg.arg for arg in function.args.args} - {"self"}
    attributes = (each for each in ast.walk(function) if isinstance(each, ast.Attribute))
    stored = {each.attr for each in attributes if isinstance(each.ctx, ast.Store)}
    return bool(parameters) and (stored == parameters or function not in node.body)


def returns_a_value(node: ast.FunctionDef) -> bool:
    return any(
        isinstance(each, (ast.Return, ast.Yield, ast.YieldFrom)) and each.value for each in ast.walk(node)
    )


def initializer(node: ast.ClassDef) -> ast.FunctionDef:
    written = (each for each in node.body if isinstance(each, ast.FunctionDef) and each.name == "__init__")
    return next(written, None) or _fields(node)


def _fields(node: ast.ClassDef) -> ast.FunctionDef:
    """The constructor that a dataclass would have."""
    fields = [
        ast.unparse(each) for each in node.body if isinstance(each, ast.AnnAssign) and node.decorator_list
    ]
    with contextlib.suppress(SyntaxError):
        return ast.parse(f"def _({', '.join(fields)}): pass").body[0]  # type: ignore[return-value]
    return ast.parse("def _(): pass").body[0]  # type: ignore[return-value]
