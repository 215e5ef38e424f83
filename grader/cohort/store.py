"""Store a class's results in SQLite, written as they come."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from grader import cache
from grader.cohort import journal
from grader.cohort.people.person import Person
from grader.cohort.sheets import Sheet
from grader.course.course import Course
from grader.course.model import AttemptRule, Schedule
from grader.course.selection import Selection
from grader.oracle.key import CourseKeys, ProblemKey
from grader.results import Level, Marks, ProblemResult, Report, Reveal

T = TypeVar("T")
_KEY_FORMAT = 1
_FINGERPRINT_VERSION = "1.0.0"  # Never change this, or every stored mark would be silently replaced.
_DOUBTED = "doubted"  # This takes the place of a fingerprint, so that the work is marked again.


class Settings(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A later run keeps these settings unless it is given others."""

    format: Literal[1]
    seed: int | None = None
    assignment: str | None = None
    specs: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()  # These are all that were marked, whether named or found.
    feedback: Level | None = None
    reveal: Reveal | None = None  # None leaves it to the deadline.
    roster: Sheet | None = None
    adjust: Sheet | None = None
    encoding: str | None = None  # This applies to the two sheets, if they are in a code page.
    schedule: Schedule = Schedule()  # The course gave this at the last run. The next five override it.
    deadline: str | None = None
    late_penalty: float | None = None
    grace: int | None = None
    cut_off: str | None = None
    attempt: AttemptRule | None = None
    column: str | None = None
    layout: str | None = None
    teams_assignment: str | None = None
    out_of: float | None = None
    similarity: bool = False
    compare_with: tuple[str, ...] = ()  # These are the absolute paths of earlier years' results.
    course: str | None = None  # The course and the source are absolute paths.
    source: str | None = None
    is_served: bool = False  # The work comes from `grade serve`, and not from a download.

    def in_force(self) -> Schedule:
        options = {
            "due": self.deadline,
            "late_penalty": self.late_penalty,
            "grace_minutes": self.grace,
            "closes": self.cut_off,
            "attempt": self.attempt,
        }
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        # To lift the deadline is to lift the course's whole schedule.
        return replace(Schedule() if self.deadline == "" else self.schedule, **given)


class KeptMarks(msgspec.Struct):
    """These published results stand, although marking the same work again gave less."""

    work: str
    problems: dict[str, ProblemResult]


class RubricProblem(msgspec.Struct, omit_defaults=True):
    """This says what one problem is marked out of."""

    marks: Marks
    is_manual: bool = False
    criteria: dict[str, Marks] = {}  # Only a manual problem lists these.


