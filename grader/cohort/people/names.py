"""Decide whether two spellings are one person's name."""

import re
import unicodedata

_FEWEST_SHARED_LETTERS = 4


def words_of(name: str) -> list[str]:
    """Split a name into words. The given names come first, if a comma says which they are."""
    family, _, given = re.sub(r"['’-]", "", _folded(name)).partition(",")
    return re.findall(r"\w+", f"{given} {family}")


def rotations(name: str) -> set[str]:
    """Canvas runs the family name and the given names together, so every rotation counts."""
    words = words_of(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def could_be(handed_in: str, listed: str) -> bool:
    letters, words = re.sub(r"[\W_]", "", _folded(handed_in)), re.findall(r"[^\W_]+", _folded(listed))
    shared = sum(len(word) for word in words if word in letters and (len(word) > 1 or not word.isascii()))
    return not words or shared >= min(_FEWEST_SHARED_LETTERS, len(letters)) or letters == "".join(words)


def names_agree(one: str, other: str) -> bool:
    """Say whether one person could have both names. A missing name agrees with any."""
    return not (one and other) or could_be(one, other) or could_be(other, one)


def is_same(one: str, other: str) -> bool:
    """Say whether two names have the same words, in any order, and with or without accents."""
    return bool(rotations(one) & rotations(other)) or sorted(words_of(one)) == sorted(words_of(other)) != []


def _folded(name: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
