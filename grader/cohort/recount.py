"""Bring the class's record of a student up to date with their attempts on the server."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.cohort.adjustments.attempts import counted_attempt, note_choice
from grader.cohort.adjustments.final import MarkPolicy
from grader.cohort.adjustments.late import Extension
from grader.cohort.people.handins import HandIn
from grader.cohort.people.person import Person, group_notes
from grader.cohort.receipts import Attempt, Receipt, Receipts
from grader.cohort.store import Store

COURSE_HASH = "course hash"  # This fact has the hash of the sections' files that are in use.


def hand_ins_of(attempts: Sequence[Attempt], folder: Path, student: str) -> list[HandIn]:
    return [
        replace(attempt.receipt.hand_in(folder, student), fingerprint=attempt.result.fingerprint)
        for attempt in attempts
    ]


def counted(store: Store, hand_ins: list[HandIn], policy: MarkPolicy, extension: Extension) -> int:
    """Return the index of the attempt that counts."""
    chosen = counted_attempt(
        hand_ins, policy.attempt_rule, policy.rule, extension, lambda own: store.attempt(own.fingerprint)
    )
    return hand_ins.index(chosen)


def take_receipt(person: Person, receipt: Receipt) -> None:
    """Change `person` to what they are if this attempt counts."""
    person.has_work, person.group, person.time = True, receipt.team, receipt.time
    person.doubt, person.unread = receipt.doubt, receipt.hash
    person.notes = group_notes(receipt.team)


def recount(store: Store, person: Person, folder: Path, policy: MarkPolicy) -> HandIn | None:
    """Choose the attempt that counts, store its report as the student's, and change `person` to match.

    The caller holds the results folder's lock, and stores the person.
    """
    receipts = Receipts(store)
    if not (attempts := receipts.of(person.id)):
        return None
    hand_ins = hand_ins_of(attempts, folder, person.id)
    at = counted(store, hand_ins, policy, policy.extension_of(person, store.journal))
    chosen, deciding = hand_ins[at], attempts if policy.attempt_rule == "best" else [attempts[at]]
    course = store.fact(COURSE_HASH, str)
    if stale := [own for own in deciding if own.state == "marked" and own.result.course != course]:
        with store.batch():
            for attempt in stale:
                receipts.update(attempt.number, "stale", attempt.result)
    take_receipt(person, attempts[at].receipt)
    note_choice(person, hand_ins, chosen, policy.rule)
    person.is_being_marked = bool(stale) or any(attempt.state != "marked" for attempt in deciding)
    report = store.attempt(chosen.fingerprint)
    if report and report != store.report(person.id):
        store.save_reports([(person.id, chosen.fingerprint, report)])
    return chosen
