"""Hold one section's file, with all that lies around it."""

from msgspec import Struct


class Work(Struct):
    """Files are keyed by their paths from the main file's folder, which may begin with `../`."""

    language: str
    file: str  # This is the main file's path from the top of the submission.
    main: str
    sources: dict[str, str]  # These are the main file and the modules that it may import.
    data: dict[str, bytes]  # These are the other files that the sources mention.
    resources: dict[str, bytes] = {}  # These are on the class path, by these names.
    unmentioned: dict[str, bytes] = {}
    folders: list[str] = []  # These folders may hold no file.
    home: str = ""  # This is the path of the main file's folder from the top of the submission.
    folder_name: str = ""
    is_notebook: bool = False
    in_place_of: str = ""  # This file was wanted, and the work was taken only because there was no other.
    as_written: dict[str, str] = {}  # A reader sees these in place of sources that were changed to be run.
    left_out: dict[str, str] = {}  # Each path comes with the reason.
    doubt: str = ""  # This says why a part of it is missing through no fault of the student's.


class NotFound(Exception):
    """The message says what was wanted and what is there."""

    def __init__(self, message: str, was_attempted: bool, needs_person: bool = False) -> None:
        super().__init__(message)
        self.was_attempted = was_attempted  # A file is named for the section, but it could not be used.
        # There is work, which may be right, but no way to run it.
        self.needs_person = needs_person or was_attempted
