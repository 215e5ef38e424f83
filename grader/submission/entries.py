"""Files that have been listed but not read, and which of them are litter."""

import errno
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple

from grader.display import one_line
from grader.errors import InputError

MAX_FILES = 10_000
MAX_FOLDER_DEPTH = 30
_LITTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv", "thumbs.db", "desktop.ini"}


class Refused(InputError):
    """A submission that cannot be read, or is past a limit."""


class Unreachable(InputError):
    """This machine would not let a file be read, which is no fault of the student's."""

    CAUSES = (errno.EACCES, errno.EPERM, errno.EIO, errno.EMFILE, errno.ESTALE)

    @classmethod
    def raise_for(cls, path: str, error: Exception) -> None:
        if isinstance(error, OSError) and error.errno in cls.CAUSES:
            raise cls(f"{one_line(path)} cannot be read: {error.strerror}") from None


class FileEntry(NamedTuple):
    """A file that has not been read yet. `open` is None for a link or device."""

    path: str
    size: int
    open: Callable[[], IO[bytes]] | None
    is_folder: bool = False  # Only those are listed that no file's path shows: empty and hidden ones.
    inside: Callable[[], Iterable["FileEntry"]] = (
        tuple  # Of a hidden folder, which is read only if it is needed.
    )
    packed_size: int = 0  # In a zip.
    possible_names: tuple[str, ...] = ()  # What it may be called, if a zip's code page was guessed.


def opener(path: str | Path) -> Callable[[], IO[bytes]]:
    return lambda: open(path, "rb")


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def is_hidden_file(name: str) -> bool:
    return name.startswith(".") and not name.startswith("._") and bool(name.strip("."))
