"""Keep one person from taking more than their share of the disk or the queue."""

import threading
import time
from collections import deque

MOST_FILES = 300
TOO_MANY_FILES = f"The limit is {MOST_FILES} files. Submit only your own, or a zip of them."
MOST_WAITING = 5  # One student may have this many attempts in the queue.
MOST_CHANGES_A_MINUTE = 30
_UPLOADS_IN_A_QUOTA = 10


class Refusal(Exception):
    """What was asked for was not done, and has cost nothing. The message is a whole sentence."""

    def __init__(self, message: str, status: int = 422) -> None:
        super().__init__(message)
        self.status = status


class Limits:
    def __init__(self, upload_bytes: int) -> None:
        self.upload_bytes, self.quota_bytes = upload_bytes, _UPLOADS_IN_A_QUOTA * upload_bytes
        self._lock, self._times = threading.Lock(), dict[str, deque[float]]()

    def too_large(self) -> Refusal:
        return Refusal(f"The files are larger than the limit of {self.upload_bytes >> 20} MB.", 413)

    def count_a_change(self, person: str) -> None:
        with self._lock:
            times, now = self._times.setdefault(person, deque(maxlen=MOST_CHANGES_A_MINUTE)), time.monotonic()
            if len(times) == MOST_CHANGES_A_MINUTE and now - times[0] < 60:
                raise Refusal(f"The limit is {MOST_CHANGES_A_MINUTE} tries a minute. Wait a little.", 429)
            times.append(now)
