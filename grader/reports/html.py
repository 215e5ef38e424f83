"""A student's page: their marks, and their code with the feedback at its lines. It needs no network."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from grader.display import visible
from grader.reports import wording
from grader.results import Failure, ProblemResult, Report, SectionResult

_MAX_LISTED_LINES = 5000


class Stretch(NamedTuple):
    """Lines of a file, and the feedback on the last of them."""

    lines: Markup
    remarks: list[tuple[ProblemResult, Failure]]


@cache
def pages() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_without_controls,
    )
    environment.globals.update(wording=wording, stretches=stretches, is_listed=is_listed)
    return environment


def _without_controls(value: Any) -> Any:
    return visible(value) if type(value) is str else value


def render(report: Report, heading: str = "") -> str:
    page = pages().get_template("student.html").render(report=report, heading=heading or report.submission)
    return page.encode("ascii", "xmlcharrefreplace").decode()


def is_listed(files: dict[str, str], failure: Failure) -> bool:
    lines = files.get(failure.file, "").rstrip("\n").count("\n") + (failure.file in files)
    return 0 < failure.line <= min(lines, _MAX_LISTED_LINES)


def stretches(section: SectionResult, file: str, source: str) -> Iterator[Stretch]:
    remarks: dict[int, list[tuple[ProblemResult, Failure]]] = {}
    for problem in section.problems:
        for failure in problem.failures():
            if failure.file == file:
                remarks.setdefault(failure.line, []).append((problem, failure))
    lines = str(escape(visible(source.rstrip("\n").expandtabs(4)))).split("\n")[:_MAX_LISTED_LINES]
    start = 0
    for end in sorted({*(line for line in remarks if 0 < line < len(lines)), len(lines)}):
        rows = [f'<span data-n="{n + 1}">{lines[n]}</span>' for n in range(start, end)]
        if end in remarks:
            rows[-1] = rows[-1].replace("<span", '<span class="flagged"', 1)
        yield Stretch(Markup("\n".join(rows)), remarks.get(end, []))
        start = end
