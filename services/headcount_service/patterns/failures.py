"""The queries of a batch that can't be answered."""

import numpy as np

from headcount_service.errors import QueryError
from headcount_service.native.memory import Array


class PatternError(QueryError):
    """A fault of one pattern, which need not cost the rest of its batch."""


class Failures(dict[int, QueryError]):
    """By position. Unless they are to be reported, the first is raised."""

    def __init__(self, *, report: bool = False) -> None:
        super().__init__()
        self.report = report

    def add(self, position: int, cause: str) -> None:
        """A query keeps its first cause."""
        if not self.report:
            raise QueryError(position, cause) from None
        if position not in self:
            self[position] = QueryError(position, cause)

    def add_each(self, is_failing: Array, cause: str) -> list[int]:
        """Returns their positions."""
        positions: list[int] = np.flatnonzero(is_failing).tolist()
        for position in positions:
            self.add(position, cause)
        return positions


UNREPORTED = Failures()
"""It stays empty."""
