"""Track what a test changes around the student's code, so that the worker can be given the same changes.

A test may patch the standard library, set environment variables, seed `random`, write files and change its
working folder.
"""

import contextlib
import importlib
import operator
import os
import random
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from msgspec import Struct

from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.temporary_files import TemporaryFiles
from grader.protocol.crossing.files import MAX_BYTES, MOST_FILES, FileWatch

_WATCHED_MODULES = ("builtins", "datetime", "math", "os", "os.path", "random", "secrets", "time")
_WATCHED_IN_SYS = ("stdin", "argv", "exit")
# These are bound now, as a test may patch them.
_get_state, _draw, _all, _map = random.getstate, random.random, all, map
Patches = dict[tuple[str, str], Any]  # The key is a module and a name in it.


class Snapshot(Struct):
    """This holds all that the tests have changed so far. A new worker starts from the empty one."""

    patches: Patches = {}
    random_state: Any = None
    files: dict[str, tuple[int, str | None]] = {}  # Each has a version, and its text or None if deleted.
    variables: dict[str, str] = {}
    folder: str = ""  # The test has moved to this folder, which is named as a shared file is.

    def changes_since(self, earlier: "Snapshot") -> tuple[Any, ...] | None:
        """Return the differences in the form that a worker takes, or None if there are none."""
        patches = None
        if not _holds_same_objects(self.patches, earlier.patches):
            patches = tuple((*key, value) for key, value in self.patches.items())
        random_state = None if self.random_state is earlier.random_state else self.random_state
        files = tuple((name, file[1]) for name, file in self.files.items() if earlier.files.get(name) != file)
        variables = tuple(
            (name, self.variables.get(name))
            for name in earlier.variables | self.variables
            if earlier.variables.get(name) != self.variables.get(name)
        )
        folder = None if self.folder == earlier.folder else self.folder
        if patches is None and folder is None and not (random_state or files or variables):
            return None
        return patches, random_state, files, variables, folder


