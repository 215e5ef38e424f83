"""Where there is no fork, each worker is a new interpreter."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent import futures
from typing import Any

import msgspec

from grader.errors import GraderError
from grader.sandbox import launch

if sys.platform == "win32":
    from grader.sandbox.windows import usage
    from grader.sandbox.windows.job import Job

_CHUNK_BYTES = 1 << 16


class Spawned:
    """Threads do the waiting, because Windows cannot poll a pipe."""

    def __init__(self, job: dict[str, Any]) -> None:
        try:
            self._child = subprocess.Popen(
                launch.command("worker", job["scratch"]),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=launch.environment(),
                cwd=job["scratch"],
                # Ctrl-C is for the grader alone, which then clears up.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise GraderError(f"the sandbox could not start a worker: {error}") from None
        self.pid = self._child.pid
        if sys.platform == "win32":
            self._job: Job | None = None
            with contextlib.suppress(OSError):  # The report then names no job.
                self._job = Job(self.pid)
        self._threads = futures.ThreadPoolExecutor(2)
        self._reading = self._threads.submit(self._read_chunk)
        # The worker waits for this, and so starts nothing before it is in its job object.
        self._threads.submit(self._write_all, msgspec.json.encode(job | {"parent": os.getpid()}) + b"\n")

    def limit_memory(self, memory: int) -> list[str]:
        if sys.platform == "win32" and self._job:
            self._job.limit_memory(usage.committed_bytes(self.pid) + memory)
            return ["job"]
        return []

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
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        elif self._job:
            self._job.end()
        self._child.kill()
        self._child.wait()
        self._threads.shutdown(wait=False)
        for pipe in (self._child.stdin, self._child.stdout):
            assert pipe
            pipe.close()
        return code
