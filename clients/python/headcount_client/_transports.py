"""Transports for httpx that speak plain HTTP straight to one server, as `headcount serve` does.

httpx's own, which serve for TLS and proxies, take longer than the server takes for a query.
"""

import asyncio
import io
import socket
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Generic, TypeVar, cast

import httptools
import httpx

# As in httpx's own. A firewall may forget a connection that is idle for long.
SECONDS_IDLE, MOST_IDLE = 5, 20
MOST_AT_ONCE = 100
"""For tasks. Each thread may have a connection."""
_READ_BYTES = 1 << 18
_HEEDED = b"content-encoding", b"content-type", b"location", b"retry-after"


class _Reply:
    """A response as it comes. The parser calls the `on_` methods."""

    def __init__(self) -> None:
        self._status = 0
        self._headers: dict[bytes, bytes] = {}
        self._body = io.BytesIO()
        self.on_body = self._body.write
        self.is_whole = self.keeps_alive = False
        self._parser = httptools.HttpResponseParser(self)

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) < 200:
            self._headers.clear()  # The final reply is still to come.
        else:
            self._status, self.keeps_alive = status, self._parser.should_keep_alive()

    def on_message_complete(self) -> None:
        self.is_whole = self._status > 0

    def feed(self, data: bytes | memoryview) -> None:
        """No data means that the server has hung up, which ends a reply that gave no length."""
        if not data:
            if not self._status or self._headers.keys() & {b"content-length", b"transfer-encoding"}:
                raise ConnectionResetError("it hung up before its reply was whole")
            self.is_whole = True
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserCallbackError as error:  # It hides a KeyboardInterrupt.
            raise error.__context__ or error from None
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            raise httpx.RemoteProtocolError(f"its reply is not HTTP: {error}") from None

    def response(self) -> httpx.Response:
        del self._parser  # The two are a cycle, which would keep the body in memory.
        content = self._body.getvalue()
        headers = [(name, self._headers[name]) for name in _HEEDED if name in self._headers]
        response = httpx.Response(self._status, headers=headers, stream=httpx.ByteStream(content))
        if b"content-encoding" not in self._headers:
            response._content = content  # What `read` would find, through three generators.
        return response


class _Socket:
    def __init__(self, url: httpx.URL, waits: dict[str, Any]) -> None:
        try:
            self._socket = socket.create_connection(_address(url), waits["connect"])
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._socket.settimeout(waits["read"])
        self._buffer = memoryview(bytearray(_READ_BYTES))

    def exchange(self, message: bytes) -> _Reply:
        reply = _Reply()
        with suppress(ConnectionError):  # A server may refuse a body unread, and say why.
            self._socket.sendall(message)
        while not reply.is_whole:
            reply.feed(self._buffer[: self._socket.recv_into(self._buffer)])
        return reply

    def close(self) -> None:
        self._socket.close()


class _AsyncSocket(asyncio.Protocol):
    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._received: asyncio.Queue[bytes] = asyncio.Queue()

    @classmethod
    async def open(cls, url: httpx.URL, waits: dict[str, Any]) -> "_AsyncSocket":
        """Each of the host's addresses gets the whole wait, as in `socket.create_connection`."""
        loop, opened = asyncio.get_running_loop(), cls(waits["read"])
        host, port = _address(url)

        async def connect(address: str) -> _AsyncSocket:
            async with asyncio.timeout(waits["connect"]):
                await loop.create_connection(lambda: opened, address, port)
            return opened

        try:
            *others, last = await _ip_addresses(host)
            for other in others:
                with suppress(OSError):
                    return await connect(other)
            return await connect(last)
        except OSError as error:
            raise httpx.ConnectError(str(error) or "timed out") from error

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received.put_nowait(data)

    def connection_lost(self, error: Exception | None) -> None:
        self._received.put_nowait(b"")

    async def exchange(self, message: bytes) -> _Reply:
        reply = _Reply()
        if not self._transport.is_closing():
            self._transport.write(message)
        while not reply.is_whole:
            async with asyncio.timeout(self._seconds):
                reply.feed(await self._received.get())
        return reply

    def close(self) -> None:
        self._transport.abort()


Connection = TypeVar("Connection", _Socket, _AsyncSocket)


class _Idle(Generic[Connection]):
    """Connections between their requests. Threads may share them without a lock."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Connection, float]] = []

    def take(self) -> Connection | None:
        while True:
            try:
                connection, expiry = self._waiting.pop()
            except IndexError:
                return None
            if time.monotonic() < expiry:
                return connection
            connection.close()

    def give(self, connection: Connection, reply: _Reply | None) -> None:
        if reply and reply.keeps_alive and len(self._waiting) < MOST_IDLE:
            self._waiting.append((connection, time.monotonic() + SECONDS_IDLE))
        else:
            connection.close()

    def close(self) -> None:
        while connection := self.take():
            connection.close()


class Transport(httpx.BaseTransport):
    def __init__(self) -> None:
        self._idle = _Idle[_Socket]()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        message, connection = _message(request), self._idle.take()
        try:
            if connection:
                # The server may have closed it meanwhile, in silence or with a 408.
                with suppress(ConnectionError):
                    if (response := self._exchange(connection, message)).status_code != 408:
                        return response
            return self._exchange(_Socket(request.url, request.extensions["timeout"]), message)
        except OSError as error:
            raise _failure(error) from error

    def _exchange(self, connection: _Socket, message: bytes) -> httpx.Response:
        reply = None
        try:
            reply = connection.exchange(message)
        finally:
            self._idle.give(connection, reply)
        return reply.response()

    def close(self) -> None:
        self._idle.close()


class AsyncTransport(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._idle = _Idle[_AsyncSocket]()
        self._room = asyncio.Semaphore(MOST_AT_ONCE)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        async with self._room:
            message, connection = _message(request), self._idle.take()
            try:
                if connection:
                    with suppress(ConnectionError):
                        response = await self._exchange(connection, message)
                        if response.status_code != 408:
                            return response
                connection = await _AsyncSocket.open(request.url, request.extensions["timeout"])
                return await self._exchange(connection, message)
            except OSError as error:
                raise _failure(error) from error

    async def _exchange(self, connection: _AsyncSocket, message: bytes) -> httpx.Response:
        reply = None
        try:
            reply = await connection.exchange(message)
        finally:
            self._idle.give(connection, reply)
        return reply.response()

    async def aclose(self) -> None:
        self._idle.close()
        await asyncio.sleep(0)  # A socket closes on the loop's next turn.


def _address(url: httpx.URL) -> tuple[Any, int]:
    return url.raw_host, url.port or 80


async def _ip_addresses(host: bytes) -> list[str]:
    """Only a name is looked up, since that waits for one of the loop's few threads."""
    with suppress(ValueError):
        return [str(ip_address(host.decode()))]
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def _message(request: httpx.Request) -> bytes:
    """In one piece, so that the server is woken once."""
    start = b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path)
    headers = map(b": ".join, request.headers.raw)
    return b"\r\n".join([start, *headers, b"", *cast(httpx.ByteStream, request.stream)])


def _failure(error: OSError) -> httpx.TransportError:
    if isinstance(error, TimeoutError):
        return httpx.ReadTimeout("timed out")
    return httpx.ReadError(str(error))
