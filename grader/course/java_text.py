"""Read Java with patterns. This needs no parser, so it is quick, and the code need not compile."""

import re

_NOT_CODE = re.compile(
    r'''//[^\n]*|/\*.*?\*/|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.[^\'\n]{0,5}|[^\'\\\n])\'''',
    re.DOTALL,
)
_TYPE = re.compile(
    r"(?<![\w.])(?:class|interface|enum|record)\s+(\w+)\s*(?=[{(<]|extends|implements|permits)"
)
_MAX_UNCLOSED = 50


def masked(source: str) -> str:
    """Blank the comments and literals, and leave all else where it was."""
    if source.count("/*", source.rfind("*/") + 1) > _MAX_UNCLOSED:  # Each would be searched to the end.
        source = source[: source.index("/*", source.rfind("*/") + 1)]
    return _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)


def types_in(code: str) -> tuple[list[str], list[str]]:
    """Return the classes that masked code declares, and those of them that are at its top level."""
    types, top_types, depth, done = [], [], 0, 0
    for found in _TYPE.finditer(code):
        depth += code.count("{", done, found.start()) - code.count("}", done, found.start())
        done = found.start()
        types.append(found[1])
        if depth <= 0:
            top_types.append(found[1])
    return types, top_types


def words_in(text: str) -> list[str]:
    return re.findall(r"[\w$]+", text)


def full_name(package: str, name: str) -> str:
    return f"{package}.{name}".removeprefix(".")


def path_of_class(package: str, name: str) -> str:
    """Return where a class lies in a jar or among sources, without the file's suffix."""
    return full_name(package, name).replace(".", "/")
