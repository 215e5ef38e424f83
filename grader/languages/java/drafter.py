"""Draft a spec from a Java solution: its public methods, their types and their Javadoc."""

import keyword
import posixpath
import re
from pathlib import Path

from grader.course.java_text import masked, words_in
from grader.course.typed_signature import TypedName, TypedSignature
from grader.course.yaml_text import flow
from grader.display import indented, listed
from grader.languages.java.errors import SPEC_NAMES
from grader.languages.java.libraries import jars_used
from grader.languages.java.members import Class, Member, classes_in, unreadable_line
from grader.languages.java.project import Project, called_names, is_given, public_methods, type_variables
from grader.languages.java.scan import scan
from grader.languages.java.type_names import base_of, members_of
from grader.languages.language import DRAFT_MARKS, Draft, Solution
from grader.submission.work import Work
from grader.text import decode_text

_SCALARS = {"void": "None", "boolean": "bool", "char": "str", "String": "str", "StringBuilder": "str"}
_SCALARS |= dict.fromkeys(("int", "long", "short", "byte", "BigInteger"), "int")
_SCALARS |= dict.fromkeys(("double", "float"), "float")
_SPECIAL_METHODS = {"toString": "__str__", "iterator": "__iter__"}
_CHARACTERS = "Literal['a', 'b', 'e', 'A', 'Z', '1', ' ']"
_UNSUPPORTED = {
    "Swing": r"\bjavax\.swing\b(?s:.*)\b(J[A-Z][a-z]\w+|SwingUtilities)\b",
    "AWT": r"\bjava\.awt\b(?s:.*)\b(Frame|Canvas|Graphics|Graphics2D|Applet)\b",
    "JavaFX": r"\bjavafx\.",
    "StdDraw": r"\bStdDraw\.",
    "java.net": r"\bjava\.net\b(?s:.*)\b(\w*Socket|HttpClient|\w*URLConnection|openStream|openConnection)\b",
}
_JDK_STEP = """      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: "21"}
"""


def spec_name(name: str) -> str:
    snake = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower().replace("$", "_")
    return f"{snake}_" if keyword.iskeyword(snake) else snake


def names(stem: str, work: Work) -> tuple[str, str]:
    return spec_name(stem), work.main


def libraries_beside(solution: Path, sources: dict[str, bytes]) -> dict[str, bytes]:
    return jars_used(
        solution, [decode_text(data) for name, data in sources.items() if name.endswith(".java")]
    )


def read_project(files: dict[str, bytes]) -> tuple[str, dict[str, bytes]] | None:
    texts: dict[str, str] = {}
    for path, data in sorted(files.items(), key=lambda file: (file[0].count("/"), file[0])):
        found = scan(text := decode_text(data))
        if path.endswith(".java") and found.top_types and not found.has_tests:
            # The reference keeps the folders of its packages, and no others.
            place = posixpath.join(found.package.replace(".", "/"), posixpath.basename(path))
            if texts.setdefault(place, text) != text:
                raise ValueError(f"it has two versions of {place}")
    if not texts:
        return None
    lead = Project(list(texts.values())).lead()
    main = next(place for place, text in texts.items() if lead.name in scan(text).top_types)
    code = "\n".join(texts.values())
    data_files = {
        posixpath.basename(path): content
        for path, content in files.items()
        if not path.endswith((".java", ".class")) and f'{posixpath.basename(path)}"' in code
    }
    return spec_name(lead.name), {place: texts[place].encode() for place in (main, *texts)} | data_files


def workflow_steps() -> str:
    return _JDK_STEP


