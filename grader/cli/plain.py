"""Read the commonest command line without click, whose import is a sixth of a quick run."""

import os
from pathlib import Path
from typing import Any

from grader.reports import FORMATS

COMMANDS = {
    "check": "check",
    "class": "cohort",
    "review": "desk",
    "merge": "desk",
    "total": "term",
    "verify": "authoring",
    "start": "authoring",
    "init": "authoring",
    "export": "authoring",
}  # Each with its module.
_LISTS = {"--spec": "specs", "--problem": "problems"}


def plain_check(arguments: list[str]) -> dict[str, Any] | None:
    """What `marking.check` is to be given. None leaves it to click, which alone refuses anything."""
    if len(arguments) % 2 == 0 or arguments[0] in COMMANDS or "MARKSHEET_SEED" in os.environ:
        return None
    if any(each[:1] in ("-", "") for each in arguments[::2]) or not os.access(arguments[0], os.R_OK):
        return None
    given: dict[str, Any] = {"path": Path(arguments[0])}
    for flag, value in zip(arguments[1::2], arguments[2::2], strict=True):
        if flag in _LISTS:
            given[_LISTS[flag]] = (*given.get(_LISTS[flag], ()), value)
        elif flag == "--assignment":
            given["assignment"] = value
        elif flag == "--course" and os.access(value, os.R_OK):
            given["course_folder"] = Path(value)
        elif flag == "--format" and value in FORMATS:
            given["form"] = value
        else:
            return None
    return given
