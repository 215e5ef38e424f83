"""Open a results folder for a run, as `grade class` and the desk both do."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from grader.cohort import store
from grader.cohort.intake import Intake
from grader.cohort.memory import Recalled, recall
from grader.cohort.publish.publisher import Publisher
from grader.cohort.publish.similarity import require_library
from grader.course.course import Course
from grader.errors import GraderError


class Session(NamedTuple):
    store: store.Store
    recalled: Recalled
    intake: Intake
    publisher: Publisher


@contextlib.contextmanager
def session(course: Course, source: Path, out: Path, given: dict[str, Any]) -> Iterator[Session]:
    """`given` are settings that take the place of those which the folder remembers."""
    with store.sole_use(out), store.opened(out, creates=True) as results, contextlib.ExitStack() as stack:
        recalled = recall(results.settings(), given)
        if recalled.settings.similarity:
            require_library()
        intake = Intake(course, source, out, recalled.settings, stack)
        publisher = Publisher(intake, results, out)
        publisher.summary.concerns += recalled.warnings
        try:
            yield Session(results, recalled, intake, publisher)
        except OSError as error:
            raise GraderError(
                f"{error.filename or out}: {error.strerror}; the same command resumes"
            ) from None
