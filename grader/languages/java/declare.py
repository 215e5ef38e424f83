"""Derive the Java names and types of a spec, except for those that the spec declares itself."""

import ast
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader.course.kinds import Scenario, WholeProgram
from grader.course.model import Problem, Spec
from grader.course.signature import Signature
from grader.course.typed_signature import home_in, parse_typed
from grader.languages.java.errors import ERRORS
from grader.languages.java.type_names import LARGEST, UNKNOWN, java_type, members_of
from grader.names import spellings
from grader.protocol.declarations import Declaration, Handout, Role, Slot
from grader.protocol.inference import type_of
from grader.protocol.requests import script_key
from grader.protocol.types import Type
from grader.protocol.values import Call, Record, decode, encode

MAIN = "main"
SPECIAL_METHODS = {"__str__": "toString", "__repr__": "toString", "__len__": "size", "__eq__": "equals"}
SPECIAL_METHODS |= {
    "__contains__": "contains",
    "__getitem__": "get",
    "__setitem__": "set",
    "__iter__": "iterator",
}
_KEYWORDS = """abstract boolean byte case catch char const default do double enum extends final float goto
    implements instanceof int interface long native new null package private protected public short static
    super switch synchronized this throw throws transient void volatile true false""".split()  # noqa: SIM905


def handout_for(spec_id: str, spec: Spec) -> Handout:
    found: dict[str, Declaration] = {}
    for declared in _Declarer(spec).declarations():
        found.setdefault(declared.key, _as_stated(declared, spec.java.declare.get(declared.key)))
    return Handout(spec.java.holder_for(spec_id), tuple(found.values()), ERRORS, spec.java.replace)


def asked_classes(handout: Handout) -> list[str]:
    """Return the name of each class to write, other than the holder."""
    asked = (declared for declared in handout.declarations if declared.is_asked)
    names = (declared.name if declared.role == "class" else declared.home for declared in asked)
    return [name for name in dict.fromkeys(names) if name not in ("", handout.holder)]


def java_name(name: str) -> str:
    camel = SPECIAL_METHODS.get(name) or spellings(name)[-1]
    return f"{camel}Value" if camel in _KEYWORDS else camel


def header(declaration: Declaration, count: int | None = None) -> str:
    """Return a declaration as the handout writes it. `count` keeps only the first parameters."""
    role, name = declaration.role, declaration.name
    if is_main(declaration):
        return "public static void main(String[] args)"
    if role in ("variable", "answer", "field"):
        return f"public {'' if role == 'field' else 'static '}{declaration.type} {name}"
    parameters = ", ".join(f"{slot.type} {slot.name}" for slot in declaration.parameters[:count])
    lead = {"function": f"static {declaration.type} ", "method": f"{declaration.type} "}.get(role, "")
    return f"public {lead}{name}({parameters})"


def is_main(declaration: Declaration) -> bool:
    return declaration.name == MAIN and not declaration.parameters


def constructor_counts(declaration: Declaration) -> list[int]:
    """A class has a constructor with every parameter, and one without those that have defaults."""
    most = len(declaration.parameters)
    return sorted({most, most - len(declaration.defaults)}, reverse=True)


def _as_stated(derived: Declaration, text: str | None) -> Declaration:
    if not text:
        return derived
    head, parameters = parse_typed(text)
    slots = zip(derived.parameters, parameters or (), strict=False)
    return replace(
        derived,
        name=head.name,
        type=head.type,
        home=home_in(text) if derived.role == "function" else "",
        parameters=tuple(
            replace(slot, name=parameter.name, type=parameter.type) for slot, parameter in slots
        ),
    )


