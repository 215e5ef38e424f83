"""A mirror stands for an object on the other side, and passes on all that is done to it."""

from __future__ import annotations

import contextlib
from functools import partial
from types import MethodType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()  # noqa: SIM905
_TESTS = "eq ne lt le gt ge contains".split()  # noqa: SIM905
_OTHERS = """neg pos abs invert round trunc floor ceil int float complex index bool hash len iter next
    reversed getitem setitem delitem call str repr format bytes enter exit get set delete init""".split()  # noqa: SIM905
OPERATORS = {
    f"__{name}__" for name in (*_TESTS, *(form + word for word in _ARITHMETIC for form in ("", "r", "i")))
}
SPECIALS = OPERATORS | {f"__{name}__" for name in _OTHERS}

# A mirror answers for these attributes itself, without asking the other side.
_LOCAL_TO_ERRORS = ("__traceback__", "__cause__", "__context__", "__suppress_context__", "with_traceback")
_LOCAL_TO_CLASSES = {
    "__name__", "__qualname__", "__module__", "__dict__", "__class__", "__flags__", "mro",
    "__subclasshook__", "__init_subclass__", "__mro_entries__", "__prepare__", "__subclasses__",
}  # fmt: skip

_JAVA_SPECIALS = ("__str__", "__getitem__", "__contains__", "__eq__", "__hash__")
_ORDERINGS = ("__lt__", "__le__", "__gt__", "__ge__")
# A Java object has one of these only if the handout names a method for it.
_JAVA_IF_DECLARED = {"__setitem__", "__delitem__", "__neg__", "__pos__", "__abs__", "__invert__"}
_JAVA_IF_DECLARED |= OPERATORS - {f"__{name}__" for name in _TESTS}
_SIDE, _CLAIMED_CLASS = "_mirror_side", "_mirror_claimed_class"


