"""Decide whether a name under `forbid` can match anything in the JDK or in a spec's libraries."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial

from grader.languages.java.jdk import find_jdk


def unknown_among(bans: set[str], jar: str) -> set[str]:
    """Return the bans that cover no class or member, by the spellings of the compiler's `Outliner`."""
    for owner, read in _classes(jar):
        if not bans:
            break
        bans = {ban for ban in bans if not _covers(ban, owner, read)}
    return bans


def _classes(jar: str) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Yield each class's full name, and a way to read its file.

    `ct.sym` is javac's record of the JDK's API. Its class files are in a folder for releases and a module.
    """
    archives = [(str(find_jdk().home / "lib/ct.sym"), ".sig", 2), *([(jar, ".class", 0)] if jar else [])]
    for path, suffix, depth in archives:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.endswith(suffix):
                    owner = ".".join(name.removesuffix(suffix).split("/")[depth:]).replace("$", ".")
                    yield owner, partial(archive.read, name)


def _covers(ban: str, owner: str, read: Callable[[], bytes]) -> bool:
    spellings = (owner, owner.rpartition(".")[2])
    if any(f"{spelling}.".startswith(f"{ban}.") for spelling in spellings):
        return True
    qualifier, dot, member = ban.rpartition(".")
    name = member.encode()
    # In a class file, a member's name follows the tag of a text and its length.
    return (
        bool(dot)
        and qualifier in ("", *spellings)
        and b"\x01" + len(name).to_bytes(2, "big") + name in read()
    )
