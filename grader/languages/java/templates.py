"""Write the Java that a student starts from. It is made from the spec, so the two cannot drift apart."""

import re
from typing import NamedTuple

from grader.course.java_text import masked
from grader.course.keys import Example
from grader.course.kinds import WholeProgram
from grader.course.model import Problem, Spec
from grader.course.signature import Signature
from grader.course.typed_signature import TypedName
from grader.course.wording import marks_text, rules_of, wrapped
from grader.display import indented
from grader.languages.java.declare import MAIN, asked_classes, constructor_counts, header
from grader.languages.java.errors import JAVA_NAMES
from grader.languages.java.examples import (
    example_lines,
    given_code,
    given_members,
    given_records,
    limits_text,
    record_class,
)
from grader.languages.java.files import SUFFIX
from grader.languages.java.rewording import restated, reworded
from grader.languages.java.scan import scan
from grader.languages.java.type_names import base_of
from grader.names import UNWRITTEN
from grader.protocol.declarations import Declaration, Handout
from grader.submission.naming import letters

_STUB = f'{{\n    throw new UnsupportedOperationException("{UNWRITTEN}");\n}}'
_BLANKS = dict.fromkeys(("int", "long", "double", "float"), "0") | {"boolean": "false", "char": "' '"}
_WIDTH = 100
_TRY_OUT = "public static void main(String[] args) {\n    // Try your classes here. This is not marked.\n}"
_PACKAGES = {
    "io": r"(?<![\w.])(IOException|Serializable)\b",
    "math": r"\bBig(Integer|Decimal)\b",
    "time": r"(?<![\w.])Local(Date|Time|DateTime)\b",
    "util": "",
    "util.function": r"(Function|Operator|Predicate|Supplier|Consumer)\b",
    "util.stream": r"Stream\b",
}


class JavaTemplates:
    def __init__(self, handout: Handout) -> None:
        self._handout = handout

    def template(self, spec_id: str, spec: Spec) -> dict[str, str]:
        return template(self._handout, spec_id, spec)

    def starter(self, spec_id: str, spec: Spec) -> dict[str, str]:
        return self.template(spec_id, spec)

    def is_untouched(self, spec_id: str, spec: Spec, sources: list[str]) -> bool:
        if not any(UNWRITTEN in source for source in sources):
            return False
        forms = untouched_forms(self._handout, spec_id, spec)
        return all(own_code(source) in forms for source in sources)

    def declared(self, signature: Signature, owner: str = "") -> str:
        declared = self._handout.find(f"{owner}.{signature.name}".removeprefix("."))
        assert declared
        if declared.role == "class":
            headers = [header(declared, count) for count in constructor_counts(declared)]
            return "\n".join(
                [f"// class {declared.name}{declared.type}", *headers] if declared.type else headers
            )
        return header(declared)

    def given_code(self, spec: Spec) -> str:
        return given_code(self._handout, spec)

    def limits_text(self, spec: Spec) -> str:
        return limits_text(spec)

    def example_lines(self, spec_id: str, problem_id: str, problem: Problem, example: Example) -> list[str]:
        return example_lines(self._handout, problem_id, problem, example)


def template(handout: Handout, spec_id: str, spec: Spec) -> dict[str, str]:
    """Return the files by name. Where there are several classes, each has its own."""
    if spec.java.template:
        return spec.java.template
    given = given_classes(handout, spec)
    if given is None:
        return {handout.holder + SUFFIX: _one_file(handout, spec_id, spec)}
    return _FileWriter(handout, restated(handout, spec), given).files(spec_id)


def untouched_forms(handout: Handout, spec_id: str, spec: Spec) -> list[list[str]]:
    """Return the code of each file of the template. Work may also have begun with all of it in one file."""
    return list(
        map(own_code, [*template(handout, spec_id, spec).values(), _one_file(handout, spec_id, spec)])
    )


def own_code(source: str) -> list[str]:
    """Return a file's tokens, without the package and the imports, which an IDE may change."""
    return re.findall(r"\w+|\S", re.sub(r"\b(package|import)\b[^;]*;", "", masked(source)))


class GivenClasses(NamedTuple):
    """This is the code that the template has ready written, where each class has a file."""

    classes: dict[str, str]
    members: str  # The rest stays in the holder.


