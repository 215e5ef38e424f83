"""Read listed files into a bundle, within limits."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Protocol

from grader.display import one_line
from grader.submission.bundle import Bundle
from grader.submission.entries import (
    MAX_FILES,
    MAX_FOLDER_DEPTH,
    FileEntry,
    Refused,
    Unreachable,
    is_hidden_file,
    is_junk,
)
from grader.submission.naming import is_mentioned
from grader.text import decode_text

MAX_ZIP_NESTING = 3
MAX_CODE_TOTAL_BYTES = 64 << 20
MAX_DATA_BYTES = 4 << 20
MAX_DATA_TOTAL_BYTES = 8 << 20
MAX_INNER_ZIP_TOTAL_BYTES = 2 << 30
_STRING = re.compile(r"""["'][^\n]*["']""")
_SELDOM_DATA = re.compile(r"\.(mp4|mov|avi|mkv|webm|pptx?|docx?|pdf|key|odp|rar|7z|exe|pyc)$", re.IGNORECASE)


class CodeFiles(Protocol):
    """Reading needs to know this much of the students' languages."""

    def size_limit(self, path: str) -> int:
        """Return the limit in bytes, or 0 for a file that is not code."""

    def wanted_beside(self, path: str, code: str, beside: list[str]) -> set[str]:
        """Return the names of the files and folders that a file's code may need.

        `beside` lists its folder.
        """


def read_entries(name: str, entries: Iterable[FileEntry], code: CodeFiles) -> Bundle:
    """Read the entries into a bundle, and open any zips among them."""
    reader = Reader(Bundle(name), code)
    reader.add(entries, nesting=0)
    return reader.bundle


class Reader:
    def __init__(self, bundle: Bundle, code: CodeFiles) -> None:
        self.bundle, self._code_limit = bundle, code.size_limit
        self._count = self._code_bytes = self._data_bytes = self._zip_bytes = 0

    def add(
        self, entries: Iterable[FileEntry], nesting: int, prefix: str = "", opens_zips: bool = True
    ) -> None:
        data: dict[str, FileEntry] = {}
        hidden: list[tuple[str, FileEntry]] = []
        for entry in entries:
            if folder := _hidden_folder_of(entry):
                hidden.append((folder, entry))
                continue
            if not (path := _clean_path(entry.path)):
                continue
            if entry.is_folder or is_hidden_file(posixpath.basename(path)):
                self.bundle.folders.append(prefix + (path if entry.is_folder else posixpath.dirname(path)))
            if entry.is_folder:
                continue
            self._count += 1
            if self._count > MAX_FILES:
                raise Refused(f"it holds more than {MAX_FILES:,} files")
            path = prefix + path
            if not entry.open:
                self.bundle.unread[path] = (
                    "is a link or a special file, and leads to nothing in the submission"
                )
            elif self._code_limit(path) and not is_hidden_file(posixpath.basename(path)):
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
            self._add_data({_as_named_in(code, path, entry): entry for path, entry in data.items()}, code)

    def _quoted_in_code(self) -> str:
        sources = (decode_text(data) for path, data in self.bundle.files.items() if self._code_limit(path))
        return " ".join({text for source in sources for text in _STRING.findall(source)}).replace("\\", "")

    def _add_data(self, entries: dict[str, FileEntry], code: str) -> None:
        """Read the data files, starting with those that the code mentions.

        Videos, zips, hidden files and the like are read only if it mentions them.
        """
        mentioned = {path for path in entries if not self._code_limit(path) and is_mentioned(path, code)}
        for path, entry in sorted(entries.items(), key=lambda item: item[0] not in mentioned):
            if path not in mentioned and (_is_zip(path) or is_hidden_file(posixpath.basename(path))):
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

    def _add_code(self, path: str, entry: FileEntry) -> None:
        limit = self._code_limit(path)
        if entry.size > limit:
            self.bundle.unread[path] = f"is larger than the limit of {limit >> 20} MB"
            return
        self._code_bytes += entry.size
        if self._code_bytes > MAX_CODE_TOTAL_BYTES:
            raise Refused(f"its code is larger than the limit of {MAX_CODE_TOTAL_BYTES >> 20} MB")
        self._read(path, entry)

    def _read(self, path: str, entry: FileEntry) -> None:
        assert entry.open
        try:
            with entry.open() as file:
                self.bundle.files[path] = file.read(entry.size + 1)
        except Exception as error:  # Each compression library has errors of its own.
            if self._code_limit(path):
                Unreachable.raise_for(path, error)
            cause = "it has a password" if "password" in str(error) else getattr(error, "strerror", None)
            if isinstance(error, NotImplementedError):
                cause = "the zip is packed by a method that is not supported"
            self.bundle.unread[path] = f"cannot be read: {cause or 'the zip is damaged'}"

    def _add_zip(self, path: str, entry: FileEntry, nesting: int) -> None:
        # zipfile is slow to import.
        from grader.submission.archive import Unreadable, opened_zip, zip_entries

        if nesting >= MAX_ZIP_NESTING:
            raise Refused(f"its zips are nested more than {MAX_ZIP_NESTING} deep")
        if nesting > 0:
            self._zip_bytes += entry.size
        if self._zip_bytes > MAX_INNER_ZIP_TOTAL_BYTES:
            raise Refused(f"its inner zips are larger than the limit of {MAX_INNER_ZIP_TOTAL_BYTES >> 30} GB")
        try:
            with opened_zip(entry) as archive:
                self.add(zip_entries(archive), nesting + 1, f"{path}/")
        except Unreadable as error:
            self.bundle.unread[path] = str(error)


def _as_named_in(code: str, path: str, entry: FileEntry) -> str:
    """Return the path with the name by which the code knows the file, in case a code page was misjudged."""
    folder, name = posixpath.split(path)
    if not entry.possible_names or name in code:
        return path
    return posixpath.join(folder, next((other for other in entry.possible_names if other in code), name))


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip") and not posixpath.basename(path).startswith(".")


def _clean_path(path: str) -> str | None:
    """Return the path in a safe form, or None for junk and for a path that points out of the submission."""
    parts = [
        part
        for part in unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
        if part not in ("", ".")
    ]
    if not parts or any(map(is_junk, parts[:-1])) or (is_junk(parts[-1]) and not is_hidden_file(parts[-1])):
        return None
    if len(parts) > MAX_FOLDER_DEPTH + 1:
        raise Refused(f"its folders are nested more than {MAX_FOLDER_DEPTH} deep")
    return "/".join(one_line(part, 255) for part in parts)


def _hidden_folder_of(entry: FileEntry) -> str:
    parts = entry.path.replace("\\", "/").split("/")
    folders = parts if entry.is_folder else parts[:-1]
    return next((part for part in folders if part.startswith(".") and part.strip(".")), "")


def _files_in_hidden(entry: FileEntry) -> Iterator[tuple[str, FileEntry]]:
    inside = (child._replace(path=f"{entry.path}/{child.path}") for child in entry.inside())
    for file in inside if entry.is_folder else [entry]:
        path = posixpath.normpath(file.path.replace("\\", "/"))
        if file.open and not path.startswith(("/", "../")) and path.isprintable():
            yield path, file
