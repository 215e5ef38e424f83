"""A worker's scratch folder: its data files, and emptying it whatever was left there."""

from __future__ import annotations

import os


def empty(folder: str) -> None:
    """Subfolders are moved to the top before they are read, so no depth or mode can resist."""
    moved = 0
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            _open_up(entry.path)
            for child in list(os.scandir(entry.path)):
                if child.is_dir(follow_symlinks=False):
                    _open_up(child.path)
                    while os.path.lexists(target := os.path.join(folder, f".{moved}")):
                        moved += 1
                    os.rename(child.path, target)
                else:
                    os.unlink(child.path)
            os.rmdir(entry.path)


def _open_up(folder: str) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder, 0o700)


class Folder:
    def __init__(self, path: str, files: dict[str, str]) -> None:
        self._path = path
        self._files = {name: text.encode("latin-1") for name, text in files.items()}
        self._clean: object = None if files else []

    def restore(self) -> None:
        os.chdir(self._path)
        if self._snapshot() == self._clean:
            return
        empty(self._path)
        for name, data in self._files.items():
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with open(name, "wb") as file:
                file.write(data)
        self._clean = self._snapshot()

    def _snapshot(self) -> object:
        names = os.listdir(self._path)
        if not self._files:
            return names
        try:
            return names, [(s.st_size, s.st_mtime_ns) for s in map(os.stat, self._files)]
        except OSError:
            return names
