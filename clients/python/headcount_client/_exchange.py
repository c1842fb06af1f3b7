"""One request and its retries, free of I/O, so that both clients share it.

A `Steps` generator yields requests to send and seconds to sleep. It is sent each response, or
the error that came in its place.
"""

import math
import os
import random
from collections.abc import Generator
from typing import Any, TypeVar
from urllib.parse import urljoin

import httpx
import orjson

from headcount_client import columns
from headcount_client._errors import (
    AccessError,
    ClientError,
    IndexNotServedError,
    LimitError,
    QueryError,
    UnavailableError,
)
from headcount_client._proxies import proxy_for

Result = TypeVar("Result")
Outcome = httpx.Response | httpx.RequestError | None
Steps = Generator[httpx.Request | float, Outcome, Result]

DEFAULT_URL = "http://127.0.0.1:8470"
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 8.0
# A server that never answered is more likely a mistyped address than one that is restarting.
RETRIES_BEFORE_FIRST_ANSWER = 3
_PASSING = {429, 502, 503, 504}
_ACCEPTED = f"{columns.MEDIA_TYPE}, application/json".encode()


class Server:
    def __init__(self, url: str | None, token: str | None, timeout: float, retries: int) -> None:
        self._timeout, self._retries = timeout, retries
        waits = httpx.Timeout(None if timeout == math.inf else timeout, connect=10)
        self._extensions = {"timeout": waits.as_dict()}
        # A token that is given hides the environment's.
        self._token_remedy = "give your token" if token else "set HEADCOUNT_TOKEN to your token"
        url = url or os.environ.get("HEADCOUNT_URL") or DEFAULT_URL
        self.point_at(url, token or os.environ.get("HEADCOUNT_TOKEN", ""))

    def point_at(self, url: str, token: str, name: str | None = None) -> None:
        """`name` is what errors call the server, if not by its address."""
        try:
            self.url = httpx.URL(url.strip())
        except httpx.InvalidURL as error:
            raise ClientError(f"{url!r} is not a URL: {error}") from None
        if self.url.scheme not in ("http", "https") or not self.url.host or self.url.userinfo:
            raise ClientError(f"expected a URL with no user name, such as {DEFAULT_URL}")
        self._base = str(self.url.copy_with(query=None, fragment=None)).rstrip("/")
        self._name = name or self._base
        self._urls: dict[str, httpx.URL] = {}
        self._headers = [(b"host", self.url.netloc), (b"accept", _ACCEPTED)]
        if token := token.strip():
            if not (token.isascii() and token.isprintable()):
                raise AccessError("the token holds characters that no token has; copy it again")
            self._headers.append((b"authorization", f"Bearer {token}".encode()))
        self._answered = False

    @property
    def proxy(self) -> str | None:
        return proxy_for(self.url)

    def ask(
        self, path: str, body: bytes | None = None, media_type: str = "application/json"
    ) -> Steps[dict[str, Any]]:
        """GET, or POST a body. Every request only reads, so sending it again is safe."""
        if path not in self._urls:
            self._urls[path] = httpx.URL(self._base + path)
        headers = [*self._headers, (b"content-type", media_type.encode())]
        if body is not None:
            headers.append((b"content-length", b"%d" % len(body)))
        request = httpx.Request(
            "GET" if body is None else "POST",
            self._urls[path],
            headers=headers,
            stream=httpx.ByteStream(body or b""),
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
                if (asked := outcome.headers.get("retry-after", "")).isdecimal():
                    pause = max(pause, int(asked))
                # Waiting for one's turn is not a failure.
                failures += outcome.status_code != 429
            else:
                failures += 1
                waited += self._timeout if isinstance(outcome, httpx.ReadTimeout) else 0
            waited += pause
            allowed = self._retries if self._answered else RETRIES_BEFORE_FIRST_ANSWER
            if (
                not self._retries
                or failures > min(allowed, self._retries)
                or waited > self._timeout
            ):
                raise self._given_up(outcome)
            yield pause * random.uniform(1, 1.25)

    def _given_up(self, outcome: Outcome) -> UnavailableError:
        problem = _problem(outcome) if isinstance(outcome, httpx.Response) else {}
        cause = problem.get("message") or str(outcome) or type(outcome).__name__
        if "code" in problem or isinstance(outcome, httpx.ReadTimeout):
            remedy = "it is running, so try again later"
        else:
            remedy = "check the address, and that `headcount serve` is running there"
            if self.proxy:
                remedy += f"; or go round the proxy, with NO_PROXY={self.url.host}"
        return UnavailableError(
            f"the count service at {self._name} is not answering ({cause}); {remedy}"
        )

    def _read(self, response: httpx.Response) -> dict[str, Any]:
        if response.status_code != 200:
            raise self._error(response)
        try:
            if response.headers.get("content-type") == columns.MEDIA_TYPE:
                return columns.decode(response.content)
            return {**orjson.loads(response.content)}
        except (ValueError, TypeError):
            raise ClientError(f"{self._base} does not answer like a count service") from None

    def _error(self, response: httpx.Response) -> ClientError:
        if response.has_redirect_location:
            return self._moved(response)
        problem = _problem(response)
        code, message = problem.get("code"), problem["message"]
        if response.status_code == 413 or code == "work_limit":
            return LimitError(problem.get("position"), message, code or "too_large")
        if response.status_code == 401:
            return AccessError(f"{self._base}: {message}; {self._token_remedy}")
        if code in ("unknown_index", "index_needed"):
            return IndexNotServedError(f"{self._name}: {message}")
        if response.status_code == 422:
            return QueryError(problem.get("position"), message, code or "bad_query")
        if code == "damaged_index":
            return ClientError(f"{self._name}: {message}")
        return ClientError(f"{response.request.url}: {message}")

    def _moved(self, response: httpx.Response) -> ClientError:
        """It is not followed, since the token would go wherever it leads."""
        asked = str(response.request.url)
        target = urljoin(asked, response.headers["location"])
        said = f"{self._base} redirects (HTTP {response.status_code}) to"
        if not target.endswith(route := asked.removeprefix(self._base)):
            return ClientError(f"{said} {target}, which is no count service; check the address")
        choice = f"?{self.url.query.decode()}" if self.url.query else ""
        return ClientError(f"{said} a new address; use {target.removesuffix(route)}{choice}")


def _problem(response: httpx.Response) -> dict[str, Any]:
    """The service's error, or just the status where a proxy answered for it."""
    status = {"message": f"HTTP {response.status_code} {response.reason_phrase}"}
    try:
        return {**status, **response.json()["error"]}
    except (ValueError, KeyError, TypeError):
        return status
