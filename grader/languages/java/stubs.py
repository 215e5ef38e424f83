"""Make a template from a solution: the declarations that its tests name, with no code in them."""

import re

from tree_sitter import Node

from grader.course.java_text import masked, words_in
from grader.course.typed_signature import CLASSES, field_text, parse_java, text_of
from grader.display import indented
from grader.languages.java.scan import scan
from grader.names import UNWRITTEN

_THROW = f'throw new UnsupportedOperationException("{UNWRITTEN}");'


def stubs_of(sources: dict[str, str], tested: set[str]) -> dict[str, str]:
    """Return the files that declare a tested name, or a class that such a declaration mentions."""
    names = set(tested)
    while True:
        stubs = {file: _file_stub(text, names) for file, text in sources.items()}
        types = {name for text in sources.values() for name in scan(text).types}
        mentioned = {word for stub in stubs.values() for word in scan(stub).words} & types
        if mentioned <= names:
            return {file: stub for file, stub in stubs.items() if stub}
        names |= mentioned


def _file_stub(source: str, names: set[str]) -> str:
    parts = parse_java(source).named_children
    code = "\n\n".join(filter(None, (_stub(node, names) for node in parts if node.type in CLASSES)))
    used = {*words_in(masked(code)), "*"}
    package = [text_of(node) for node in parts if node.type == "package_declaration"]
    imports = [text_of(node) for node in parts if node.type == "import_declaration"]
    imports = [line for line in imports if line.rpartition(".")[2].strip("; ") in used]
    return "\n\n".join(filter(None, [*package, "\n".join(imports), code])) + "\n" if code else ""


def _stub(node: Node, names: set[str], in_interface: bool = False) -> str:
    """Return a declaration with its Javadoc, or "" if students need not be told of it."""
    body, source = node.child_by_field_name("body"), text_of(node)
    head = source.encode()[: body.start_byte - node.start_byte].decode().rstrip() if body else source
    head, name = re.sub(r"\n\s*", "\n", head), field_text(node, "name")
    if "private" in words_in(masked(head.partition("=")[0])):
        return ""
    if node.type in CLASSES and body and name in names:
        code = f"{head} {{\n{indented(_members(node, body, names), 4)}\n}}"
    elif node.type == "constructor_declaration" and body:
        calls = (
            text_of(line) for line in body.named_children if line.type.startswith("explicit_constructor")
        )
        lines = [*(call for call in calls if call.startswith("super")), _THROW]
        code = f"{head} {{\n" + indented("\n".join(lines), 4) + "\n}"
    elif node.type == "method_declaration" and (name in names or in_interface or _may_override(head)):
        code = f"{head} {{\n    {_THROW}\n}}" if body else head
    elif node.type in ("field_declaration", "constant_declaration") and (variables := _named(node, names)):
        code = variables
    else:
        return ""
    before = text_of(node.prev_sibling) if node.prev_sibling else ""
    return re.sub(r"\n\s*", "\n ", before) + f"\n{code}" if before.startswith("/**") else code


def _may_override(head: str) -> bool:
    """A class must have its interfaces' methods, which are public, even if no test names them."""
    return bool({"public", "abstract", "Override"} & set(words_in(head))) and "static" not in words_in(head)


def _members(owner: Node, body: Node, names: set[str]) -> str:
    members, constants = body.named_children, []
    if owner.type == "enum_declaration":
        constants = [field_text(node, "name") for node in members if node.type == "enum_constant"]
        inner = (node for part in members if part.type == "enum_body_declarations" for node in part.children)
        members = [node for node in inner if node.child_by_field_name("body") and "constr" not in node.type]
    if owner.type == "record_declaration":  # A further constructor would have to call the first.
        members = [node for node in members if node.type != "constructor_declaration"]
    stubs = (_stub(node, names, owner.type == "interface_declaration") for node in members)
    return "\n\n".join(filter(None, [", ".join(constants) + ";" if constants else "", *stubs]))


def _named(field: Node, names: set[str]) -> str:
    """Declare the tested variables of a field. Only one with a literal for its value keeps that."""
    modifiers = "".join(f"{text_of(part)} " for part in field.children if part.type == "modifiers")
    lines = []
    for variable in field.children_by_field_name("declarator"):
        value, name = variable.child_by_field_name("value"), field_text(variable, "name")
        if name in names and (field.type == "constant_declaration" or (value and "literal" in value.type)):
            lines.append(f"{modifiers}{field_text(field, 'type')} {text_of(variable)};")
        elif name in names:
            lines.append(f"{modifiers.replace('final ', '')}{field_text(field, 'type')} {name};")
    return "\n".join(lines)
