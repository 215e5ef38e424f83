"""The commands, as click reads them."""

import os
from importlib import import_module

import click

from grader import __version__
from grader.cli.plain import COMMANDS


class _Commands(click.Group):
    """Each command's module is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"grader.cli.{COMMANDS[cmd_name]}"), f"{cmd_name}_command"
        )
        return command


@click.group("grade", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Marksheet")
def grade() -> None:
    """Mark Python and Java exercises against a reference solution.

    `grade PATH` is short for `grade check PATH`.
    """


def dispatch(arguments: list[str]) -> int:
    # These names came after the first release, in which `grade review` marked a folder of that name.
    is_a_path = arguments[:1] in (["total"], ["review"], ["merge"]) and os.path.exists(arguments[0])
    if is_a_path and not any(os.path.isfile(os.path.join(each, "results.sqlite")) for each in arguments[1:]):
        arguments = ["check", *arguments]
    if arguments and arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments = ["check", *arguments]
    try:
        return int(grade.main(arguments, "grade", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        raise KeyboardInterrupt from None