def given_classes(handout: Handout, spec: Spec) -> GivenClasses | None:
    """Return None if the template is one file."""
    bases = {name for problem in spec.problems.values() for name in (problem.base(), *problem.interfaces())}
    if not (asked_classes(handout) or bases.intersection(scan(spec.java.given).types)):
        return None
    from grader.languages.java.members import split_classes  # It is slow to import.

    classes, members = split_classes("\n".join(given_members(handout, spec)))
    shared = scan(members)
    if any(
        set(map(letters, scan(code).words)) & (shared.methods | shared.variables) for code in classes.values()
    ):
        return None  # Only a nested class could use those without the holder's name.
    classes |= {record.name: record_class(handout, record) for record in given_records(handout, spec)}
    return GivenClasses(classes, members)


def with_imports(code: str) -> str:
    packages = (package for package, names in _PACKAGES.items() if re.search(names, masked(code)))
    return "".join(f"import java.{package}.*;\n" for package in packages) + f"\n{code}\n"


def _one_file(handout: Handout, spec_id: str, spec: Spec) -> str:
    spec = restated(handout, spec)
    members, others = given_members(handout, spec), list[str]()
    holds_itself = _class_named(handout, handout.holder)
    for record in given_records(handout, spec):
        # Beside the holder, two sections' classes of one name would clash.
        code = record_class(handout, record)
        if holds_itself:
            others.append(code)
        else:
            members.append(f"static {code}")
    for problem_id, problem in spec.problems.items():
        comment = _problem_comment(handout, problem_id, problem)
        stubs = []
        for declared in _asked_by(handout, problem):
            code = _class_body(handout, declared, problem) if declared.role == "class" else _stub(declared)
            if declared.role == "class" and declared is not holds_itself:
                code = f"static class {_class_head(declared, problem)} {{\n{indented(code, 4)}\n}}"
            stubs.append(code)
        members += [f"{comment}\n{stubs[0]}", *stubs[1:]] if stubs else [comment.replace("/**", "/*", 1)]
    head = _class_head(holds_itself, _problem_of(spec, holds_itself)) if holds_itself else handout.holder
    return with_imports("\n\n".join([_class(_section_comment(spec_id, spec), head, members), *others]))


class _FileWriter:
    """This writes a template that has a file for each class."""

    def __init__(self, handout: Handout, spec: Spec, given: GivenClasses) -> None:
        from grader.languages.java.members import classes_in

        self._handout, self._spec, self._given = handout, spec, given
        self._given_classes = {name: classes_in(code)[0] for name, code in given.classes.items()}

    def files(self, spec_id: str) -> dict[str, str]:
        handout, holder = self._handout, self._handout.holder
        members = {holder: list(filter(None, [self._given.members]))}
        heads, comments, written = {}, {holder: _section_comment(spec_id, self._spec)}, set[str]()
        for problem_id, problem in self._spec.problems.items():
            comment = _problem_comment(handout, problem_id, problem)
            asked = [declared for declared in _asked_by(handout, problem) if declared.key not in written]
            written.update(declared.key for declared in asked)
            if not asked:
                subject = _class_named(handout, next(iter(self._spec.names_of(problem)), ""))
                home = subject.name if subject else holder
                members.setdefault(home, []).append(comment.replace("/**", "/*", 1))
            for declared in asked:
                home = declared.name if declared.role == "class" else declared.home or holder
                if declared.role == "class":
                    heads[home] = _class_head(declared, problem)
                    code = _class_body(handout, declared, problem, self._inheritance(problem))
                else:
                    code = _stub(declared)
                if declared.role == "class" and home != holder:
                    comments[home] = comment
                elif declared is asked[0]:
                    code = f"{comment}\n{code}"
                members.setdefault(home, []).append(code)
        members[holder] = members[holder] or [_TRY_OUT]
        classes = {
            name: _class(comments.get(name, ""), heads.get(name, name), own) for name, own in members.items()
        }
        return {name + SUFFIX: with_imports(code) for name, code in (classes | self._given.classes).items()}

    def _inheritance(self, problem: Problem) -> "_Inheritance":
        """Find what a class gets from its bases, whether they are problems or given."""
        parameters: list[TypedName] | None = None
        methods: set[str] = set()
        bases = [problem.base(), *problem.interfaces()]
        for name in bases:
            further = []
            if given := self._given_classes.get(name):
                written = (member for member in given.members if member.source.endswith("}"))
                methods.update(member.signature.head.name for member in written)
                further = list(map(base_of, [given.base, *given.interfaces]))
                if name == problem.base() and given.constructors:
                    parameters = given.constructors[0].signature.parameters
            elif parent := _class_named(self._handout, name):
                methods.update(member.name for member in _members_of(self._handout, parent))
                further = [_problem_of(self._spec, parent).base()]
            bases += [base for base in further if base not in bases]
        return _Inheritance(parameters, frozenset(methods))


