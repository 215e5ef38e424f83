"""What a results folder remembers of each student, so that the desk and a term's total need no download."""

from datetime import datetime

from msgspec import Struct

from grader.results import Marks


class Person(Struct, omit_defaults=True):
    id: str
    name: str = ""
    aliases: list[str] = []  # Others by which a sheet may name them.
    lasting_ids: list[str] = []  # Those that hold in other assignments too, as `email:ann@example.edu`.
    has_work: bool = False
    group: str = ""
    is_excused: bool = False  # By the LMS's sheet.
    time: datetime | None = None  # Of the hand-in, by the download or the roster.
    own_deadline: datetime | None = None  # By the LMS.
    notes: list[str] = []  # For the student, on which work was marked.
    doubt: str = ""  # Why a person must look for work that was not found.
    hold: str = ""  # Why the total waits for a person, who gives either a time of hand-in or the total.
    unread: str = ""  # A hash of the videos and the like, which a report's own hash knows only by name.
    remarks: list[str] = []  # For the instructor, on the hand-in.
    score: Marks | None = None  # These two are as last published.
    status: str = ""
