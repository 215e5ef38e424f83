"""Speak to `grade serve` as a student, for `grade submit`."""

import http.client
import json
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import msgspec

from grader.errors import GraderError, InputError
from grader.languages.registry import ANY_CODE
from grader.results import Report
from grader.submission.entries import FileEntry, opener
from grader.submission.folder import folder_entries
from grader.submission.paths import read_submission
from grader.text import from_disk

_SECONDS = 120
_PATIENCE_SECONDS = 60  # A server that is restarting is waited for this long.


class _NoRedirects(HTTPRedirectHandler):
    """urllib would carry the link's secret to wherever it is sent."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Client:
    def __init__(self, link: str) -> None:
        self._base, _, self._secret = link.strip().rstrip("/").rpartition("/link/")
        parts = urlsplit(self._base)
        is_local = parts.hostname in ("127.0.0.1", "localhost")
        if not (
            self._secret.isascii()
            and self._secret.isalnum()
            and parts.scheme in ("https", "http" if is_local else "https")
        ):
            raise InputError("--to needs your whole link, which looks like https://.../link/...")
        self._opener = build_opener(_NoRedirects, *([ProxyHandler({})] if is_local else []))

    def hand_in(
        self, path: Path, assignment: str | None, agrees: Callable[[list[str]], bool]
    ) -> dict[str, Any]:
        """Return the receipt. `agrees` is asked about anything that the student should know first."""
        entries, limits = _entries(path), self._ask(f"{self._base}/api/limits")
        if sum(entry.size for entry in entries) > limits["bytes"]:
            raise InputError(limits["too_large"])
        fields = {"paths": json.dumps([entry.path for entry in entries]), "assignment": assignment or ""}
        while "confirm" in (reply := self._ask(f"{self._base}/api/hand-in", *_form(fields, entries))):
            if not agrees(reply["warnings"]):
                raise InputError("nothing was submitted")
            fields["confirm"] = reply["confirm"]
        return reply

    def report(self, receipt: dict[str, Any], on_wait: Callable[[int], None]) -> Report:
        last_heard = time.monotonic()
        while True:
            try:
                reply, last_heard = self._ask(self.address_of(receipt["result"])), time.monotonic()
            except GraderError:
                if time.monotonic() - last_heard > _PATIENCE_SECONDS:
                    raise
                reply = {"pause": 1}
            if "report" in reply:
                return msgspec.convert(reply["report"], Report)
            if "ahead" in reply:
                on_wait(reply["ahead"])
            time.sleep(reply["pause"])

    def address_of(self, path: str) -> str:
        return urljoin(self._base, urlsplit(path).path)

    def _ask(self, address: str, body: bytes | None = None, kind: str = "") -> dict[str, Any]:
        headers = {
            "Authorization": f"Bearer {self._secret}",
            "Accept": "application/json",
            "Content-Type": kind,
        }
        try:
            try:
                response = self._opener.open(Request(address, body, headers), timeout=_SECONDS)
            except HTTPError as refusal:
                response = refusal
            with response:
                status, data = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise GraderError(f"the server does not answer ({getattr(error, 'reason', error)})") from None
        try:
            reply = msgspec.json.decode(data, type=dict[str, Any])
        except msgspec.MsgspecError:
            reply = {"error": f"the server, or a proxy before it, answered with status {status}"}
        if "error" in reply:
            raise (GraderError if status >= 500 else InputError)(str(reply["error"]))
        return reply


def _entries(path: Path) -> list[FileEntry]:
    """List a folder's files, or one file with those beside it that its code needs."""
    if path.is_dir():
        return [entry for entry in folder_entries(path) if entry.open]
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    beside = [] if path.suffix.lower() == ".zip" else read_submission(path, ANY_CODE).files
    files = {name: path.parent / name for name in beside if (path.parent / name).is_file()}
    files.setdefault(from_disk(path.name), path)
    return [FileEntry(name, file.stat().st_size, opener(file)) for name, file in files.items()]


def _form(fields: dict[str, str], entries: list[FileEntry]) -> tuple[bytes, str]:
    boundary, parts = uuid.uuid4().hex, [(f'name="{name}"', text.encode()) for name, text in fields.items()]
    for entry in entries:
        assert entry.open
        with entry.open() as file:
            parts.append(('name="files"; filename="file"', file.read()))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode() + data + b"\r\n"
        for heading, data in parts
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"
