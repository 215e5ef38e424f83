"""Store what the server shows each student once marks are published, and their requests for a regrade."""

from datetime import datetime, timezone
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import decode

from grader.cohort.store import Store, to_json
from grader.results import Report, Reveal


class Release(NamedTuple):
    time: datetime  # The student's marks or comments last changed then.
    report: Report


class Regrade(Struct, omit_defaults=True):
    problem: str
    time: datetime
    text: str
    reply: str = ""
    replied_by: str = ""


class Releases:
    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.connection

    def save(self, reports: dict[str, Report], reveal: Reveal) -> None:
        now = datetime.now(timezone.utc).isoformat()
        with self._store.transaction():
            earlier = {student for (student,) in self._db.execute("SELECT student FROM releases")}
            self._db.executemany(
                "DELETE FROM releases WHERE student = ?", [[one] for one in earlier - reports.keys()]
            )
            self._db.executemany(
                "INSERT INTO releases VALUES (?, ?, ?) ON CONFLICT (student) DO UPDATE "
                "SET time = excluded.time, report = excluded.report WHERE report != excluded.report",
                [(student, now, to_json(report)) for student, report in reports.items()],
            )
            self._store.save_fact("revealed", reveal)
            self._store.save_fact("released", self._store.published_versions())

    def of(self, student: str) -> Release | None:
        row = self._db.execute("SELECT time, report FROM releases WHERE student = ?", [student]).fetchone()
        return Release(datetime.fromisoformat(row[0]), decode(row[1], type=Report)) if row else None

    def revealed(self) -> Reveal:
        return self._store.fact("revealed", Reveal) or "none"  # type: ignore[arg-type]

    def version(self) -> tuple[object, ...]:
        """Return a value that changes whenever what any student is shown does."""
        return *self._db.execute("SELECT max(time), count(*) FROM releases").fetchone(), self.revealed()

    def is_behind(self) -> bool:
        """Say whether marks have changed since students were last shown theirs."""
        return self._store.versions() != (self._store.fact("released", tuple[int, int]) or (0, 0))

    def regrades(self, student: str | None = None) -> list[tuple[int, str, Regrade]]:
        """Return each request with its number and its student."""
        query = "SELECT * FROM regrades WHERE student = coalesce(?, student) ORDER BY number"
        return [
            (number, who, decode(text, type=Regrade))
            for number, who, text in self._db.execute(query, [student])
        ]

    def save_regrade(self, number: int | None, student: str, regrade: Regrade) -> None:
        """Store a request within the caller's transaction. A new one has no number."""
        self._db.execute(
            "INSERT OR REPLACE INTO regrades VALUES (?, ?, ?)", [number, student, to_json(regrade)]
        )
