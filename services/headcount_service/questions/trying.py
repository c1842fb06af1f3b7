"""Other ways to ask, tried so that they can be offered."""

from collections.abc import Mapping
from dataclasses import dataclass

from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.patterns.notation import Query
from headcount_service.questions.index import Index
from headcount_service.work import Work

Remedy = dict[str, object]
"""The fields of a request that finds something."""


@dataclass(frozen=True)
class Trying:
    """Asks other queries, with the options of the request."""

    index: Index
    part: Subcorpus
    any_case: bool
    tokenize: bool | None
    work: Work

    def counts(self, queries: Mapping[int, Query]) -> dict[int, str]:
        """Those that are not zero, in words."""
        asked = list(queries.values())
        counts, bounds = self.index.count(self.part, asked, self.tokenize, self.any_case, self.work)
        rows = zip(queries, counts.tolist(), bounds, strict=True)
        return {
            position: f"at least {count:,}" if at_least else f"{count:,}"
            for position, count, at_least in rows
            if count
        }

    def count(self, query: Query) -> str | None:
        try:
            return self.counts({0: query}).get(0)
        except WorkLimitError:
            raise
        except QueryError:
            return None  # The index does not hold its length.

    def finds(self, query: Query) -> bool:
        return self.count(query) is not None

    def remedy(self, query: Query) -> Remedy:
        return {"query": query, "ignore_case": True} if self.any_case else {"query": query}