class Connection:
    """A mirror uses this to reach the object that it stands for."""

    def ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        """Have the other side do one of its policy's operations, and return the result."""
        raise NotImplementedError

    def attribute(self, mirror: Any, name: str) -> Any:
        # Code may name a special method, as `heapq.merge` names `__next__`.
        if name in SPECIALS and any(vars(cls).get(name) for cls in lineage(type(mirror))[:-2]):
            bound = object.__getattribute__(mirror, name)
            return MethodType(lambda own, *args, **named: bound(*args, **named), mirror)
        return self.ask("get", mirror, name)

    def special(self, owner: Any, name: str, mirror: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Call the special method that `owner` defines or inherits. With None, call a built-in base's."""
        if name == "__call__":
            return self.ask("call", mirror, *args, **kwargs)
        return self.ask("special", mirror, owner, name, *args, **kwargs)

    def keeps_quiet_about(self, name: str) -> bool:
        """Tell whether this attribute is to be looked up here, without asking the other side."""
        return False

    def may_be_false(self) -> bool:
        """Tell whether an object from a language that has no truth values is to be false here if empty."""
        return False


def is_mirror(value: Any) -> bool:
    return type(value) is MirrorType or type(type(value)) is MirrorType


def side_of(mirror: Any) -> Connection:
    cls = mirror if type(mirror) is MirrorType else type(mirror)
    return type.__getattribute__(cls, _SIDE)  # type: ignore[no-any-return]


def lineage(cls: type) -> tuple[type, ...]:
    """Return a class's real order of bases, whatever it claims."""
    return type.__dict__["__mro__"].__get__(cls)  # type: ignore[no-any-return]


class MirrorType(type):
    """Mirrored classes inherit from one another as the real ones do, so `isinstance` and `except` work."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        """A `class` statement makes the subclass where its base is. Its methods call back."""
        cell = namespace.pop("__classcell__", None)
        namespace.pop("__classdictcell__", None)
        made = side_of(next(filter(is_mirror, bases))).ask("subclass", name, bases, tuple(namespace.items()))
        if cell:
            cell.cell_contents = made
        return made

    def __init__(cls, *args: Any) -> None:
        pass

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return side_of(cls).ask("call", cls, *args, **kwargs)

    def __getattribute__(cls, name: str) -> Any:
        if name in ("__mro__", "__bases__"):
            return tuple(base for base in type.__getattribute__(cls, name) if base is not Mirror) or (object,)
        if name in _LOCAL_TO_CLASSES or cls is Mirror or side_of(cls).keeps_quiet_about(name):
            return type.__getattribute__(cls, name)
        return side_of(cls).ask("get", cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        """`mock.patch` puts back what it found in the class's `__dict__`."""
        side, member = side_of(cls), vars(cls).get(name)
        if isinstance(member, Member) and not member.original:
            member.original = [side.ask("raw", cls, name)]
        side.ask("set", cls, name, value.original[0] if type(value) is Member else value)

    def __delattr__(cls, name: str) -> None:
        side_of(cls).ask("delete", cls, name)

    def __dir__(cls) -> Any:
        return [] if side_of(cls).keeps_quiet_about("__dir__") else side_of(cls).ask("dir", cls)

    def __bool__(cls) -> bool:
        return True

    # An enum is a container of its members.

    def __iter__(cls) -> Any:
        return side_of(cls).ask("apply", cls, "iter")

    def __len__(cls) -> Any:
        return side_of(cls).ask("apply", cls, "len")

    def __getitem__(cls, key: Any) -> Any:
        return side_of(cls).ask("apply", cls, "getitem", key)


def _getattribute(self: Any, name: str) -> Any:
    if name == "__class__":  # This lets `isinstance` recognise a generator or a function.
        return vars(type(self)).get(_CLAIMED_CLASS) or type(self)
    if name in _LOCAL_TO_ERRORS or side_of(self).keeps_quiet_about(name):
        return object.__getattribute__(self, name)
    return side_of(self).attribute(self, name)


def _setattr(self: Any, name: str, value: Any) -> None:
    if name in _LOCAL_TO_ERRORS:
        object.__setattr__(self, name, value)
    else:
        side_of(self).ask("set", self, name, value)


def _built_in(name: str) -> Any:
    return lambda self, /, *args, **kwargs: side_of(self).special(None, name, self, *args, **kwargs)


# Every mirror inherits from this. It has what an object has when its class says nothing.
Mirror: Any = type.__new__(
    MirrorType,
    "Mirror",
    (),
    {
        "__getattribute__": _getattribute,
        "__setattr__": _setattr,
        "__delattr__": lambda self, name: side_of(self).ask("delete", self, name),
        "__dir__": lambda self: (
            [] if side_of(self).keeps_quiet_about("__dir__") else side_of(self).ask("dir", self)
        ),
        **{name: _built_in(name) for name in ("__repr__", "__str__", "__format__", "__init__")},
    },
)


class Member:
    """This is one entry of a mirrored class. Operators and `super()` look here, and not in the object."""

    owner: type

    def __init__(self, name: str) -> None:
        self._name = name
        self.original: list[Any] = []

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        side = side_of(self.owner)
        if instance is None:
            return self
        if self._name in SPECIALS:
            return partial(side.special, self.owner, self._name, instance)
        return side.ask("member", instance, self.owner, self._name)

    def __call__(self, instance: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Python calls a class's `__get__` without binding it."""
        return self.__get__(instance)(*args, **kwargs)


def mirror_class(
    side: Connection,
    name: str,
    module: str,
    bases: tuple[type, ...],
    members: dict[str, bool],
    claimed_class: Any = None,
) -> type:
    """Make the mirror of a class. Its objects claim to be of `claimed_class`, if that is given."""
    own = {
        key: Member(key) if is_set else None
        for key, is_set in members.items()
        if key in SPECIALS or not key.startswith(("__", "_mirror"))
    }
    mirrored = [base for base in bases if is_mirror(base)] or [Mirror]
    plain = [base for base in bases if not is_mirror(base) and base is not object]
    namespace = {
        **own,
        _SIDE: side,
        _CLAIMED_CLASS: claimed_class,
        "__module__": module,
        "__qualname__": name,
    }
    cls = type.__new__(MirrorType, name.rpartition(".")[2], (*mirrored, *plain), namespace)
    for member in filter(None, own.values()):
        member.owner = cls
    return cls


def undescribed(side: Connection, kind: str) -> Any:
    """Make the mirror of a module, or of an object whose worker describes no classes, such as Java's."""

    def is_instance(cls: Any, value: Any) -> bool:
        return is_mirror(value) and any(cls is base for base in side.ask("describe", value)["bases"])

    def items(self: Any) -> Any:
        iterator = side.special(None, "__iter__", self)
        while iterator.hasNext():
            yield iterator.next()

    def next_item(self: Any) -> Any:
        if not self.hasNext():
            raise StopIteration
        return self.next()

    def size(self: Any) -> Any:
        try:
            return side.special(None, "__len__", self)
        except AttributeError:  # `list` asks for a length too, and passes over only this error.
            raise TypeError(f"a {kind} has no size()") from None

    def truth(self: Any) -> bool:
        if is_object and side.may_be_false():
            with contextlib.suppress(TypeError):
                return len(self) > 0
            with contextlib.suppress(AttributeError):
                return not side.ask("call", side.ask("get", self, "isEmpty", True))
        return True

    def text(self: Any) -> str:
        with contextlib.suppress(AttributeError):
            return str(side.special(None, "__str__", self))
        return repr(self)

    def if_declared(name: str) -> Any:
        def method(self: Any, *args: Any) -> Any:
            try:
                return side.special(None, name, self, *args)
            except AttributeError:
                if name in OPERATORS:
                    return NotImplemented
                raise TypeError(f"a {kind} has no {name}") from None

        return method

    own: dict[str, Any] = {"__repr__": lambda self: f"<{kind} object>", "__bool__": truth}
    if kind == "class":
        own["__instancecheck__"] = is_instance
        own["__subclasscheck__"] = lambda cls, other: cls is other or is_instance(cls, other)
    is_object = kind not in ("module", "class", "function")
    own |= (
        {"__iter__": items, "__next__": next_item, "__len__": size, "__str__": text}
        if is_object
        else {"__str__": own["__repr__"]}
    )
    own |= {name: if_declared(name) for name in _JAVA_IF_DECLARED if is_object}
    own["__format__"] = lambda self, spec: format(str(self), spec)
    specials = (*_JAVA_SPECIALS, *_ORDERINGS) if is_object else ("__call__",)
    cls = mirror_class(side, kind, "", (), dict.fromkeys(specials, True))
    for name, method in own.items():
        type.__setattr__(cls, name, method)
    return object.__new__(cls)
