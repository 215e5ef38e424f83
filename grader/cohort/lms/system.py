"""What a system provides, and what it is given to write an import file."""

import re
from collections.abc import Callable, Container
from typing import NamedTuple

from grader.cohort.lms.gradebook import Gradebook
from grader.cohort.people.handins import Download
from grader.cohort.people.listing import Item
from grader.cohort.people.roster import Roster
from grader.languages.registry import is_code

_PAPERWORK = re.compile(r"\.(csv|tsv|xlsx?|txt|md|html?|ya?ml|json|log|sqlite)$", re.IGNORECASE)


class System(NamedTuple):
    # None if the download is not this system's. A roster's ids settle whose number is in a name.
    read_download: Callable[[list[Item], Container[str]], Download | None]
    roster: type[Roster] | None = None  # Its own sheet.
    import_files: Callable[[Gradebook], dict[str, bytes]] = lambda book: {}
    # A zip's members, each with the student whose page it is. None where the system takes no such zip.
    feedback: Callable[[Gradebook], dict[str, str] | None] = lambda book: None
    file_names: tuple[str, ...] = ()  # All that `import_files` can write.
    feedback_name: str = ""


def is_paperwork(item: Item) -> bool:
    return item.file is not None and not is_code(item.name) and _PAPERWORK.search(item.name) is not None


def misfits(items: list[Item], taken: Container[str]) -> list[str] | None:
    """The names that do not fit a layout, or None if they are too many for it to be the one."""
    rest = [item for item in items if item.name not in taken]
    strangers = sum(not is_paperwork(item) for item in rest)
    return [item.name for item in rest] if strangers < len(items) - len(rest) else None
