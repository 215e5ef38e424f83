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


class Clues(NamedTuple):
    known_ids: Container[str] = ()  # A roster's, which settle whose number is in a name.
    is_certain: bool = False  # The instructor has named the layout.


class System(NamedTuple):
    name: str
    read_download: Callable[[list[Item], Clues], Download | None]  # None if it is not this system's.
    roster: type[Roster] | None = None  # Its own sheet.
    import_files: Callable[[Gradebook], dict[str, bytes]] = lambda book: {}
    # A zip's members, each with the student whose page it is. None where the system takes no such zip.
    feedback: Callable[[Gradebook], dict[str, str] | None] = lambda book: None
    file_names: tuple[str, ...] = ()  # All that `import_files` can write.
    feedback_name: str = ""
    advice: str = ""  # On importing, for a class that came from this system.


def is_paperwork(item: Item) -> bool:
    if item.file is None:
        return item.name.startswith(".")
    return not is_code(item.name) and _PAPERWORK.search(item.name) is not None


def misfits(items: list[Item], taken: Container[str], clues: Clues) -> list[str] | None:
    """The names that do not fit a layout, or None if they are too many for it to be the one."""
    rest = [item for item in items if item.name not in taken]
    strangers = 0 if clues.is_certain else sum(not is_paperwork(item) for item in rest)
    return [item.name for item in rest] if strangers < len(items) - len(rest) else None
