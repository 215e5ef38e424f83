"""Make inputs from a signature's annotations, when the spec names no generator."""

import ast
import contextlib
import re
import string
from collections.abc import Callable, Iterable
from random import Random
from typing import Any

from grader.course.model import Problem, Spec
from grader.course.signature import Signature, parse_signature
from grader.oracle.generate.draws import Unsupported
from grader.protocol.types import Type
from grader.protocol.values import Case, Record, decode

_LARGEST_HINT = 10_000
_MAX_DEPTH = 4
_SCALARS = {"int": int, "float": float, "str": str, "bool": bool}
_COLLECTIONS = {"list": list, "set": set, "frozenset": frozenset, "row": tuple}
_ALPHABETS = ("ab", "abcAB ", string.ascii_lowercase + "  ", string.ascii_letters + string.digits + " .,!?-")


class Hints:
    """Numbers and words of the examples and the reference. Faults gather at such boundaries."""

    def __init__(self, problem: Problem, reference_source: str) -> None:
        self.examples = [[decode(arg) for arg in example.args] for example in problem.all_examples()]
        calls = [
            decode(part) for example in problem.all_examples() for call in example.calls for part in call[1:]
        ]
        found = [*_scalars([self.examples, calls]), *_constants(problem, reference_source)]
        numbers = [value for value in found if type(value) in (int, float) and abs(value) <= _LARGEST_HINT]
        self.numbers = sorted(set(numbers), key=lambda value: (abs(value), value))
        self.words = sorted({value for value in found if isinstance(value, str) and 0 < len(value) <= 40})
        self.has_numerals = any(
            isinstance(each, str) and each.isdecimal() for each in _scalars(self.examples)
        )


def _scalars(value: Any) -> Iterable[Any]:
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _scalars(item)
    else:
        yield value


def _constants(problem: Problem, source: str) -> list[Any]:
    """Those of the problem's own function, and of the definitions that it names."""
    definitions: dict[str, ast.AST] = {}
    with contextlib.suppress(SyntaxError, ValueError):
        for statement in ast.parse(source).body:
            targets = getattr(statement, "targets", [getattr(statement, "target", statement)])
            definitions |= {getattr(each, "name", getattr(each, "id", "")): statement for each in targets}
    waiting: list[ast.AST] = [ast.Name(signature.name) for signature in problem.signatures()]
    constants = []
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and node.id in definitions:
            waiting.append(definitions.pop(node.id))
        elif isinstance(node, ast.Constant):
            constants.append(node.value)
        elif not isinstance(node, ast.Raise) and not _is_docstring(node):
            waiting.extend(ast.iter_child_nodes(node))
    return constants


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def generator_for(spec: Spec, problem: Problem, hints: Hints) -> Callable[[Random], Case]:
    if problem.program:
        raise Unsupported("a whole program needs a generator that returns Case(input=[...])")
    signature = problem.signatures()[0]
    methods = [parse_signature(text) for text in problem.methods]
    for each in (signature, *methods):
        for parameter in each.parameters:
            if parameter.type is None and parameter.default is None:
                raise Unsupported(f"annotate the parameter {parameter.name}, or name a generator")
    records = {record.name: record for record in map(parse_signature, spec.records)}

    def generate(rng: Random) -> Case:
        maker = _Maker(rng, hints, records)
        args = maker.arguments(signature)
        if hints.examples and hints.examples[0] and rng.random() > 0.85:
            example = rng.choice(hints.examples)
            args = [
                maker.near(old) if rng.random() < 0.7 else new
                for old, new in zip(example, args, strict=False)
            ] + args[len(example) :]
        chosen = [rng.choice(methods) for _ in range(rng.randint(1, 12))] if methods else []
        return Case(*args, calls=[[method.name, *maker.arguments(method)] for method in chosen])

    return generate