def read_solution(spec_id: str, sources: dict[str, bytes]) -> Solution:
    texts = _texts(sources)
    code = "\n".join(map(masked, texts))
    classes = classes_in(texts[0])
    has_main = bool(re.search(r"\bvoid\s+main\s*\(", masked(texts[0])))
    # Since Java 25, a program needs no class of its own.
    implicit = Class(next(iter(sources)).removesuffix(".java"), "class", "", [], [])
    holder = implicit if has_main and not classes else _holder(sources)
    mains = [member for owner in classes for member in owner.members if member.is_main]
    methods = [*public_methods(holder, static=True), *public_methods(holder, static=False)]
    others = [method for method in methods if not method.is_main]
    return Solution(
        header=[*_first_lines(holder), "java:", f"  class: {holder.name}"],
        is_runnable=has_main,
        has_functions=bool(others),
        returns_values=any(method.signature.head.type != "void" for method in others),
        reads_input=bool(re.search(r"\bSystem\s*\.\s*(in|console)\b|\bIO\.readln\b|\bStdIn\.", code)),
        reads_arguments=any(
            len(re.findall(rf"\b{re.escape(parameter.name)}\b", masked(main.source))) > 1
            for main in mains
            for parameter in main.signature.parameters or ()
        ),
        unsupported=[library for library, pattern in _UNSUPPORTED.items() if re.search(pattern, code)],
    )


def draft_spec(spec_id: str, sources: dict[str, bytes]) -> Draft:
    texts = _texts(sources)
    project = Project(texts)
    draft = _Drafter(project.classes[_holder(sources).name], project).draft()
    if line := unreadable_line(texts[0]):
        draft.to_do.append(f"Line {line} could not be read, so check that no method near it was left out.")
    return draft


def _texts(sources: dict[str, bytes]) -> list[str]:
    """The first source is the solution; the others may hold classes that it uses."""
    texts = [decode_text(data) for name, data in sources.items() if name.endswith(".java")]
    if any(code.count("{") != code.count("}") for code in map(masked, texts)):
        raise ValueError("its braces do not pair up")
    return texts


def _holder(sources: dict[str, bytes]) -> Class:
    path, data = next(iter(sources.items()))
    name = posixpath.basename(path)
    if not (classes := classes_in(decode_text(data))):
        raise ValueError("it declares no class")
    return next((owner for owner in classes if owner.name == name.removesuffix(".java")), classes[0])


def _first_lines(holder: Class) -> list[str]:
    return ["format: 1", f"title: {flow(holder.name)}", *_text(holder.comment), "languages: [java]"]


