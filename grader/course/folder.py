"""The files of a course, before any spec has been read from them."""

import os
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from grader import cache
from grader.course.keys import Where
from grader.errors import InputError
from grader.names import is_jar

PACKAGE_FOLDER = Path(__file__).resolve().parent.parent
CODE_SUFFIX = ".py"  # A course's own code is Python, whatever its students write.


def is_spec_name(name: str) -> bool:
    """Say whether a file at this path within specs/ is taken for a spec, or for the course's settings."""
    return "/" not in name and name.endswith((".yaml", ".yml"))


class CourseFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.specs_folder = self.root / "specs"
        self.reference_folder = self.root / "reference"
        self.is_kit = not self.reference_folder.is_dir()
        self.private_folders = [self.specs_folder, self.reference_folder, self.root / "keys"]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Return every file that can bear on a mark, by its path from the root."""
        found = {}
        for top in self.private_folders:
            for folder, subfolders, names in os.walk(top, followlinks=True):
                subfolders[:] = [name for name in subfolders if not _is_ignored(os.path.join(folder, name))]
                prefix = Path(folder).relative_to(self.root).as_posix()
                for name in names:
                    if not name.startswith(".") and os.path.isfile(path := os.path.join(folder, name)):
                        found[f"{prefix}/{name}"] = _read(path)
        if any(map(is_jar, found)):
            from grader.course.jars import add_linked_jars  # Most courses have no jar.

            add_linked_jars(found, str(self.root), _read)
        return dict(sorted(found.items()))

    @cached_property
    def hash(self) -> str:
        return cache.digest([(os.fsencode(name), data) for name, data in self.files.items()])

    def files_under(self, folder: str) -> dict[str, bytes]:
        prefix = f"{folder}/"
        return {
            name.removeprefix(prefix): data for name, data in self.files.items() if name.startswith(prefix)
        }

    def listed_files(self, spec_id: str, names: list[str]) -> dict[str, bytes]:
        """Return the files of specs/ that a spec lists. One may be on the disk, and yet not be read."""
        if unread := [name for name in names if f"specs/{name}" not in self.files]:
            raise InputError(
                f"{self.spec_path(spec_id)}: {unread[0]} is hidden or spelt otherwise in the specs folder; "
                "use its exact name, with / between folders and no part that begins with a dot"
            )
        return {name: self.files[f"specs/{name}"] for name in names}

    @cached_property
    def _yaml_names(self) -> dict[str, str]:
        """Return the path of each YAML file that lies directly in specs/, by its stem."""
        paths = (name for name in self.files if name.startswith("specs/"))
        return {Path(name).stem: name for name in paths if is_spec_name(name.removeprefix("specs/"))}

    def spec_path(self, spec_id: str) -> Path:
        return self.root / self._yaml_names[spec_id]

    def fail(self, spec_id: str, where: Where, message: str) -> NoReturn:
        """Point at a mistake in a spec that was found after it was read, as when the reference has run."""
        from grader.course.document import Document  # PyYAML is slow to import.

        Document(self.spec_path(spec_id)).fail(where, message)


def _is_ignored(folder: str) -> bool:
    """Say whether the folder is hidden, holds bytecode or is a virtual environment."""
    name = os.path.basename(folder)
    return name.startswith(".") or name == "__pycache__" or os.path.exists(os.path.join(folder, "pyvenv.cfg"))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
