"""The submission's files in a worker's scratch folder."""

from __future__ import annotations

import contextlib
import errno
import os

from grader.scratch import empty

_UNUSABLE_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL)


class Folder:
    def __init__(self, path: str, working_folder: str, files: dict[str, bytes], folders: list[str]) -> None:
        """`files` are keyed by their full paths."""
        self._path, self._working_folder, self._files = path, working_folder, files
        self._folders = sorted({path, working_folder, *folders, *map(os.path.dirname, files)})
        self._clean: object = None if files or self._folders[1:] else ([[]], [])

    def restore(self) -> bool:
        """Whether anything had to be done."""
        if is_changed := self._clean is None or self._snapshot() != self._clean:
            self._write()
        os.chdir(self._working_folder)
        return is_changed

    def written(self) -> list[str]:
        """The files that are new, or not as they were given."""
        paths = (os.path.join(folder, name) for folder, _, names in os.walk(self._path) for name in names)
        return sorted(os.path.relpath(path, self._path) for path in paths if not self._is_as_given(path))

    def _is_as_given(self, path: str) -> bool:
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return file.read() == self._files.get(path)
        return False

    def _write(self) -> None:
        empty(self._path)
        for folder in self._folders:
            with contextlib.suppress(OSError):  # If it matters, writing a file in it fails below.
                os.makedirs(folder, exist_ok=True)
        for path, data in list(self._files.items()):
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "wb") as file:
                    file.write(data)
            except OSError as error:
                if error.errno not in _UNUSABLE_NAME:  # Only a zip can hold such a name.
                    raise
                del self._files[path]
        self._clean = self._snapshot()

    def _snapshot(self) -> object:
        try:
            names = list(map(os.listdir, self._folders))
            return names, [(each.st_size, each.st_mtime_ns) for each in map(os.stat, self._files)]
        except OSError:
            return None
