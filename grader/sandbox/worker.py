"""The grader's end of one worker: send, receive, and watch it from outside."""

import signal
import time
from collections.abc import Callable
from typing import Any

import msgspec

from grader.errors import WorkerLost
from grader.sandbox.messages import Fault, FaultKind, Message, parse
from grader.sandbox.process import Process
from grader.values import MAX_MESSAGE_BYTES
from grader.worker.channel import EXIT_CHANNEL_CLOSED
from grader.worker.clock import WAIT_FACTOR

BLOCKED = Fault("sleep", "seen from outside")
_TICK_SECONDS = 0.05
_TIMERS_PER_REPLY = 4  # Load, call, and call again, each with its margin.
_CLOCK_TICKS = 100
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGINT")


class Ended(Exception):
    """The worker is gone, through the fault of the code it ran."""

    def __init__(self, kind: FaultKind, message: str = "") -> None:
        self.last = Message("stopped", fault=Fault(kind, message))


class Watch:
    """A backstop to the worker's own timers. Waiting for a busy processor is not counted."""

    def __init__(self, pid: int, seconds: float) -> None:
        self._pid, self._seconds = pid, seconds
        self._first_cpu: float | None = None
        self._last_cpu = self._idle = 0.0
        self._next_look = time.monotonic() + _TICK_SECONDS

    def tick(self) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _TICK_SECONDS * 0.9
        running, cpu = self._sample()
        if self._first_cpu is None:
            self._first_cpu = cpu
        elif not running and cpu == self._last_cpu:
            self._idle += _TICK_SECONDS
        self._last_cpu = cpu
        if cpu - self._first_cpu > self._seconds * _TIMERS_PER_REPLY + 1:
            raise Ended("time")
        if self._idle > self._seconds * WAIT_FACTOR:
            raise Ended(BLOCKED.kind, BLOCKED.message)

    def _sample(self) -> tuple[bool, float]:
        try:
            with open(f"/proc/{self._pid}/stat", "rb") as status:
                fields = status.read().rpartition(b")")[2].split()
            return fields[0] in (b"R", b"D"), (int(fields[11]) + int(fields[12])) / _CLOCK_TICKS
        except (OSError, IndexError):  # Without /proc, all that is left is the wall clock.
            return False, 0.0


class Worker:
    def __init__(self, process: Process, on_stop: Callable[[], None]) -> None:
        self._process = process
        self._on_stop = on_stop
        self._lines: list[bytes] = []
        self._partial = bytearray()
        self.is_running = True

    def watch(self, seconds: float) -> Watch:
        return Watch(self._process.pid, seconds)

    def send(self, request: Any, watch: Watch) -> None:
        self._process.write(msgspec.json.encode(request) + b"\n", watch.tick)

    def receive(self, watch: Watch) -> Message:
        while not self._lines:
            watch.tick()
            chunk = self._process.read(_TICK_SECONDS)
            if chunk == b"":
                raise self._cause_of_death(self.stop(wait=True))
            if chunk:
                self._partial += chunk
                if b"\n" in chunk:
                    *lines, self._partial = self._partial.split(b"\n")
                    self._lines = [bytes(line) for line in reversed(lines)]
                if len(self._partial) > MAX_MESSAGE_BYTES:
                    raise Ended("garbled")
        if message := parse(self._lines.pop()):
            return message
        raise Ended("garbled")

    def stop(self, wait: bool = False) -> int | None:
        if not self.is_running:
            return None
        self.is_running = False
        try:
            return self._process.stop(wait)
        finally:
            self._on_stop()

    @staticmethod
    def _cause_of_death(code: int | None) -> Exception:
        if code is None or code == EXIT_CHANNEL_CLOSED:
            return Ended("closed")
        if code >= 0:
            return Ended("exit", f"os._exit({code})")
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        if name in _OUTSIDE_SIGNALS:
            return WorkerLost(f"a worker was ended from outside ({name})")
        return Ended("time") if name in ("SIGVTALRM", "SIGPROF") else Ended("crash", name)
