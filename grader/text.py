"""Decode text files as people really save them."""

import codecs
import contextlib
import os
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_DENSE = re.compile(rb"[\x80-\xff]{4}|(?<![A-Za-z\x80-\xff])[\x80-\xff]{2,3}(?![A-Za-z\x80-\xff])")
_DOUBLE_BYTE = ("gbk", "cp932", "big5", "cp949")


def decode_text(data: bytes) -> str:
    """Any common encoding and line ending, as text with `\\n`."""
    text = _decoded(data).lstrip("\ufeff").rstrip("\x1a\0")
    return re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text


def _decoded(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    start = data[:2000]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if abs(even - odd) > len(start) / 4:
        return data.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    declared = [found[1].decode()] if (found := _DECLARED.match(start)) else []
    # Western text has its accents within words; two-byte encodings have runs, or pairs that stand alone.
    is_dense = not data.isascii() and _DENSE.search(data) is not None
    for encoding in ("utf-8", *declared, *(_DOUBLE_BYTE if is_dense else ()), "cp1252"):
        with contextlib.suppress(ValueError, LookupError):
            return data.decode(encoding).encode(errors="replace").decode()
    return data.decode("latin-1")


def from_disk(name: str) -> str:
    """A file's name is taken as UTF-8, whatever the locale."""
    return os.fsencode(name).decode(errors="surrogateescape")


def on_disk(name: str) -> str:
    return os.fsdecode(name.encode())
