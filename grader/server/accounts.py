"""Read who may sign in, in which role and in which team, from the roster."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.cohort.lms.registry import roster_of
from grader.cohort.people.roster import TEAM_HEADINGS
from grader.cohort.sheets import Row, Sheet, as_text, csv_text
from grader.desk.classroom import handle_of
from grader.errors import InputError

Role = Literal["student", "marker", "instructor"]
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("", "student", "learner"), "student"),
    **dict.fromkeys(("marker", "ta", "teaching assistant", "grader"), "marker"),
    **dict.fromkeys(("instructor", "teacher", "lecturer"), "instructor"),
}
STAND_IN = "instructor"  # A roster without an instructor gets one with this id.
_LARGEST_TEAM = 6


class Account(Struct, frozen=True, omit_defaults=True):
    id: str
    role: Role
    secret: str
    name: str = ""
    team: str = ""
    is_listed: bool = True  # They are on the roster.

    @property
    def handle(self) -> str:
        return handle_of(self.id)

    @property
    def label(self) -> str:
        return self.name or self.id


class Enrolment(NamedTuple):
    accounts: dict[str, Account]
    students: Sheet  # This is the roster without its staff.
    notes: list[str]


def new_secret() -> str:
    return secrets.token_hex(20)  # It is one word, so a double click selects it.


def enrolment(sheet: Sheet, earlier: dict[str, Account]) -> Enrolment:
    """Whoever stays on the roster in the same role keeps their link."""
    roster, accounts, notes, staff_lines = roster_of(sheet), {}, [], set()
    for row in roster.rows:
        if not (role := _ROLES.get(roster.cell(row, "role").casefold())):
            sheet.fail(row, f'the role "{roster.cell(row, "role")}" is not student, marker or instructor')
        student_id = roster.ids(row)[0]
        known = earlier.get(student_id)
        secret = known.secret if known and known.role == role else new_secret()
        team = roster.group(row) if role == "student" else ""
        accounts[student_id] = Account(student_id, role, secret, roster.name(row), team)
        if role != "student":
            staff_lines.add(row.line)
    sizes = Counter(account.team for account in accounts.values() if account.team)
    if max(sizes.values(), default=0) > _LARGEST_TEAM and sheet.column(TEAM_HEADINGS) is None:
        accounts = {key: replace(account, team="") for key, account in accounts.items()}
        notes.append(
            f"A group has more than {_LARGEST_TEAM} students, so the groups are taken for tutorial groups, "
            "and nobody shares their attempts. If they are teams, head the column team."
        )
    if not any(account.role == "instructor" for account in accounts.values()):
        name = STAND_IN + "'" * (STAND_IN in accounts)
        known = earlier.get(name)
        secret = known.secret if known and not known.is_listed else new_secret()
        accounts[name] = Account(name, "instructor", secret, is_listed=False)
    rows = [row for row in sheet.rows if row.line not in staff_lines]
    return Enrolment(accounts, replace(sheet, rows=rows, path="", original=None), notes)


def require_same_people(sheet: Sheet, accounts: dict[str, Account], earlier: dict[str, Account]) -> None:
    """Refuse ids that have moved, as those that count the rows do. A link and its work go by the id."""
    gone = {
        account.name: key
        for key, account in earlier.items()
        if account.name and (key not in accounts or accounts[key].name != account.name)
    }
    for key, account in accounts.items():
        if (known := earlier.get(key)) and known.name != account.name and account.name in gone:
            raise InputError(
                f"{sheet.name}: {key} was {known.label}, and is now {account.name}, who was "
                f"{gone[account.name]}. Links and work go by the id, so each person must keep theirs. "
                "If only the names were mixed up, first load the roster once without them"
            )


def plain_sheet(people: Iterable[Sequence[str]]) -> Sheet:
    """Make a roster from each person's id, name and role."""
    rows = [Row(line, list(cells)) for line, cells in enumerate(people, 2)]
    return Sheet("the roster", ["user", "name", "role"], rows, ",", is_utf16=False)


def link_of(account: Account, address: str) -> str:
    return f"{address}/link/{account.secret}"


def links_csv(accounts: dict[str, Account], address: str) -> bytes:
    rows = [
        (as_text(account.id), link_of(account, address), as_text(account.name), account.role)
        for account in accounts.values()
        if account.is_listed
    ]
    return csv_text([("student", "link", "name", "role"), *rows]).encode()
