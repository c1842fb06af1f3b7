"""What operators see of each request: its id, one line of log, and metrics."""

import logging
import re
import secrets
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)

_REQUEST_ID = re.compile(r"[0-9a-fA-F-]{8,36}")
_SECONDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
_PROBES = ("/healthz", "/readyz")


class Watch:
    """Handlers may add fields to the log line through `scope["logged"]`."""

    def __init__(self, app: ASGIApp, routes: set[str], registry: CollectorRegistry) -> None:
        self._app = app
        self._routes = routes
        self._requests = Counter(
            "headcount_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self._items = Counter(
            "headcount_items", "Queries, pairs or words answered", ["route"], registry=registry
        )
        self._seconds = Histogram(
            "headcount_request_seconds",
            "Time to a reply's last byte",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._in_flight = Gauge("headcount_requests_in_flight", "Open requests", registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        # Any other path is text that a client chose.
        route = scope["path"] if scope["path"] in self._routes else "other"
        fields = scope["logged"] = {"request_id": request_id, "route": route, "status": 500}

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                fields["status"] = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        self._in_flight.inc()
        try:
            return await self._app(scope, receive, send_with_id)
        finally:
            seconds = time.perf_counter() - started
            self._in_flight.dec()
            self._requests.labels(route, fields["status"]).inc()
            self._seconds.labels(route).observe(seconds)
            if "items" in fields:
                self._items.labels(route).inc(fields["items"])
            if "person" in scope:
                fields["person"] = scope["person"].name
            if route not in _PROBES or fields["status"] != 200:
                fields["milliseconds"] = round(seconds * 1000, 2)
                log.info("request", extra={"fields": fields})
