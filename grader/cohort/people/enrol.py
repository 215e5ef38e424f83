"""Match hand-ins to a roster's rows. No match is better than a wrong one."""

import re
from collections import Counter

from grader.cohort.people.handins import Download
from grader.cohort.people.roster import Roster, Student
from grader.cohort.sheets import Row

_FEWEST_SHARED_LETTERS = 4


def enrol(download: Download, roster: Roster | None) -> list[Student]:
    """Everyone who handed in or is on the roster. A hand-in keeps its own id."""
    students = [
        Student(each.id, each.name, each, aliases=[each.email] if each.email else [])
        for each in download.hand_ins
    ]
    return _Matcher(roster, download, students).everyone() if roster else students


class _Matcher:
    def __init__(self, roster: Roster, download: Download, students: list[Student]) -> None:
        self._roster, self._download, self._students = roster, download, students
        self._free = {row.line: row for row in roster.rows}
        self._matched_on: Counter[int] = Counter()

    def everyone(self) -> list[Student]:
        roster = self._roster
        for column in sorted(roster.usable_columns(self._download), key=self._hits, reverse=True):
            self._match_ids(column)
        if self._has_foreign_numbers():
            self._match_names()
        self._notice_dropped_zeros()
        return self._students + self._absentees()

    def _has_foreign_numbers(self) -> bool:
        return self._download.has_own_numbers and self._download.layout != self._roster.kind

    def _link(self, student: Student, row: Row) -> None:
        student.row, student.name = self._free.pop(row.line), self._roster.name(row) or student.name
        student.aliases += [*self._roster.ids(row), row.get(self._roster.id_columns[0])]

    def _hits(self, column: int) -> int:
        listed = {self._roster.id_in(row, column).casefold() for row in self._roster.rows}
        return len(listed & {each.id.casefold() for each in self._students})

    def _match_ids(self, column: int) -> None:
        roster, free = self._roster, self._free
        # A number may be a team's, or happen to be someone's student number.
        must_agree = self._download.has_teams or self._has_foreign_numbers()
        for spelled in (str, str.casefold):
            index = _unique({line: {spelled(roster.id_in(row, column))} for line, row in free.items()})
            for student in (each for each in self._students if not each.row):
                lines = (index.get(spelled(key), 0) for key in (student.id, *student.aliases))
                row = next((free[line] for line in lines if line in free), None)
                if row and (not must_agree or _could_be(student.name, roster.name(row))):
                    self._link(student, row)
                    self._matched_on[column] += 1

    def _match_names(self) -> None:
        names = {line: self._roster.name(row) for line, row in self._free.items()}
        listed = {line: _rotations(name) for line, name in names.items()}
        claimed = {number: _rotations(each.name) for number, each in enumerate(self._students)}
        index = _unique(listed)
        pairs = {number: index[key] for key, number in _unique(claimed).items() if key in index}
        in_order = {
            n: line for n, line in pairs.items() if _words(self._students[n].name) == _words(names[line])
        }
        if self._download.keeps_name_order and 2 * len(in_order) > len(pairs):
            pairs = in_order  # Both lists keep one order of names, so James Thomas is not Thomas James.
        for number, line in pairs.items():
            if line in self._free and not self._students[number].row:
                self._link(self._students[number], self._free[line])
        on_roster = {key for line in self._free for key in listed[line]}
        for number, student in enumerate(self._students):
            if claimed[number] & on_roster:
                student.unmatched = (
                    "cannot be told from others by name; give the LMS's own sheet as the roster"
                )

    def _notice_dropped_zeros(self) -> None:
        unclaimed = {each for row in self._free.values() for each in self._roster.ids(row)}
        for student in self._students:
            if student.id.startswith("0") and (short := student.id.lstrip("0")) in unclaimed:
                student.unmatched = (
                    f"not on the roster, which has {short} (did a spreadsheet drop the zeros?)"
                )

    def _absentees(self) -> list[Student]:
        roster = self._roster
        column = self._matched_on.most_common(1)[0][0] if self._matched_on else roster.id_columns[0]
        taken, absentees = {each.id for each in self._students}, []
        for row in list(self._free.values()):
            absent = roster.id_in(row, column) or roster.ids(row)[0]
            absentees.append(Student(f"{absent} (line {row.line})" if absent in taken else absent))
            taken.add(absent)
            self._link(absentees[-1], row)
        return absentees


def _words(name: str) -> list[str]:
    """The given names first, if a comma says which they are."""
    family, _, given = re.sub(r"['’-]", "", name.casefold()).partition(",")
    return re.findall(r"\w+", f"{given} {family}")


def _rotations(name: str) -> set[str]:
    """Canvas runs the family name and the given names together, so every rotation counts."""
    words = _words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def _could_be(handed_in: str, listed: str) -> bool:
    letters, words = re.sub(r"[\W_]", "", handed_in.casefold()), re.findall(r"[^\W_]+", listed.casefold())
    shared = sum(len(word) for word in words if word in letters and (len(word) > 1 or not word.isascii()))
    return not words or shared >= min(_FEWEST_SHARED_LETTERS, len(letters)) or letters == "".join(words)


def _unique(keys_by_owner: dict[int, set[str]]) -> dict[str, int]:
    counts = Counter(key for keys in keys_by_owner.values() for key in keys)
    return {
        key: owner
        for owner, keys in keys_by_owner.items()
        for key in sorted(keys)
        if key and counts[key] == 1
    }
