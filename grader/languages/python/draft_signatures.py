"""Word the signatures of a drafted spec."""

import ast
import contextlib
from typing import Any

_CONTAINERS = (list, set, frozenset)


def signature(name: str, node: ast.FunctionDef, examples: list[dict[str, Any]], to_do: list[str]) -> str:
    positional = [arg for arg in node.args.posonlyargs + node.args.args if arg.arg != "self"]
    defaults = [None] * (len(positional) - len(node.args.defaults)) + list(node.args.defaults)
    parts = []
    for index, (arg, default) in enumerate(zip(positional, defaults, strict=False)):
        seen = [example["args"][index] for example in examples if index < len(example["args"])]
        kind = ast.unparse(arg.annotation) if arg.annotation else _type_of(seen)
        if "ndarray" in kind:
            to_do.append(f"{name}: name a generator that makes the array {arg.arg}")
        if not kind and not default:
            to_do.append(f"{name}: annotate {arg.arg} in the signature, or name a generator")
        value = (" = " if kind else "=") + ast.unparse(default) if default else ""
        parts.append(arg.arg + (f": {kind}" if kind else "") + value)
    returns = ast.unparse(node.returns) if node.returns else "" if returns_a_value(node) else "None"
    return f"{name}({', '.join(parts)})" + (f" -> {returns}" if returns else "")


def constructor(node: ast.ClassDef, to_do: list[str]) -> str:
    return signature(node.name, _initializer(node), [], to_do).removesuffix(" -> None")


def member(method: ast.FunctionDef, to_do: list[str]) -> str:
    if any(ast.unparse(each) == "property" for each in method.decorator_list):
        return f"{method.name}: {ast.unparse(method.returns) if method.returns else 'object'}"
    return signature(method.name, method, [], to_do)


def is_record(node: ast.ClassDef) -> bool:
    """Whether the class keeps its arguments under their own names, and nothing else."""
    initializer = _initializer(node)
    parameters = {arg.arg for arg in initializer.args.args} - {"self"}
    attributes = (each for each in ast.walk(initializer) if isinstance(each, ast.Attribute))
    stored = {each.attr for each in attributes if isinstance(each.ctx, ast.Store)}
    return bool(parameters) and (stored == parameters or initializer not in node.body)


def returns_a_value(node: ast.FunctionDef) -> bool:
    return any(
        isinstance(each, (ast.Return, ast.Yield, ast.YieldFrom)) and each.value for each in ast.walk(node)
    )


def _initializer(node: ast.ClassDef) -> ast.FunctionDef:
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


def _type_of(values: list[Any]) -> str:
    kinds = {type(value) for value in values}
    if kinds == {int, float}:
        return "float"
    if len(kinds) != 1:
        return ""
    (kind,) = kinds
    if kind is dict:
        inner = [
            _type_of([part for value in values for part in side(value)]) for side in (dict.keys, dict.values)
        ]
    elif kind is tuple and len(set(map(len, values))) == 1:
        inner = [_type_of(list(column)) for column in zip(*values, strict=True)]
    elif kind in (*_CONTAINERS, tuple):
        inner = [_type_of([item for value in values for item in value]), *(["..."] if kind is tuple else [])]
    else:
        return kind.__name__ if kind in (int, float, str, bool) else ""
    return f"{kind.__name__}[{', '.join(inner)}]" if inner and all(inner) else ""
