"""`--watch`: mark again at each save, with the key and the sandbox kept warm."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import click

from grader.cli.output import complain
from grader.course.course import Course
from grader.errors import InputError
from grader.grading.marker import Marker
from grader.grading.request import MarkRequest, marker_for, read_for
from grader.languages.registry import is_code
from grader.text import on_disk

_GLANCE_SECONDS = 0.01  # For the code that was last marked.
_LOOK_SECONDS = 0.3  # For all else: new files, data and the course.
_MOST_GLANCED_AT = 30


def watch(path: Path, course: Course, request: MarkRequest, mark: Callable[[Marker], object]) -> NoReturn:
    seen, marker = None, None
    code: list[Path] = []
    with contextlib.ExitStack() as stack:
        while True:
            stamps, course = _stamps(code), Course(course.root)
            try:
                bundle = read_for(course, path)
                state = bundle.digest() + course.hash
                folder = path if path.is_dir() else path.parent
                code = [path, *(folder / on_disk(name) for name in bundle.files if is_code(name))]
            except (InputError, OSError) as error:  # An editor may be between deleting and saving.
                state = str(error)
            if state != seen:
                seen = state
                click.clear()
                try:
                    if not (marker and marker.course.hash == course.hash):
                        stack.close()
                        marker = None  # In case the new course cannot be loaded.
                        marker = stack.enter_context(marker_for(course, request))
                    mark(marker)
                except (InputError, OSError) as error:
                    complain(str(error))
                complain(f"watching {path} for changes; Ctrl-C stops")
            until = time.monotonic() + _LOOK_SECONDS
            while time.monotonic() < until and _stamps(code) == stamps:
                time.sleep(_GLANCE_SECONDS)


def _stamps(paths: list[Path]) -> list[tuple[int, int]]:
    found = []
    for path in paths[:_MOST_GLANCED_AT]:
        with contextlib.suppress(OSError):
            status = path.stat()
            found.append((status.st_size, status.st_mtime_ns))
    return found
