"""Keep the desk's work with its student when their id changes between runs.

The journal files each entry under an id. An absent student goes by the roster's id and later by the
download's, and a folder can be renamed. Where the roster shows who the student now is, their entries
follow. Otherwise the run stops, until the user says whose they are.
"""

from typing import NamedTuple

from grader.cohort.journal import CLASS, Change, Edit
from grader.cohort.people.names import is_same, names_agree
from grader.cohort.people.person import Person
from grader.cohort.store import Store
from grader.display import listed, one_line
from grader.errors import InputError

DEPARTED = "departed"  # This fact lists the students who have left, and whose entries are kept.
_MOST_NEWCOMERS_LISTED = 20


class StatedIds(NamedTuple):
    """These are the user's `--move-entries` and `--keep-entries` options."""

    moves: tuple[tuple[str, str], ...] = ()
    kept: tuple[str, ...] = ()


def follow_ids(store: Store, people: list[Person], unlisted: set[str], stated: StatedIds) -> list[str]:
    """Move entries to their students' new ids, or raise and change nothing. Return what to tell the user.

    `unlisted` are the ids in the download that the roster does not know.
    """
    with store.transaction():
        change = _ClassComparison(store, people, unlisted)
        moves = change.stated_moves(stated)
        unowned, departed = [], []
        for old in sorted(change.entries.keys() - moves.keys()):
            owner = None if old in stated.kept else change.owner_of(old)
            if owner and owner != old:
                moves[old] = [owner]
            elif old not in change.now and (old in stated.kept or old in change.departed):
                departed.append(change.before.get(old) or Person(old))
            elif not owner and old not in stated.kept:
                unowned.append(old)
        if unowned:
            raise change.refusal(unowned)
        change.pass_on_seats(moves)
        if moves:
            new_ids = {old: owners[0] for old, owners in moves.items()}
            # The record of the class changes too, or a run that is killed would move the entries twice.
            involved = {*new_ids, *(owner for owners in moves.values() for owner in owners)}
            store.rename(new_ids, [person for person in people if person.id in involved])
            for old, owners in moves.items():
                for member in owners[1:]:
                    _copy(store, change.entries[old], member)
    if departed or change.departed:
        store.save_fact(DEPARTED, departed)
    return [
        *(
            f"the marks and comments entered for {old} now belong to {listed(owners)}"
            for old, owners in moves.items()
        ),
        *(
            f"the marks and comments entered for {person.id} are kept, and count for nobody"
            for person in departed
        ),
    ]


def require_owners(store: Store, people: list[Person]) -> None:
    """Raise if any entry belongs to nobody, as one from a marker's copy may."""
    change = _ClassComparison(store, people, set())
    if unowned := sorted(change.entries.keys() - change.now.keys() - change.departed):
        raise change.refusal(unowned)


