"""A class's results in SQLite, written as they come."""

import contextlib
import re
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from grader import cache
from grader.cohort.sheets import Sheet
from grader.course.course import Course
from grader.errors import GraderError, InputError
from grader.oracle.key import CourseKeys, ProblemKey
from grader.results import Level, Report

FILE_NAME = "results.sqlite"
FORMAT = 1
_TABLES = f"""
BEGIN;
CREATE TABLE settings (json TEXT NOT NULL);
CREATE TABLE results (student TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, report TEXT NOT NULL);
CREATE TABLE published (student TEXT PRIMARY KEY, file TEXT NOT NULL, total TEXT NOT NULL);
CREATE TABLE times (student TEXT, time TEXT, work TEXT NOT NULL, PRIMARY KEY (student, time));
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Which code marked each result. Results stored before this table was added have no row in it.
_MARKERS = "CREATE TABLE IF NOT EXISTS markers (student TEXT PRIMARY KEY, code TEXT NOT NULL);"
_KEYS = """
CREATE TABLE IF NOT EXISTS keys (
    setting TEXT, spec TEXT, problem TEXT, format INTEGER NOT NULL, json TEXT NOT NULL,
    PRIMARY KEY (spec, problem)
);
"""
_FIRST_BETWEEN = r"right only with the reference's (.*); with yours it fails"


class Settings(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What a later run keeps unless it is given anew."""

    format: Literal[1]
    seed: int | None = None
    assignment: str | None = None
    specs: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()  # All that were marked, whether named or found.
    feedback: Level | None = None
    roster: Sheet | None = None
    adjust: Sheet | None = None
    deadline: str | None = None
    late_penalty: float | None = None
    column: str | None = None


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def settings(self) -> Settings:
        row = self._db.execute("SELECT json FROM settings").fetchone()
        return msgspec.json.decode(row[0], type=Settings) if row else Settings(format=1)

    def save_settings(self, settings: Settings) -> None:
        with self._db:
            self._db.execute("DELETE FROM settings")
            self._db.execute("INSERT INTO settings VALUES (?)", [msgspec.json.encode(settings).decode()])

    def report(self, student: str, fingerprint: str | None = None) -> Report | None:
        query = "SELECT report FROM results WHERE student = ? AND fingerprint = coalesce(?, fingerprint)"
        row = self._db.execute(query, [student, fingerprint]).fetchone()
        return _migrated(msgspec.json.decode(row[0], type=Report)) if row else None

    def save_report(self, student: str, fingerprint: str, report: Report) -> None:
        with self._db:
            row = [student, fingerprint, msgspec.json.encode(report).decode()]
            self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", row)
            self._db.execute("INSERT OR REPLACE INTO markers VALUES (?, ?)", [student, cache.code_digest()])

    def is_marked_by_this_code(self, student: str) -> bool:
        query = "SELECT 1 FROM markers WHERE student = ? AND code = ?"
        return self._db.execute(query, [student, cache.code_digest()]).fetchone() is not None

    def keys(self, course: Course, spec_ids: list[str], seed: int) -> CourseKeys:
        """The cases that the class was marked on, while the sections' files and the seed are the same."""
        query = "SELECT problem, json FROM keys WHERE spec = ? AND setting = ? AND format = ?"
        rows = {
            each: self._db.execute(query, [each, _setting(course, each, seed), FORMAT]).fetchall()
            for each in spec_ids
        }
        return {
            spec_id: {problem: msgspec.json.decode(text, type=ProblemKey) for problem, text in found}
            for spec_id, found in rows.items()
        }

    def save_keys(self, course: Course, seed: int, keys: CourseKeys) -> None:
        with self._db:
            for spec_id, problems in keys.items():
                setting = _setting(course, spec_id, seed)
                rows = [
                    (setting, spec_id, name, FORMAT, msgspec.json.encode(key).decode())
                    for name, key in problems.items()
                ]
                self._db.executemany("INSERT OR REPLACE INTO keys VALUES (?, ?, ?, ?, ?)", rows)

    def first_work_at(self, student: str, time: datetime, work: str) -> str:
        """The hash of the work that this time of hand-in was first given for."""
        key = [student, time.isoformat()]
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO times VALUES (?, ?, ?)", [*key, work])
        return str(
            self._db.execute("SELECT work FROM times WHERE student = ? AND time = ?", key).fetchone()[0]
        )

    def published(self) -> dict[str, tuple[str, str]]:
        """Each student's file name and total, as of the last run that finished."""
        return {
            student: (file, total) for student, file, total in self._db.execute("SELECT * FROM published")
        }

    def save_published(self, rows: list[tuple[str, str, str]]) -> None:
        with self._db:
            self._db.execute("DELETE FROM published")
            self._db.executemany("INSERT INTO published VALUES (?, ?, ?)", rows)


def _setting(course: Course, spec_id: str, seed: int) -> str:
    return cache.digest(course.hash_for([spec_id]), str(seed))


def kept_cases(folder: Path, course: Course) -> tuple[int, CourseKeys]:
    """A class's seed and cases, for an appeal."""
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} is not the output of grade class: it has no {FILE_NAME}")
    with opened(folder) as store:
        settings = store.settings()
        seed, sections = settings.seed or 0, [each for each in settings.sections if each in course.spec_ids]
        keys = store.keys(course, sections, seed)
    if not any(keys.values()):
        raise InputError(f"{folder} holds no cases for the course as it is now; run grade class on it again")
    return seed, keys


def _migrated(report: Report) -> Report:
    """The first release stored `between` only as words."""
    for problem in (each for section in report.sections for each in section.problems):
        if not problem.between and (found := re.fullmatch(_FIRST_BETWEEN, problem.note)):
            problem.between = re.split(", | and ", found[1])
    return report


@contextlib.contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """The database's own lock keeps a second run out, and ends with the process however that ends."""
    path = folder / FILE_NAME
    try:
        if not path.exists():
            path.touch(mode=0o600)  # It holds the private seed.
        with contextlib.closing(sqlite3.connect(path, timeout=0.3)) as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise InputError(
                    f"{path} was written by a newer Marksheet (format {version}); install that one"
                )
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                + (_TABLES if version == 0 else "")
                + _MARKERS
                + _KEYS
            )
            yield Store(db)
    except sqlite3.OperationalError as error:
        if "locked" in str(error):
            raise InputError(
                f"another run is already using {folder}; wait for it, or choose another --out"
            ) from None
        raise GraderError(
            f"{path} cannot be written ({error}); the same command resumes once it can"
        ) from None
    except (sqlite3.DatabaseError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{path} is damaged or is not Marksheet's ({error}); choose another --out to start afresh"
        ) from None
