"""Take one student out of a served results folder, so that no file holds a byte about them."""

import time
from collections.abc import Container
from pathlib import Path

from msgspec.structs import replace

from grader import cache
from grader.cohort import results_folder
from grader.cohort.backup import back_up, backup_lock
from grader.cohort.changed_ids import DEPARTED
from grader.cohort.journal import CLASS
from grader.cohort.lms.registry import roster_of
from grader.cohort.people.person import Person
from grader.cohort.publish import blank_sheet, files
from grader.cohort.publish.publisher import OUTPUT_NAMES
from grader.cohort.receipts import FOLDER_NAME, Receipts
from grader.cohort.sheets import Sheet
from grader.cohort.store import Store, to_json
from grader.text import from_disk

_SECONDS_FOR_THE_LOCK = 600
_SECONDS_TO_A_RECEIPT = 600  # A newer zip without a receipt may be about to get one.
_COPIES = ("results-*.sqlite*", ".*-draft*", ".draft", "students/.draft")


def students_in(store: Store) -> set[str]:
    """Return everyone of whom the database holds anything."""
    query = " UNION ".join(f"SELECT student FROM {table}" for table in _tables_of_students(store))
    return {student for (student,) in store.connection.execute(query)} - {CLASS}


def without_student(sheet: Sheet, student: str) -> Sheet:
    roster = roster_of(sheet)
    lines = {row.line for row in roster.rows if roster.ids(row)[0] == student}
    return replace(sheet, rows=[row for row in sheet.rows if row.line not in lines])


def erase(folder: Path, student: str, senders: Container[str]) -> None:
    """Files go before the rows that name them, so an erasure that is cut short can be done again.

    `senders` are the names that may stay on a team's receipts. The caller writes the class's files anew.
    """
    with results_folder.locked(folder, _SECONDS_FOR_THE_LOCK), results_folder.opened(folder) as store:
        with backup_lock(folder), store.transaction():
            _remove_files(folder, store, student)
            _remove_attempts(folder / FOLDER_NAME, store, student, senders)
            for table in _tables_of_students(store):
                store.connection.execute(f"DELETE FROM {table} WHERE student = ?", [student])
            _remove_mentions(store, student)
        store.connection.execute("VACUUM")  # Deleted rows would stay in the file's free pages.
        back_up(folder)


def _tables_of_students(store: Store) -> list[str]:
    query = (
        "SELECT m.name FROM sqlite_master m JOIN pragma_table_info(m.name) c "
        "WHERE m.type = 'table' AND c.name = 'student'"
    )
    return [table for (table,) in store.connection.execute(query)]


def _remove_files(folder: Path, store: Store, student: str) -> None:
    for pattern in (*_COPIES, *OUTPUT_NAMES):
        for path in filter(Path.is_file, folder.glob(pattern)):
            path.unlink()
    sheet = folder / blank_sheet.NAME
    if sheet.exists() and cache.digest(sheet.read_bytes()) == store.fact(blank_sheet.NAME, str):
        sheet.unlink()  # One that has been typed in is the instructor's own.
    # A run that was killed may have written a page that it did not record.
    others = {file for other, (file, _) in store.published().items() if other != student}
    for page in list(folder.glob("students/*.json")):
        if from_disk(page.stem) not in others:
            files.remove_student(page.parent, from_disk(page.stem))


def _remove_attempts(hand_ins: Path, store: Store, student: str, senders: Container[str]) -> None:
    """An attempt that a teammate shares stays with the teammate."""
    db, receipts = store.connection, Receipts(store)
    own = receipts.of(student)
    for attempt in own:
        if receipts.owners(attempt.number) == [student]:
            db.execute("DELETE FROM receipts WHERE number = ?", [attempt.number])
        elif attempt.receipt.sender not in senders:
            receipt = to_json(replace(attempt.receipt, sender="a former teammate"))
            db.execute("UPDATE receipts SET receipt = ? WHERE number = ?", [receipt, attempt.number])
    kept = [attempt for attempts in receipts.everyones().values() for attempt in attempts]
    # A report on an earlier version of the course belongs to no attempt, and does not say whose it was.
    unused = {fingerprint for (fingerprint,) in db.execute("SELECT fingerprint FROM attempts")}
    unused -= {attempt.result.fingerprint for attempt in kept}
    db.executemany("DELETE FROM attempts WHERE fingerprint = ?", [[fingerprint] for fingerprint in unused])
    kept_hashes, own_hashes = ({attempt.receipt.hash for attempt in group} for group in (kept, own))
    for path in list(hand_ins.glob("[0-9a-f]*.zip")):
        is_old = time.time() - path.stat().st_mtime > _SECONDS_TO_A_RECEIPT
        if path.stem not in kept_hashes and (path.stem in own_hashes or is_old):
            path.unlink()


def _remove_mentions(store: Store, student: str) -> None:
    """Take the student out of what is stored about the class and about their teammates."""

    def without_them(person: Person) -> Person:
        return replace(person, identifiers=[]) if student in person.identifiers else person

    settings = store.settings()
    store.save_settings(
        replace(settings, roster=settings.roster and without_student(settings.roster, student))
    )
    store.save_people(list(map(without_them, store.people())))
    departed = store.fact(DEPARTED, list[Person]) or []
    store.save_fact(DEPARTED, [without_them(person) for person in departed if person.id != student])
    store.save_fact("concerns", [])
    for name in ("published", "released"):  # The journal may be shorter now, and its numbers are used again.
        if versions := store.fact(name, tuple[int, int]):
            store.save_fact(name, (min(versions[0], store.journal.length()), versions[1]))
