"""An offering is one assignment on the server, with its results folder."""

import contextlib
import threading
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from flask import Flask

from grader.cohort import results_folder
from grader.cohort.changed_ids import StatedIds
from grader.cohort.publish.hidden_tests import visibilities
from grader.cohort.receipts import FOLDER_NAME
from grader.cohort.recount import COURSE_HASH
from grader.cohort.run import ClassRun
from grader.cohort.session import Session, session
from grader.cohort.sheets import Sheet
from grader.cohort.store import Store
from grader.course.course import Course
from grader.course.schedule import zoned_time
from grader.desk.app import application
from grader.desk.places import Places
from grader.desk.visit import Desk
from grader.server.course_copies import marking_hash
from grader.server.state import State

_SECONDS_FOR_THE_LOCK = 120


class Offering:
    """This is made anew whenever the course changes, or a whole roster is loaded."""

    def __init__(self, name: str, course: Course, out: Path, state: State) -> None:
        self.name, self.course, self.folder = name, course, out / name
        self.hand_ins = self.folder / FOLDER_NAME
        self.hand_ins.mkdir(parents=True, exist_ok=True)
        self._stack, self._lock = contextlib.ExitStack(), threading.Lock()
        self._desk: tuple[Desk, Flask] | None = None
        given = {"seed": state.seed, "assignment": name, "roster": state.students, "is_served": True}
        with self._session(given) as (store, _, intake, publisher):
            store.save_settings(intake.settings)
            store.save_fact(COURSE_HASH, marking_hash(course, name))
            ClassRun(intake, store, publisher).record_class()
        self.title, self.selection, self.policy = intake.title, intake.selection, intake.policy
        self.roster, self.schedule = intake.roster, intake.settings.in_force()
        self._students = state.students
        self.opens = zoned_time(self.schedule.opens) if self.schedule.opens else None

    def record_class(self, students: Sheet | None) -> None:
        """Take up a roster that has been amended."""
        if students is not self._students:
            with self._session({"roster": students}) as (store, _, intake, publisher):
                store.save_settings(intake.settings)
                ClassRun(intake, store, publisher).record_class()
            self.roster, self._students = intake.roster, students

    def has_opened(self, now: datetime) -> bool:
        return not self.opens or now >= self.opens

    def opened(self) -> contextlib.AbstractContextManager[Store]:
        return results_folder.opened(self.folder)

    @cached_property
    def has_hidden_tests(self) -> bool:
        return bool(visibilities(self.course, self.selection.spec_ids) - {"visible"})

    def desk(self) -> tuple[Desk, Flask]:
        with self._lock:
            if not self._desk:
                with self.opened() as store:
                    desk = Desk(Places(self.folder), None, False, store, self._stack)
                desk.backups.start()
                self._desk = desk, application(desk)
            return self._desk

    def write_gradebooks(self) -> None:
        """Rewrite the folder's files as Publish does, but show the students nothing new."""
        with self._session({}) as (store, _, intake, publisher):
            ClassRun(intake, store, publisher).publish_stored()
            publisher.finish(None)

    def close(self) -> None:
        self._stack.close()

    @contextlib.contextmanager
    def _session(self, given: dict[str, Any]) -> Iterator[Session]:
        """The desk's work for a student who has left the roster is kept, in case they come back."""
        kept: tuple[str, ...] = ()
        if results_folder.has_database(self.folder):
            with self.opened() as store:
                kept = tuple(store.journal.everyones())
        stated = StatedIds(kept=kept)
        with session(self.course, self.hand_ins, self.folder, given, stated, _SECONDS_FOR_THE_LOCK) as opened:
            yield opened
