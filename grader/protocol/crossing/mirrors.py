"""A mirror stands for an object on the other side, and passes on all that is done to it."""

from __future__ import annotations

from functools import partial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from grader.protocol.crossing.side import Side

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()  # noqa: SIM905
_TESTS = "eq ne lt le gt ge contains".split()  # noqa: SIM905
_OTHERS = """neg pos abs invert round trunc floor ceil int float complex index bool hash len iter next
    reversed getitem setitem delitem call str repr format bytes enter exit get set delete init""".split()  # noqa: SIM905
OPERATORS = {
    f"__{name}__" for name in (*_TESTS, *(form + each for each in _ARITHMETIC for form in ("", "r", "i")))
}
SPECIALS = OPERATORS | {f"__{name}__" for name in _OTHERS}

_OF_ERRORS = ("__traceback__", "__cause__", "__context__", "__suppress_context__", "with_traceback")
_OF_CLASSES = {"__name__", "__qualname__", "__module__", "__dict__", "__class__", "__flags__", "mro"}
_OF_CLASSES |= {"__subclasshook__", "__init_subclass__", "__mro_entries__", "__prepare__", "__subclasses__"}
_SIDE, _TWIN = "_mirror_side", "_mirror_twin"


def is_mirror(value: Any) -> bool:
    return type(value) is MirrorType or type(type(value)) is MirrorType


def side_of(mirror: Any) -> Side:
    cls = mirror if type(mirror) is MirrorType else type(mirror)
    return type.__getattribute__(cls, _SIDE)  # type: ignore[no-any-return]


def lineage(cls: type) -> tuple[type, ...]:
    """Its real order of bases, whatever it claims."""
    return type.__dict__["__mro__"].__get__(cls)  # type: ignore[no-any-return]


class MirrorType(type):
    """Mirrored classes inherit from each other as the real ones do, so `isinstance` and `except` work."""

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
            return tuple(each for each in type.__getattribute__(cls, name) if each is not Mirror) or (object,)
        if name in _OF_CLASSES or cls is Mirror or side_of(cls).keeps_quiet_about(name):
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
    if name == "__class__":  # So that `isinstance` knows a generator or a Counter.
        return vars(type(self)).get(_TWIN) or type(self)
    if name in _OF_ERRORS or side_of(self).keeps_quiet_about(name):
        return object.__getattribute__(self, name)
    return side_of(self).attribute(self, name)


def _setattr(self: Any, name: str, value: Any) -> None:
    if name in _OF_ERRORS:
        object.__setattr__(self, name, value)
    else:
        side_of(self).ask("set", self, name, value)


def _built_in(name: str) -> Any:
    return lambda self, /, *args, **kwargs: side_of(self).special(None, name, self, *args, **kwargs)


# The base of them all, with what an object has when its class says nothing.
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
    """One entry of a mirrored class. Operators and `super()` look here, and not through the object."""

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
    side: Side, name: str, module: str, bases: tuple[type, ...], members: dict[str, bool], twin: Any = None
) -> type:
    """`members` is false for one that is None, as `__hash__` may be."""
    own = {
        key: Member(key) if is_set else None
        for key, is_set in members.items()
        if key in SPECIALS or not key.startswith(("__", "_mirror"))
    }
    mirrored = [each for each in bases if is_mirror(each)] or [Mirror]
    plain = [each for each in bases if not is_mirror(each) and each is not object]
    namespace = {**own, _SIDE: side, _TWIN: twin, "__module__": module, "__qualname__": name}
    cls = type.__new__(MirrorType, name.rpartition(".")[2], (*mirrored, *plain), namespace)
    for member in filter(None, own.values()):
        member.owner = cls
    return cls
