"""What every parser has: the client of its counts."""

from typing import Self

from headcount_client import Client


class UsesCounts:
    """A context manager. Leaving it closes the client only if that was opened for this parser."""

    def __init__(self, client: Client | None, *, owns_client: bool) -> None:
        self.client, self._owns_client = client, owns_client

    def close(self) -> None:
        if self.client and self._owns_client:
            self.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
