"""What a process is doing and has used, as /proc tells it. Without /proc, only the wall clock is left."""

import os

_CLOCK_TICKS = 100


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _status_fields(folder: str) -> list[bytes]:
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def cpu_seconds(pid: int) -> float:
    return sum(map(int, _status_fields(f"/proc/{pid}")[11:13])) / _CLOCK_TICKS


def is_at_work(pid: int) -> bool:
    """Whether any of its threads is running, or waiting only for a processor or the disk."""
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return False
    return any(_status_fields(f"/proc/{pid}/task/{each}")[:1] in ([b"R"], [b"D"]) for each in threads)


def peak_kilobytes(pid: int) -> int:
    figure = _read(f"/proc/{pid}/status").partition(b"VmHWM:")[2].split()[:1]
    return int(figure[0]) if figure else 0
