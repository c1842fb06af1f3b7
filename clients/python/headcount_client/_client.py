"""The two clients. They differ only in how they wait for the steps of `Calls`."""

import asyncio
import os
import ssl
import time
from collections.abc import AsyncGenerator, Callable
from typing import Generic, Self, TypeVar

import httpx

from headcount_client._calls import Calls
from headcount_client._channel import Channel
from headcount_client._errors import ClientError
from headcount_client._exchange import Outcome, Result, Server, Steps
from headcount_client._transports import AsyncTransport, Transport

# httpx's clients add cookies, redirects and hooks, which double the time of a small call.
Http = TypeVar("Http", httpx.BaseTransport, httpx.AsyncBaseTransport)


class _Connection(Calls, Generic[Http]):
    """Each process, and each event loop, has connections of its own.

    A fork leaves alone those that it inherits: the parent is using them, and may hold their lock.
    """

    _plain_type: type[Http]
    _http_type: Callable[..., Http]

    def __init__(
        self,
        url: str | None = None,
        *,
        index: str | None = None,
        fingerprint: str | None = None,
        token: str | None = None,
        timeout: float = 300,
        retries: int = 8,
    ) -> None:
        """The defaults are HEADCOUNT_URL, HEADCOUNT_INDEX and HEADCOUNT_TOKEN.

        `timeout` bounds, in seconds, both the wait for one reply and the pauses between its tries.
        """
        self.__setstate__(Channel(Server(url, token, timeout, retries), index, fingerprint))

    def __getstate__(self) -> Channel:
        """A client sent to another process keeps its fingerprint, and opens its own connections."""
        return self._channel

    def __setstate__(self, channel: Channel) -> None:
        self._channel = channel
        self._transports: dict[object, Http] = {}
        self._new_transport()  # A proxy that can't be used is an error at once.

    def _new_transport(self) -> Http:
        server = self._channel.server
        secure, proxy = server.url.scheme == "https", server.proxy
        if not secure and not proxy:
            return self._plain_type()
        # Loading certificates is slow, and plain HTTP needs none.
        verify = httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            return self._http_type(proxy=proxy, trust_env=False, verify=verify)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            remedy = (
                "it needs `pip install 'httpx[socks]'`"
                if isinstance(error, ImportError)
                else "expected a URL that starts with http://, https:// or socks5://"
            )
            raise ClientError(
                f"the proxy in {server.url.scheme.upper()}_PROXY or ALL_PROXY can't be used: "
                f"{remedy}; or connect directly, with NO_PROXY={server.url.host}"
            ) from None


class Client(_Connection[httpx.BaseTransport]):
    """Keeps to the fingerprint that it first meets. Threads and forks may share one."""

    _IS_ASYNC = False
    _plain_type, _http_type = Transport, httpx.HTTPTransport

    def close(self) -> None:
        if transport := self._transports.get(os.getpid()):
            transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, steps: Steps[Result]) -> Result:
        outcome: Outcome = None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                result: Result = end.value
                return result
            if isinstance(step, httpx.Request):
                outcome = self._send(step)
            else:
                time.sleep(step)

    def _send(self, request: httpx.Request) -> Outcome:
        if (process := os.getpid()) not in self._transports:
            self._transports.setdefault(process, self._new_transport())
        try:
            response = self._transports[process].handle_request(request)
            response.read()
        except httpx.RequestError as error:
            return error
        return response


class AsyncClient(_Connection[httpx.AsyncBaseTransport]):
    """`Client` for asyncio, with the same calls."""

    _IS_ASYNC = True
    _plain_type, _http_type = AsyncTransport, httpx.AsyncHTTPTransport

    def __setstate__(self, channel: Channel) -> None:
        super().__setstate__(channel)
        self._lifetimes: dict[object, AsyncGenerator[None, None]] = {}

    async def aclose(self) -> None:
        if lifetime := self._lifetimes.get(_this_loop()):
            await lifetime.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def _run(self, steps: Steps[Result]) -> Result:
        outcome: Outcome = None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                result: Result = end.value
                return result
            if isinstance(step, httpx.Request):
                outcome = await self._send(step)
            else:
                await asyncio.sleep(step)

    async def _send(self, request: httpx.Request) -> Outcome:
        if (loop := _this_loop()) not in self._transports:
            self._lifetimes[loop] = self._lifetime(loop)
            await anext(self._lifetimes[loop])
        try:
            response = await self._transports[loop].handle_async_request(request)
            await response.aread()
        except httpx.RequestError as error:
            return error
        return response

    async def _lifetime(self, loop: object) -> AsyncGenerator[None, None]:
        """`asyncio.run` closes a generator before it ends, and so this loop's connections."""
        self._transports[loop] = self._new_transport()
        try:
            yield
        finally:
            del self._lifetimes[loop]
            await self._transports.pop(loop).aclose()


def _this_loop() -> object:
    return os.getpid(), asyncio.get_running_loop()
