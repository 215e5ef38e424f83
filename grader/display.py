"""Make anyone's text safe to show."""

_PLAIN_ENOUGH = dict.fromkeys(map(ord, "\u3000\u00a0\u2009\u202f\u200c\u200d"))


def visible(text: str) -> str:
    """The text with every control or invisible character, bar the newline, written as its escape."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def readable(text: str) -> str:
    """As `visible`, but with the spaces and joiners that names in many scripts need."""
    shown = text.translate(_PLAIN_ENOUGH)
    if shown.replace("\n", "").isprintable():
        return text
    return "".join(c if ord(c) in _PLAIN_ENOUGH else visible(c) for c in text)


def unbroken(text: str) -> str:
    """Return the text as `readable` does, but with newlines escaped too."""
    return readable(text).replace("\n", "\\n")


def one_line(text: str, limit: int = 200) -> str:
    return clipped(visible(text[: limit + 1]).replace("\n", "\\n"), limit)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: list[str], joiner: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)
