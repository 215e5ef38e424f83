"""A results folder keeps a record of each student, so that the desk and a term's total need no download."""

from datetime import datetime

from msgspec import Struct

from grader.results import Marks


class Person(Struct, omit_defaults=True):
    id: str
    name: str = ""
    aliases: list[str] = []  # A sheet may also name the student by these.
    lasting_ids: list[str] = []  # These ids hold in other assignments too, as `email:ann@example.edu` does.
    has_work: bool = False
    group: str = ""
    is_excused: bool = False  # The LMS's sheet says so.
    time: datetime | None = None  # The download or the roster gives this time of hand-in.
    own_deadline: datetime | None = None  # The LMS gives this.
    notes: list[str] = []  # These tell the student which work was marked.
    doubt: str = ""  # This says why a person must look for work that was not found.
    # This says why the total waits for a person, who gives either a time of hand-in or the total.
    hold: str = ""
    # This is a hash of the videos and the like, which a report's own hash knows only by name.
    unread: str = ""
    remarks: list[str] = []  # These tell the instructor about the hand-in.
    identifiers: list[str] = []  # These are all the names and ids that would give them or their team away.
    is_being_marked: bool = False  # On the server, an attempt that may count has no result yet.
    seat: int = 0  # Markers share out the class by this number, which a student keeps once they have it.
    score: Marks | None = None  # The score and the status are as last published.
    status: str = ""


def group_notes(group: str) -> list[str]:
    return [f"This is the work of your group, {group}."] if group else []


def give_seats(people: list[Person], earlier: list[Person]) -> None:
    """Number the newcomers after those who were in the class before. A team shares one number."""
    seats = {person.id: person.seat for person in (*earlier, *people) if person.seat}
    of_teams = {person.group: seats[person.id] for person in people if person.group and person.id in seats}
    last = max(seats.values(), default=0)
    for person in sorted(people, key=lambda person: (not person.has_work, person.id)):
        person.seat = of_teams.get(person.group) or seats.get(person.id) or (last := last + 1)
        if person.group:
            of_teams[person.group] = person.seat
