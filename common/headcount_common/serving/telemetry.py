"""What operators see of each request: its id, one line of log, and metrics."""

import logging
import random
import re
import time
from collections.abc import Awaitable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)

_REQUEST_ID = re.compile(rb"[0-9a-fA-F-]{8,36}")
_SECONDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
_PROBES = ("/healthz", "/readyz")


class Watch:
    """Leaves the headers by name in `scope["header"]`, and the log's line in `scope["logged"]`."""

    def __init__(self, app: ASGIApp, routes: set[str], registry: CollectorRegistry) -> None:
        self._app = app
        self._routes = routes
        self._random = random.Random()
        self._in_flight = 0
        requests = Counter(
            "headcount_requests", "Requests answered", ["route", "status"], registry=registry
        )
        items = Counter(
            "headcount_items", "Queries, pairs or words answered", ["route"], registry=registry
        )
        seconds = Histogram(
            "headcount_request_seconds",
            "Time to a reply's last byte",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._requests = cache(requests.labels)
        self._items = cache(items.labels)
        self._seconds = cache(seconds.labels)
        in_flight = Gauge("headcount_requests_in_flight", "Open requests", registry=registry)
        in_flight.set_function(lambda: self._in_flight)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        header = scope["header"] = dict(reversed(scope["headers"]))
        request_id = header.get(b"x-request-id")
        if not (request_id and _REQUEST_ID.fullmatch(request_id)):
            request_id = b"%016x" % self._random.getrandbits(64)
        # Any other path is text that a client chose.
        route = scope["path"] if scope["path"] in self._routes else "other"
        fields = scope["logged"] = {
            "request_id": request_id.decode(),
            "route": route,
            "status": 500,
        }

        def send_with_id(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                fields["status"] = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id),
                    (b"x-content-type-options", b"nosniff"),
                ]
            return send(message)

        self._in_flight += 1
        try:
            return await self._app(scope, receive, send_with_id)
        finally:
            seconds = time.perf_counter() - started
            self._in_flight -= 1
            self._requests(route, fields["status"]).inc()
            self._seconds(route).observe(seconds)
            if "items" in fields:
                self._items(route).inc(fields["items"])
            if "person" in scope:
                fields["person"] = scope["person"].name
            if route not in _PROBES or fields["status"] != 200:
                fields["milliseconds"] = round(seconds * 1000, 2)
                log.info("request", extra={"fields": fields})
