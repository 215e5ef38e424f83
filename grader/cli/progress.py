"""A progress bar, on a terminal alone."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_REFRESH_SECONDS = 0.1


@contextlib.contextmanager
def progress(label: str, count: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No thread of its own, since the processes that mark are forked from this one.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    options = {"auto_refresh": False, "redirect_stdout": False, "redirect_stderr": False, "transient": True}
    with Progress(*columns, console=Console(stderr=True), **options) as bar:  # type: ignore[arg-type]
        task, next_refresh = bar.add_task(label, total=count), 0.0

        def advance() -> None:
            nonlocal next_refresh
            bar.advance(task)
            if time.monotonic() > next_refresh:
                bar.refresh()
                next_refresh = time.monotonic() + _REFRESH_SECONDS

        yield advance
