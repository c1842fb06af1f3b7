"""What can go wrong with an index or a query."""

from headcount_text.errors import HeadcountError


class UnusableIndexError(HeadcountError):
    """The folder is no index, or is unfinished, cut short, or of another format version."""


class DamagedIndexError(UnusableIndexError):
    """Stored bytes differ from their checksum."""


class QueryError(HeadcountError):
    """A query that can't be answered. `position` counts from 0, and is None for a whole batch."""

    def __init__(self, position: int | None, cause: str) -> None:
        super().__init__(cause if position is None else f"query {position}: {cause}")
        self.position = position
        self.cause = cause


class WorkLimitError(QueryError):
    """The batch used up its work or its reply size at this query, or was cancelled."""
