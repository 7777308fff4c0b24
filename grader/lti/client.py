"""Requests to a platform: for its keys, for a token, and to its services."""

import json
import threading
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx
import jwt

from grader.errors import InputError
from grader.lti.keys import Keyring
from grader.store.database import Database
from grader.store.models import Platform
from grader.text import clean, one_line

_SECONDS = 10
_MAX_BYTES = 16 * 2**20
_KEYS_SECONDS, _KEYS_COOLDOWN = 3600, 10
_ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


class PlatformError(InputError):
    """`status` is 0 if the platform could not be asked, or its answer not be read."""

    def __init__(self, reason: str, status: int = 0, wait: int = 0) -> None:
        super().__init__(reason)
        self.status, self.wait = status, wait

    @property
    def may_pass(self) -> bool:
        if self.status == 403:  # which is also how Canvas says "too many requests"
            return "rate limit exceeded" in str(self).lower()
        return self.status in (0, 408, 429) or self.status >= 500


def safe_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        if (parts.scheme == "https" or local) and parts.hostname and parts.port != 0:
            httpx.URL(url)
            return url
    except (ValueError, httpx.InvalidURL):
        pass
    raise InputError(f"“{one_line(url, 100)}” is not an https:// address")


def _audience(platform: Platform) -> str:
    """Canvas names its bare host when it registers itself, but accepts only its token URL."""
    token_url = urlsplit(platform.token_url)
    if platform.audience in ("", token_url.netloc, token_url.hostname):
        return platform.token_url
    return platform.audience


@dataclass(frozen=True)
class Answer:
    body: bytes
    next_url: str | None

    def json(self) -> dict[str, Any]:
        try:
            if isinstance(data := json.loads(self.body), dict):
                return data
        except (ValueError, RecursionError):
            pass
        raise PlatformError("the platform's answer is not the JSON that was asked for")


class PlatformClient:
    """Keeps connections, keys and tokens. Safe for threads. It follows no redirect."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._http = httpx.Client(timeout=_SECONDS, headers={"User-Agent": "grader"})
        self._tokens: dict[tuple[str, ...], tuple[str, float]] = {}
        self._keys: dict[str, tuple[dict[str, Any], float]] = {}
        self._asked: dict[str, float] = {}
        self._asking: dict[str, threading.Lock] = {}

    def request(self, method: str, url: str, **options: Any) -> Answer:
        body, deadline = bytearray(), time.monotonic() + 2 * _SECONDS
        try:
            with self._http.stream(method, safe_url(url), **options) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_BYTES or time.monotonic() > deadline:
                        raise PlatformError("the platform's answer does not end")
        except (httpx.HTTPError, UnicodeError) as error:
            cause = one_line(str(error), 200) or type(error).__name__
            raise PlatformError(f"{urlsplit(url).netloc} cannot be reached: {cause}") from None
        if not response.is_success:
            # Moodle's reason is in the status line, and Canvas's in the body.
            is_page = "html" in response.headers.get("content-type", "")
            text = "" if is_page else " ".join(body[:2000].decode(errors="replace").split())
            reason = f"{response.status_code} {response.reason_phrase} {text}".strip()
            wait = response.headers.get("retry-after", "")
            seconds = int(wait) if wait.isdecimal() and len(wait) < 5 else 0
            said = f"the platform answered {one_line(clean(reason), 400)}"
            raise PlatformError(said, response.status_code, seconds)
        return Answer(bytes(body), response.links.get("next", {}).get("url"))

    def key(self, platform: Platform, kid: str) -> Any:
        """An unknown key has the set fetched again, but nobody can make us do that all the time."""
        url = platform.keys_url
        with self._asking.setdefault(url, threading.Lock()):
            keys, until = self._keys.get(url, ({}, 0))
            moment = time.monotonic()
            if (kid not in keys or moment > until) and moment > self._asked.get(url, 0):
                try:
                    listed = jwt.PyJWKSet.from_dict(self.request("GET", url).json()).keys
                    keys = {
                        each.key_id or "": each.key for each in listed if each.key_type == "RSA"
                    }
                    self._keys[url] = keys, moment + _KEYS_SECONDS
                except (jwt.PyJWTError, PlatformError, AttributeError, TypeError) as error:
                    if kid not in keys:  # otherwise the old set does, while the platform is down
                        raise PlatformError(f"its keys cannot be read: {error}") from None
                finally:
                    self._asked[url] = time.monotonic() + _KEYS_COOLDOWN
        return keys.get(kid)

    def service(
        self, platform: Platform, scope: str, method: str, url: str, **options: Any
    ) -> Answer:
        """A token that is refused may only have been revoked, so a new one is tried once."""
        which = (platform.token_url, platform.client_id, scope)
        headers = options.pop("headers")
        for fresh in (False, True):
            token, until = self._tokens.get(which, ("", 0))
            if fresh or time.monotonic() > until:
                token, until = self._tokens[which] = self._new_token(platform, scope)
            try:
                bearer = {"Authorization": f"Bearer {token}"}
                return self.request(method, url, headers=headers | bearer, **options)
            except PlatformError as error:
                if fresh or error.status != httpx.codes.UNAUTHORIZED:
                    raise
        raise AssertionError("the second try returns or raises")

    def _new_token(self, platform: Platform, scope: str) -> tuple[str, float]:
        who = dict.fromkeys(("iss", "sub"), platform.client_id)
        assertion = Keyring(self._database).sign(who | {"aud": _audience(platform)})
        form = {"grant_type": "client_credentials", "scope": scope}
        form |= {"client_assertion_type": _ASSERTION, "client_assertion": assertion}
        try:
            granted = self.request("POST", platform.token_url, data=form).json()
            life = float(granted.get("expires_in", 3600))
            return granted["access_token"], time.monotonic() + life - 60
        except (PlatformError, KeyError, ValueError, TypeError) as error:
            # No fault of one student's score, so it is tried until the registration is mended.
            raise PlatformError(f"no token was given: {error}") from None

    def close(self) -> None:
        self._http.close()