class Surroundings:
    """A patch would also reach the grader's own code, so it is taken off while that talks to a worker."""

    def __init__(self, lending: Lending, folders: list[str], test_files: list[str]) -> None:
        """A worker takes a path in the working folder, or in one of `folders`, to be in its own."""
        self._lending, self.folders = lending, [os.getcwd(), *folders]
        self.take_as_original()
        self._lifted: list[Patches] = []  # There is one entry for each request that is under way.
        self._callbacks = 0  # In this many of them, a function of the test is running.
        self._original_environment = dict(os.environ)
        self._raw_environment: dict[Any, Any] = {}
        self._variables: dict[str, str] = {}
        self._file_watch = FileWatch(os.getcwd(), private=test_files)
        self.temporary = TemporaryFiles(os.getcwd(), self._file_watch, lending)
        self.notice_paths, self.notice_reply = self.temporary.share_named, self.temporary.notice_reply
        self._files: dict[str, tuple[int, str | None]] = {}
        self._random_state: Any = None
        self._state_left_behind: Any = None
        self.has_taken_files = False

    def take_as_original(self) -> None:
        """Count only later changes to the standard library as a test's patches."""
        self._namespaces = {name: vars(importlib.import_module(name)) for name in _WATCHED_MODULES}
        self._originals = {module: dict(namespace) for module, namespace in self._namespaces.items()}
        self._namespaces["sys"] = vars(sys)
        self._originals["sys"] = {name: getattr(sys, name) for name in _WATCHED_IN_SYS}

    @contextlib.contextmanager
    def unpatched(self) -> Iterator[None]:
        self._lifted.append(patches := self._find_patches())
        self._restore_originals(patches)
        try:
            yield
        finally:
            self._apply(self._lifted.pop())

    @contextlib.contextmanager
    def patched(self) -> Iterator[None]:
        """Put the patches back while the student's code calls a function of the test."""
        self._apply(self._lifted[-1])
        self._callbacks += 1
        try:
            yield
        finally:
            self._callbacks -= 1
            self._restore_originals(self._lifted[-1])

    @property
    def is_unpatched(self) -> bool:
        """Say whether the grader is talking to a worker."""
        return len(self._lifted) > self._callbacks

    def has_patches(self) -> bool:
        return bool(self._find_patches())

    def snapshot(self) -> Snapshot:
        """Call this only inside `unpatched`."""
        if (state := _get_state()) != self._state_left_behind:
            _draw()  # Without this, seeding again with the same seed would go unnoticed.
            self._random_state, self._state_left_behind = state, _get_state()
        folder = self.temporary.share_folder(_current_folder())
        self._record(self._file_watch.changes())
        return Snapshot(self._lifted[-1], self._random_state, self._files, self._changed_variables(), folder)

    def program_snapshot(self, folder: str, variables: dict[str, str]) -> Snapshot:
        """A program gets no patches, and has the files that the student's code wrote too."""
        folder = self.temporary.share_folder(folder)
        self._record(self._file_watch.changes())
        written = {name: (0, text) for name, text in self._file_watch.everything().items()}
        files = {name: (0, None) for name, (_, text) in self._files.items() if text is None} | written
        return Snapshot({}, None, files, self._own_variables(variables), folder)

    def take_files(self, changes: dict[str, str | None], passes_on: bool = False) -> None:
        """Copy what the code has written into the tests' folder, and perhaps on to other workers."""
        if changes:
            self.has_taken_files = True
            self._check_limits(changes)
            if self._file_watch.would_overwrite_unshared(changes):
                self._lending.note_blind_spot("the code wrote over a temporary file that it was not given")
            self._file_watch.write(changes)
        if passes_on:
            self._record(changes)

    def _record(self, changes: dict[str, str | None]) -> None:
        self._check_limits(changes)
        for name, text in changes.items():
            version, _ = self._files.get(name, (0, None))
            self._files = self._files | {name: (version + 1, text)}

    def _check_limits(self, changes: dict[str, str | None]) -> None:
        texts = [text for text in changes.values() if text is not None]
        if len(texts) > MOST_FILES or any(len(text) >= MAX_BYTES for text in texts):
            self._lending.obstacle = (
                f"at most {MOST_FILES} files of {MAX_BYTES >> 20} MB pass to or from a test"
            )

    def _find_patches(self) -> Patches:
        patches = {}
        for module, originals in self._originals.items():
            namespace = self._namespaces[module]
            if _all(_map(operator.is_, namespace.values(), originals.values())):
                continue  # This runs for every call, and most modules are never patched.
            for name, original in originals.items():
                value = namespace.get(name, original)
                if value is not original and not _is_set_by_pytest(name, value):
                    patches[module, name] = value
        return patches

    def _apply(self, patches: Patches) -> None:
        for (module, name), value in patches.items():
            self._namespaces[module][name] = value

    def _restore_originals(self, patches: Patches) -> None:
        self._apply({(module, name): self._originals[module][name] for module, name in patches})

    def _changed_variables(self) -> dict[str, str]:
        raw = vars(os.environ)["_data"]  # Decoding every variable on every call would double its cost.
        if raw != self._raw_environment:
            self._raw_environment = dict(raw)
            self._variables = self._own_variables(os.environ)
        return self._variables

    def _own_variables(self, variables: Mapping[str, str]) -> dict[str, str]:
        """Return only those that a test has set, so that the grader's own stay out of the sandbox."""
        return {
            name: text
            for name, text in variables.items()
            if text != self._original_environment.get(name) and not name.startswith("PYTEST_")
        }


class ProgramSurroundings:
    """These surround a program that a test starts, in a folder and with variables of the test's choice."""

    def __init__(self, tests: Surroundings, folder: str, variables: dict[str, str]) -> None:
        self.folders, self.unpatched, self.patched = tests.folders, tests.unpatched, tests.patched
        self.notice_paths, self.notice_reply = tests.notice_paths, tests.notice_reply
        self.snapshot = partial(tests.program_snapshot, folder, variables)


class NoSurroundings:
    """A link that joins two workers uses this, since no test runs in the grader's process."""

    unpatched = patched = contextlib.nullcontext
    snapshot = Snapshot

    def __init__(self) -> None:
        self.folders: list[str] = []

    def notice_paths(self, message: object) -> bool:
        return False

    notice_reply = notice_paths


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # The test has removed it.
        return ""


def is_passed_on(target: Any, name: str) -> bool:
    """Say whether a patch of this attribute of a module or class takes effect on the student's code."""
    if target is sys:
        return name in (*_WATCHED_IN_SYS, "stdout", "stderr")
    return any(target is sys.modules[module] for module in _WATCHED_MODULES)


def _holds_same_objects(first: Patches, second: Patches) -> bool:
    return first.keys() == second.keys() and all(first[key] is second[key] for key in first)


def _is_set_by_pytest(name: str, value: Any) -> bool:
    return name.startswith("_") or type(value).__module__.startswith("_pytest")
