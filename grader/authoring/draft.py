"""Draft a spec from a solution's signatures, docstrings and doctests, without running it."""

import ast
import contextlib
import doctest
import re
import sys
from typing import Any, NamedTuple

from grader.authoring.schema import MODELINE
from grader.authoring.yaml_text import example_text, flow
from grader.results import indented

_MARKS = 4
_CONTAINERS = (list, set, frozenset)


class Draft(NamedTuple):
    text: str
    to_do: list[str]


def draft_spec(spec_id: str, tree: ast.Module, own_modules: set[str]) -> Draft:
    definitions = [node for node in tree.body if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    public = {node.name: node for node in definitions if not node.name.startswith("_")}
    if len(public) > 1 and "main" in public:
        del public["main"]
    title, _, text = (ast.get_docstring(tree) or spec_id.replace("_", " ").capitalize()).partition("\n")
    lines = [MODELINE, "format: 1", f"title: {flow(title.rstrip('.'))}", *_text_lines(text)]
    if packages := sorted(_imports(tree) - own_modules - sys.stdlib_module_names):
        lines.append(f"packages: [{', '.join(packages)}]")
    lines.append("problems:")
    to_do: list[str] = []
    functions = [name for name, node in public.items() if isinstance(node, ast.FunctionDef)]
    for name, node in public.items():
        body = _problem(node, [each for each in functions if each != name], to_do)
        lines += [
            f"  {flow(name) if name.lower() in ('on', 'off', 'no', 'yes') else name}:",
            indented("\n".join(body), 4),
            "",
        ]
    if not public:
        lines += [f"  {spec_id}:", f"    marks: {_MARKS}", "    program: true", ""]
        to_do.append("the file is a whole program: give it a generator that returns Case(input=[...])")
    return Draft("\n".join(lines), to_do)


def _imports(tree: ast.Module) -> set[str]:
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names}


def _text_lines(docstring: str) -> list[str]:
    prose = "".join(part for part in _doctest_parts(docstring) if isinstance(part, str))
    prose = re.sub(r"\n{3,}", "\n\n", prose).strip()
    return ["text: |", indented(prose, 2)] if "\n" in prose else [f"text: {flow(prose)}"] if prose else []


def _doctest_parts(docstring: str) -> list[str | doctest.Example]:
    try:
        return doctest.DocTestParser().parse(docstring)
    except ValueError:
        return [docstring]


def _problem(node: ast.FunctionDef | ast.ClassDef, others: list[str], to_do: list[str]) -> list[str]:
    docstring = ast.get_docstring(node) or ""
    lines = [f"marks: {_MARKS}"]
    examples: list[dict[str, Any]] = []
    if isinstance(node, ast.ClassDef):
        methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
        constructor = _signature(node.name, methods.get("__init__") or _fields(node), [], to_do)
        lines.append(f"signature: {flow(constructor.removesuffix(' -> None'))}")
        shown = [
            each
            for name, each in methods.items()
            if not name.startswith("_") or name in ("__len__", "__str__")
        ]
        lines += ["methods:", *(f"  - {flow(_member(each, to_do))}" for each in shown)] if shown else []
    else:
        is_printer = not _returns_a_value(node)
        parts = (part for part in _doctest_parts(docstring) if isinstance(part, doctest.Example))
        for part in parts:
            if example := _example(node, part, is_printer):
                examples.append(example)
            elif node.name in part.source:
                to_do.append(
                    f"{node.name}: the doctest `{part.source.strip()}` "
                    "is not a plain call, so it was left out"
                )
        lines.append(f"signature: {flow(_signature(node.name, node, examples, to_do))}")
        if is_printer and "print" not in _names(node) and node.args.args:
            lines.append(f"observe: [{node.args.args[0].arg}]")
    lines += _text_lines(docstring)
    raised = [each.exc for each in ast.walk(node) if isinstance(each, ast.Raise) and each.exc]
    errors = {ast.unparse(getattr(each, "func", each)).rpartition(".")[2] for each in raised}
    for key, names in (
        ("raises", sorted(errors)),
        ("uses", [name for name in others if name in _names(node)]),
    ):
        lines += [f"{key}: [{', '.join(names)}]"] if names else []
    return lines + (["examples:", *(f"  {example_text(each)}" for each in examples)] if examples else [])


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _returns_a_value(node: ast.FunctionDef) -> bool:
    return any(
        isinstance(each, (ast.Return, ast.Yield, ast.YieldFrom)) and each.value for each in ast.walk(node)
    )


def _fields(node: ast.ClassDef) -> ast.FunctionDef:
    """The constructor that a dataclass would have."""
    fields = [
        ast.unparse(each) for each in node.body if isinstance(each, ast.AnnAssign) and node.decorator_list
    ]
    with contextlib.suppress(SyntaxError):
        return ast.parse(f"def _({', '.join(fields)}): pass").body[0]  # type: ignore[return-value]
    return ast.parse("def _(): pass").body[0]  # type: ignore[return-value]


def _member(method: ast.FunctionDef, to_do: list[str]) -> str:
    if any(ast.unparse(each) == "property" for each in method.decorator_list):
        return f"{method.name}: {ast.unparse(method.returns) if method.returns else 'object'}"
    return _signature(method.name, method, [], to_do)


def _signature(name: str, node: ast.FunctionDef, examples: list[dict[str, Any]], to_do: list[str]) -> str:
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
    returns = ast.unparse(node.returns) if node.returns else "" if _returns_a_value(node) else "None"
    return f"{name}({', '.join(parts)})" + (f" -> {returns}" if returns else "")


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
        inner = [_type_of([item for value in values for item in value]), *["..."] * (kind is tuple)]
    else:
        return kind.__name__ if kind in (int, float, str, bool) else ""
    return f"{kind.__name__}[{', '.join(inner)}]" if inner and all(inner) else ""


def _example(function: ast.FunctionDef, test: doctest.Example, is_printer: bool) -> dict[str, Any] | None:
    try:
        call = ast.parse(test.source, mode="eval").body
        if not isinstance(call, ast.Call) or ast.unparse(call.func) != function.name:
            return None
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        rest = [
            named.pop(arg.arg) for arg in function.args.args[len(call.args) : len(call.args) + len(named)]
        ]
        example = {"args": [ast.literal_eval(arg) for arg in call.args + rest]}
        if named:
            return None
        if test.exc_msg:
            return example | {"raises": test.exc_msg.partition(":")[0].strip().rpartition(".")[2]}
        if is_printer:
            return example | {"prints": test.want.replace("<BLANKLINE>", "")} if test.want else None
        return example | {"returns": ast.literal_eval(test.want.strip() or "None")}
    except (SyntaxError, ValueError, KeyError, TypeError):
        return None
