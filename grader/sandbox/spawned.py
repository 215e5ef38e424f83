"""Where there is no fork, each worker is a new interpreter."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Callable
from concurrent import futures
from typing import Any

import msgspec

from grader.errors import GraderError
from grader.sandbox import launch

_CHUNK_BYTES = 1 << 16


class Spawned:
    """Threads do the waiting, because Windows cannot poll a pipe."""

    def __init__(self, job: dict[str, Any]) -> None:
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
        self._threads = futures.ThreadPoolExecutor(2)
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
        writing = self._threads.submit(self._write_all, data)
        while futures.wait([writing], 0.05).not_done:
            on_wait()

    def read(self, seconds: float) -> bytes | None:
        if futures.wait([self._reading], seconds).not_done:
            return None
        chunk, self._reading = self._reading.result(), self._threads.submit(self._read_chunk)
        return chunk

    def stop(self, wait: bool) -> int | None:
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
