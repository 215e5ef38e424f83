"""Speak to one registered LMS: check its launches, read its roster and columns, and post marks."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import jwt
import msgspec
from msgspec import Struct

from grader.display import one_line
from grader.server.limits import Refusal
from grader.server.lti.calls import Caller, LmsError, Reply, Unavailable
from grader.server.lti.keys import ALGORITHM, CLOCK_SKEW_SECONDS, signed
from grader.server.lti.marks import Mark
from grader.server.lti.messages import (
    COLUMNS_SCOPES,
    MEMBERS_SCOPE,
    SCORE_SCOPE,
    Launch,
    LineItem,
    Member,
    MembersPage,
)
from grader.server.lti_state import Platform

_KEYS_SECONDS = 3600  # A key that the LMS withdraws is trusted for at most this long.
_SECONDS_AFTER_A_MISS = 5  # Anyone can name an unknown key, and so must not cause a call each time.
_MOST_PAGES = 1000
_LOW_ALLOWANCE = 100  # Canvas's allowance starts at 700, and fills again by itself.


class _KeySet(Struct):
    keys: list[dict[str, Any]]


class _Token(Struct):
    access_token: str
    expires_in: float | str = 3600
    scope: str | None = None


class Lms:
    def __init__(self, platform: Platform, private_key: Callable[[], str], allows_loopback: bool) -> None:
        self.platform, self._private_key = platform, private_key
        addresses = (platform.login_url, platform.token_url, platform.keys_url, *platform.other_hosts)
        self.caller = Caller(addresses, allows_loopback)
        self._keys: list[dict[str, Any]] = []
        self._keys_lock, self._keys_expire, self._next_fetch = threading.Lock(), 0.0, 0.0
        self._tokens: dict[tuple[str, ...], tuple[str, float]] = {}

    def verified(self, id_token: str) -> Launch:
        """Check all of a launch but its nonce, its browser and its course."""
        client = self.platform.client_id
        try:
            claims = jwt.decode(
                id_token,
                self._key_named(jwt.get_unverified_header(id_token).get("kid")),
                algorithms=[ALGORITHM],
                audience=client,
                issuer=self.platform.issuer,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iat"]},
            )
            if claims["aud"] not in (client, [client]) or claims.get("azp", client) != client:
                raise jwt.InvalidAudienceError("Its audience includes another tool")
            return msgspec.convert(claims, Launch)
        except (jwt.PyJWTError, msgspec.ValidationError) as error:
            raise Refusal(f"The LMS's message was refused: {one_line(str(error), 200)}.", 401) from None

    def members(self, url: str, context: str) -> list[Member]:
        """Return everyone in the course, or raise."""
        kind, members = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json", []
        for reply in self._pages(url, (MEMBERS_SCOPE,), kind):
            page = reply.read_as(MembersPage)
            if str(page.context.id) != context:
                raise LmsError("The LMS sent the roster of another course.")
            members += page.members
        if not any(member.role for member in members):
            raise LmsError("The LMS sent a roster with nobody in it.")
        return members

    def line_items(self, url: str) -> list[LineItem]:
        pages = self._pages(url, COLUMNS_SCOPES, "application/vnd.ims.lis.v2.lineitemcontainer+json")
        return [item for reply in pages for item in reply.read_as(list[LineItem])]

    def post_mark(self, line_item: str, subject: str, mark: Mark) -> bool:
        """Return whether the LMS has room for another call at once."""
        score: dict[str, Any] = {
            "userId": subject,
            "scoreGiven": mark.score,
            "scoreMaximum": mark.maximum,
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",  # Canvas and Moodle erase the mark on most other values.
            "timestamp": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
            # Canvas would otherwise spend one of the student's attempts. Its `preserve_score` and
            # `prioritize_non_tool_grade` are left out, since either would keep a corrected mark out too.
            "https://canvas.instructure.com/lti/submission": {"new_submission": False},
        }
        if mark.handed_in:
            score["submission"] = {"submittedAt": mark.handed_in.isoformat(timespec="milliseconds")}
        self.caller.require_own(line_item)
        parts = urlsplit(line_item)  # Moodle's has a query.
        url = parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()
        kind = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        reply = self._call(url, (SCORE_SCOPE,), kind, msgspec.json.encode(score))
        allowance = reply.headers.get("X-Rate-Limit-Remaining", "").partition(".")[0]
        return not allowance.isdecimal() or int(allowance) >= _LOW_ALLOWANCE

    def _key_named(self, key_id: str | None) -> jwt.PyJWK:
        def known() -> dict[str, Any] | None:
            keys = self._keys if time.monotonic() < self._keys_expire else []
            return next((key for key in keys if key.get("kid") == key_id and key.get("kty") == "RSA"), None)

        if not known():
            with self._keys_lock:
                if not known() and time.monotonic() >= self._next_fetch:
                    try:
                        self._keys = self.caller.call(self.platform.keys_url, {}).read_as(_KeySet).keys
                        self._keys_expire = time.monotonic() + _KEYS_SECONDS
                    finally:
                        self._next_fetch = 0 if known() else time.monotonic() + _SECONDS_AFTER_A_MISS
        if not (key := known()):
            raise jwt.InvalidKeyError("It is signed with an unknown key")
        return jwt.PyJWK(key, ALGORITHM)

    def _pages(self, url: str, scopes: tuple[str, ...], kind: str) -> Iterator[Reply]:
        seen: set[str] = set()
        while url not in seen and len(seen) < _MOST_PAGES:
            seen.add(url)
            yield (reply := self._call(url, scopes, {"Accept": kind}))
            if not (following := reply.next_page):
                return
            url = following if "://" in following else urljoin(url, following)
        raise LmsError("The LMS's list does not end.")

    def _call(
        self, url: str, scopes: tuple[str, ...], headers: dict[str, str], body: bytes | None = None
    ) -> Reply:
        """Any one of the scopes will do."""
        token, expires = self._tokens.get(scopes, ("", 0))
        if time.monotonic() >= expires:
            token, _ = self._tokens[scopes] = self._new_token(scopes)
        try:
            return self.caller.call(url, headers | {"Authorization": f"Bearer {token}"}, body)
        except Unavailable as error:
            if error.status == 401:
                del self._tokens[scopes]
            raise

    def _new_token(self, scopes: tuple[str, ...]) -> tuple[str, float]:
        """Ask for each scope alone, since Canvas refuses a request for any that it has not granted."""
        platform = self.platform
        audience = [platform.token_url, platform.audience] if platform.audience else platform.token_url
        for scope in scopes:
            claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
            form = {
                "grant_type": "client_credentials",
                "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
                "client_assertion": signed(claims | {"jti": secrets.token_hex(16)}, self._private_key(), 240),
                "scope": scope,
            }
            kind = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
            try:
                token = self.caller.call(platform.token_url, kind, urlencode(form).encode()).read_as(_Token)
            except Unavailable:
                raise
            except LmsError as error:
                reason = str(error)
                continue
            if token.scope is None or scope in token.scope.split():  # Moodle drops a scope in silence.
                seconds = token.expires_in if isinstance(token.expires_in, float) else 600
                return token.access_token, time.monotonic() + 0.9 * seconds
            reason = "Its administrator can grant that."
        # This is no one student's fault, and passes once the registration is put right.
        raise Unavailable(f"The LMS did not allow {scopes[0].rpartition('/')[2]}. {reason}")
