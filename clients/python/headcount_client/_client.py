"""The two clients. They differ only in how they wait."""

import asyncio
import ssl
import time
from collections.abc import Iterable, Sequence
from typing import Generic, Self, TypeVar

import httpx
import numpy as np
from numpy.typing import NDArray

from headcount_client._calls import Calls, Progress, Words
from headcount_client._errors import ClientError
from headcount_client._exchange import Outcome, Result, Server, Steps
from headcount_client._results import Counts, Explanations, IndexInfo, Pairs, Query, Tops

# httpx's clients add cookies, redirects and hooks, which double the time of a small call.
Http = TypeVar("Http", httpx.HTTPTransport, httpx.AsyncHTTPTransport)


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


class Client(_Connection[httpx.HTTPTransport]):
    """Keeps to the fingerprint that it first meets. Threads may share one."""

    _http_type = httpx.HTTPTransport

    def info(self) -> IndexInfo:
        """The index that this client keeps to."""
        return self._run(self._calls.info())

    def indexes(self) -> list[IndexInfo]:
        """The current version of every index that the token may use."""
        return self._run(self._calls.indexes())

    def counts(
        self,
        queries: Iterable[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> NDArray[np.int64]:
        """Each query's count."""
        return self._run(
            self._calls.counts(queries, progress, ignore_case=ignore_case, tokenize=tokenize)
        )

    def counts_with_bounds(
        self,
        queries: Iterable[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> Counts:
        """Each query's count, and whether it is only a lower bound."""
        return self._run(
            self._calls.counts_with_bounds(
                queries, progress, ignore_case=ignore_case, tokenize=tokenize
            )
        )

    def explain(
        self,
        queries: Iterable[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> Explanations:
        """Each query's count, with the reason for a zero."""
        return self._run(
            self._calls.explain(queries, progress, ignore_case=ignore_case, tokenize=tokenize)
        )

    def top(
        self,
        queries: Iterable[Query],
        k: int,
        *,
        among: Iterable[str] | None = None,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> Tops:
        """Each query's k commonest fillers; with `among`, only those made of its words."""
        return self._run(
            self._calls.top(
                queries, progress, k=int(k), among=among, ignore_case=ignore_case, tokenize=tokenize
            )
        )

    def pairs(
        self,
        first: Words,
        second: Words,
        *,
        words: Sequence[str] | None = None,
        max_gap: int = 3,
        k: int = 0,
        among: Iterable[str] | None = None,
        progress: Progress | None = None,
    ) -> Pairs:
        """Each ordered pair's gap counts, and its k commonest words before, between and after.

        `first` and `second` hold words or, with `words`, numbers into it.
        """
        return self._run(
            self._calls.pairs(
                first, second, words, progress, max_gap=int(max_gap), k=int(k), among=among
            )
        )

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

    async def info(self) -> IndexInfo:
        return await self._run(self._calls.info())

    async def indexes(self) -> list[IndexInfo]:
        return await self._run(self._calls.indexes())

    async def counts(
        self,
        queries: Iterable[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> NDArray[np.int64]:
        return await self._run(
            self._calls.counts(queries, progress, ignore_case=ignore_case, tokenize=tokenize)
        )

    async def counts_with_bounds(
        self,
        queries: Iterable[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> Counts:
        return await self._run(
            self._calls.counts_with_bounds(
                queries, progress, ignore_case=ignore_case, tokenize=tokenize
            )
        )

    async def explain(
        self,
        queries: Iterable[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> Explanations:
        return await self._run(
            self._calls.explain(queries, progress, ignore_case=ignore_case, tokenize=tokenize)
        )

    async def top(
        self,
        queries: Iterable[Query],
        k: int,
        *,
        among: Iterable[str] | None = None,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        progress: Progress | None = None,
    ) -> Tops:
        return await self._run(
            self._calls.top(
                queries, progress, k=int(k), among=among, ignore_case=ignore_case, tokenize=tokenize
            )
        )

    async def pairs(
        self,
        first: Words,
        second: Words,
        *,
        words: Sequence[str] | None = None,
        max_gap: int = 3,
        k: int = 0,
        among: Iterable[str] | None = None,
        progress: Progress | None = None,
    ) -> Pairs:
        return await self._run(
            self._calls.pairs(
                first, second, words, progress, max_gap=int(max_gap), k=int(k), among=among
            )
        )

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