class _Maker:
    """Makes the values of one case. They share a style and often repeat, as real faults need."""

    def __init__(self, rng: Random, hints: Hints, records: dict[str, Signature]) -> None:
        self._rng, self._hints, self._records = rng, hints, records
        self._made: dict[type, list[Any]] = {}
        self._low, self._high = rng.choice(((0, 3), (0, 9), (1, 12), (-3, 3), (-9, 9), (-20, 20), (0, 20)))
        self._alphabet = rng.choice((*_ALPHABETS, *["".join(sorted(set("".join(hints.words))))] * 3)) or "ab"
        self._hint_share = rng.choice((0.1, 0.3, 0.6))
        self._is_rectangular = rng.random() < 0.7
        self._lengths: dict[int, int] = {}

    def arguments(self, signature: Signature) -> list[Any]:
        known = signature.parameters
        count = next((n for n, parameter in enumerate(known) if parameter.type is None), len(known))
        if count > signature.required:
            count = self._rng.choice((signature.required, count, count))
        return [self._value(parameter.type, 0) for parameter in known[:count]]

    def near(self, value: Any) -> Any:
        """An example's value with a small change, since it meets preconditions that no annotation states."""
        rng = self._rng
        if type(value) is int:
            return value + rng.choice((0, 1, -1))
        if isinstance(value, (list, str)) and value:
            at = rng.randrange(len(value))
            items: Any = value
            return rng.choice(
                (items[:at] + items[at + 1 :], items[: at + 1] + items[at:], items[at:], items[::-1])
            )
        return value

    def _value(self, wanted: Type | None, depth: int) -> Any:
        if wanted is None:
            raise _unsupported("a field without an annotation")
        rng, kind, parts = self._rng, wanted.kind, wanted.members
        if wanted.name in self._records:
            return self._record(self._records[wanted.name], depth)
        if kind == "none":
            return None
        if kind in _SCALARS:
            return self._scalar(_SCALARS[kind], depth)
        if kind == "literal":
            return rng.choice(wanted.choices)
        if kind == "union" and parts:
            return self._one_of(parts, depth)
        if kind == "tuple" and parts:
            return tuple(self._value(part, depth + 1) for part in parts)
        if kind == "dict" and len(parts) == 2:
            pairs = range(self._length(depth))
            return {self._value(parts[0], depth + 1): self._value(parts[1], depth + 1) for _ in pairs}
        if kind in _COLLECTIONS and parts:
            items = [self._value(parts[0], depth + 1) for _ in range(self._length(depth))]
            if items and type(items[0]) in (int, float, str) and rng.random() > 0.8:
                with contextlib.suppress(TypeError):
                    items.sort()
            return _COLLECTIONS[kind](items)
        raise _unsupported(wanted.text)

    def _one_of(self, options: tuple[Type, ...], depth: int) -> Any:
        others = [each for each in options if each.kind != "none"]
        can_be_none = len(others) < len(options)
        if can_be_none and (not others or depth > _MAX_DEPTH or self._rng.random() < 0.15 + 0.1 * depth):
            return None
        return self._value(self._rng.choice(others), depth)

    def _record(self, record: Signature, depth: int) -> Record:
        if depth > 4 * _MAX_DEPTH:
            raise Unsupported(f"{record.name} holds itself without end; annotate that field with | None")
        kinds = [each.type.text for each in record.parameters if each.type]
        links = [kind for kind in kinds if record.name in kind]
        is_chain = len(links) == 1 and not re.search(
            r"(?i)list|tuple|set|dict|sequence", links[0].replace(record.name, "")
        )
        # A chain does not branch, so it can afford to be about three times as deep as a tree.
        inner = depth + (not is_chain or not depth or self._rng.random() < 0.35)
        fields = {
            each.name: self._value(each.type, inner)
            if each.type or not each.default
            else each.default_value()
            for each in record.parameters
        }
        return Record(record.name, **fields)

    def _length(self, depth: int) -> int:
        if depth > _MAX_DEPTH:
            return 0
        length = self._rng.choice(
            (0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12) if depth == 0 else (0, 1, 2, 2, 3, 3, 4)
        )
        return self._lengths.setdefault(depth, length) if depth and self._is_rectangular else length

    def _scalar(self, kind: type, depth: int) -> Any:
        made = self._made.setdefault(kind, [])
        if kind is bool:
            return self._rng.random() >= 0.5
        is_repeat = self._rng.random() > (0.8 if depth else 0.65)
        value = self._text() if kind is str else self._number(kind)
        made.append(self._rng.choice(made) if made and is_repeat else value)
        return made[-1]

    def _number(self, kind: type) -> Any:
        rng = self._rng
        if self._hints.numbers and rng.random() > 1 - self._hint_share:
            number = rng.choice(self._hints.numbers)
            steps = (0, 0, 0, 1, -1, number, *((0.5, -0.5) if kind is float else ()))
            return kind(number + rng.choice(steps))
        whole = rng.choice(sorted(range(self._low, self._high + 1), key=abs))
        return whole + rng.choice((0.0, 0.5, 0.25, 0.1, 0.75, 0.37)) if kind is float else whole

    def _text(self) -> str:
        rng = self._rng
        style = rng.random()
        if self._hints.has_numerals and style < 0.5:
            return str(self._number(int))
        if self._hints.words and style > 0.85:
            return rng.choice(self._hints.words)
        text = "".join(rng.choice(self._alphabet) for _ in range(rng.choice((0, 1, 1, 2, 3, 4, 5, 6, 8, 12))))
        return text + text[::-1][rng.randrange(2) :] if 0.7 < style <= 0.85 else text


def _unsupported(shown: str) -> Unsupported:
    return Unsupported(
        f"no inputs can be made for {shown}; use a type such as list[int], or name a generator"
    )
