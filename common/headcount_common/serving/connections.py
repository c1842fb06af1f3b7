"""A client's connection, with the limits on headers that uvicorn lacks."""

import asyncio
from http import HTTPStatus
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Settings


class _HeadWithBody:
    """The transport of one answer. uvicorn writes its head apart, which wakes the client twice."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._held: list[bytes] | None = None

    def write(self, data: bytes) -> None:
        if self._held is None and data.startswith(b"HTTP/1.1 200"):
            self._held = [data]
        elif self._held:
            self._transport.writelines([self._held.pop(), data])
        else:
            self._transport.write(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Connection(HttpToolsProtocol):
    def __init__(self, settings: Settings, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._settings = settings
        self._deadline: asyncio.TimerHandle | None = None
        self._is_in_body = False
        # What may yet come that is not body: headers, or the trailers of a chunked body.
        self._room = settings.max_header_bytes

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_deadline()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_deadline()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        rest: Any = memoryview(data)
        while rest and not self.transport.is_closing():
            if self._room <= 0:
                return self._refuse()
            size = len(rest) if self._is_in_body else min(len(rest), self._room)
            self._room -= size
            super().data_received(rest[:size])
            rest = rest[size:]
        if self.cycle is None or self.cycle.response_complete:
            self._start_deadline()
        return None

    def on_headers_complete(self) -> None:
        self._is_in_body, self._room = True, self._settings.max_header_bytes
        self._end_deadline()
        # httptools can't parse an address of over 65,535 bytes, so it is spared the query.
        self.url, _, query = self.url.partition(b"#")[0].partition(b"?")
        super().on_headers_complete()
        self.scope["query_string"] = query
        if self.scope["method"] == "POST":
            self.cycle.transport = cast(asyncio.Transport, _HeadWithBody(self.transport))

    def on_body(self, body: bytes) -> None:
        self._room = self._settings.max_header_bytes
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._is_in_body, self._room = False, self._settings.max_header_bytes
        self.scope["has_come"] = True  # type: ignore[typeddict-unknown-key]
        super().on_message_complete()

    def _start_deadline(self) -> None:
        if self._deadline is None:
            self._deadline = self.loop.call_later(
                self._settings.stall_seconds, self.transport.abort
            )

    def _end_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None

    def _refuse(self) -> None:
        most = self._settings.max_header_bytes
        cause = f"the address and headers have over {most:,} bytes (max_header_bytes)"
        response = Problem("headers_too_large", cause).response()
        status = HTTPStatus(response.status_code)
        lines = [f"HTTP/1.1 {status.value} {status.phrase}".encode(), b"connection: close"]
        lines += map(b": ".join, response.raw_headers)
        self.transport.write(b"\r\n".join([*lines, b"", response.body]))
        self.transport.close()
