"""List each student's files from the download. Those inside zips are unpacked when they are asked for."""

import contextlib
import io
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grader.cohort.intake import Intake
from grader.cohort.people.listing import entries_of
from grader.cohort.store import Store
from grader.desk.classroom import Classroom, handle_of
from grader.desk.places import Places, marked_attempt
from grader.display import readable
from grader.errors import GraderError, InputError
from grader.submission.archive import Unreadable, opened_zip, zip_entries
from grader.submission.entries import MAX_FILES, FileEntry, is_junk, opener
from grader.submission.reader import MAX_ZIP_NESTING

MAX_UNPACKED_BYTES = 4 << 30
MAX_RATIO, _ALWAYS_ALLOWED_BYTES = 100, 64 << 20
_CHUNK_BYTES = 1 << 20


def is_zip_bomb(size: int, packed_size: int) -> bool:
    return size > max(_ALWAYS_ALLOWED_BYTES, packed_size * MAX_RATIO)


class File(NamedTuple):
    path: str
    entry: FileEntry
    is_passed_over: bool  # The file belongs to an attempt that was not marked.

    @property
    def handle(self) -> str:
        return handle_of(self.path)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def ending(self) -> str:
        return self.name.rpartition(".")[2].lower()


class Download:
    """Give access to the download's files until `stack` is closed."""

    def __init__(self, places: Places, stack: contextlib.ExitStack) -> None:
        self._places, self._stack, self._lock = places, stack, threading.Lock()
        self._unpacked = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="marksheet-desk-")))
        self._version = (-1, -1)  # This changes whenever a student's files may have.
        self._listed: tuple[object, Intake | str] = (None, "")

    def intake(self, classroom: Classroom, store: Store) -> Intake:
        """Return the class as the download has it, or raise an error that says why it cannot be read."""
        with self._lock:
            self._version = classroom.version, self._places.found(classroom, store)[1].stat().st_mtime_ns
            # On the server, that changes with every hand-in, and the attempts are not part of the list.
            stamp = classroom.settings if classroom.settings.is_served else self._version
            if self._listed[0] != stamp:
                try:
                    self._listed = stamp, self._places.intake(classroom, store, self._stack)
                except (InputError, GraderError) as error:
                    self._listed = stamp, str(error)
            if isinstance(intake := self._listed[1], str):
                raise InputError(intake)
            return intake

    @contextlib.contextmanager
    def files(self, intake: Intake, student_id: str, submission_hash: str) -> Iterator[list[File]]:
        """List a student's files, which can be opened within the block.

        Those of the marked attempt come first.
        """
        attempts = intake.attempts(student_id)
        found: list[File] = []
        with contextlib.ExitStack() as stack:
            chosen = marked_attempt(attempts, submission_hash)
            for number, attempt in enumerate(attempts, 1):
                prefix = "" if attempt is chosen else f"attempt {number}/"
                for path, entry in self._walk(student_id, entries_of(attempt.parts), prefix, stack):
                    if len(found) == MAX_FILES:
                        raise InputError(f"more than {MAX_FILES:,} files were submitted")
                    found.append(File(path, entry, attempt is not chosen))
            yield sorted(found, key=lambda file: (file.is_passed_over, file.path.casefold()))

    def _walk(
        self,
        student: str,
        entries: Iterable[FileEntry],
        prefix: str,
        stack: contextlib.ExitStack,
        nesting: int = 0,
    ) -> Iterator[tuple[str, FileEntry]]:
        for entry in entries:
            parts = [part for part in entry.path.replace("\\", "/").split("/") if part.strip(".")]
            if not (entry.open and parts) or any(map(is_junk, parts)):
                continue
            path = prefix + readable("/".join(parts)).replace("\n", " ")
            yield path, entry
            if path.lower().endswith(".zip") and nesting < MAX_ZIP_NESTING:
                try:
                    unpacked = entry._replace(open=opener(self.on_disk(student, path, entry)))
                    archive = stack.enter_context(opened_zip(unpacked))
                except (Unreadable, InputError):  # It can still be downloaded.
                    continue
                yield from self._walk(student, zip_entries(archive), f"{path}/", stack, nesting + 1)

    def on_disk(self, student: str, path: str, entry: FileEntry) -> Path:
        """Return the path of the file on disk, and unpack it if need be.

        A browser can seek only in a real file.
        """
        assert entry.open
        target = self._unpacked / handle_of(
            repr((self._version, student, path, entry.size, entry.packed_size))
        )
        try:
            with entry.open() as file:
                if isinstance(raw := getattr(file, "raw", None), io.FileIO):
                    return Path(str(raw.name))
                if entry.size > MAX_UNPACKED_BYTES or is_zip_bomb(entry.size, entry.packed_size):
                    raise ValueError("it unpacks to more than the desk's limit")
                if not target.exists():
                    self._make_room(entry.size)
                    with tempfile.NamedTemporaryFile(dir=self._unpacked, delete=False) as draft:
                        while chunk := file.read(_CHUNK_BYTES):
                            draft.write(chunk)
                    os.replace(draft.name, target)
        except Exception as error:  # Each compression library has errors of its own.
            cause = "it has a password" if "password" in str(error) else error
            raise InputError(f"{path} cannot be read: {cause}") from None
        return target

    def _make_room(self, size: int) -> None:
        with contextlib.suppress(OSError):  # Another request is doing the same.
            for file in sorted(self._unpacked.iterdir(), key=os.path.getmtime, reverse=True):
                if (size := size + file.stat().st_size) > MAX_UNPACKED_BYTES:
                    file.unlink()
