"""Time as student code feels it: a limit on CPU time, and sleep that is counted but not waited for."""

from __future__ import annotations

import _thread
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType

WAIT_FACTOR = 3  # A call may sleep or wait for this many times its CPU limit.
_KILL_MARGIN = 0.5

_sleep = time.sleep
cpu_time = time.process_time
_set_timer = getattr(signal, "setitimer", None)


class Clock:
    def __init__(self, stop: Callable[[str, FrameType | None], None]) -> None:
        self._stop = stop
        self._limit = self._slept = self._skipped = 0.0
        self._deadline = float("inf")
        time.sleep = self._count_sleep  # type: ignore[assignment]
        for name in ("time", "monotonic", "perf_counter"):
            setattr(time, name, self._shifted(getattr(time, name)))
        if _set_timer:
            signal.signal(signal.SIGPROF, lambda _, frame: stop("time", frame))
        else:
            _thread.start_new_thread(self._watch, (_thread.get_ident(),))

    def start(self, limit: float) -> None:
        self._limit, self._slept = limit, 0.0
        if _set_timer:
            _set_timer(signal.ITIMER_PROF, limit)
            # No handler runs inside one long C call, so a second signal ends the process outright.
            _set_timer(signal.ITIMER_VIRTUAL, limit + _KILL_MARGIN)
        else:
            self._deadline = cpu_time() + limit

    def restart(self) -> None:
        self.start(self._limit)

    def _watch(self, thread: int) -> None:
        while cpu_time() < self._deadline:
            _sleep(0.05)
        self._stop("time", sys._current_frames()[thread])

    def _shifted(self, read: Callable[[], float]) -> Callable[[], float]:
        return lambda: read() + self._skipped

    def _count_sleep(self, seconds: float) -> None:
        if seconds < 0 or _thread._count() > (0 if _set_timer else 1):
            return _sleep(seconds)  # Threads use sleep to take turns.
        self._slept += seconds
        self._skipped += seconds
        if self._slept > self._limit * WAIT_FACTOR:
            self._stop("sleep", sys._getframe(1))
        return None
