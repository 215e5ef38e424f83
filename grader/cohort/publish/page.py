"""The class page: one file that works offline."""

import statistics
from urllib.parse import quote

from grader.cohort.publish.similarity import Pair
from grader.cohort.publish.summary import Summary
from grader.reports.html import pages

_MOST_MISTAKES = 15


def class_page(summary: Summary, title: str, provenance: str, pairs: list[Pair] | None) -> bytes:
    scores = summary.scores()
    figures = {"Students": len(summary.lines), "With a total": len(scores)}
    averages = {"Mean": statistics.fmean(scores), "Median": statistics.median(scores)} if scores else {}
    return (
        pages()
        .get_template("class.html")
        .render(
            summary=summary,
            title=title,
            provenance=provenance,
            figures=figures
            | {name: f"{round(value, 1):g} / {summary.max}" for name, value in averages.items()},
            mistakes=summary.mistakes()[:_MOST_MISTAKES],
            links={
                line.student.id: f"students/{quote(line.file)}.html" for line in summary.lines if line.shown
            },
            pairs=pairs,
        )
        .encode()
    )
