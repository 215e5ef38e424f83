"""The options that several commands share."""

from pathlib import Path

import click

course = click.option(
    "--course",
    "course_folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The course. Default: the nearest at or above this folder, else the built-in one.",
)
assignment = click.option("--assignment", metavar="ID", help="Only this assignment.")
specs = click.option("--spec", "specs", multiple=True, metavar="ID", help="Only this spec; may be repeated.")
seed = click.option(
    "--seed",
    type=click.IntRange(-(2**63), 2**63 - 1),
    metavar="N",
    envvar="MARKSHEET_SEED",
    help="The seed of the cases.",
)
feedback = click.option(
    "--feedback",
    type=click.Choice(["marks", "hints", "full"]),
    help="How much the student is told. Default: as course.yaml says, else full.",
)
