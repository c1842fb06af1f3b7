"""The queries of a batch that can't be answered."""

from headcount_service.errors import QueryError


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
