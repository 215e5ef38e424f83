"""What one student handed in, and what a whole download holds."""

import contextlib
from dataclasses import dataclass, field
from datetime import datetime

from grader import cache
from grader.cohort.people.listing import Item, entries_of
from grader.errors import InputError
from grader.languages.registry import ANY_CODE, is_code
from grader.submission.bundle import Bundle
from grader.submission.entries import Refused, is_litter
from grader.submission.reader import read_entries

_GLIMPSE_BYTES = 1 << 14


@dataclass(slots=True, eq=False)
class HandIn:
    id: str
    name: str = ""
    email: str = ""
    parts: list[tuple[Item, str]] = field(default_factory=list)  # Each with the student's name for it.
    time: datetime | None = None  # Without a zone, it is in the deadline's.
    is_late: bool = False  # By the LMS's word.
    remarks: list[str] = field(default_factory=list)  # For the instructor.
    earlier: list["HandIn"] = field(default_factory=list)  # Other attempts, the first first.
    is_anonymous: bool = False  # Its id means nothing to the gradebook.
    hold: str = ""  # Why this may not be the work that ought to be marked.

    def read(self) -> Bundle:
        try:
            bundle = read_entries(self.id, entries_of(self.parts), ANY_CODE)
        except Refused as refusal:
            return Bundle(self.id, refusal=str(refusal))
        if len(self.parts) == 1 and self.parts[0][0].file and list(bundle.files) == [self.parts[0][1]]:
            bundle.only = self.parts[0][1] if is_code(self.parts[0][1]) else None
        return bundle

    def glimpse(self, bundle: Bundle) -> str:
        """A hash of the size and the start of each file that marking did not read."""
        seen = []
        with contextlib.suppress(InputError):
            for entry in entries_of(self.parts) if bundle.unread else ():
                if (
                    entry.open
                    and entry.path not in bundle.files
                    and not any(map(is_litter, entry.path.split("/")))
                ):
                    seen.append((entry.size, Item("", entry).read(_GLIMPSE_BYTES)))
        return cache.digest(sorted(seen)) if seen else ""


@dataclass
class Download:
    layout: str  # folders, canvas, moodle, blackboard or gradescope
    hand_ins: list[HandIn]
    ignored: list[str]
    has_own_numbers: bool = False  # Its ids mean nothing outside its system.
    has_teams: bool = False  # An id may be a team's, and then equal a person's.
    keeps_name_order: bool = False  # Given and family names stand in one order throughout.
