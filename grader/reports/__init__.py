"""Render a report in each format. Students' text stays text in all of them."""

from importlib import import_module

from grader.results import Report

FORMATS = ("text", "json", "markdown", "html", "junit", "github", "gradescope")


def render(report: Report, form: str) -> str:
    text: str = import_module(f"grader.reports.{form}").render(report)
    return text
