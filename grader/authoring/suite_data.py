"""Find which of a suite's data files the students' code needs, and which only the tests read."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from grader.authoring.files import write_missing
from grader.course.course import Course
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.marking.evidence.checks.runs import reference_results


class SortedData(NamedTuple):
    keys: dict[str, list[str]]  # These are the spec's `files` and `test_files`.
    unread: list[str]  # No test reads these, even by a path into specs/.


def sort_data(spec_id: str, files: dict[str, bytes], data: list[str]) -> SortedData:
    """Sort the data of a course that has these files, with `data` in specs/.

    A name does not tell an input from an answer. So each file is kept from the code, and if possible from
    the tests' working folder, unless the tests then end differently on the reference.
    """
    keys: dict[str, list[str]] = {"files": data, "test_files": []}
    with tempfile.TemporaryDirectory() as scratch:
        write_missing(Path(scratch), files)
        course = Course(Path(scratch))
        usual = _endings(course, spec_id, keys)
        for name in data:
            # What an earlier run left behind must go altogether, or a test would take it for the student's.
            unlisted = keys | {"files": [other for other in keys["files"] if other != name]}
            for_tests = unlisted | {"test_files": [*keys["test_files"], name]}
            trials = (unlisted, for_tests)
            keys = next((trial for trial in trials if _endings(course, spec_id, trial) == usual), keys)
        unread = []
        for name in (name for name in data if name not in (*keys["files"], *keys["test_files"])):
            path = course.specs_folder / name
            path.write_bytes(b"")
            if _endings(course, spec_id, keys) == usual:
                unread.append(name)
            path.write_bytes(files[f"specs/{name}"])
    return SortedData(keys, unread)


def _endings(course: Course, spec_id: str, keys: dict[str, list[str]]) -> dict[str, object]:
    """Say how each test ends. The reference fails a deduction, so one failure must be told from another."""
    try:
        with Marker(course.with_keys(spec_id, **keys), seed=0) as marker:
            results = reference_results(marker.oracle, spec_id)
    except (GraderError, InputError):  # `grade verify` will say what is wrong.
        return {}
    endings: dict[str, object] = {}
    for test, result in results.items():
        failure = result.failure
        # An error's name stands before a colon. The rest of a message may differ from run to run.
        endings[test] = result.score, failure and (failure.line, re.findall(r"\w+(?=: )", failure.message))
    return endings
