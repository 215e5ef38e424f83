"""Choose the command, and turn every failure into a message and an exit status."""

import os
import signal
import sys

from grader.cli.output import complain
from grader.cli.plain import plain_check
from grader.errors import GraderError, InputError


def _chosen(arguments: list[str]) -> int:
    if given := plain_check(arguments):
        from grader.cli.marking import check

        return check(**given)
    from grader.cli.commands import dispatch

    return dispatch(arguments)


def run(arguments: list[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _chosen(arguments)
    except KeyboardInterrupt:
        complain("stopped")
        return 130
    except BrokenPipeError:  # As under `head`. The status is click's.
        return 1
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
