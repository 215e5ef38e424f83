"""The names in a zip. One that is not flagged as UTF-8 is in the code page of whoever made it."""

import contextlib
import re
import zipfile

_UTF8_FLAG = 0x800
# For each two-byte code page, the pairs that are its everyday characters.
_EVERYDAY = {
    "cp932": rb"\x82[\x9f-\xf1]|\x83[\x40-\x96]|\x81[\x40-\x5b]|[\x88-\x98].",
    "gbk": rb"[\xa1\xb0-\xd7][\xa1-\xfe]",
    "cp949": rb"[\xb0-\xc8][\xa1-\xfe]",
    "big5": rb"[\xa4-\xc6].",
}
_ENOUGH_TO_TELL = 50  # Distinct bytes.
_IN_A_WORD = re.compile(r"[A-Za-z][^\0-\x7f](?![^\0-\x7f])|(?<![^\0-\x7f])[^\0-\x7f][a-z]")


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Old PowerShell writes backslashes. Half of a character can look like one, so decoding comes first."""
    raw = [None if each.flag_bits & _UTF8_FLAG else each.orig_filename.encode("cp437") for each in members]
    encoding = _code_page([name for name in raw if name and not _decodes(name, "utf-8")])
    if encoding == "cp437":
        encoding = _page_with_backslashes([name for name in raw if name]) or encoding
    names = (
        member.filename
        if name is None
        else name.decode("utf-8" if _decodes(name, "utf-8") and encoding == "cp437" else encoding, "replace")
        for member, name in zip(members, raw, strict=True)
    )
    return [name.partition("\0")[0].replace("\\", "/") for name in names]


def _page_with_backslashes(names: list[bytes]) -> str | None:
    """In a zip that parts its folders with slashes, a backslash after a high byte is half of a character."""
    foreign = b"/".join(name for name in names if not _decodes(name, "utf-8"))
    if not any(b"/" in name for name in names) or not re.search(rb"[\x81-\xfe]\\", foreign):
        return None
    pages = (each for each in _EVERYDAY if _decodes(foreign, each))
    return next((each for each in pages if "\\" not in foreign.decode(each)), None)


def _decodes(name: bytes, encoding: str) -> bool:
    with contextlib.suppress(UnicodeError):
        name.decode(encoding)
        return True
    return False


def _code_page(names: list[bytes]) -> str:
    """Western accents stand alone inside words, and other scripts' characters do not."""
    sample, shares = b"/".join(names), {}
    for encoding, everyday in _EVERYDAY.items():
        if names and _decodes(sample, encoding):
            text = sample.decode(encoding)
            own = [each.encode(encoding, "replace") for each in text if not each.isascii()]
            is_western = 2 * len(_IN_A_WORD.findall(text)) >= len(own)
            shares[encoding] = (
                0
                if is_western
                else sum(bool(re.fullmatch(everyday, each, re.DOTALL)) for each in own) / len(own)
            )
    best = max(shares, key=shares.__getitem__, default="")
    if best == "gbk" and shares.get("cp949") == shares[best] and len(set(sample)) > _ENOUGH_TO_TELL:
        return (
            "cp949"  # Hangul uses only a part of what Chinese does, so much text that keeps to it is Korean.
        )
    return best if shares.get(best) else "cp437"