class _Drafter:
    def __init__(self, holder: Class, project: Project) -> None:
        self._holder, self._project, self._classes = holder, project, project.classes
        self._declared: dict[str, str] = {}
        self._marked: list[Member] = []
        self._records: dict[str, str] = {}
        self._given_classes: dict[str, None] = {}
        self._variables: dict[str, str] = {}  # Each type variable in scope is tried with this type.
        self._to_do: list[str] = []
        self._functions: dict[str, tuple[Class, Member]] = {}
        for owner in project.with_functions(holder):
            for member in public_methods(owner, static=True):
                if (name := spec_name(member.signature.head.name)) == "main":
                    self._leave_out(owner, member, "needs a problem with program: true")
                elif name in self._functions:
                    self._leave_out(owner, member, "is overloaded")
                else:
                    self._functions[name] = owner, member
        self._asked = {owner.name: self._problem_id(owner) for owner in project.asked(holder)}

    def _problem_id(self, owner: Class) -> str:
        return spec_name(owner.name) + ("_class" if spec_name(owner.name) in self._functions else "")

    def _leave_out(self, owner: Class, member: Member, reason: str = "") -> None:
        self._marked.append(member)
        what = _header(member.signature) + (f" in {owner.name}" if owner is not self._holder else "")
        advice = f", as it {reason}" if reason else "; add it if students must write it"
        self._to_do.append(f"{what} is not marked{advice}.")

    def draft(self) -> Draft:
        holder = self._holder
        functions = {name: self._function(name, *found) for name, found in self._functions.items()}
        classes = {problem: self._class(self._classes[name]) for name, problem in self._asked.items()}
        problems = classes | functions if self._asked.keys() - {holder.name} else functions | classes
        if not problems:
            raise ValueError(f"{holder.name} has no method to mark")
        owners = {holder.name, *self._asked, *(owner.name for owner, _ in self._functions.values())}
        for owner in (owner for owner in self._classes.values() if owner.name in owners):
            for member in owner.members:
                head, parameters = member.signature
                is_callable = parameters is not None and (head.type or owner.name in self._asked)
                is_left = is_callable and "private" not in member.modifiers and member not in self._marked
                if is_left and not member.is_main:
                    self._leave_out(owner, member, "may give any number" if head.name == "hashCode" else "")
        lines = _first_lines(holder)
        if self._records:
            lines += ["records:", *(f"  - {flow(record)}" for record in self._records.values())]
        lines += ["problems:", *(f"  {name}:\n{indented(keys, 4)}" for name, keys in problems.items())]
        lines += ["java:", f"  class: {holder.name}", *self._given(), "  declare:"]
        lines += [f"    {key}: {flow(text)}" for key, text in self._declared.items()]
        to_do = [
            "Set each problem's marks, and give it an example or two: inputs are made to resemble them.",
            "Where the Javadoc limits the inputs, write that as requires.",
        ]
        if self._asked:
            to_do.append("Add private_fields: true to each class whose fields must be private.")
        return Draft("\n".join(lines) + "\n", to_do + list(dict.fromkeys(self._to_do)))

    def _given(self) -> list[str]:
        given, names = [], list(self._given_classes)
        for name in names:
            owner = self._classes[name]
            withheld = self._withheld(owner) if owner.kind == "enum" else []
            given.append(code := owner.source_without(withheld))
            if withheld:
                methods = listed([member.signature.head.name for member in withheld])
                self._to_do.append(
                    f"Students are given {name} without {methods}, which might give an answer away; "
                    "add what they need under java: given."
                )
            elif masked(code).count("{") > 1:
                self._to_do.append(f"Students are given all of {name}, with its code; see java: given.")
            needed = (other for other in self._project.mentioned_in(code) if is_given(other))
            names += [
                other.name
                for other in needed
                if other.name not in names and (not other.is_nested or _are_siblings(owner, other))
            ]
        given += _needed_constants(self._holder, given)
        return ["  given: |", *(indented(code, 4) for code in given)] if given else []

    def _withheld(self, enum: Class) -> list[Member]:
        """List the methods of an enum that students do not get, as they may do a problem's work.

        Students get those that the Javadoc names as code, and those that the given code calls.
        """
        comments = [self._classes[name].comment for name in (self._holder.name, *self._asked)]
        javadoc = _prose("\n".join(comments + [member.comment for member in self._marked]))
        named = set(re.findall(r"(?<=[`.#])\w+|\w+(?=\()", javadoc))
        for other in self._classes.values():
            if is_given(other) and other not in (enum, self._holder):
                named |= called_names(masked(other.source))
        withheld = [member for member in enum.members if not _is_basic(member, enum)]
        while True:
            code = masked(enum.source_without(withheld))
            wanted = named | called_names(code)
            rest = [
                member
                for member in withheld
                if member in self._marked or member.signature.head.name not in wanted
            ]
            if rest == withheld:
                return withheld
            withheld = rest

    def _function(self, name: str, owner: Class, member: Member) -> str:
        head, parameters = member.signature
        home = "" if owner is self._holder else f"{owner.name}."
        self._marked.append(member)
        self._variables = type_variables(member.type_parameters)
        self._declared[name] = _declaration(member, home)
        code = masked(member.source)
        keys = [f"marks: {DRAFT_MARKS}", f"signature: {flow(self._signature(name, member.signature, code))}"]
        keys += _text(member.comment) + self._raises(name, owner, [member])
        changeable = [
            spec_name(parameter.name)
            for parameter in parameters or ()
            if members_of(parameter.type) or base_of(parameter.type) in self._asked
        ]
        prints = self._project.prints(code)
        if head.type != "void":
            keys += ["observe: [returns, prints]"] if prints else []
        elif changeable and prints:  # Whatever it does to an argument may be only its way of working.
            self._to_do.append(
                f"Only what {name} prints is marked; if it must change an argument too, "
                f"write observe: [prints, {', '.join(changeable)}]."
            )
        elif changeable:
            keys.append(f"observe: [{', '.join(changeable)}]")
        helpers = (other for other in owner.members if "private" in other.modifiers)
        code += "".join(masked(other.source) for other in helpers if _calls(code, other.signature.head.name))
        keys += self._uses(name, owner, code)
        if "System.in" in code or "StdIn." in code:
            self._to_do.append(f"{name} reads input: give it a generator that makes Case(input=[...]).")
        return "\n".join(keys + _requires(parameters or []))

    def _raises(self, problem: str, owner: Class, members: list[Member]) -> list[str]:
        """List what the members throw, and what their helpers throw if the Javadoc asks for that.

        Otherwise a helper's exception may be one that is caught, or one that students cannot know of.
        """
        code = masked("\n".join(member.source for member in members))
        javadoc = " ".join([owner.comment, *(member.comment for member in members)])
        reached = _thrown(self._project.with_callees(code))
        asked = [error for error in reached if re.search(rf"\b{error}\b", javadoc)]
        if not asked and re.search(r"\bthrow|exception", javadoc, re.IGNORECASE):
            asked = reached
        errors = dict.fromkeys(SPEC_NAMES.get(error, error) for error in _thrown(code) + asked)
        for error in reached:
            if (name := SPEC_NAMES.get(error, error)) not in errors:
                self._to_do.append(
                    f"A helper of {problem} may throw {error}; if students' code must too, "
                    f"say when in the text, and list {name} under raises."
                )
        return [f"raises: [{', '.join(errors)}]"] if errors else []

    def _uses(self, problem: str, owner: Class, code: str) -> list[str]:
        """List the functions that the code calls, and the classes that it reaches."""
        reached = self._project.reached_from(code)
        used = {self._asked[other.name] for other in reached if other.name in self._asked}
        for name, (home, member) in self._functions.items():
            called = member.signature.head.name
            if _calls(code, f"{home.name}.{called}") or (home is owner and _calls(code, called)):
                used.add(name)
        return [f"uses: [{', '.join(sorted(used - {problem}))}]"] if used - {problem} else []

    def _class(self, owner: Class) -> str:
        self._variables = own_variables = type_variables(owner.type_parameters)
        constructor = _longest_constructor(owner)
        makers = [member for member in owner.constructors if member.signature == constructor]
        self._marked += makers
        self._declared[owner.name] = _header(constructor).replace("(", f"{owner.type_parameters}(", 1)
        keys = [f"marks: {DRAFT_MARKS}", f"signature: {flow(self._signature(owner.name, constructor))}"]
        if owner.base:
            keys.append(f"extends: {flow(owner.base)}")
        if owner.interfaces:
            keys.append(f"implements: {flow(owner.interfaces)}")
        for base in filter(is_given, self._project.bases_of(owner)):
            self._given_classes[base.name] = None
        keys.append("methods:")
        methods: dict[str, Member] = {}
        for member in self._project.methods_of(owner):
            head, parameters = member.signature
            self._variables = own_variables | type_variables(member.type_parameters)
            if head.name == "hashCode":
                continue
            if head.name == "equals" and [parameter.type for parameter in parameters or ()] == ["Object"]:
                name, text = "__eq__", f"__eq__(other: {owner.name} | None) -> bool"
            elif unknown := self._unknown_type_in(member.signature):
                self._leave_out(owner, member, f"has a {unknown}, for which no values can be made")
                continue
            else:
                name = stem = _SPECIAL_METHODS.get(head.name) or spec_name(head.name)
                name = next(
                    free for free in (stem, *(f"{stem}_{n}" for n in range(2, 99))) if free not in methods
                )
                text = self._signature(name, member.signature, masked(member.source), is_method=True)
            methods[name] = member
            keys.append(f"  - {flow(text)}")
            self._declared[f"{owner.name}.{name}"] = _declaration(member)
        self._marked += methods.values()
        about = (
            f"- `{member.signature.head.name}`: "
            + _prose(member.comment).removeprefix("- ").replace("\n- ", "\n  - ")
            for member in (*makers, *methods.values())
            if member.comment and member.source
        )
        introduction = "" if owner is self._holder else owner.comment
        lineage = [owner, *self._project.bases_of(owner)]
        functions = [member for base in lineage for member in public_methods(base, static=True)]
        members = [
            member
            for base in lineage
            for member in base.members
            if member not in functions and not member.is_main
        ]
        keys += _text("\n\n".join([introduction, "\n".join(about)])) + self._raises(
            owner.name, owner, members
        )
        code = masked("\n".join([owner.base, *(member.source for member in members)]))
        if self._project.prints(code):
            keys.append("observe: [returns, prints]")
        keys += self._uses(self._asked[owner.name], owner, code)
        return "\n".join(keys + _requires(constructor.parameters or []))

    def _unknown_type_in(self, signature: TypedSignature) -> str:
        types = [signature.head.type, *(parameter.type for parameter in signature.parameters or ())]
        for java in types:
            base = base_of(java.removesuffix("[]"))
            owner = self._classes.get(base)
            is_abstract = owner and owner.kind != "enum" and is_given(owner)
            if owner and is_abstract and not self._project.kinds_of(owner):
                return base
            if not (
                owner or java.endswith("[]") or base in (*_SCALARS, *self._variables) or _holds_values(base)
            ):
                return base
            types += members_of(java) if not owner or java.endswith("[]") else []
        return ""

    def _signature(
        self, name: str, signature: TypedSignature, code: str = "", is_method: bool = False
    ) -> str:
        """Write a signature for the spec.

        A value may be None if the code tests it for null or sets it to null.
        """
        head, parameters = signature

        def typed(variable: TypedName) -> str:
            if is_method and variable.type in ("char", "Character"):  # `requires` does not reach a method.
                return f"{spec_name(variable.name)}: {_CHARACTERS}"
            owner = self._classes.get(variable.type)
            is_node = owner and not (owner.name in self._asked or is_given(owner)) and "null" in code
            may_be_null = is_node or re.search(rf"\b{re.escape(variable.name)}\s*[!=]=\s*null\b", code)
            return f"{spec_name(variable.name)}: {self._type(variable.type, bool(may_be_null))}"

        declared = ", ".join(map(typed, parameters or ()))
        if not head.type:
            return f"{name}({declared})"
        is_boxed = base_of(head.type) != head.type and not members_of(head.type)
        is_object = head.type[0].isupper() or head.type.endswith("]")
        may_be_null = is_boxed or (is_object and "null" in code)
        return f"{name}({declared}) -> {self._type(head.type, may_be_null)}"

    def _type(self, java: str, may_be_null: bool = False) -> str:
        if may_be_null:
            return f"{self._type(java)} | None"
        if java in self._variables:
            bound = self._variables[java]
            return self._type(bound) if base_of(bound) in self._classes else "int"
        base = "" if java.endswith("[]") else base_of(java)
        if base in self._asked:
            return base
        if base in self._classes and self._classes[base].kind != "enum" and is_given(self._classes[base]):
            self._given_classes[base] = None
            return base
        members = [self._type(member) for member in members_of(java)]
        if java == "char[]" or (base in _SCALARS and not members):
            return _SCALARS.get(base, "str")
        if base in self._classes and self._classes[base].kind == "enum":
            self._given_classes[base] = None
            return f"Literal[{', '.join(map(repr, self._classes[base].constants))}]"
        if base in self._classes:
            return self._record(self._classes[base])
        if base == "Optional" and members:
            return f"{members[0]} | None"
        if not members:
            self._to_do.append(f"Say what a {java} holds: put a type in place of `object` in the signatures.")
            return "object"
        kind = (
            "list" if java.endswith("[]") else "dict" if "Map" in base else "set" if "Set" in base else "list"
        )
        return f"{kind}[{', '.join(members)}]"

    def _record(self, owner: Class) -> str:
        if owner.name not in self._records:
            self._records[owner.name] = ""
            own = [
                member.signature.head
                for member in owner.members
                if member.signature.parameters is None and "static" not in member.modifiers
            ]
            fields = own or _longest_constructor(owner).parameters or []
            parts = [
                f"{spec_name(field.name)}: {self._type(field.type, field.type == owner.name)}"
                for field in fields
            ]
            self._records[owner.name] = f"{owner.name}({', '.join(parts)})"
            self._declared[owner.name] = _header(TypedSignature(TypedName("", owner.name), fields))
        return owner.name


