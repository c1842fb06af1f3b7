"""What every parser has: a model, and the client of its counts."""

from typing import Generic, Self, TypeVar

from headcount_client import Client
from headcount_parser.models import Model

AnyModel = TypeVar("AnyModel", bound=Model)


class BaseParser(Generic[AnyModel]):
    """A context manager. Leaving it closes the client only if that was opened for this parser."""

    def __init__(
        self,
        model: AnyModel,
        client: Client | None = None,
        *,
        other_counts: bool = False,
        owns_client: bool = False,
    ) -> None:
        if other_counts and client:
            model = model.tied_to(client)
        if model.web:
            model.web.check(client)
        self.model, self.client, self._owns_client = model, client, owns_client

    def close(self) -> None:
        if self.client and self._owns_client:
            self.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
