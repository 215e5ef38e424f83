"""Time as student code feels it: a limit on CPU time, and sleep that is counted but not waited for."""

from __future__ import annotations

import _thread
import contextlib
import signal
import sys
import time
from collections.abc import Callable, Iterator
from types import FrameType, MethodType

from grader.protocol.limits import WAIT_FACTOR

_KILL_MARGIN = 0.5
_AS_GOOD_AS_NEVER = 1e6

_sleep = time.sleep
cpu_time, wall_time = time.process_time, time.monotonic
_set_timer = getattr(signal, "setitimer", None)


class Clock:
    def __init__(self, stop: Callable[[str, FrameType | None], None]) -> None:
        self._stop = stop
        self._limit = self._slept = self._skipped = 0.0
        self._deadline = float("inf")
        self.keeps_the_date = False
        self.on_late: Callable[[FrameType | None], None] | None = None  # Called shortly before the limit.
        self._last_stretch = 0.0
        time.sleep = self._count_sleep  # type: ignore[assignment]
        for name in ("time", "monotonic", "perf_counter"):
            # As bound methods, since like the built-ins they must not bind again when a class holds them.
            setattr(time, name, MethodType(self._shifted, getattr(time, name)))
            setattr(time, f"{name}_ns", MethodType(self._shifted_ns, getattr(time, f"{name}_ns")))
        if _set_timer:
            signal.signal(signal.SIGPROF, self._on_timer)
        else:
            _thread.start_new_thread(self._watch, (_thread.get_ident(),))

    def start(self, limit: float) -> None:
        self._limit, self._slept = limit, 0.0
        self._allow(limit)

    def restart(self) -> None:
        self.start(self._limit)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """The grader still watches from outside."""
        left = self._deadline - cpu_time()
        self._allow(_AS_GOOD_AS_NEVER)
        try:
            yield
        finally:
            self._allow(max(left, 0.001))

    def _allow(self, seconds: float) -> None:
        self._deadline = cpu_time() + seconds
        if _set_timer:
            self._last_stretch = seconds / 4 if self.on_late else 0.0
            _set_timer(signal.ITIMER_PROF, seconds - self._last_stretch)
            # No handler runs inside one long C call, so a second signal ends the process outright.
            _set_timer(signal.ITIMER_VIRTUAL, seconds + _KILL_MARGIN)

    def _on_timer(self, number: int, frame: FrameType | None) -> None:
        if not (self._last_stretch and self.on_late and _set_timer):
            return self._stop("time", frame)
        stretch, self._last_stretch = self._last_stretch, 0.0
        self.on_late(frame)
        _set_timer(signal.ITIMER_PROF, stretch)
        return None

    def _watch(self, thread: int) -> None:
        while cpu_time() < self._deadline:
            _sleep(0.05)
        self._stop("time", sys._current_frames()[thread])

    def _shifted(self, read: Callable[[], float]) -> float:
        return read() + self._skipped

    def _shifted_ns(self, read: Callable[[], int]) -> int:
        return read() + round(self._skipped * 1e9)

    def _count_sleep(self, seconds: float) -> None:
        if seconds < 0 or _thread._count() > (0 if _set_timer else 1):
            return _sleep(seconds)  # Threads use sleep to take turns.
        self._slept += seconds
        if self._slept > self._limit * WAIT_FACTOR:
            self._stop("sleep", sys._getframe(1))
        if self.keeps_the_date and "datetime" in sys.modules:
            return _sleep(seconds)  # Its clock cannot be shifted.
        self._skipped += seconds
        return None
