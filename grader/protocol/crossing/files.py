"""A test and the student's code each have a working folder. Its plain files are kept alike in both.

So is whatever the test has shared from its temporary folder, which lies inside the working folder. A file's
name has `/` between its parts, and a folder's name ends with `/`.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator

TEMPORARY = ".tmp"
MAX_BYTES = 1 << 20
MOST_FILES = 100
_CODE_SUFFIXES = (".py", ".pyc", ".pyd", ".pyo", ".pyw", ".pyz", ".so", ".dll", ".exe", ".sh", ".pth")
_open = open  # This is bound now, as a test may patch it.


class FileWatch:
    def __init__(self, folder: str, is_students: bool = False, private: Iterable[str] = ()) -> None:
        """The other side can neither read nor replace the `private` files."""
        self._private = set(map(_as_on_any_disk, private))
        self._folder, self._is_students = folder, is_students
        self.shared = {TEMPORARY} if is_students else set()  # A shared folder includes all that it holds.
        self._created: set[str] = set()  # The other side made these beside a shared file.
        self._known = self._stamps()

    def changes(self) -> dict[str, str | None]:
        """Return each changed file's bytes as Latin-1, or None for a file that is gone."""
        before, self._known = self._known, self._stamps()
        changed = [name for name, stamp in self._known.items() if before.get(name) != stamp]
        # Code must not be able to read a test's file by making one of that name first.
        for name in self._created.intersection(changed):
            if not self._is_shared(name):
                self._created.remove(name)
                del self._known[name]
        gone = dict.fromkeys(before.keys() - self._known.keys())
        return gone | self._read([name for name in changed if name in self._known])

    def everything(self) -> dict[str, str | None]:
        """Return the files as they were last seen, for a side that has none of them yet."""
        return self._read(list(self._known))

    def forget(self, folder: str) -> None:
        """Stop sharing what a folder holds. The next changes say that it is gone."""
        self.shared = {name for name in self.shared if not f"{name}/".startswith(f"{folder}/")}
        self._created = {name for name in self._created if not name.startswith(f"{folder}/")}

    def would_overwrite_unshared(self, changes: dict[str, str | None]) -> bool:
        """Say whether the other side has written over a temporary file that it was not given."""
        names = [name for name in changes if name.startswith(f"{TEMPORARY}/") and changes[name] is not None]
        return any(
            ".." not in name.split("/") and os.path.isfile(self._path(name)) and not self._accepts(name)
            for name in names
        )

    def write(self, changes: dict[str, str | None]) -> None:
        written = sorted((name, text) for name, text in changes.items() if text is not None)
        for name in sorted((name for name in changes if changes[name] is None), reverse=True):
            with contextlib.suppress(OSError, ValueError):
                if self._accepts(name):
                    (os.rmdir if name.endswith("/") else os.remove)(self._path(name))
        for name, text in written[:MOST_FILES]:
            with contextlib.suppress(OSError, ValueError):
                if self._accepts(name) and (name in self._known or len(self._known) < MOST_FILES):
                    self._write(name, text)
        if changes:
            self._known = self._stamps()

    def _write(self, name: str, text: str) -> None:
        os.makedirs(self._path(name.rpartition("/")[0]), exist_ok=True)
        if "/" in name and not self._is_shared(name):
            self._created.add(name)
        if not name.endswith("/"):
            with _open(self._path(name), "wb") as file:
                file.write(text.encode("latin-1"))

    def _read(self, names: list[str]) -> dict[str, str | None]:
        texts: dict[str, str | None] = {name: "" for name in names if name.endswith("/")}
        for name in (name for name in names if name not in texts):
            with contextlib.suppress(OSError), _open(self._path(name), "rb") as file:
                texts[name] = file.read(MAX_BYTES).decode("latin-1")
        return texts

    def _accepts(self, name: str) -> bool:
        """Code is never written on the test's side, since a test might run it outside the sandbox."""
        if "/" not in name:
            return self._is_common(name)
        top, *parts = name.removesuffix("/").split("/")
        if top != TEMPORARY or any(part in ("", ".", "..") or "\\" in part or ":" in part for part in parts):
            return False
        if self._is_students:
            return True
        if _is_code(name) or not self._is_real(name):
            return False
        if self._is_shared(name) or name in self._created:
            return True
        parent = _parent(name)
        return (parent in self._known or parent in self._created) and not os.path.lexists(self._path(name))

    def _is_common(self, name: str) -> bool:
        """Say whether both sides have a file at the top of the folder."""
        return _is_plain(name) and _as_on_any_disk(name) not in self._private

    def _is_shared(self, name: str) -> bool:
        return any(f"{name}/".startswith(f"{shared}/") for shared in self.shared)

    def _is_real(self, name: str) -> bool:
        """Say whether no link lies on the way to a file, since one could lead anywhere."""
        inside = os.path.join(os.path.realpath(self._folder), *name.removesuffix("/").split("/"))
        return os.path.realpath(self._path(name)) == inside

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def _stamps(self) -> dict[str, object]:
        stamps: dict[str, object] = {}
        with contextlib.suppress(OSError):
            for name in self._names():
                with contextlib.suppress(OSError):
                    stamps[name] = "" if name.endswith("/") else _stamp(self._path(name))
        return stamps

    def _names(self) -> Iterator[str]:
        has_temporary_folder = False
        for entry in list(os.scandir(self._folder)):
            if self._is_common(entry.name) and entry.is_file(follow_symlinks=False):
                yield entry.name
            elif entry.name == TEMPORARY:
                has_temporary_folder = True
        if not has_temporary_folder:
            return
        for name in filter(self._is_real, (*self.shared, *self._created)):
            if _parent(name) and os.path.isdir(self._path(_parent(name))):
                yield _parent(name)
            if os.path.isfile(self._path(name)) or name.endswith("/"):
                if os.path.exists(self._path(name)):
                    yield name
            elif os.path.isdir(self._path(name)):
                yield from self._names_under(name)

    def _names_under(self, folder: str) -> Iterator[str]:
        yield f"{folder}/"
        for entry in list(os.scandir(self._path(folder))):
            if entry.is_dir(follow_symlinks=False):
                yield from self._names_under(f"{folder}/{entry.name}")
            elif entry.is_file(follow_symlinks=False) and not _is_code(entry.name):
                yield f"{folder}/{entry.name}"


def _stamp(path: str) -> object:
    """A clock is too coarse to tell two quick writes apart, so a small file is read."""
    status = os.stat(path)
    with _open(path, "rb") as file:
        return status.st_size, status.st_mtime_ns, file.read(1 << 12)


def _parent(name: str) -> str:
    folder, slash, _ = name.removesuffix("/").rpartition("/")
    return folder + slash


def _as_on_any_disk(name: str) -> str:
    return name.lower().rstrip(". ")  # Windows drops a final dot or space.


def _is_code(name: str) -> bool:
    return _as_on_any_disk(name).endswith(_CODE_SUFFIXES)


def _is_plain(name: str) -> bool:
    is_visible = name == os.path.basename(name) and not name.startswith(".") and ":" not in name
    return is_visible and not _is_code(name)
