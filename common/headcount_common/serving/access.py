"""Who gets in: the Host header, the token, and each person's requests in flight."""

import ipaddress
from functools import lru_cache
from typing import NamedTuple

from starlette.types import ASGIApp, Receive, Scope, Send

from headcount_common.serving.bearer_tokens import Identify, Person
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Settings
from headcount_common.serving.turns import Turns

GUARDED = ("/v1/", "/metrics")


class Access(NamedTuple):
    loopback: bool
    identify: Identify | None
    """None where no token is needed."""


@lru_cache(64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _host_in(header: bytes) -> str:
    text = header.decode("latin-1").lower()
    return text[1:].partition("]")[0] if text[:1] == "[" else text.partition(":")[0]


class Gate:
    """Leaves the caller in `scope["person"]`, and their `scope["turns"]`.

    Without tokens, an address counts as a person.
    """

    def __init__(self, app: ASGIApp, access: Access, settings: Settings) -> None:
        self._app = app
        self._access = access
        self._settings = settings
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._turns: dict[str, Turns] = {}
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        self._check_host(scope["header"].get(b"host", b""))
        if not scope["path"].startswith(GUARDED):
            return await self._app(scope, receive, send)
        person = scope["person"] = self._identify(scope)
        turns = scope["turns"] = self._turns.get(person.name) or Turns()
        self._check_room(turns)
        self._turns[person.name] = turns
        turns.in_flight += 1
        self._in_flight += 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._in_flight -= 1
            turns.in_flight -= 1
            if not turns.in_flight:
                del self._turns[person.name]

    def _check_host(self, header: bytes) -> None:
        """A web page can point its own name at 127.0.0.1, but can't change this header."""
        if self._access.loopback or self._hosts:
            host = _host_in(header)
            if host not in self._hosts and not is_loopback(host):
                raise Problem("bad_host", "this host name is not in HEADCOUNT_ALLOWED_HOSTS")

    def _identify(self, scope: Scope) -> Person:
        if self._access.identify is None:
            return Person(scope["client"][0] if scope["client"] else "unknown")
        authorization = scope["header"].get(b"authorization", b"").decode("latin-1")
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise Problem("bad_token", "this server needs a bearer token")
        if person := self._access.identify(token.strip()):
            return person
        raise Problem("bad_token", "the token is wrong or was revoked")

    def _check_room(self, turns: Turns) -> None:
        each, overall = self._settings.max_requests_each, self._settings.max_requests
        if turns.in_flight >= each:
            raise Problem("busy", f"you have {each} requests in flight (max_requests_each)")
        if self._in_flight >= overall:
            raise Problem("busy", f"the server has {overall} requests in flight (max_requests)")
