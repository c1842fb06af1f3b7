"""One request and its retries, free of I/O, so that both clients share it.

A `Steps` generator yields requests to send and seconds to sleep. It is sent each response, or
the error that came in its place.
"""

import ipaddress
import os
import random
import urllib.request
from collections.abc import Generator
from typing import Any, TypeVar

import httpx

from headcount_client import columns
from headcount_client._errors import (
    AccessError,
    ClientError,
    IndexNotServedError,
    LimitError,
    QueryError,
    UnavailableError,
)

Result = TypeVar("Result")
Outcome = httpx.Response | httpx.RequestError | None
Steps = Generator[httpx.Request | float, Outcome, Result]

DEFAULT_URL = "http://127.0.0.1:8470"
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 8.0
# A server that never answered is more likely a mistyped address than one that is restarting.
RETRIES_BEFORE_FIRST_ANSWER = 3
_PASSING = {429, 502, 503, 504}


class Server:
    def __init__(self, url: str | None, token: str | None, timeout: float, retries: int) -> None:
        url = url or os.environ.get("HEADCOUNT_URL") or DEFAULT_URL
        try:
            self.url = httpx.URL(url.strip())
        except httpx.InvalidURL as error:
            raise ClientError(f"{url!r} is not a URL: {error}") from None
        if self.url.scheme not in ("http", "https") or not self.url.host or self.url.userinfo:
            raise ClientError(f"expected a URL with no user name, such as {DEFAULT_URL}")
        self._base = str(self.url.copy_with(query=None, fragment=None)).rstrip("/")
        self._urls: dict[str, httpx.URL] = {}
        self._headers = {"accept": f"{columns.MEDIA_TYPE}, application/json"}
        if token := (token or os.environ.get("HEADCOUNT_TOKEN", "")).strip():
            if not (token.isascii() and token.isprintable()):
                raise AccessError("the token holds characters that no token has")
            self._headers["authorization"] = f"Bearer {token}"
        self._timeout, self._retries = timeout, retries
        self._extensions = {"timeout": httpx.Timeout(timeout, connect=10).as_dict()}
        self._answered = False

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.url.host).is_loopback
        except ValueError:
            return self.url.host == "localhost"

    @property
    def proxy(self) -> str | None:
        """The environment's proxy for this server. Settings for other addresses do not matter."""
        if self.is_local or urllib.request.proxy_bypass(f"{self.url.host}:{self.url.port or ''}"):
            return None
        proxies = urllib.request.getproxies()
        proxy = proxies.get(self.url.scheme) or proxies.get("all")
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy

    def ask(
        self, path: str, body: bytes | None = None, media_type: str = "application/json"
    ) -> Steps[dict[str, Any]]:
        """GET, or POST a body. Every request only reads, so sending it again is safe."""
        if path not in self._urls:
            self._urls[path] = httpx.URL(self._base + path)
        request = httpx.Request(
            "GET" if body is None else "POST",
            self._urls[path],
            headers=self._headers | {"content-type": media_type},
            content=body,
            extensions=self._extensions,
        )
        failures, waited = 0, 0.0
        while True:
            outcome = yield request
            pause = min(FIRST_PAUSE * 2**failures, LONGEST_PAUSE)
            if isinstance(outcome, httpx.Response):
                self._answered, outcome.request = True, request
                if outcome.status_code not in _PASSING:
                    return self._read(outcome)
                cause = _problem(outcome)["message"]
                if (asked := outcome.headers.get("retry-after", "")).isdecimal():
                    pause = max(pause, int(asked))
                # Waiting for one's turn is not a failure.
                failures += outcome.status_code != 429
            else:
                cause = str(outcome) or type(outcome).__name__
                failures += 1
                waited += self._timeout if isinstance(outcome, httpx.ReadTimeout) else 0
            waited += pause
            allowed = self._retries if self._answered else RETRIES_BEFORE_FIRST_ANSWER
            if (
                not self._retries
                or failures > min(allowed, self._retries)
                or waited > self._timeout
            ):
                raise UnavailableError(
                    f"the count service at {self._base} is not answering ({cause}); "
                    "check the address, and that `headcount serve` is running there"
                )
            yield pause * random.uniform(1, 1.25)

    def _read(self, response: httpx.Response) -> dict[str, Any]:
        if response.status_code != 200:
            raise self._error(response)
        try:
            if response.headers.get("content-type") == columns.MEDIA_TYPE:
                return columns.decode(response.content)
            return {**response.json()}
        except (ValueError, TypeError):
            raise ClientError(f"{self._base} does not answer like a count service") from None

    def _error(self, response: httpx.Response) -> ClientError:
        problem = _problem(response)
        code, message = problem.get("code"), problem["message"]
        if response.status_code == 413 or code == "work_limit":
            return LimitError(problem.get("position"), message)
        if response.status_code == 401:
            return AccessError(f"{self._base}: {message}; set HEADCOUNT_TOKEN to your token")
        if code in ("unknown_index", "index_needed"):
            return IndexNotServedError(f"{self._base}: {message}")
        if response.status_code == 422:
            return QueryError(problem.get("position"), message)
        return ClientError(f"{response.request.url}: {message}")


def _problem(response: httpx.Response) -> dict[str, Any]:
    """The service's error, or just the status where a proxy answered for it."""
    status = {"message": f"HTTP {response.status_code} {response.reason_phrase}"}
    try:
        return {**status, **response.json()["error"]}
    except (ValueError, KeyError, TypeError):
        return status
