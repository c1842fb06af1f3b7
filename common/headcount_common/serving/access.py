"""Who gets in: the Host header, the token, and each person's requests in flight."""

import ipaddress
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from starlette.datastructures import Headers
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


class Gate:
    """Leaves the caller in `scope["person"]`. Without tokens, an address counts as a person."""

    def __init__(self, app: ASGIApp, access: Access, settings: Settings) -> None:
        self._app = app
        self._access = access
        self._settings = settings
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._in_flight: Counter[str] = Counter()
        self._uploads = Turns(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        self._check_host(headers.get("host", ""))
        if not scope["path"].startswith(GUARDED):
            return await self._app(scope, receive, send)
        person = scope["person"] = self._identify(scope, headers.get("authorization", ""))
        self._check_room(person)
        scope["upload_turn"] = self._uploads.of(person)
        self._in_flight[person.name] += 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._in_flight[person.name] -= 1
            if not self._in_flight[person.name]:
                del self._in_flight[person.name]

    def _check_host(self, header: str) -> None:
        """A web page can point its own name at 127.0.0.1, but can't change this header."""
        if self._access.loopback or self._hosts:
            host = header[1:].partition("]")[0] if header[:1] == "[" else header.partition(":")[0]
            if host.lower() not in self._hosts and not is_loopback(host.lower()):
                raise Problem("bad_host", "this host name is not in HEADCOUNT_ALLOWED_HOSTS")

    def _identify(self, scope: Scope, authorization: str) -> Person:
        if self._access.identify is None:
            return Person(scope["client"][0] if scope["client"] else "unknown")
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise Problem("bad_token", "this server needs a bearer token")
        if person := self._access.identify(token.strip()):
            return person
        raise Problem("bad_token", "the token is wrong or was revoked")

    def _check_room(self, person: Person) -> None:
        each, overall = self._settings.max_requests_each, self._settings.max_requests
        if self._in_flight[person.name] >= each:
            raise Problem("busy", f"you have {each} requests in flight (max_requests_each)")
        if self._in_flight.total() >= overall:
            raise Problem("busy", f"the server has {overall} requests in flight (max_requests)")