class _ClassComparison:
    def __init__(self, store: Store, people: list[Person], unlisted: set[str]) -> None:
        departed = store.fact(DEPARTED, list[Person]) or []
        self.departed = {person.id for person in departed}
        self.before = {person.id: person for person in (*departed, *store.people())}
        self.now = {person.id: person for person in people}
        self.entries = {
            student: held
            for student, entries in store.journal.everyones().items()
            if student != CLASS and (held := _held(store, list(entries.values())))
        }
        self._moved = {move for new_ids in store.renamings() for move in new_ids.items()}
        self._newcomers = [
            person.id
            for person in people
            if person.has_work and not (person.id in self.before and self.before[person.id].has_work)
        ]
        self._has_stranger = bool(unlisted - self.before.keys())
        self._by_id: dict[str, set[str]] = {}
        for person in people:
            for key in (*person.lasting_ids, *(f"alias:{alias}".casefold() for alias in person.aliases)):
                self._by_id.setdefault(key, set()).add(person.id)

    def stated_moves(self, stated: StatedIds) -> dict[str, list[str]]:
        """Return the new owners of each id's entries. A move that an earlier run made is not made again."""
        moves: dict[str, list[str]] = {}
        for old, new in dict.fromkeys(stated.moves):
            if new not in self.now:
                raise InputError(f"--move-entries: {one_line(new)} is not in the class")
            moves.setdefault(old, []).append(new)
        for old, owners in list(moves.items()):
            if (old, owners[0]) in self._moved and (old not in self.entries or self.owner_of(old) == old):
                del moves[old]
            elif old not in self.entries:
                raise InputError(
                    f"--move-entries: no marks or comments were entered in grade review for {one_line(old)}"
                )
        return moves

    def owner_of(self, old: str) -> str | None:
        """Return the id of the student who was `old`, or None if that is in doubt."""
        person, holder = self.before.get(old) or Person(old), self.now.get(old)
        if holder:  # The id itself proves nothing, as it may have passed to someone else.
            keys = [key for key in person.lasting_ids if key.partition(":")[2] != old.casefold()]
        else:
            keys = [*person.lasting_ids, f"alias:{old}".casefold()]
        matches = {student for key in keys for student in self._by_id.get(key, ())}
        if holder and (old in matches or not matches or is_same(person.name, holder.name)):
            return old if self._is_still_theirs(person, holder, old in matches) else None
        match = self.now[matches.pop()] if len(matches) == 1 else None
        return match.id if match and names_agree(person.name, match.name) else None

    def pass_on_seats(self, moves: dict[str, list[str]]) -> None:
        """A student whose id has changed stays in the same marker's share."""
        for old, person in self.before.items():
            for owner in moves.get(old) or (self.owner_of(old),):
                if owner and not self.now[owner].seat:
                    self.now[owner].seat = person.seat

    def _is_still_theirs(self, person: Person, holder: Person, shares_an_id: bool) -> bool:
        if not shares_an_id and not names_agree(person.name, holder.name):
            return False
        # The work of one who seems absent may be in a folder whose name the roster does not know.
        return holder.has_work or not self._has_stranger

    def refusal(self, unowned: list[str]) -> InputError:
        lines = [
            "marks or comments were entered in grade review for these ids, "
            "and it is not clear whose they are now:"
        ]
        for old in unowned:
            name = self.before[old].name if old in self.before else ""
            lines.append(f"  {one_line(f'{old} {name}'.strip())}: {_summary(self.entries[old])}")
            if (holder := self.now.get(old)) and holder.name != name:
                lines[-1] += f" (this id is now {one_line(holder.name)}'s)"
        if newcomers := list(map(one_line, self._newcomers)):
            shown = ", ".join(newcomers[:_MOST_NEWCOMERS_LISTED])
            lines.append(
                "New submissions have come from: "
                f"{shown}{', ...' if newcomers[_MOST_NEWCOMERS_LISTED:] else ''}"
            )
        lines.append(
            "Nothing was changed. Run grade class with --move-entries OLD NEW for a student whose id has "
            "changed, or with --keep-entries OLD to keep them under that id, "
            "for example if the student has left."
        )
        return InputError("\n".join(lines))


def _held(store: Store, changes: list[Change]) -> list[Change]:
    """Return those that hold something which a marker said."""
    disputed = [theirs for _, theirs in store.journal.conflicts(changes[0].student)]
    return [change for change in changes + disputed if change.new is not None and change.key[0] != "remarked"]


def _copy(store: Store, changes: list[Change], student: str) -> None:
    """Give a further member of a team the entries, but leave any value of their own."""
    for change in changes:
        last = store.journal.last(student, change.key)
        if (not last or last.new is None) and not store.journal.rivals(student, change.key):
            edit = Edit(student, change.key, change.new, last.id if last else "", change.work)
            store.journal.record(change.who, [edit])


def _summary(changes: list[Change]) -> str:
    parts = []
    for change in changes:
        match change.key:
            case ("mark", problem) if "mark" in change.new:
                parts.append(f"{change.new['mark']} for {problem or 'the total'}")
            case ("mark", problem):
                parts.append(f"marking of {problem}")
            case ("extension",):
                parts.append(f"an extension ({one_line(change.new['text'])})")
            case ("submitted",):
                parts.append("a submission time")
            case _:
                parts.append("comments")
    return ", ".join(dict.fromkeys(parts))