class _Inheritance(NamedTuple):
    parameters: list[TypedName] | None = None  # The constructor of a given base takes these.
    methods: frozenset[str] = frozenset()


_NOTHING_INHERITED = _Inheritance()


def _class_named(handout: Handout, name: str) -> Declaration | None:
    classes = (declared for declared in handout.declarations if declared.role == "class")
    return next((declared for declared in classes if declared.name == name), None)


def _members_of(handout: Handout, owner: Declaration) -> list[Declaration]:
    return [member for member in handout.declarations if member.key.startswith(f"{owner.key}.")]


def _problem_of(spec: Spec, owner: Declaration) -> Problem:
    """Return the problem that asks for a class. A record that is given has an empty one."""
    asking = (key for key in spec.problems if owner.key in spec.names_behind(key))
    return next((spec.problems[key] for key in asking), Problem(marks=0))


def _asked_by(handout: Handout, problem: Problem) -> list[Declaration]:
    is_program = isinstance(problem.subject, WholeProgram)
    keys = [MAIN] if is_program else [signature.name for signature in problem.signatures()]
    return list(filter(None, map(handout.find, keys)))


def _section_comment(spec_id: str, spec: Spec) -> str:
    title = f"{spec.title or spec_id} ({marks_text(spec.marks)}). {spec_id}.md is the handout."
    return _comment([title, spec.text, limits_text(spec)])


def _problem_comment(handout: Handout, problem_id: str, problem: Problem) -> str:
    examples = [
        "\n".join(example_lines(handout, problem_id, problem, example)) for example in problem.all_examples()
    ]
    short = [text for text in examples if max(map(len, text.split("\n"))) <= _WIDTH]
    rules = reworded(handout, " ".join(rules_of(problem)))
    return _comment([f"{problem_id} [{marks_text(problem.marks)}] {problem.text}", rules, *short])


def _class(comment: str, head: str, members: list[str]) -> str:
    body = indented("\n\n".join(members), 4)
    return f"{comment}\npublic class {head} {{\n{body}\n}}".lstrip()


def _class_head(declared: Declaration, problem: Problem) -> str:
    head = declared.name + declared.type
    if problem.extends:
        head += f" extends {JAVA_NAMES.get(problem.extends, problem.extends)}"
    return f"{head} implements {', '.join(declared.interfaces)}" if declared.interfaces else head


def _stub(declared: Declaration) -> str:
    return f"{header(declared)};" if declared.role in ("answer", "field") else f"{header(declared)} {_STUB}"


def _class_body(
    handout: Handout, declared: Declaration, problem: Problem, inherited: _Inheritance = _NOTHING_INHERITED
) -> str:
    parent = handout.find(problem.base())
    passed = (
        [TypedName(slot.type, slot.name) for slot in parent.parameters] if parent else inherited.parameters
    )
    parts = [
        f"{header(declared, count)} {_constructor(declared, count, passed)}"
        for count in constructor_counts(declared)
    ]
    for member in _members_of(handout, declared):
        if member.name in inherited.methods:
            parts.append(
                f"// It inherits this. Override it if the handout asks for more:\n// {header(member)}"
            )
        elif member.role == "field" and problem.private_fields:
            parts.append(_stub(member).replace("public", "private", 1))
        else:
            parts.append(_stub(member))
    return "\n\n".join(parts)


def _constructor(declared: Declaration, count: int, parameters_of_base: list[TypedName] | None) -> str:
    """Write a constructor's body. It calls its base's, and needs no more if it takes the same parameters."""
    if parameters_of_base is None:
        return _STUB
    own = {slot.name for slot in declared.parameters[:count]}
    passed = [name if name in own else _BLANKS.get(kind, "null") for kind, name in parameters_of_base]
    call = f"{{\n    super({', '.join(passed)});"
    return f"{call}\n}}" if own == set(passed) else call + _STUB.removeprefix("{")


def _comment(paragraphs: list[str]) -> str:
    # Java reads a \u escape even inside a comment.
    text = wrapped(paragraphs, _WIDTH).replace("*/", "* /").replace("\\u", "\\\\u")
    return "\n".join(["/**", *(f" * {line}".rstrip() for line in text.split("\n")), " */"])
