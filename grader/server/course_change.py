"""Verify an edited course, and find whose marks it would move, before it goes live."""

import contextlib
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader import child_process
from grader.authoring.proofs import Proofs
from grader.authoring.verify import update_generated_files, verify
from grader.cohort import results_folder
from grader.cohort.adjustments.final import MarkPolicy
from grader.cohort.intake import Intake
from grader.cohort.jobs import Job, mark_job
from grader.cohort.journal import CLASS
from grader.cohort.model.higher_marks import no_lower_than
from grader.cohort.people.person import Person
from grader.cohort.receipts import FOLDER_NAME, Attempt, Receipts, Result
from grader.cohort.recount import counted, hand_ins_of, take_receipt
from grader.cohort.store import Store
from grader.course.course import Course
from grader.course.selection import select
from grader.errors import GraderError, InputError
from grader.grading.processes import share_out
from grader.reports.wording import running_total
from grader.results import Report
from grader.server.course_copies import copy_course, marking_hash
from grader.server.folder_keeper import fingerprint_of
from grader.server.state import read_state

_LIMIT_SECONDS = 12 * 3600


class Move(Struct):
    assignment: str
    student: str
    before: str
    after: str
    if_kept: str  # This is the total if the earlier mark stands for each problem that would fall.


class Preview(Struct):
    changed: list[str] = []  # The work for these assignments would be marked again.
    faults: list[str] = []
    warnings: list[str] = []
    moves: list[Move] = []


class CourseChange:
    """One check runs at a time, in a process of its own."""

    def __init__(self, source: Path, out: Path) -> None:
        self._source, self._out, self._lock = source, out, threading.Lock()
        self.copy: Course | None = None  # This is the version that was last checked.
        self.preview: Preview | None = None
        self.is_running = False

    def copies(self) -> list[Course]:
        return [self.copy] if self.copy else []

    def edited(self) -> Course:
        return Course(self._source)

    def check(self) -> None:
        with self._lock:
            if not self.is_running:
                self.copy, self.preview = copy_course(self.edited(), self._out), None
                self.is_running = True
                threading.Thread(target=self._run, args=[self.copy.root], daemon=True).start()

    def _run(self, root: Path) -> None:
        try:
            self.preview = child_process.call_in_new_interpreter(
                f"{__name__}:_preview",
                self._source,
                root,
                self._out,
                returns=Preview,
                what="checking the course",
                seconds=_LIMIT_SECONDS,
            )
        except (InputError, GraderError) as error:
            self.preview = Preview(faults=[str(error)])
        finally:
            self.is_running = False


def changed_assignments(live: Course, edited: Course) -> list[str]:
    return [
        name
        for name in edited.assignments
        if name not in live.assignments or marking_hash(live, name) != marking_hash(edited, name)
    ]


def _preview(source: Path, root: Path, out: Path) -> Preview:
    os.nice(15)  # Students' attempts come first.
    state = read_state(out)
    live, course = Course(out / state.course), Course(root)
    preview = Preview(changed_assignments(live, course))
    spec_ids = list(dict.fromkeys(key for name in preview.changed for key in select(course, name).spec_ids))
    if spec_ids:
        if (source / "examples").is_dir():
            shutil.copytree(source / "examples", root / "examples", dirs_exist_ok=True)
        update_generated_files(course, spec_ids)  # The server makes the templates from the specs.
        course = Course(root)
        for finding in verify(
            course, spec_ids, state.seed, False, Proofs(course, state.seed, False), _silently
        ):
            preview.faults += finding.faults
            preview.warnings += finding.warnings
    for name in live.assignments if not preview.faults else ():
        if name in course.assignments:
            preview.moves += _moves(name, course, out, state.seed, name in preview.changed)
        else:
            preview.warnings.append(
                f"{name} is no longer an assignment. Its folder stays, but students cannot see it."
            )
    return preview


@contextlib.contextmanager
def _silently(label: str, count: int) -> Iterator[Callable[[], None]]:
    yield lambda: None


def _moves(name: str, course: Course, out: Path, seed: int, is_changed: bool) -> Iterator[Move]:
    """The reports made here are stored, so that nothing is marked twice if the change is accepted."""
    folder = out / name / FOLDER_NAME
    with results_folder.opened(out / name) as store, contextlib.ExitStack() as stack:
        rubric, people = results_folder.recorded_class(store, out / name)
        old = MarkPolicy(store.settings(), rubric, people)
        intake = Intake(course, folder, out / name, store.settings(), stack)
        policy, receipts, course_hash = intake.policy, Receipts(store), marking_hash(course, name)
        plans: dict[str, list[tuple[Attempt, Attempt]]] = {}
        for person in (person for person in people if person.has_work):
            attempts = receipts.of(person.id)
            if policy.attempt_rule != "best":
                hand_ins = hand_ins_of(attempts, folder, person.id)
                attempts = [
                    attempts[counted(store, hand_ins, policy, policy.extension_of(person, store.journal))]
                ]
            plans[person.id] = [
                (attempt, _anew(attempt, course_hash, receipts) if is_changed else attempt)
                for attempt in attempts
            ]
        wanted = {anew.result.fingerprint: anew.receipt for pairs in plans.values() for _, anew in pairs}
        jobs = (
            Job("", fingerprint, receipt.hand_in(folder).read(), intake.selection)
            for fingerprint, receipt in wanted.items()
            if is_changed and not store.attempt(fingerprint) and receipt.is_whole_in(folder)
        )
        for job, report in share_out(course, seed, mark_job, jobs):
            if isinstance(report, GraderError) or report.score is None:
                raise GraderError(f"an attempt at {name} meets a grader error under the edited course")
            store.save_attempt(job.fingerprint, report)
        for person in (person for person in people if person.id in plans):
            if now := store.report(person.id):
                before = _total(store, old, person, now)
                after, if_kept = (
                    _best(store, policy, person, plans[person.id], keeps) for keeps in (False, True)
                )
                if after != before or if_kept != before:
                    yield Move(name, person.id, before, after, if_kept)


def _anew(attempt: Attempt, course_hash: str, receipts: Receipts) -> Attempt:
    fingerprint = fingerprint_of(course_hash, attempt.receipt, receipts.owners(attempt.number))
    return attempt._replace(result=Result(fingerprint, course_hash))


def _best(
    store: Store, policy: MarkPolicy, person: Person, pairs: list[tuple[Attempt, Attempt]], keeps: bool
) -> str:
    finals = []
    for attempt, anew in pairs:
        before, report = store.attempt(attempt.result.fingerprint), store.attempt(anew.result.fingerprint)
        if report and before and keeps:
            report = no_lower_than(before, report)
        if report:
            take_receipt(with_attempt := replace(person), attempt.receipt)
            finals.append(_total(store, policy, with_attempt, report))
    return max(finals, key=lambda text: float(text.split()[0]), default="pending")


def _total(store: Store, policy: MarkPolicy, person: Person, report: Report) -> str:
    own = policy.adjustments(person, store.journal.entries(person.id), store.journal.entries(CLASS))
    return running_total(policy.final(report, person, own))
