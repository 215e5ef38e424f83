"""A submission as a worker gets it, and the ways in which it can be loaded."""

from typing import Any

from msgspec import Struct


class Loading(Struct, frozen=True):
    """The default imports the file as it is written, from its own folder."""

    folders_up: int = 0  # How far above the main file the working folder is.
    as_script: bool = False  # With `__name__ == "__main__"`, even to call its functions.
    mends: bool = False  # Cut out broken definitions, and pass over top-level statements that fail.
    silenced: tuple[str, ...] = ()  # Procedures that do nothing while the module loads.
    skip: tuple[tuple[str, int], ...] = ()  # Top-level statements to leave out, by file and line.
    without: tuple[str, ...] = ()  # Files to leave out.


class Program(Struct, kw_only=True):
    """A module with its files, and what the spec says of it. Paths start at the main file's folder."""

    name: str
    main: str
    home: str  # The main file's folder, from the top of the submission.
    folder_name: str  # What the top folder is called, as it may be a package.
    is_notebook: bool
    sources: dict[str, str]
    files: dict[str, str]  # Bytes as Latin-1, which JSON can carry.
    unmentioned: dict[str, str]  # More files, which only a worker that runs alone is given.
    folders: list[str]  # Some that may hold no file, and are likewise made only there.
    variables: dict[str, Any]
    records: dict[str, dict[str, Any]]
    callables: list[str]
    procedures: list[str]
    seconds: float
    memory: int
    allowed: tuple[str, ...]  # Packages.
    preloaded: tuple[str, ...]
    loading: Loading = Loading()
    alone: bool = False  # A new worker for each case, and no shortcut in it.