class _Declarer:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._records = spec.record_signatures()
        self._classes = set(self._records) | {
            signature.name
            for problem in spec.problems.values()
            for signature in problem.signatures()
            if not signature.is_variable and spec.is_class(problem, signature)
        }
        self._classes |= {name for problem in spec.problems.values() for name in problem.interfaces()}
        self._builders = {
            name
            for problem in spec.problems.values()
            if any(signature.is_variable for signature in problem.signatures())
            for used in problem.uses
            for name in spec.names_behind(used)
        }
        uses = (used for problem in spec.problems.values() for used in problem.uses)
        self._helper_classes = spec.class_members().keys() & {
            name for used in uses for name in spec.names_behind(used)
        }

    def declarations(self) -> Iterator[Declaration]:
        spec = self._spec
        asked, examples = spec.asked_names(), spec.all_examples()
        for name, data in spec.variables.items():
            seen = [
                data,
                *(
                    given[name]
                    for example in examples
                    for given in (example.set, example.leaves)
                    if name in given
                ),
            ]
            kind, shape = self._typed(None, list(map(decode, seen)), may_grow=True)
            yield Declaration(name, "variable", java_name(name), kind, shape, is_asked=False)
        for name, record in self._records.items():
            rows = [list(vars(instance).values()) for instance in _records_in(spec) if instance._kind == name]
            declared = self._callable(name, "class", record, rows, [], [])
            yield replace(
                declared, is_record=True, is_helper=name in self._helper_classes, is_asked=name in asked
            )
        for problem_id, problem in spec.problems.items():
            yield from self._of_problem(problem)
            if (called := problem.called()) and problem_id in spec.java.run:
                rows = [list(map(decode, example.args)) for example in problem.all_examples()]
                key, body = script_key(problem_id), spec.java.run[problem_id].strip()
                declared = self._callable(key, "function", called, rows, [], problem.observed())
                yield replace(declared, name=key, type="Object", is_asked=False, body=body)
        yield Declaration(
            MAIN,
            "function",
            MAIN,
            "void",
            is_asked=any(isinstance(problem.subject, WholeProgram) for problem in spec.problems.values()),
        )

    def _of_problem(self, problem: Problem) -> Iterator[Declaration]:
        examples = [] if isinstance(problem.subject, Scenario) else problem.all_examples()
        results = [
            decode(example.answer()["returns"]) for example in examples if "returns" in example.answer()
        ]
        for number, signature in enumerate(problem.signatures()):
            name = signature.name
            rows = [list(map(decode, example.args)) for example in examples if not number]
            if signature.is_variable:
                kind, shape = self._typed(signature.returns, results, may_grow=True)
                yield Declaration(name, "answer", java_name(name), kind, shape)
                continue
            role: Role = "class" if name in self._classes else "function"
            declared = self._callable(
                name, role, signature, rows, [] if number else results, problem.observed()
            )
            interfaces = () if number else tuple(problem.implements)
            declared = replace(declared, is_helper=name in self._helper_classes, interfaces=interfaces)
            is_silent = role == "function" and not signature.returns and "returns" not in problem.observed()
            yield replace(declared, type="void") if is_silent else declared
            for method in problem.members():
                calls = [list(map(decode, call)) for example in examples for call in example.calls]
                given = [args for called, *args in calls if called == method.name]
                kind_of_member: Role = "field" if method.is_variable else "method"
                yield self._callable(f"{name}.{method.name}", kind_of_member, method, given, [], [])

    def _callable(
        self,
        key: str,
        role: Role,
        signature: Signature,
        rows: list[list[Any]],
        results: list[Any],
        observed: list[str],
    ) -> Declaration:
        slots = []
        for at, parameter in enumerate(signature.parameters):
            seen = [row[at] for row in rows if at < len(row)]
            seen += [default for default in _default(parameter.default) if seen or default is not None]
            may_grow = parameter.name in observed or role == "class"
            slots.append(
                Slot(parameter.name, java_name(parameter.name), *self._typed(parameter.type, seen, may_grow))
            )
        kind, shape = (
            ("", None) if role == "class" else self._typed(signature.returns, results, may_grow=True)
        )
        if signature.name == "__iter__":
            kind = f"Iterator<{next(iter(members_of(kind)), UNKNOWN)}>"
        defaults = (
            encode(value) for parameter in signature.parameters for value in _default(parameter.default)
        )
        return Declaration(
            key,
            role,
            signature.name if role == "class" else java_name(signature.name),
            kind,
            shape,
            tuple(slots),
            tuple(defaults),
            builds_answer=key in self._builders,
        )

    def _typed(self, stated: Type | None, seen: list[Any], may_grow: bool) -> tuple[str, Type | None]:
        is_vague = stated is None or (stated.kind in ("list", "set", "dict", "tuple") and not stated.members)
        shape = (is_vague and type_of(seen)) or stated
        name = java_type(shape, self._classes, may_grow)
        if any(type(value) is int and abs(value) > LARGEST["int"] for value in seen):
            name = {"int": "long", "Integer": "Long"}.get(name, name)
        return name, shape


def _default(text: str | None) -> list[Any]:
    """Return a default value in a list, which is empty if there is none. A non-literal counts as null."""
    try:
        return [ast.literal_eval(text)] if text else []
    except ValueError:
        return [None]


def _records_in(spec: Spec) -> Iterator[Record]:
    waiting = [
        decode(data)
        for example in spec.all_examples()
        for data in (*example.args, *example.answer().values())
    ]
    for value in waiting:
        if isinstance(value, Record):
            yield value
            waiting += vars(value).values()
        elif isinstance(value, (list, tuple, Call)):
            waiting += value.args if isinstance(value, Call) else value