def _is_basic(member: Member, enum: Class) -> bool:
    """Tell whether a member of an enum only holds or gives its data, or is one that its type demands."""
    head, parameters = member.signature
    if parameters is None or not head.type or "abstract" in member.modifiers:
        return True
    is_getter = re.search(r"\(\s*\)\s*\{\s*return\s+(this\.)?\w+\s*;\s*\}$", masked(member.source))
    may_override = head.name == "toString" or (enum.interfaces and "public" in member.modifiers)
    return "static" not in member.modifiers and bool(is_getter or may_override)


def _are_siblings(one: Class, other: Class) -> bool:
    return bool(one.node and other.node and one.node.parent == other.node.parent)


def _needed_constants(owner: Class, given: list[str]) -> list[str]:
    """Students cannot know the value of a constant that the text or a given class only names."""
    methods = [member for member in owner.members if member.signature.parameters is not None]
    words = set(re.findall(r"\w+", " ".join([owner.comment, *(method.comment for method in methods)])))
    words.update(words_in(masked("\n".join(given))))
    found = []
    for member in reversed(owner.members):
        head, parameters = member.signature
        is_constant = parameters is None and {"static", "final"} <= member.modifiers and member.source
        if is_constant and head.name in words:
            found.append(member.source)
            words |= set(re.findall(r"\w+", masked(member.source)))
    return list(dict.fromkeys(reversed(found)))


