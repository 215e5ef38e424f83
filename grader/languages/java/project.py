"""Sort the classes of a solution: those that students write, those that they are given, and who uses whom."""

import re

from grader.course.java_text import masked
from grader.course.typed_signature import TypedName, TypedSignature
from grader.languages.java.members import Class, Member, classes_in
from grader.languages.java.type_names import base_of, members_of


class Project:
    def __init__(self, sources: list[str]) -> None:
        self.classes: dict[str, Class] = {}
        for owner in (owner for source in sources for owner in classes_in(source)):
            self.classes.setdefault(owner.name, owner)
        self._first_in_file = {owner.name for source in sources for owner in classes_in(source)[:1]}

    def lead(self) -> Class:
        """Return the class that the course is named after. It has functions, or else reaches the most."""

        def rank(owner: Class) -> tuple[bool, bool, bool, int]:
            has_functions = any(not member.is_main for member in public_methods(owner, static=True))
            has_methods = bool(self.methods_of(owner))
            reach = len(self.reached_from(owner.source))
            return not is_given(owner), has_functions or has_methods, has_functions and not has_methods, reach

        return max((owner for owner in self.classes.values() if not owner.is_nested), key=rank)

    def with_functions(self, holder: Class) -> list[Class]:
        return [holder, *(owner for owner in self._written(holder) if owner is not holder)]

    def asked(self, holder: Class) -> list[Class]:
        """List the classes to mark by their methods, each after those that it uses.

        A class with open fields that a method takes or returns is a record, such as the node of a list.
        """
        exchanged = {
            word
            for owner in self._written(holder)
            for member in (*public_methods(owner, static=True), *self.methods_of(owner), *owner.constructors)
            for typed in (member.signature.head, *(member.signature.parameters or ()))
            for word in re.findall(r"\w+", typed.type)
        }
        written = {owner.name for owner in self._written(holder)}
        asked = [
            owner
            for owner in self.classes.values()
            if owner.name in written or (owner.name in exchanged and not owner.is_nested)
            if not is_given(owner) and not _is_exception(owner) and self.methods_of(owner)
            if not (owner.name in exchanged and _is_plain_data(owner))
        ]
        return sorted(asked, key=lambda owner: len(self.reached_from(owner.source)))

    def _written(self, holder: Class) -> list[Class]:
        """A class that shares a file with another, and is not public, is a detail of the solution."""
        return [
            owner
            for owner in self.classes.values()
            if not (owner.is_nested or is_given(owner)) or owner is holder
            if owner is holder or "public" in owner.modifiers or owner.name in self._first_in_file
        ]

    def prints(self, code: str) -> bool:
        """Tell whether code prints, or calls a method by the name of one that does."""
        reached = self.with_callees(code)
        return "System.out" in reached or "StdOut." in reached

    def with_callees(self, code: str) -> str:
        """Add to masked code each method and constructor that has a name which it calls, directly or not."""
        methods = [
            member for owner in self.classes.values() for member in owner.members if not member.is_main
        ]
        reached = [code]
        for text in reached:
            called = called_names(text)
            reached += [masked(method.source) for method in methods if method.signature.head.name in called]
            methods = [method for method in methods if method.signature.head.name not in called]
        return "\n".join(reached)

    def mentioned_in(self, code: str) -> list[Class]:
        words = set(re.findall(r"\w+", masked(code)))
        return [owner for owner in self.classes.values() if owner.name in words]

    def reached_from(self, code: str) -> list[Class]:
        """List the classes that code mentions, directly or not. A type that it takes brings its kinds."""
        reached = self.mentioned_in(code)
        for owner in reached:
            reached += [other for other in self.mentioned_in(owner.source) if other not in reached]
            if is_given(owner) and self._is_taken(owner, code):
                reached += [other for other in self.kinds_of(owner) if other not in reached]
        return reached

    @staticmethod
    def _is_taken(owner: Class, code: str) -> bool:
        return bool(re.search(rf"\b{owner.name}\b[\w\s<>\[\]]*\w\s*[,)]", masked(code)))

    def bases_of(self, owner: Class) -> list[Class]:
        """List the project's classes and interfaces that a class inherits from, the nearest first."""
        found = [owner]
        for heir in found:
            named = (self.classes.get(base_of(text)) for text in (heir.base, *heir.interfaces))
            found += [base for base in named if base and base not in found]
        return found[1:]

    def kinds_of(self, base: Class) -> list[Class]:
        """List the classes that extend or implement a type themselves, and of which objects can be made."""
        return [
            owner
            for owner in self.classes.values()
            if base.name in map(base_of, (owner.base, *owner.interfaces))
            if not (is_given(owner) or owner.is_nested)
        ]

    def methods_of(self, owner: Class) -> list[Member]:
        """List a class's instance methods, and then those that it inherits from the project's classes."""
        methods = public_methods(owner, static=False)
        for text in (owner.base, *owner.interfaces):
            if (base := self.classes.get(base_of(text))) and owner not in (base, *self.bases_of(base)):
                arguments = dict(zip(type_variables(base.type_parameters), members_of(text), strict=False))
                inherited = [_with_arguments(member, arguments) for member in self.methods_of(base)]
                methods += [member for member in inherited if _shape(member) not in map(_shape, methods)]
        return methods


def called_names(code: str) -> set[str]:
    return set(re.findall(r"\w+(?=\s*\()|(?<=::)\w+", code))


def is_given(owner: Class) -> bool:
    """No case can make an object of such a class, so the template gives it."""
    return owner.kind in ("interface", "enum") or "abstract" in owner.modifiers


def public_methods(owner: Class, static: bool) -> list[Member]:
    """Return a class's static methods, or else its instance methods.

    If some are public, return only those.
    """
    methods = [
        member
        for member in owner.members
        if member.signature.parameters is not None and member.signature.head.type
        if ("static" in member.modifiers) == static and "private" not in member.modifiers
    ]
    public = [method for method in methods if "public" in method.modifiers]
    return public if any(not method.is_main for method in public) else methods


def type_variables(parameters: str) -> dict[str, str]:
    """Map each variable of `<K extends Shape, V>` to its bound, or to ""."""
    parts = (text.partition(" extends ") for text in members_of(parameters))
    return {name.strip(): bound.partition("&")[0].strip() for name, _, bound in parts}


def _is_exception(owner: Class) -> bool:
    return owner.base.endswith(("Exception", "Error", "Throwable"))


def _is_plain_data(owner: Class) -> bool:
    fields = [member for member in owner.members if member.signature.parameters is None]
    own = [field for field in fields if "static" not in field.modifiers]
    is_open = bool(own) and all(field.modifiers.isdisjoint({"private", "protected"}) for field in own)
    return owner.kind == "record" or (
        is_open and not (owner.base or owner.interfaces or owner.type_parameters)
    )


def _shape(member: Member) -> tuple[str, list[str]]:
    head, parameters = member.signature
    return head.name, [base_of(parameter.type) for parameter in parameters or ()]


def _with_arguments(member: Member, arguments: dict[str, str]) -> Member:
    """Put a subclass's type arguments in place of its base's type variables."""

    def filled(typed: TypedName) -> TypedName:
        return TypedName(re.sub(r"\w+", lambda word: arguments.get(word[0], word[0]), typed.type), typed.name)

    head, parameters = member.signature
    return member._replace(signature=TypedSignature(filled(head), list(map(filled, parameters or ()))))
