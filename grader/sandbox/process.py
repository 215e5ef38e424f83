"""A worker process and its pipes: forked from the server, or a new interpreter where fork is missing."""

import contextlib
import os
import select
from collections.abc import Callable
from typing import Any, Protocol

import msgspec

from grader.errors import GraderError
from grader.sandbox import launch

_CHUNK_BYTES = 1 << 16


class Process(Protocol):
    pid: int

    def write(self, data: bytes, on_wait: Callable[[], None]) -> None:
        """A closed pipe is not an error here: the next read reports the worker's end."""

    def read(self, seconds: float) -> bytes | None:
        """None if nothing came in time, and empty at the end."""

    def stop(self, wait: bool) -> int | None:
        """The exit code, or None if the worker was still running."""


class Forked:
    def __init__(self, server: launch.ForkServer, job: dict[str, Any]) -> None:
        self._server = server
        their_input, self._outgoing = os.pipe()
        self._incoming, their_output = os.pipe()
        try:
            self.pid: int = server.ask(job, (their_input, their_output))
        except BaseException:
            self._close_pipes()
            raise
        finally:
            os.close(their_input)
            os.close(their_output)
        os.set_blocking(self._outgoing, False)
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(self._incoming, select.POLLIN)
        self._writable.register(self._outgoing, select.POLLOUT)

    def write(self, data: bytes, on_wait: Callable[[], None]) -> None:
        rest = memoryview(data)
        with contextlib.suppress(BrokenPipeError):
            while rest:
                try:
                    rest = rest[os.write(self._outgoing, rest) :]
                except BlockingIOError:
                    if not self._writable.poll(50):
                        on_wait()

    def read(self, seconds: float) -> bytes | None:
        return os.read(self._incoming, _CHUNK_BYTES) if self._readable.poll(seconds * 1000) else None

    def stop(self, wait: bool) -> int | None:
        try:
            code: int | None = self._server.ask({"stop": self.pid, "wait": wait})
        finally:
            self._close_pipes()
        return code

    def _close_pipes(self) -> None:
        os.close(self._incoming)
        os.close(self._outgoing)


class Spawned:
    """Threads do the waiting, because Windows cannot poll a pipe."""

    def __init__(self, job: dict[str, Any]) -> None:
        import subprocess
        from concurrent.futures import ThreadPoolExecutor

        try:
            self._child = subprocess.Popen(
                launch.command("worker", msgspec.json.encode(job | {"parent": os.getpid()}).decode()),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=launch.environment(),
                cwd=job["scratch"],
                start_new_session=True,
            )
        except OSError as error:
            raise GraderError(f"the sandbox could not start a worker: {error}") from None
        self.pid = self._child.pid
        self._threads = ThreadPoolExecutor(2)
        self._reading = self._threads.submit(self._read_chunk)

    def _read_chunk(self) -> bytes:
        assert self._child.stdout
        return self._child.stdout.read(_CHUNK_BYTES)

    def _write_all(self, data: bytes) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError):
            while data:
                data = data[self._child.stdin.write(data) :]

    def write(self, data: bytes, on_wait: Callable[[], None]) -> None:
        from concurrent.futures import wait

        writing = self._threads.submit(self._write_all, data)
        while wait([writing], 0.05).not_done:
            on_wait()

    def read(self, seconds: float) -> bytes | None:
        from concurrent.futures import wait

        if wait([self._reading], seconds).not_done:
            return None
        chunk, self._reading = self._reading.result(), self._threads.submit(self._read_chunk)
        return chunk

    def stop(self, wait: bool) -> int | None:
        import signal
        import subprocess

        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1.0 if wait else 0)
        code = self._child.poll()
        with contextlib.suppress(OSError, AttributeError):
            os.killpg(self.pid, signal.SIGKILL)
        self._child.kill()
        self._child.wait()
        self._threads.shutdown(wait=False)
        for pipe in (self._child.stdin, self._child.stdout):
            assert pipe
            pipe.close()
        return code
