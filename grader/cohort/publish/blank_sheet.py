"""A sheet in which to fill in the manual marks. It holds the adjustments so far, as it replaces them."""

from collections.abc import Sequence
from pathlib import Path

from grader import cache
from grader.cohort.publish.files import write_whole
from grader.cohort.publish.summary import Summary
from grader.cohort.sheets import as_text, csv_text
from grader.cohort.store import Store
from grader.cohort.terms.final import Terms
from grader.cohort.terms.sheet import COLUMNS

NAME = "manual-marks.csv"
_HEADER = ("student", "name", "problem", "mark", "out of", *list(COLUMNS)[3:])


def write_blank_sheet(out: Path, summary: Summary, terms: Terms, store: Store) -> bool:
    """Whether there is one to fill in. One that has been typed in is never touched."""
    rows = list(terms.sheet.rows) if terms.sheet else []
    listed = {(row["student"], row["problem"]) for row in rows}
    waiting = [
        {"student": line.person.id, "problem": name}
        for line in summary.lines
        for name, mark in line.marks.items()
        if mark == "pending" and line.score is None
    ]
    rows += [each for each in waiting if (each["student"], each["problem"]) not in listed]
    path, names = out / NAME, {line.person.id: line.person.name for line in summary.lines}
    if path.exists() and cache.digest(path.read_bytes()) != store.fact(NAME, str):
        return bool(waiting)
    if not waiting:
        path.unlink(missing_ok=True)
        return False
    table: list[Sequence[object]] = [_HEADER]
    for row in rows:
        asked = terms.rubric.problems.get(row["problem"])
        cells = row | {"name": names.get(row["student"], ""), "out of": str(asked.marks) if asked else ""}
        table.append([as_text(cells.get(heading, "")) for heading in _HEADER])
    data = csv_text(table).encode("utf-8-sig")
    store.save_fact(NAME, cache.digest(data))
    write_whole(path, data)
    return True
