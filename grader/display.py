"""Make anyone's text safe to show, and write values as Python."""

from typing import Any

from grader.values import Call, Opaque, Record

_MAX_DEPTH = 40


def visible(text: str) -> str:
    """The text with every control or invisible character, bar the newline, written as its escape."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def one_line(text: str, limit: int = 200) -> str:
    return clipped(visible(text[: limit + 1]).replace("\n", "\\n"), limit)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: list[str], joiner: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def literal(value: Any, limit: int = 300) -> str:
    """Python source for a value, cut short past `limit` characters."""
    parts: list[str] = []
    _write(value, parts, [limit], 0)
    return clipped("".join(parts), limit)


def method_result(value: Any, limit: int = 300) -> str:
    """One result of a series of method calls, where `{"raises": name}` stands for an exception."""
    is_error = isinstance(value, dict) and list(value) == ["raises"]
    return f"(raises {one_line(str(value['raises']))})" if is_error else literal(value, limit)


def _write(value: Any, parts: list[str], room: list[int], depth: int) -> None:
    members: Any
    if isinstance(value, Record):
        fields = list(vars(value).values())
        while fields[1:] and fields[-1] is None:
            fields.pop()
        opening, members, closing = f"{one_line(value._kind)}(", fields, ")"
    elif isinstance(value, Call):
        opening, members, closing = f"{one_line(value.function)}(", value.args, ")"
    elif isinstance(value, dict):
        opening, members, closing = "{", value.items(), "}"
    elif isinstance(value, (set, frozenset)) and value:
        opening, members, closing = "{", sorted(value, key=_order), "}"
    elif isinstance(value, (list, tuple)):
        opening, closing = ("[", "]") if isinstance(value, list) else ("(", ",)" if len(value) == 1 else ")")
        members = value
    else:
        parts.append(_scalar(value, max(room[0], 0)))
        room[0] -= len(parts[-1])
        return
    parts.append(opening)
    for index, member in enumerate(members):
        parts.append(", " if index else "")
        room[0] -= 2
        if room[0] < 0 or depth > _MAX_DEPTH:
            parts.append("...")
            break
        if isinstance(value, dict):
            _write(member[0], parts, room, depth + 1)
            parts.append(": ")
        _write(member[1] if isinstance(value, dict) else member, parts, room, depth + 1)
    parts.append(closing)


def _order(value: Any) -> tuple[float, str]:
    return (value, "") if type(value) is int else (0, literal(value, 60))


def _scalar(value: Any, room: int) -> str:
    if isinstance(value, int) and value.bit_length() > 4000:
        return f"<a number of about {value.bit_length() * 30103 // 100000:,} digits>"
    if isinstance(value, float) and value - value != 0:
        return f"float('{value}')"
    if isinstance(value, Opaque):
        return one_line(repr(value))
    return repr(value[: room + 1] if isinstance(value, (str, bytes)) else value)
