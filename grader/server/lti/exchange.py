"""Keep the roster and the LMS's gradebook up to date, from one thread, so that calls go one at a time.

There is no queue of posts. A mark is sent whenever it differs from the last one that the LMS answered.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import NamedTuple

from flask import current_app

from grader.cohort.releases import Releases
from grader.display import one_line
from grader.errors import GraderError, InputError
from grader.server.lti.calls import LmsError, Unavailable
from grader.server.lti.lms import Lms
from grader.server.lti.marks import HELD_BACK, Mark, marks_due
from grader.server.lti.messages import TAG_PREFIX
from grader.server.lti.roster import take_members
from grader.server.lti.tool import Tool
from grader.server.lti_state import Column, LmsCourse, Post
from grader.server.offering import Offering

_log = logging.getLogger("marksheet")
_BATCH = 25
_HOUR = 3600.0
_REST_FOR_WORK = 5  # It rests this many times as long as it has computed, so that pages stay quick.


class _Due(NamedTuple):
    column: str
    subject: str
    mark: Mark


class _Backoff:
    """Each failure in a row doubles the wait, up to a limit."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest, self._longest, self._pause, self._until = shortest, longest, 0.0, 0.0

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._until

    def fail(self, at_least: float = 0) -> None:
        self._pause = min(2 * self._pause or self._shortest, self._longest)
        self._until = time.monotonic() + max(self._pause, min(at_least, _HOUR))

    def succeed(self) -> None:
        self._pause = 0


