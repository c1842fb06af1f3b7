"""Which of an order's answers are exact, and which are only lower bounds."""

from enum import StrEnum


class Exact(StrEnum):
    ALL = "all"
    """Nothing was dropped, so every answer is exact."""
    FOUND = "found"
    """Rare n-grams were dropped. One that is there has its exact count; sums and zeros may not."""
    NONE = "none"
    """Counts were summed after rare ones had been dropped, so any may be short."""

    def pruned(self) -> "Exact":
        return Exact.FOUND if self is Exact.ALL else self

    def summed(self) -> "Exact":
        """After folding case, or adding other counts: a dropped n-gram is missing from its sum."""
        return self if self is Exact.ALL else Exact.NONE