def _calls(code: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}\s*\(", code))


def _holds_values(base: str) -> bool:
    return bool(
        re.search(r"(List|Set|Map|Queue|Deque|Stream|^Stack|^Vector|^Collection|^Itera\w+|^Optional)$", base)
    )


def _declaration(member: Member, home: str = "") -> str:
    head, parameters = member.signature
    kind = f"{member.type_parameters} {head.type}".strip()
    return _header(TypedSignature(TypedName(kind, home + head.name), parameters))


def _longest_constructor(owner: Class) -> TypedSignature:
    return max(
        (member.signature for member in owner.constructors),
        key=lambda signature: len(signature.parameters or ()),
        default=TypedSignature(TypedName("", owner.name), []),
    )


def _header(signature: TypedSignature) -> str:
    parameters = ", ".join(" ".join(parameter) for parameter in signature.parameters or ())
    return f"{' '.join(signature.head).strip()}({parameters})"


def _prose(comment: str) -> str:
    text = re.sub(r"\{@\w+ +#?([^}]*)\}", r"`\1`", comment)
    text = re.sub(r"(?<=\S)[ \t]+(?=@(param|return|throws|exception)\b)", "\n", text)
    text = re.sub(r"</?p>", "\n", re.sub(r"@(author|version|since|see)\b.*", "", text))
    text = re.sub(r"@param +(\w+) *", r"- `\1`: ", re.sub(r"@return +", "- Returns ", text))
    return re.sub(r"@(?:throws|exception) +(\w+)", r"- Throws `\1`", text).strip()


def _text(comment: str) -> list[str]:
    return [f"text: |\n{indented(text, 2)}"] if (text := _prose(comment)) else []


def _thrown(code: str) -> list[str]:
    return re.findall(r"\bthrow\s+new\s+(?:[\w.]+\.)?(\w+)", code)


def _requires(parameters: list[TypedName]) -> list[str]:
    letters = [
        spec_name(parameter.name)
        for parameter in parameters
        if base_of(parameter.type) == "char" and not members_of(parameter.type)
    ]
    condition = " and ".join(f"len({name}) == 1" for name in letters)
    return [f"requires: {flow(condition)}", "requires_text: a char is one character"] if letters else []
