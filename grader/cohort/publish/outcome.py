"""Word what `grade class` prints when it is done."""

from pathlib import Path

from grader.cohort.adjustments.attempts import attempt_note
from grader.cohort.intake import Intake
from grader.cohort.lms.registry import SYSTEMS
from grader.cohort.model.concerns import KEPT
from grader.cohort.publish.publisher import Publisher, Remarking
from grader.display import listed, plural, unbroken
from grader.reports.json import ascii_json

_MOST_LISTED = 20
_IMPORTS = {name for system in SYSTEMS for name in system.file_names}


def as_text(intake: Intake, publisher: Publisher, marked: int, kept: list[str], out: Path) -> str:
    summary, handed_in = publisher.summary, len(intake.download.hand_ins)
    scores = summary.scores()
    mean = f" Mean {sum(scores) / len(scores):.1f}." if scores else ""
    with_work = [person for person in intake.people.values() if person.has_work]
    concerns = [
        f"{line.person.id}: {'; '.join(line.concerns)}"
        for line in summary.lines
        if line.concerns and line.person.has_work
    ]
    lines = [
        f"{plural(handed_in, 'submission')} ({intake.download.layout}), "
        f"for {intake.name} of {intake.course.title}, out of {summary.max}.",
        f"Marked {marked}; {len(with_work) - marked} unchanged.{mean}",
        *_list("Remembered from an earlier run", kept),
        *_list(
            "Marks that moved", [f"{who}: {before} -> {now}" for who, before, now in publisher.moved], None
        ),
        *_list("Problems marked differently", list(map(_remarking, sorted(publisher.remarked))), None),
        *_list(
            "Several attempts",
            [f"{person.id}: {note}" for person in intake.people.values() if (note := attempt_note(person))],
        ),
        *_list("Groups", [f"{name}: {listed(members)}" for name, members in summary.groups().items()]),
        *_list("No submission", [f"{s.id} {s.name}".strip() for s in intake.students if not s.hand_in]),
        *_list("Needs a look", publisher.concerns + concerns),
        "",
    ]
    if not intake.settings.is_served:  # A server's instructor downloads the files, and never sees its disk.
        lines.append(
            f"Open {out / 'index.html'}. Beside it: {', '.join(publisher.written[1:])} and students/."
        )
    if any(KEPT in concern for line in summary.lines for concern in line.concerns):
        lines.append(
            "Where marking again gave a lower mark, the published mark was kept. "
            "Give --allow-lower to use the lower one."
        )
    if intake.roster and intake.mark_column is not None and not _IMPORTS.isdisjoint(publisher.written):
        lines.append(f'The import fills the column "{intake.roster.sheet.header[intake.mark_column]}".')
    if intake.settings.out_of:
        lines.append(f"The import files are scaled to be out of {intake.settings.out_of:g}.")
    return "\n".join(map(unbroken, lines + publisher.advice))


def _remarking(change: Remarking) -> str:
    before, now = ("no mark" if score is None else score for score in (change.before, change.now))
    return f"{change.student}: {change.problem} {before} -> {now}"


def _list(heading: str, items: list[str], most: int | None = _MOST_LISTED) -> list[str]:
    if not items:
        return []
    shown = items[:most]
    rest = [f"and {len(items) - len(shown)} more; see the class page"] if len(shown) < len(items) else []
    return ["", f"{heading} ({len(items)}):", *(f"  {item}" for item in shown + rest)]


def as_json(intake: Intake, publisher: Publisher, marked: int) -> str:
    summary = publisher.summary
    students = [
        {"student": line.person.id, "score": line.score, "status": line.status, "concerns": line.concerns}
        | ({"notes": line.person.notes} if line.person.notes else {})
        for line in summary.lines
    ]
    figures = {"format": 1, "seed": intake.settings.seed, "max": summary.max, "marked": marked}
    moved = [move._asdict() for move in publisher.moved]
    remarked = [change._asdict() for change in sorted(publisher.remarked)]
    return ascii_json(
        figures | {"moved": moved, "remarked": remarked, "concerns": publisher.concerns, "students": students}
    )
