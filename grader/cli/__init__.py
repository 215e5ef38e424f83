"""The `grade` command: arguments in, a report out."""

import gc
import os
import sys

from grader.sandbox.launch import ForkServer


def main() -> None:
    gc.disable()  # Imports make many objects and no garbage.
    ForkServer.start_early()
    try:
        from grader.cli.app import run

        gc.freeze()
        gc.enable()
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    finally:
        ForkServer.stop_unclaimed()
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # Otherwise Python searches every object for cycles on the way out.
    sys.exit(status)
