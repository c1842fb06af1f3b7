"""What can go wrong with a build, an index or a query."""

from headcount_common.errors import HeadcountError


class NothingToResumeError(HeadcountError):
    """The build can't succeed as it stands, so its scratch files are of no use."""


class DamagedScratchError(NothingToResumeError):
    def __str__(self) -> str:
        return f"scratch files were damaged ({self.args[0]}); the same command now starts afresh"


class UnusableIndexError(HeadcountError):
    """The folder is no index, or is unfinished, cut short, or of another format version."""


class DamagedIndexError(UnusableIndexError):
    """Stored bytes differ from their checksum."""


class ChangedIndexError(UnusableIndexError):
    """Its data file was written to while it was being read."""


class QueryError(HeadcountError):
    """A query that can't be answered. `position` counts from 0, and is None for a whole batch."""

    def __init__(self, position: int | None, cause: str) -> None:
        super().__init__(cause if position is None else f"query {position}: {cause}")
        self.position = position
        self.cause = cause


class WorkLimitError(QueryError):
    """The batch used up its work or its reply size at this query, or was cancelled."""
