"""Read a folder, file or zip into memory, within limits, and never from outside it."""

import contextlib
import errno
import os
import posixpath
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from msgspec import Struct

from grader import cache
from grader.display import one_line
from grader.errors import InputError
from grader.text import from_disk

MAX_FILES = 10_000
MAX_FOLDER_DEPTH = 30
MAX_ZIP_NESTING = 3
MAX_SOURCE_BYTES = 1 << 20
MAX_NOTEBOOK_BYTES = 32 << 20
MAX_CODE_TOTAL_BYTES = 64 << 20
MAX_DATA_BYTES = 4 << 20
MAX_DATA_TOTAL_BYTES = 8 << 20
MAX_INNER_ZIP_TOTAL_BYTES = 2 << 30

_LITTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv", "thumbs.db", "desktop.ini"}
_CODE = re.compile(r"\.(py|pyw|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
_STRING = re.compile(rb"""["'][^\n]*["']""")
_SELDOM_DATA = re.compile(r"\.(mp4|mov|avi|mkv|webm|pptx?|docx?|pdf|key|odp|rar|7z|exe|pyc)$", re.IGNORECASE)


class Refused(InputError):
    """A submission that cannot be read, or is past a limit."""


class Unreachable(InputError):
    """This machine would not let a file be read, which is no fault of the student's."""

    CAUSES = (errno.EACCES, errno.EPERM, errno.EIO, errno.EMFILE, errno.ESTALE)

    @classmethod
    def raise_for(cls, path: str, error: Exception) -> None:
        if isinstance(error, OSError) and error.errno in cls.CAUSES:
            raise cls(f"{one_line(path)} cannot be read: {error.strerror}") from None


class Entry(NamedTuple):
    """A file that has not been read yet. `open` is None for a link or device."""

    path: str
    size: int
    open: Callable[[], IO[bytes]] | None
    is_folder: bool = False  # Only those are listed that no file's path shows: empty and hidden ones.
    inside: Callable[[], Iterable["Entry"]] = tuple  # Of a hidden folder, which is read only if it is needed.


class Bundle(Struct):
    name: str
    files: dict[str, bytes] = {}
    unread: dict[str, str] = {}  # Each with the reason, or "" for a file that is simply not needed.
    only: str | None = None  # Set when one file was named; the rest are merely beside it.
    refusal: str = ""  # Why nothing of it was read.
    oversized: dict[str, str] = {}  # The data files among `unread` that are past a limit, and which.
    folder_name: str = ""
    folders: list[str] = []  # Some that may hold none of `files`.

    def digest(self) -> str:
        return cache.digest(sorted(self.files.items()), sorted(self.unread.items()), self.only, self.refusal)

    def left_out(self) -> dict[str, str]:
        """Each file that code might have needed and will not find, with the reason."""
        return {path: why for path, why in sorted((self.unread | self.oversized).items()) if why}

    def handed_in(self) -> list[str]:
        return [self.only] if self.only else sorted([*self.files, *self.unread])


def opener(path: str | Path) -> Callable[[], IO[bytes]]:
    return lambda: open(path, "rb")


def is_code(path: str) -> bool:
    return _CODE.search(path) is not None


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip") and not posixpath.basename(path).startswith(".")


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def is_mentioned(path: str, code: str) -> bool:
    """By its name, or by a part in quotes from which the name may be put together."""
    name = path.rpartition("/")[2]
    stem, dot, ending = name.rpartition(".")
    parts = (f"{quote}{stem}{quote}" for quote in "'\"") if stem else ()
    endings = (f"{before}.{ending}{quote}" for before in "'\"}*s" for quote in "'\"") if dot else ()
    return any(each in code for each in (name, *parts, *endings))


def read_submission(path: Path, leave_out: Iterable[Path] = ()) -> Bundle:
    name = one_line(from_disk(str(path)))
    if path.is_dir():
        bundle = read_entries(name, folder_entries(path, leave_out))
        bundle.folder_name = from_disk(path.resolve().name)
        return bundle
    if not path.is_file():
        raise InputError(f"{name} is not a file or folder" if path.exists() else f"{name} does not exist")
    entry = Entry(from_disk(path.name), path.stat().st_size, opener(path))
    bundle = read_entries(name, [entry])
    if path.suffix.lower() != ".zip" and bundle.files:
        (bundle.only,) = bundle.files
        bundle.folder_name = from_disk(path.resolve().parent.name)
        _add_neighbours(bundle, path.absolute().parent)
    return bundle


def read_entries(name: str, entries: Iterable[Entry]) -> Bundle:
    """Zips among the entries are opened too."""
    reader = _Reader(Bundle(name))
    reader.add(entries, nesting=0)
    return reader.bundle


def folder_entries(root: Path, leave_out: Iterable[Path] = ()) -> Iterator[Entry]:
    top = os.path.realpath(root)
    closed = {real for real in map(os.path.realpath, leave_out) if real.startswith(os.path.join(top, ""))}
    waiting, seen = [""], 0
    while waiting:
        prefix = waiting.pop()
        try:
            with os.scandir(os.path.join(top, prefix)) as listing:
                children = [child for child, _ in zip(listing, range(MAX_FILES + 1), strict=False)]
        except OSError as error:
            raise Unreachable(f"{one_line(str(root / prefix))} cannot be read: {error.strerror}") from None
        if prefix and any(child.name == "pyvenv.cfg" for child in children):
            continue
        if (seen := seen + len(children)) > MAX_FILES:
            raise Refused(f"it holds more than {MAX_FILES:,} files")
        if prefix and not children:
            yield Entry(from_disk(prefix), 0, None, is_folder=True)
        for child in sorted(children, key=lambda child: child.name):
            if (
                child.name.startswith(".")
                and child.is_dir(follow_symlinks=False)
                and child.path not in closed
            ):
                inside = partial(folder_entries, Path(child.path), list(map(Path, closed)))
                yield Entry(from_disk(prefix + child.name), 0, None, True, inside)
            if child.path in closed or (is_litter(child.name) and not _may_be_data(child)):
                continue
            if not child.is_dir(follow_symlinks=False):
                yield from _file_entries(from_disk(prefix + child.name), child.path, top, closed)
            elif prefix.count("/") < MAX_FOLDER_DEPTH:
                waiting.append(f"{prefix}{child.name}/")
            else:
                raise Refused(f"its folders are nested more than {MAX_FOLDER_DEPTH} deep")


def _may_be_data(child: os.DirEntry[str]) -> bool:
    return _is_hidden_file(child.name) and child.is_file(follow_symlinks=False)


def _is_hidden_file(name: str) -> bool:
    return name.startswith(".") and not name.startswith("._") and bool(name.strip(".")) and not is_code(name)


def _file_entries(name: str, path: str, top: str, closed: Iterable[str] = ()) -> list[Entry]:
    """None if the file is gone by now, as an editor's temporary one may be."""
    real = os.path.realpath(path) if os.path.islink(path) else path
    is_inside = real.startswith(os.path.join(top, "")) and not real.startswith(
        tuple(each + os.sep for each in closed)
    )
    with contextlib.suppress(OSError):
        if is_inside and stat.S_ISREG((status := os.stat(real)).st_mode):
            return [Entry(name, status.st_size, opener(real))]
    return [Entry(name, 0, None)] if os.path.lexists(path) else []


def _add_neighbours(bundle: Bundle, folder: Path) -> None:
    """The files beside a named file that it mentions, and those that they mention."""
    top = os.path.realpath(folder)
    reader, searched, seen = _Reader(bundle), set(), set(bundle.files)
    beside = []
    with contextlib.suppress(OSError):
        beside = list(map(from_disk, os.listdir(top)))
    while unsearched := [path for path in bundle.files if is_code(path) and path not in searched]:
        searched.update(unsearched)
        text = (
            b"\n".join(bundle.files[path] for path in unsearched).replace(b"\0", b"").decode(errors="replace")
        )
        imported = re.findall(r"\w+", " ".join(re.findall(r"\b(?:import|from) [\w., ]+", text)))
        quoted = re.findall(r"[\"']([\w ./-]{1,200}?)\\?[\"']", text)
        names = {*imported, *(f"{word}.py" for word in imported), *quoted, *(f"{word}.py" for word in quoted)}
        folders = re.findall(r"[\"'](?:\./)?([\w -]+)/", text)
        quoted, names = quoted + folders, names | set(folders)
        names |= {name for name in beside if not is_code(name) and is_mentioned(name, text)}
        for name in sorted({posixpath.normpath(name) for name in names} - seen):
            seen.add(name)
            path = os.path.join(top, name)
            if (
                name.startswith(("/", ".."))
                or name == "."
                or os.path.realpath(os.path.dirname(path)) != os.path.dirname(path)
            ):
                continue
            if os.path.isfile(path):
                reader.add(_file_entries(name, path, top), nesting=MAX_ZIP_NESTING, opens_zips=False)
            elif os.path.isdir(path) and not os.path.islink(path):
                bundle.folders.append(name)
                inside = (each for each in folder_entries(Path(path)) if name in quoted or is_code(each.path))
                reader.add(
                    (entry._replace(path=f"{name}/{entry.path}") for entry in inside), 0, opens_zips=False
                )


def _clean_path(path: str) -> str | None:
    """None for litter, and for a path that points out of the submission."""
    parts = [
        part
        for part in unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
        if part not in ("", ".")
    ]
    if (
        not parts
        or any(map(is_litter, parts[:-1]))
        or (is_litter(parts[-1]) and not _is_hidden_file(parts[-1]))
    ):
        return None
    if len(parts) > MAX_FOLDER_DEPTH + 1:
        raise Refused(f"its folders are nested more than {MAX_FOLDER_DEPTH} deep")
    return "/".join(one_line(part, 255) for part in parts)


def _hidden_folder_of(entry: Entry) -> str:
    parts = entry.path.replace("\\", "/").split("/")
    folders = parts if entry.is_folder else parts[:-1]
    return next((each for each in folders if each.startswith(".") and each.strip(".")), "")


def _files_in_hidden(entry: Entry) -> Iterator[tuple[str, Entry]]:
    inside = (each._replace(path=f"{entry.path}/{each.path}") for each in entry.inside())
    for file in inside if entry.is_folder else [entry]:
        path = posixpath.normpath(file.path.replace("\\", "/"))
        if file.open and not is_code(path) and not path.startswith(("/", "../")) and path.isprintable():
            yield path, file


class _Reader:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._count = self._code_bytes = self._data_bytes = self._zip_bytes = 0

    def add(self, entries: Iterable[Entry], nesting: int, prefix: str = "", opens_zips: bool = True) -> None:
        data: dict[str, Entry] = {}
        hidden: list[tuple[str, Entry]] = []
        for entry in entries:
            if folder := _hidden_folder_of(entry):
                hidden.append((folder, entry))
                continue
            if not (path := _clean_path(entry.path)):
                continue
            if entry.is_folder or _is_hidden_file(posixpath.basename(path)):
                self.bundle.folders.append(prefix + (path if entry.is_folder else posixpath.dirname(path)))
            if entry.is_folder:
                continue
            self._count += 1
            if self._count > MAX_FILES:
                raise Refused(f"it holds more than {MAX_FILES:,} files")
            path = prefix + path
            if not entry.open:
                self.bundle.unread[path] = (
                    "is a link or a special file, and leads to nothing that was handed in"
                )
            elif is_code(path):
                self._add_code(path, entry)
            else:
                data[path] = entry
                if opens_zips and _is_zip(path):
                    self._add_zip(path, entry, nesting)
        if data or hidden:
            code = self._quoted_in_code()
            for folder, entry in hidden:
                if re.search(rf"[\"'/]{re.escape(folder)}[\"'/]", code):
                    data |= {prefix + path: file for path, file in _files_in_hidden(entry)}
            self._add_data(data, code)

    def _quoted_in_code(self) -> str:
        files = self.bundle.files
        strings = (_STRING.findall(data.replace(b"\0", b"")) for path, data in files.items() if is_code(path))
        return (
            b" ".join({each for found in strings for each in found})
            .decode(errors="replace")
            .replace("\\", "")
        )

    def _add_data(self, entries: dict[str, Entry], code: str) -> None:
        """What the code mentions comes first. Videos, zips, hidden files and the like come only then."""
        mentioned = {path for path in entries if is_mentioned(path, code)}
        for path, entry in sorted(entries.items(), key=lambda item: item[0] not in mentioned):
            if path not in mentioned and (_is_zip(path) or _is_hidden_file(posixpath.basename(path))):
                continue
            if path not in mentioned and _SELDOM_DATA.search(path):
                self.bundle.unread[path] = ""
            elif excess := self._excess(entry.size):
                self.bundle.unread[path], self.bundle.oversized[path] = "", excess
            else:
                self._data_bytes += entry.size
                self._read(path, entry)

    def _excess(self, size: int) -> str:
        if size > MAX_DATA_BYTES:
            return f"is larger than the limit of {MAX_DATA_BYTES >> 20} MB"
        if self._data_bytes + size > MAX_DATA_TOTAL_BYTES:
            return f"is past the limit of {MAX_DATA_TOTAL_BYTES >> 20} MB for all data files"
        return ""

    def _add_code(self, path: str, entry: Entry) -> None:
        limit = MAX_NOTEBOOK_BYTES if ".ipynb" in path.lower() else MAX_SOURCE_BYTES
        if entry.size > limit:
            self.bundle.unread[path] = f"is larger than the limit of {limit >> 20} MB"
            return
        self._code_bytes += entry.size
        if self._code_bytes > MAX_CODE_TOTAL_BYTES:
            raise Refused(f"its code is larger than the limit of {MAX_CODE_TOTAL_BYTES >> 20} MB")
        self._read(path, entry)

    def _read(self, path: str, entry: Entry) -> None:
        assert entry.open
        try:
            with entry.open() as file:
                self.bundle.files[path] = file.read(entry.size + 1)
        except Exception as error:  # Each compression library has errors of its own.
            if is_code(path):
                Unreachable.raise_for(path, error)
            cause = "it has a password" if "password" in str(error) else getattr(error, "strerror", None)
            self.bundle.unread[path] = f"cannot be read: {cause or 'the zip is damaged'}"

    def _add_zip(self, path: str, entry: Entry, nesting: int) -> None:
        from grader.submission.archive import Unreadable, opened_zip, zip_entries

        if nesting >= MAX_ZIP_NESTING:
            raise Refused(f"its zips are nested more than {MAX_ZIP_NESTING} deep")
        self._zip_bytes += entry.size * (nesting > 0)
        if self._zip_bytes > MAX_INNER_ZIP_TOTAL_BYTES:
            raise Refused(f"its inner zips are larger than the limit of {MAX_INNER_ZIP_TOTAL_BYTES >> 30} GB")
        try:
            with opened_zip(entry) as archive:
                self.add(zip_entries(archive), nesting + 1, f"{path}/")
        except Unreadable as error:
            self.bundle.unread[path] = str(error)
