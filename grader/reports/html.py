"""A student's page: their marks, and their code with the feedback at its lines. It needs no network."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from grader.display import readable, visible
from grader.reports import wording
from grader.results import Comment, Failure, ProblemResult, Report, SectionResult

_MAX_LISTED_LINES = 5000


class Stretch(NamedTuple):
    """Lines of a file, and the feedback on the last of them."""

    lines: Markup
    remarks: list[tuple[ProblemResult, Failure]]
    comments: list[Comment]


@cache
def pages() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=without_controls,
    )
    environment.globals.update(
        wording=wording, stretches=stretches, is_listed=is_listed, loose_comments=loose_comments
    )
    return environment


def without_controls(value: Any) -> Any:
    return readable(value) if type(value) is str else value


def render(report: Report, heading: str = "") -> str:
    page = pages().get_template("student.html").render(report=report, heading=heading or report.submission)
    return page.encode("ascii", "xmlcharrefreplace").decode()


def is_listed(files: dict[str, str], place: Failure | Comment) -> bool:
    lines = files.get(place.file, "").rstrip("\n").count("\n") + (place.file in files)
    return 0 < place.line <= min(lines, _MAX_LISTED_LINES)


def loose_comments(report: Report) -> list[Comment]:
    """Those on the whole, and those on a line that is not there."""
    files = {
        f"{each.id}/{name}": text for each in report.sections for name, text in (each.code or {}).items()
    }
    return [each for each in report.comments or () if not is_listed(files, each)]


def stretches(section: SectionResult, file: str, source: str, comments: list[Comment]) -> Iterator[Stretch]:
    remarks: dict[int, list[tuple[ProblemResult, Failure]]] = {}
    for problem in section.problems:
        for failure in problem.failures():
            if failure.file == file:
                remarks.setdefault(failure.line, []).append((problem, failure))
    own = [each for each in comments if each.file == f"{section.id}/{file}"]
    lines = str(escape(visible(source.rstrip("\n").expandtabs(4)))).split("\n")[:_MAX_LISTED_LINES]
    start, spoken_of = 0, {*remarks, *(each.line for each in own)}
    for end in sorted({*(line for line in spoken_of if 0 < line < len(lines)), len(lines)}):
        rows = [f'<span data-n="{n + 1}">{lines[n]}</span>' for n in range(start, end)]
        if end in spoken_of:
            rows[-1] = rows[-1].replace("<span", '<span class="flagged"', 1)
        yield Stretch(Markup("".join(rows)), remarks.get(end, []), [each for each in own if each.line == end])
        start = end
