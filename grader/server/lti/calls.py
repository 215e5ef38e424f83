"""Make one call to an LMS: only to its own hosts, within limits of time and size, and with no redirect."""

import contextlib
import http.client
import re
import socket
import threading
from collections.abc import Iterable
from datetime import datetime, timezone
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec
from werkzeug.http import parse_date

from grader.display import one_line

T = TypeVar("T")
LIMIT_SECONDS = 15.0
LIMIT_BYTES = 16 << 20  # Moodle sends the whole roster as one page.
_USUAL_PORTS = {"https": 443, "http": 80}
_MAY_PASS = (401, 408, 409, 425, 429)  # Moodle answers 409 to a second mark within one second.


class LmsError(Exception):
    """The call failed, and would fail again. The message is a whole sentence."""


class Unavailable(LmsError):
    """The same call may work later, though not for `seconds`."""

    def __init__(self, message: str, seconds: float = 0, status: int = 0) -> None:
        super().__init__(message)
        self.seconds, self.status = seconds, status


class Reply(NamedTuple):
    headers: http.client.HTTPMessage
    body: bytes

    def read_as(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=kind)
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise LmsError(f"The LMS's answer cannot be read: {one_line(str(error), 200)}.") from None

    @property
    def next_page(self) -> str:
        links = ",".join(self.headers.get_all("Link", []))
        found = re.search(r'<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?next\b', links, re.IGNORECASE)
        return found[1] if found else ""


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "localhost")


def origin_of(url: str, allows_loopback: bool) -> str:
    """Return the scheme, host and port as a browser writes them, if an LMS may have such an address."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        is_safe = allows_loopback if is_loopback(url) else parts.scheme == "https"
        is_plain = re.fullmatch(r"[!-~]{1,2000}", url) and re.fullmatch(r"[\w.-]+(:\d+)?", parts.netloc)
        if is_safe and is_plain and parts.scheme in _USUAL_PORTS:
            port = "" if parts.port in (None, _USUAL_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{parts.hostname}{port}"
    raise LmsError(f'"{one_line(url, 100)}" is not an https:// address of an LMS.')


class Caller:
    def __init__(self, addresses: Iterable[str], allows_loopback: bool) -> None:
        """Only the hosts of these addresses can be called."""
        self._addresses, self._allows_loopback = list(addresses), allows_loopback

    def require_own(self, url: str) -> str:
        origin = origin_of(url, self._allows_loopback)
        if origin not in {origin_of(address, self._allows_loopback) for address in self._addresses}:
            raise LmsError(
                f"{origin} is not a registered host of the LMS. If it is the LMS's own, an instructor can "
                "add it to the registration."
            )
        return origin

    def call(self, url: str, headers: dict[str, str], body: bytes | None = None) -> Reply:
        """Send a GET, or a POST if there is a body."""
        origin = self.require_own(url)
        try:
            status, reason, reply = _exchange(url, {"User-Agent": "Marksheet"} | headers, body)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(f"{origin} did not answer ({one_line(str(error), 200)}).") from None
        if len(reply.body) > LIMIT_BYTES:
            raise LmsError(f"The answer of {origin} is larger than the limit of {LIMIT_BYTES >> 20} MB.")
        if 200 <= status < 300:
            return reply
        text = reply.body[:1000].decode(errors="replace").strip()
        # Moodle refuses a mark with an empty list, and says why in the status line.
        words = one_line(reason if text in ("", "[]") else text, 300)
        message = f"The LMS answered {status}" + (f": {words}" if words else ".")
        is_throttled = status == 403 and "rate limit" in words.lower()  # An older Canvas says it so.
        if status >= 500 or status in _MAY_PASS or is_throttled:
            raise Unavailable(message, _seconds_asked(reply.headers.get("Retry-After", "")), status)
        raise LmsError(message)


def _exchange(url: str, headers: dict[str, str], body: bytes | None) -> tuple[int, str, Reply]:
    parts = urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    with contextlib.closing(kind(parts.netloc, timeout=LIMIT_SECONDS)) as connection:
        connection.connect()
        # A socket's own time limit starts again with every byte, so it would not end a slow answer.
        channel, is_late = connection.sock, threading.Event()

        def hang_up() -> None:
            is_late.set()
            with contextlib.suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(LIMIT_SECONDS, hang_up)
        timer.start()
        try:
            path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            connection.request("GET" if body is None else "POST", path, body, headers)
            with connection.getresponse() as response:
                reply = Reply(response.headers, response.read(LIMIT_BYTES + 1))
                return response.status, response.reason, reply
        finally:
            timer.cancel()
            if is_late.is_set():
                raise TimeoutError(f"the limit is {LIMIT_SECONDS:g} seconds")


def _seconds_asked(retry_after: str) -> float:
    if moment := parse_date(retry_after):
        return (moment - datetime.now(timezone.utc)).total_seconds()
    return float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else 0
