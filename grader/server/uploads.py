"""Pack what was uploaded into one zip, and look it over before it counts. None of it is run."""

import contextlib
import hashlib
import unicodedata
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from grader.cohort.people.handins import HandIn
from grader.cohort.receipts import Receipt
from grader.course.course import Course
from grader.course.junit_classes import absent_classes
from grader.course.junit_sources import junit_files_of
from grader.course.selection import Selection
from grader.desk.handed_in import MAX_RATIO, is_zip_bomb
from grader.display import listed, one_line
from grader.grading.finding import find_work
from grader.reports.notes import FileNote
from grader.server.limits import MOST_FILES, TOO_MANY_FILES, Refusal
from grader.submission.archive import Unreadable, opened_zip
from grader.submission.bundle import Bundle
from grader.submission.entries import Refused, is_hidden_file, is_junk
from grader.submission.naming import find_extra
from grader.submission.work import NotFound, Work

_CHUNK_BYTES = 1 << 20


class Upload(NamedTuple):
    draft: Path
    receipt: Receipt
    bundle: Bundle


class Findings(NamedTuple):
    """This says what an assignment finds in an upload."""

    has_work: bool
    lacks: list[str]


@contextlib.contextmanager
def packed(
    files: Iterable[tuple[str, IO[bytes]]], folder: Path, time: datetime, sender: str
) -> Iterator[Upload]:
    """The draft is removed afterwards, unless the caller has put it in place."""
    name = f".draft-{uuid.uuid4().hex}"
    draft = folder / f"{name}.zip"
    try:
        sizes, digest = _write(_named(files), draft)
        if not any(size for _, size in sizes):
            raise Refusal(f"{listed([path for path, _ in sizes][:3])} is empty. Was it saved?")
        hand_in = Receipt(time, sizes, name, sender).hand_in(folder)
        _refuse_bombs(hand_in)
        if (bundle := hand_in.read()).refusal:
            raise Refusal(f"This cannot be marked, as {bundle.refusal}.")
        yield Upload(draft, Receipt(time, sizes, digest, sender, doubt=bundle.unreadable_archive()), bundle)
    finally:
        draft.unlink(missing_ok=True)


def findings(course: Course, selection: Selection, bundle: Bundle) -> Findings:
    has_work, lacks, is_sole = False, [], len(selection.spec_ids) == 1
    for group in selection.groups:
        works = {spec_id: find_work(course, bundle, spec_id, is_sole) for spec_id in group}
        absences = [work for work in works.values() if isinstance(work, NotFound)]
        found = [spec_id for spec_id, work in works.items() if not isinstance(work, NotFound)]
        is_by_hand = all(problem.is_manual for key in group for problem in course.spec(key).problems.values())
        is_doubtful = any(absence.was_attempted for absence in absences) and not bundle.unreadable_archive()
        has_work |= bool(found) or is_by_hand or is_doubtful
        if not (found or is_by_hand):
            lacks.append(str(max(absences, key=lambda absence: absence.was_attempted)))
        for spec_id in found or group[:1]:
            lacks += _doubts_about(course, spec_id, works[spec_id])
            others = [other for other in course.spec_ids if other != spec_id]
            for name, patterns in course.spec(spec_id).hand_in.items():
                if not find_extra(bundle, patterns, spec_id, others):
                    lacks.append(f"The {name} ({listed(patterns, 'or')}) is missing.")
    if has_work and (doubt := bundle.unreadable_archive()):
        lacks.append(f"{doubt}.")
    return Findings(has_work, lacks)


def _doubts_about(course: Course, spec_id: str, work: Work | NotFound) -> list[str]:
    if isinstance(work, NotFound):
        return []
    if work.in_place_of:
        return [FileNote.UNLIKELY_FILE(wanted=work.in_place_of, file=work.file).words()]
    spec = course.spec(spec_id)
    names = absent_classes(course, spec, work.sources.values()) if junit_files_of(spec) else []
    return [f"The class {name} ({name}.java) is missing, and the tests need it." for name in names]


def _named(files: Iterable[tuple[str, IO[bytes]]]) -> dict[str, IO[bytes]]:
    """Leave out what an editor or a tool left in the folder. A name never becomes a path on this machine."""
    named: dict[str, IO[bytes]] = {}
    for given, stream in files:
        text = unicodedata.normalize("NFC", given).replace("\\", "/")
        parts = [one_line(part, 255) for part in text.split("/") if part.strip(". ")]
        if (
            not parts
            or any(map(is_junk, parts[:-1]))
            or (is_junk(parts[-1]) and not is_hidden_file(parts[-1]))
        ):
            continue
        if len(path := "/".join(parts)) > 1000:
            raise Refusal("A file's path is longer than the limit of 1,000 characters.")
        if path in named:
            raise Refusal(f"Two files are both called {path}. Submit their folder, or a zip of it.")
        named[path] = stream
        if len(named) > MOST_FILES:
            raise Refusal(TOO_MANY_FILES)
    if not named:
        raise Refusal("No file arrived. Choose your files, and try again.")
    return named


def _write(files: dict[str, IO[bytes]], path: Path) -> tuple[list[tuple[str, int]], str]:
    """Return each file's name and size, and the hash of the lines that `sha256sum` would print for them."""
    sizes, lines = [], hashlib.sha256()
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(files):
            digest, size = hashlib.sha256(), 0
            with archive.open(name, "w") as member:
                while chunk := files[name].read(_CHUNK_BYTES):
                    digest.update(chunk)
                    size += member.write(chunk)
            sizes.append((name, size))
            lines.update(f"{digest.hexdigest()}  {name}\n".encode())
    return sizes, lines.hexdigest()


def _refuse_bombs(hand_in: HandIn) -> None:
    for item, name in hand_in.parts:
        if item.file and name.lower().endswith(".zip"):
            try:
                with opened_zip(item.file) as archive:
                    unpacked = sum(member.file_size for member in archive.infolist())
            except (Unreadable, Refused) as error:
                raise Refusal(
                    f"{name} {error}." if isinstance(error, Unreadable) else f"{name}: {error}."
                ) from None
            if is_zip_bomb(unpacked, item.file.size):
                raise Refusal(f"{name} unpacks to more than the limit of {MAX_RATIO} times its size.")
