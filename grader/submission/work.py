"""One section's file, with all that lies around it."""

from msgspec import Struct


class Work(Struct):
    """Files are keyed by their paths from the main file's folder, which may begin with `../`."""

    language: str
    file: str  # The main file, from the top of the submission.
    main: str
    sources: dict[str, str]  # It and the modules that it may import.
    data: dict[str, bytes]  # Other files that those mention.
    unmentioned: dict[str, bytes] = {}
    folders: list[str] = []  # Some that may hold no file.
    home: str = ""  # The main file's folder, from the top of the submission.
    folder_name: str = ""
    is_notebook: bool = False
    left_out: dict[str, str] = {}  # Each with the reason.
    doubt: str = ""  # Why a part of it is missing through no fault of the student's.


class NotFound(Exception):
    """The message says what was wanted and what is there."""

    def __init__(self, message: str, was_attempted: bool, needs_person: bool = False) -> None:
        super().__init__(message)
        self.was_attempted = was_attempted  # A file is named for the section, but it could not be used.
        # There is work, which may be right, but no way to run it.
        self.needs_person = needs_person or was_attempted
