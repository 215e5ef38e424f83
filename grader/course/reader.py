"""Turn a YAML document into the model, pointing at the place of any mistake."""

import re
from functools import cache
from pathlib import Path, PurePosixPath
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec.structs import replace

from grader.course.document import Document
from grader.course.keys import Example, Keys, Match, Value, Where
from grader.course.model import Problem, Spec
from grader.course.rules import check_example, check_spec
from grader.course.signature import parse_signature
from grader.course.typed_input import typed_lines
from grader.names import suggest
from grader.protocol.notation import literal
from grader.protocol.values import decode, encode

K = TypeVar("K", bound=Keys)
_PLAIN_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "keys with values",
    "null": "nothing",
}


def read(path: Path, kind: type[K]) -> K:
    document = Document(path)
    return _convert(document, document.value, kind, ())  # type: ignore[no-any-return]


def read_spec(path: Path) -> Spec:
    document = Document(path)
    records = document.value.get("records", []) if isinstance(document.value, dict) else []
    _declare_records(document, _convert(document, records, list[str], ("records",)))
    spec: Spec = _convert(document, document.value, Spec, ())
    spec = replace(spec, **{key: _plain_paths(names) for key, names in spec.file_lists().items()})
    check_spec(document, spec)
    return replace(spec, problems={key: _with_typed_lines(problem) for key, problem in spec.problems.items()})


def read_example(path: Path, spec: Spec, problem: Problem) -> Example:
    """Read an example that stands in a file of its own."""
    document = Document(path)
    _declare_records(document, spec.records)
    example: Example = _convert(document, document.value, Example, ())
    check_example(document, spec, problem, example, ())
    return _typed(problem, example) if problem.types_its_inputs() else example


def _plain_paths(names: list[str]) -> list[str]:
    """Write `./data.txt` as `data.txt`, which is how the course knows it."""
    return [str(PurePosixPath(name)) for name in names]


def _declare_records(document: Document, records: list[str]) -> None:
    for index, text in enumerate(records):
        try:
            record = parse_signature(text)
            document.records[record.name] = {field.name: field.default_value() for field in record.parameters}
        except (ValueError, TypeError):
            document.fail(("records", index), 'write a record like "Node(value, next=None)"')


def _with_typed_lines(problem: Problem) -> Problem:
    """Turn the arguments of a whole program's examples into the lines that are typed for it."""
    if not problem.types_its_inputs():
        return problem
    criteria = [
        replace(criterion, examples=[_typed(problem, example) for example in criterion.examples])
        for criterion in problem.criteria
    ]
    examples = [_typed(problem, example) for example in problem.examples]
    return replace(problem, examples=examples, criteria=criteria)


def _typed(problem: Problem, example: Example) -> Example:
    if example.input or not example.args:
        return example
    return replace(example, input=typed_lines(problem, list(map(decode, example.args))))


@cache
def _fields(kind: type[Keys]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _convert(document: Document, value: Any, kind: Any, where: Where) -> Any:
    if kind == Value:
        return encode(document.data(value))
    bare = get_args(kind)[0] if get_origin(kind) is Annotated else kind
    if get_origin(bare) in (Union, UnionType) and value is not None:
        option = get_args(bare)[0]  # Read an optional key as this, so that an error can suggest a name.
        if option is Match or get_origin(option) is Literal:
            return _convert(document, value, option, where)
    if isinstance(bare, type) and get_origin(bare) is None and issubclass(bare, Keys):
        return _convert_keys(document, value, bare, where)
    if get_origin(bare) is list:
        items = value if isinstance(value, list) else _lone_item(document, value, bare, where)
        return [_convert(document, item, get_args(bare)[0], (*where, n)) for n, item in enumerate(items)]
    if get_origin(bare) is dict and isinstance(value, dict) and value:
        key_kind, item_kind = get_args(bare)
        return {
            _convert(document, key, key_kind, (*where, key)): _convert(
                document, item, item_kind, (*where, key)
            )
            for key, item in value.items()
        }
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        complaint = _explain(str(error), document.data(value), bare, where)
    return document.fail(where, complaint)


def _lone_item(document: Document, value: Any, kind: Any, where: Where) -> list[Any]:
    if isinstance(value, str) and (kind == list[str] or get_origin(get_args(kind)[0]) is Literal):
        return [value]
    return document.fail(
        where, f"{where[-1]} must be a list; put it in [brackets], or begin each item with a dash"
    )


def _convert_keys(document: Document, value: Any, kind: type[Keys], where: Where) -> Keys:
    fields = _fields(kind)
    if not isinstance(value, dict):
        required = [name for name, field in fields.items() if field.required] or list(fields)[:1]
        document.fail(where, f"expected keys with values here, such as {required[0]}: ...")
    if "format" in fields and value.get("format", 1) != 1:
        document.fail(("format",), "this Marksheet reads format: 1; write that, or install a newer Marksheet")
    for key in value:
        if key not in fields:
            document.fail((*where, key), f'unknown key "{key}"; {suggest(str(key), fields)}', at_key=True)
    for name, field in fields.items():
        if field.required and name not in value:
            advice = "add format: 1" if name == "format" else "add it"
            document.fail(where, f'the key "{name}" is missing; {advice}', at_key=True)
    return kind(
        **{
            fields[key].name: _convert(document, item, fields[key].type, (*where, key))
            for key, item in value.items()
        }
    )


def _explain(message: str, value: Any, kind: Any, where: Where) -> str:
    name = next((part for part in reversed(where) if isinstance(part, str)), "this")
    if get_origin(kind) is Literal:
        return f"{name} cannot be {literal(value, 40)}; {suggest(str(value), map(str, get_args(kind)))}"
    wanted = (
        message.removeprefix("Expected ").partition(", got")[0].partition(" - at")[0].replace(" | null", "")
    )
    wanted = re.sub(
        r"\w+", lambda word: _PLAIN_WORDS.get(word[0], word[0]), wanted.replace("int | float", "float")
    )
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    advice = "; put text in quotes" if str in options else "; remove the quotes" if _is_quoted(value) else ""
    return f"{name} must be {wanted.replace('`', '').replace('|', 'or')}, not {literal(value, 40)}{advice}"


def _is_quoted(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\d.]+|true|false", value) is not None