class Rubric(msgspec.Struct):
    title: str
    groups: tuple[tuple[str, ...], ...]  # These are the groups of the `Selection`.
    problems: dict[str, RubricProblem]  # Each key is `section.problem`.
    most: Marks
    course: str = ""
    titles: dict[str, str] = {}  # These are the sections' own.


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.journal = journal.Journal(connection)
        self._is_in_batch = False

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a batch that keeps other writers out from its start, so that what it reads stays true."""
        with self.batch():
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    @contextlib.contextmanager
    def batch(self) -> Iterator[None]:
        """Commit at the end of the outermost batch, or undo it all on an exception.

        Each commit waits for the disk, so writes are gathered.
        """
        is_inner, self._is_in_batch = self._is_in_batch, True
        try:
            with contextlib.nullcontext() if is_inner else self.connection:
                yield
        finally:
            self._is_in_batch = is_inner

    def is_sound(self) -> bool:
        return bool(self.connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")

    def save_copy(self, path: Path, draft_name: str, check: Callable[["Store"], None] | None = None) -> None:
        """Copy the database to `path`, which stays as it was if the copy is cut short or `check` raises."""
        draft = path.with_name(draft_name)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)  # It holds the private seed.
        try:
            with contextlib.closing(sqlite3.connect(draft)) as copy:
                self.connection.backup(copy)
                if check:
                    check(Store(copy))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def fact(self, name: str, kind: type[T]) -> T | None:
        row = self.connection.execute("SELECT json FROM facts WHERE name = ?", [name]).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else None

    def save_fact(self, name: str, value: object) -> None:
        with self.batch():
            self.connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, to_json(value)])
            self._count_a_change("class")

    def people(self) -> list[Person]:
        """Return the class as the last finished run left it."""
        rows = self.connection.execute("SELECT json FROM people ORDER BY student")
        return [msgspec.json.decode(text, type=Person) for (text,) in rows]

    def save_people(self, people: list[Person]) -> None:
        with self.batch():
            self.connection.execute("DELETE FROM people")
            self.connection.executemany(
                "INSERT INTO people VALUES (?, ?)", [(person.id, to_json(person)) for person in people]
            )
            self._count_a_change("class")

    def person(self, student: str) -> Person | None:
        row = self.connection.execute("SELECT json FROM people WHERE student = ?", [student]).fetchone()
        return msgspec.json.decode(row[0], type=Person) if row else None

    def save_person(self, person: Person) -> None:
        with self.batch():
            self.connection.execute(
                "UPDATE people SET json = ? WHERE student = ?", [to_json(person), person.id]
            )
            self._count_a_change("class")

    def renamings(self) -> list[dict[str, str]]:
        """Return each change of students' ids that the desk's work has followed, the earliest first."""
        return self.fact("renamings", list[dict[str, str]]) or []

    def rename(self, new_ids: dict[str, str], people: list[Person]) -> None:
        """Within the caller's transaction, move the desk's work, and note who now has the new ids."""
        self.journal.rename(new_ids)
        self.connection.executemany("DELETE FROM people WHERE student = ?", [[old] for old in new_ids])
        self.connection.executemany(
            "INSERT OR REPLACE INTO people VALUES (?, ?)", [(person.id, to_json(person)) for person in people]
        )
        self.save_fact("renamings", [*self.renamings(), new_ids])

    def doubt_report(self, student: str) -> None:
        """Within the caller's transaction, have the next run mark this student again."""
        self._count_a_change("results")
        query = "UPDATE results SET fingerprint = ?, version = ? WHERE student = ?"
        self.connection.execute(query, [_DOUBTED, self.results_version(), student])

    def is_report_doubted(self, student: str) -> bool:
        query = "SELECT 1 FROM results WHERE student = ? AND fingerprint = ?"
        return self.connection.execute(query, [student, _DOUBTED]).fetchone() is not None

    def marked_students(self) -> list[str]:
        return [
            student for (student,) in self.connection.execute("SELECT student FROM results ORDER BY student")
        ]

    def results_version(self) -> int:
        """Return a number that changes whenever a report is stored."""
        return self.fact("results", int) or 0

    def marked_since(self, version: int) -> set[str]:
        rows = self.connection.execute("SELECT student FROM results WHERE version > ?", [version])
        return {student for (student,) in rows}

    def class_version(self) -> int:
        """Return a number that changes whenever the settings, the people or a fact is stored."""
        return self.fact("class", int) or 0

    def published_versions(self) -> tuple[int, int]:
        """Return the journal's length and the results' version when the folder's files were last written."""
        return self.fact("published", tuple[int, int]) or (0, 0)

    def versions(self) -> tuple[int, int]:
        return self.journal.length(), self.results_version()

    def has_unpublished_changes(self) -> bool:
        return self.published_versions() != self.versions()

    def _count_a_change(self, name: str) -> None:
        count = (self.fact(name, int) or 0) + 1
        self.connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, str(count)])

    def attempt(self, fingerprint: str) -> Report | None:
        row = self.connection.execute(
            "SELECT report FROM attempts WHERE fingerprint = ?", [fingerprint]
        ).fetchone()
        return msgspec.json.decode(row[0], type=Report) if row else None

    def save_attempt(self, fingerprint: str, report: Report) -> None:
        with self.batch():
            self.connection.execute(
                "INSERT OR REPLACE INTO attempts VALUES (?, ?)", [fingerprint, to_json(report)]
            )

    def settings(self) -> Settings:
        row = self.connection.execute("SELECT json FROM settings").fetchone()
        return msgspec.json.decode(row[0], type=Settings) if row else Settings(format=1)

    def save_settings(self, settings: Settings) -> None:
        with self.batch():
            self.connection.execute("DELETE FROM settings")
            self.connection.execute("INSERT INTO settings VALUES (?)", [to_json(settings)])
            self._count_a_change("class")

    def report(self, student: str, fingerprint: str | None = None) -> Report | None:
        query = "SELECT report FROM results WHERE student = ? AND fingerprint = coalesce(?, fingerprint)"
        row = self.connection.execute(query, [student, fingerprint]).fetchone()
        return msgspec.json.decode(row[0], type=Report) if row else None

    def save_reports(self, reports: list[tuple[str, str, Report]]) -> None:
        """Store each student's fingerprint and report, in one commit."""
        with self.batch():
            self._count_a_change("results")
            for student, fingerprint, report in reports:
                row = [student, fingerprint, to_json(report), self.results_version()]
                self.connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", row)
                self.connection.execute(
                    "INSERT OR REPLACE INTO markers VALUES (?, ?)", [student, cache.code_digest()]
                )

    def kept_marks(self, student: str) -> KeptMarks | None:
        row = self.connection.execute("SELECT json FROM kept WHERE student = ?", [student]).fetchone()
        return msgspec.json.decode(row[0], type=KeptMarks) if row else None

    def keep_marks(self, student: str, kept: KeptMarks | None) -> None:
        """This is committed with the reports that are saved next."""
        self.connection.execute("DELETE FROM kept WHERE student = ?", [student])
        if kept:
            self.connection.execute("INSERT INTO kept VALUES (?, ?)", [student, to_json(kept)])

    def drop_kept_marks(self) -> None:
        with self.batch():
            self._count_a_change("results")
            query = "UPDATE results SET version = ? WHERE student IN (SELECT student FROM kept)"
            self.connection.execute(query, [self.results_version()])
            self.connection.execute("DELETE FROM kept")

    def is_marked_by_this_code(self, student: str) -> bool:
        query = "SELECT 1 FROM markers WHERE student = ? AND code = ?"
        return self.connection.execute(query, [student, cache.code_digest()]).fetchone() is not None

    def keys(self, course: Course, spec_ids: list[str], seed: int) -> CourseKeys:
        """Return the cases that the class was marked on, if the sections' files and the seed are the same."""
        query = "SELECT problem, json FROM keys WHERE spec = ? AND setting = ? AND format = ?"
        rows = {
            spec_id: self.connection.execute(
                query, [spec_id, _setting(course, spec_id, seed), _KEY_FORMAT]
            ).fetchall()
            for spec_id in spec_ids
        }
        return {
            spec_id: {problem: msgspec.json.decode(text, type=ProblemKey) for problem, text in found}
            for spec_id, found in rows.items()
        }

    def save_keys(self, course: Course, seed: int, keys: CourseKeys) -> None:
        with self.batch():
            for spec_id, problems in keys.items():
                setting = _setting(course, spec_id, seed)
                rows = [(setting, spec_id, name, _KEY_FORMAT, to_json(key)) for name, key in problems.items()]
                self.connection.executemany("INSERT OR REPLACE INTO keys VALUES (?, ?, ?, ?, ?)", rows)

    def first_work_at(self, student: str, time: datetime) -> str | None:
        """Return the hash of the work that this time of hand-in was first given for."""
        query = "SELECT work FROM times WHERE student = ? AND time = ?"
        row = self.connection.execute(query, [student, time.isoformat()]).fetchone()
        return str(row[0]) if row else None

    def save_times(self, times: list[tuple[str, datetime, str]]) -> None:
        rows = [(student, time.isoformat(), work) for student, time, work in times]
        with self.batch():
            self.connection.executemany("INSERT OR IGNORE INTO times VALUES (?, ?, ?)", rows)

    def last_time(self, student: str) -> datetime | None:
        row = self.connection.execute(
            "SELECT time FROM times WHERE student = ? ORDER BY rowid DESC", [student]
        ).fetchone()
        return datetime.fromisoformat(row[0]) if row else None

    def published(self) -> dict[str, tuple[str, str]]:
        """Return each student's file name and total, as of the last run that finished."""
        return {
            student: (file, total)
            for student, file, total in self.connection.execute("SELECT * FROM published")
        }

    def save_published(self, rows: list[tuple[str, str, str]]) -> None:
        with self.batch():
            self.connection.execute("DELETE FROM published")
            self.connection.executemany("INSERT INTO published VALUES (?, ?, ?)", rows)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def fingerprint(course_hash: str, seed: int, selection: Selection, submission_hash: str) -> str:
    """Hash all that a report depends on. A stored report is kept for as long as this stays the same."""
    return cache.digest((_FINGERPRINT_VERSION, course_hash, seed, selection), submission_hash)


def _setting(course: Course, spec_id: str, seed: int) -> str:
    return cache.digest(course.hash_for([spec_id]), str(seed))
