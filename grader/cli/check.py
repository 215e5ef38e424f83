"""`grade check`: mark one submission."""

from pathlib import Path
from typing import Any

import click

from grader import reports
from grader.cli import options
from grader.cli.marking import check
from grader.results import REVEALS


@click.command("check")
@click.argument("path", type=click.Path(path_type=Path))
@options.course
@options.assignment
@options.specs
@click.option(
    "--problem", "problems", multiple=True, metavar="ID", help="Only this problem; may be repeated."
)
@options.seed
@click.option(
    "--cases",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Use the cases that a class's output folder keeps.",
)
@click.option("--format", "form", type=click.Choice(reports.FORMATS), default="text", show_default=True)
@options.feedback
@click.option(
    "--reveal",
    type=click.Choice(REVEALS),
    default="none",
    show_default=True,
    help="Which hidden tests to show.",
)
@click.option("--fail-under", type=float, metavar="N", help="Exit with status 1 if the mark is below N.")
@click.option("--watch", is_flag=True, help="Mark again whenever the submission changes.")
def check_command(**given: Any) -> int:
    """Mark one folder, file or zip."""
    return check(**given, is_seed_private=options.is_seed_private())
