"""The two clients. They differ only in how they wait for the steps of `Calls`."""

import asyncio
import ssl
import time
from collections.abc import Callable, Coroutine
from functools import update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import httpx

from headcount_client._calls import Calls
from headcount_client._errors import ClientError
from headcount_client._exchange import Outcome, Result, Server, Steps

# httpx's clients add cookies, redirects and hooks, which double the time of a small call.
Http = TypeVar("Http", httpx.HTTPTransport, httpx.AsyncHTTPTransport)
Given = ParamSpec("Given")


class _Connection(Generic[Http]):
    _http_type: type[Http]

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
        self.__setstate__(Calls(Server(url, token, timeout, retries), index, fingerprint))

    def __getstate__(self) -> Calls:
        """A client sent to another process keeps its fingerprint, and opens its own connections."""
        return self._calls

    def __setstate__(self, calls: Calls) -> None:
        self._calls, server = calls, calls.server
        # Loading certificates is slow, and plain HTTP needs none.
        secure = server.url.scheme == "https"
        verify = httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            self._http: Http = self._http_type(proxy=server.proxy, trust_env=False, verify=verify)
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


def _waiting(
    call: Callable[Concatenate[Calls, Given], Steps[Result]],
) -> Callable[Concatenate["Client", Given], Result]:
    def method(self: "Client", /, *given: Given.args, **named: Given.kwargs) -> Result:
        return self._run(call(self._calls, *given, **named))

    update_wrapper(method, call)
    return method


def _awaiting(
    call: Callable[Concatenate[Calls, Given], Steps[Result]],
) -> Callable[Concatenate["AsyncClient", Given], Coroutine[Any, Any, Result]]:
    async def method(self: "AsyncClient", /, *given: Given.args, **named: Given.kwargs) -> Result:
        return await self._run(call(self._calls, *given, **named))

    update_wrapper(method, call)
    return method


class Client(_Connection[httpx.HTTPTransport]):
    """Keeps to the fingerprint that it first meets. Threads may share one."""

    _http_type = httpx.HTTPTransport

    info = _waiting(Calls.info)
    indexes = _waiting(Calls.indexes)
    counts = _waiting(Calls.counts)
    counts_with_bounds = _waiting(Calls.counts_with_bounds)
    rates = _waiting(Calls.rates)
    explain = _waiting(Calls.explain)
    top = _waiting(Calls.top)
    variants = _waiting(Calls.variants)
    collocates = _waiting(Calls.collocates)
    examples = _waiting(Calls.examples)
    overlap = _waiting(Calls.overlap)
    compare = _waiting(Calls.compare)
    keywords = _waiting(Calls.keywords)
    pairs = _waiting(Calls.pairs)

    def close(self) -> None:
        self._http.close()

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
                try:
                    outcome = self._http.handle_request(step)
                    outcome.read()
                except httpx.RequestError as error:
                    outcome = error
            else:
                time.sleep(step)


class AsyncClient(_Connection[httpx.AsyncHTTPTransport]):
    """`Client` for asyncio, with the same calls."""

    _http_type = httpx.AsyncHTTPTransport

    info = _awaiting(Calls.info)
    indexes = _awaiting(Calls.indexes)
    counts = _awaiting(Calls.counts)
    counts_with_bounds = _awaiting(Calls.counts_with_bounds)
    rates = _awaiting(Calls.rates)
    explain = _awaiting(Calls.explain)
    top = _awaiting(Calls.top)
    variants = _awaiting(Calls.variants)
    collocates = _awaiting(Calls.collocates)
    examples = _awaiting(Calls.examples)
    overlap = _awaiting(Calls.overlap)
    compare = _awaiting(Calls.compare)
    keywords = _awaiting(Calls.keywords)
    pairs = _awaiting(Calls.pairs)

    async def aclose(self) -> None:
        await self._http.aclose()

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
                try:
                    outcome = await self._http.handle_async_request(step)
                    await outcome.aread()
                except httpx.RequestError as error:
                    outcome = error
            else:
                await asyncio.sleep(step)