class Exchange:
    def __init__(self, tool: Tool) -> None:
        self._tool, self._site, self._stopping = tool, tool.site, threading.Event()
        self.troubles: dict[str, str] = {}  # This says why "roster", "columns" or "marks" last failed.
        self.roster_time: datetime | None = None
        self._calls = _Backoff(1, 60)  # This holds back every call, as a throttled LMS asks.
        self._retries: dict[object, _Backoff] = {}  # These keep one failing call from holding up the rest.
        self._next_fetches = {"roster": 0.0, "columns": 0.0}
        self._marks: dict[str, tuple[object, dict[str, Mark | str]]] = {}
        self._releases: dict[str, object] = {}
        self._tagged: dict[str, str] = {}  # This has the assignment that each column's tag last named.

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_up, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()
            self._site.record_class()

    def try_again(self) -> None:
        """Fetch the lists, and send what was refused. A wait that the LMS asked for still holds."""
        with self._tool.file.changing_course() as course:
            for column in course.columns.values():
                column.posts = {subject: post for subject, post in column.posts.items() if not post.refusal}
        self._retries = {}
        self._tool.wants_lists.set()

    def _keep_up(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            began = time.thread_time()
            try:
                pause = 0 if self._round() else 1
            except Exception as error:  # The thread must outlive a full disk or a locked folder.
                is_expected = isinstance(error, (GraderError, InputError, OSError))
                _log.error("The LMS was not brought up to date: %s", error, exc_info=not is_expected)
                self.troubles["marks"], pause = f"The server met an error: {error}", 30
            pause = max(pause, _REST_FOR_WORK * (time.thread_time() - began))

    def _round(self) -> bool:
        """Return whether there is more to do at once."""
        self._site.record_class()
        if not (course := self._tool.state.course):
            return False
        lms = self._tool.lms(course.platform)
        if self._tool.wants_lists.is_set():
            self._tool.wants_lists.clear()
            self._next_fetches = dict.fromkeys(self._next_fetches, 0.0)
        due = self._due()
        for name, fetch in (("roster", self._fetch_roster), ("columns", self._fetch_columns)):
            if time.monotonic() >= self._next_fetches[name] and self._may_call(name):
                try:
                    with self._calling(name, name):
                        fetch(lms)
                except Unavailable:
                    continue
                except LmsError as error:
                    self.troubles[name] = str(error)
                self._next_fetches[name] = time.monotonic() + _HOUR
        if not due:
            self.troubles.pop("marks", None)
        ready = [one for one in due if one.column not in self._tool.doubted_columns and self._may_call(one)]
        return self._post(lms, ready[:_BATCH])

    def _course(self) -> LmsCourse:
        assert self._tool.state.course
        return self._tool.state.course

    def _may_call(self, what: object) -> bool:
        retry = self._retries.get(what)
        return self._calls.is_over and (not retry or retry.is_over)

    @contextlib.contextmanager
    def _calling(self, name: str, what: object) -> Iterator[None]:
        try:
            yield
        except Unavailable as error:
            self.troubles[name] = f"{error} It will be tried again."
            self._calls.fail(error.seconds)
            self._retries.setdefault(what, _Backoff(3, _HOUR)).fail()
            raise
        self._calls.succeed()
        self._retries.pop(what, None)
        self.troubles.pop(name, None)

    def _fetch_roster(self, lms: Lms) -> None:
        course = self._course()  # Whoever first launches during the fetch is not taken for a leaver.
        if course.members_url:
            members = lms.members(course.members_url, course.context)
            with self._site.lock:
                take_members(self._site, list(map(self._tool.as_listed, members)), leavers=course.people)
            self.roster_time = datetime.now(timezone.utc)

    def _fetch_columns(self, lms: Lms) -> None:
        """Find the columns that Deep Linking made, whose links nobody may have followed yet.

        A tag that names another assignment may be newer than the last launch, or left over from a copy.
        Only the next launch can tell.
        """
        items = lms.line_items(url) if (url := self._course().columns_url) else []
        names = {TAG_PREFIX + name: name for name in self._site.offerings}
        with self._tool.file.changing_course() as course:
            for item in items:
                if name := names.get(item.tag or ""):
                    column = course.columns.setdefault(item.id, Column(name, one_line(item.label or "", 200)))
                    if column.assignment == name:
                        self._tool.doubted_columns.discard(item.id)
                    elif self._tagged.get(item.id) != name:
                        self._tool.doubted_columns.add(item.id)
                    self._tagged[item.id] = name

    def _due(self) -> list[_Due]:
        course, due = self._course(), []
        for name, offering in self._site.offerings.items():
            columns = course.columns_of(name)
            marks = self._marks_of(offering, bool(columns))
            due += [
                _Due(url, subject, mark)
                for url, column in columns.items()
                for subject, student in course.people.items()
                if isinstance(mark := marks.get(student), Mark)
                and not mark.is_answered_by(column.posts.get(subject))
            ]
        return due

    def _marks_of(self, offering: Offering, has_column: bool) -> dict[str, Mark | str]:
        """Work the marks out again only when something that they depend on has changed."""
        now, after_attempts = datetime.now(timezone.utc), self._tool.state.posts_after_attempts
        with offering.opened() as store:
            released = Releases(store).version()
            changes = (store.class_version(), store.results_version(), store.journal.length())
        if self._releases.setdefault(offering.name, released) != released:
            self._releases[offering.name], self._next_fetches["columns"] = released, 0
        if not has_column:
            return {}
        seen, marks = self._marks.get(offering.name, (None, {}))
        minute = now.minute if HELD_BACK in marks.values() else None
        if seen != (versions := (offering, released, changes, after_attempts, minute)):
            marks = marks_due(offering, after_attempts, now)
            self._marks[offering.name] = versions, marks
        return marks

    def _post(self, lms: Lms, batch: list[_Due]) -> bool:
        if not batch:
            return False
        # A post may arrive though its answer does not, so what the LMS holds is unknown until it answers.
        with self._tool.file.changing_course() as course:
            for due in (due for due in batch if due.column in course.columns):
                course.columns[due.column].posts.pop(due.subject, None)
        assignments = {url: column.assignment for url, column in course.columns.items()}
        answers, has_room = {}, True
        for due in batch:
            refusal = ""
            try:
                with self._calling("marks", due):
                    has_room = lms.post_mark(*due)
            except Unavailable:
                break
            except LmsError as error:
                refusal = str(error)
            answers[due] = Post(due.mark.score, due.mark.maximum, datetime.now(timezone.utc), refusal)
            if not has_room or self._stopping.is_set():
                break
        with self._tool.file.changing_course() as course:
            for due, post in answers.items():
                column = course.columns.get(due.column)  # It or the student may have been removed meanwhile.
                if (
                    column
                    and column.assignment == assignments.get(due.column)
                    and due.subject in course.people
                ):
                    column.posts[due.subject] = post
        return has_room and len(answers) == _BATCH


def exchange() -> Exchange:
    current: Exchange = current_app.config["LTI_EXCHANGE"]
    return current
