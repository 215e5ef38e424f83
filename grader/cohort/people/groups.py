"""Give a group's work to all of its members."""

from collections import Counter

from grader.cohort.people.handins import Download, HandIn
from grader.cohort.people.roster import Roster, Student, group_key
from grader.display import listed
from grader.submission.naming import letters


class Groups:
    def __init__(self, roster: Roster, download: Download) -> None:
        self._roster, self._layout = roster, download.layout
        names = {roster.group(row) for row in roster.rows} - {""}
        alike = Counter(map(letters, names))
        self._names = {letters(name): name for name in names if alike[letters(name)] == 1}
        self._spelt = {group_key(name): name for name in names}
        self._people = {letters(roster.name(row)) for row in roster.rows}
        self._ids = {student_id.casefold() for row in roster.rows for student_id in roster.ids(row)}
        claimed = Counter(self._group_of(hand_in) for hand_in in download.hand_ins)
        self._work = {
            name: hand_in
            for hand_in in download.hand_ins
            if (name := self._group_of(hand_in)) and claimed[name] == 1
        }

    def claims(self, student: Student) -> bool:
        """Say whether a hand-in bears a group's name, and so belongs to no one student."""
        return any(student.hand_in is hand_in for hand_in in self._work.values())

    def shared_out(self, students: list[Student]) -> list[Student]:
        members: dict[str, list[Student]] = {}
        for student in students:
            if student.row and (name := self._roster.group(student.row)):
                members.setdefault(name, []).append(student)
        senders = {name: [member for member in own if member.hand_in] for name, own in members.items()}
        # In a class or a tutorial group, many hand in. In a team, one does.
        counts = [len(sent) or 1 for name, sent in senders.items() if sent or name in self._work]
        are_teams = 2 * counts.count(1) > len(counts)
        for name, own in members.items():
            work = self._work.get(name) or (
                senders[name][0].hand_in if are_teams and len(senders[name]) == 1 else None
            )
            for student in own:
                if work and student.hand_in in (None, work):
                    student.hand_in, student.group = work, name if own[1:] or name in self._work else ""
                elif not student.hand_in and senders[name]:
                    student.doubt = f"the work of {name} may be theirs" if are_teams else ""
                    student.remarks.append(
                        f"{listed([sender.id for sender in senders[name]][:5])} of {name} submitted work; "
                        f"that was not shared, as {'this group has' if are_teams else 'most groups have'} "
                        "several submissions"
                    )
        return students

    def _group_of(self, hand_in: HandIn) -> str:
        is_by_folder = self._layout == "folders" and hand_in.id.casefold() not in self._ids
        name = hand_in.id if is_by_folder else hand_in.label or hand_in.name
        if letters(name) in self._people and letters(name):
            return ""
        return self._spelt.get(group_key(name)) or (self._names.get(letters(name), "") if name else "")
