"""Choose the command, and turn every failure into a message and an exit status."""

import os
import signal
import sys
from importlib import import_module

import click

from grader import __version__
from grader.cli.output import complain
from grader.errors import GraderError, InputError

_COMMANDS = {
    "check": "check",
    "class": "cohort",
    "review": "desk",
    "merge": "desk",
    "total": "term",
    "verify": "authoring",
    "start": "authoring",
    "init": "authoring",
    "export": "authoring",
}


class _Commands(click.Group):
    """Each command's module is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"grader.cli.{_COMMANDS[cmd_name]}"), f"{cmd_name}_command"
        )
        return command


@click.group("grade", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Marksheet")
def grade() -> None:
    """Mark Python and Java exercises against a reference solution.

    `grade PATH` is short for `grade check PATH`.
    """


def run(arguments: list[str]) -> int:
    # These names came after the first release, in which `grade review` marked a folder of that name.
    is_a_path = arguments[:1] in (["total"], ["review"], ["merge"]) and os.path.exists(arguments[0])
    if is_a_path and not any(os.path.isfile(os.path.join(each, "results.sqlite")) for each in arguments[1:]):
        arguments = ["check", *arguments]
    if arguments and arguments[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        arguments = ["check", *arguments]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(grade.main(arguments, "grade", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        complain("stopped")
        return 130
    except InputError as error:
        complain(str(error))
        return 2
    except GraderError as error:
        complain(f"grader error: {error}")
        return 3
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2 if error.filename else 3
    except Exception as error:
        if os.environ.get("MARKSHEET_DEBUG"):
            raise
        place = error.__traceback__
        while place and place.tb_next:
            place = place.tb_next
        where = (
            f" at {os.path.basename(place.tb_frame.f_code.co_filename)}:{place.tb_lineno}" if place else ""
        )
        complain(f"grader error: a bug in Marksheet: {type(error).__name__}: {error}{where}")
        return 3
    finally:
        sys.stderr.flush()
