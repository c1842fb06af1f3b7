"""A call is written once, as steps. `Client` waits for them, and `AsyncClient` awaits them."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, overload

from headcount_client._exchange import Result, Steps

if TYPE_CHECKING:
    from headcount_client._client import AsyncClient, Client

Given = ParamSpec("Given")


class call(Generic[Given, Result]):
    def __init__(self, steps: Callable[Concatenate[Any, Given], Steps[Result]]) -> None:
        @wraps(steps)
        def waiting(client: "Client", /, *given: Given.args, **named: Given.kwargs) -> Result:
            return client._run(steps(client, *given, **named))

        @wraps(steps)
        async def awaiting(client: Any, /, *given: Given.args, **named: Given.kwargs) -> Any:
            return await client._run(steps(client, *given, **named))

        self._waiting, self._awaiting = waiting, awaiting

    @overload
    def __get__(self, client: "Client", kind: Any) -> Callable[Given, Result]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", kind: Any
    ) -> Callable[Given, Coroutine[Any, Any, Result]]: ...
    def __get__(self, client: object, kind: Any) -> Any:
        method: Any = self._awaiting if kind._IS_ASYNC else self._waiting
        return method.__get__(client, kind)
