"""Which answers are only lower bounds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.query.patterns import Patterns
from headcount_service.store.exactness import Exact
from headcount_service.store.tables import MAX_ORDER


class Bounds(NamedTuple):
    """For each query, whether the true figure may be higher."""

    total: Array
    """Its count, and its number of distinct fillers."""
    fillers: Array
    """Its fillers' counts."""


def lower_bounds(
    patterns: Patterns, totals: Array, exact: Mapping[int, Exact], *, ignore_case: bool = False
) -> Bounds:
    if all(level is Exact.ALL for level in exact.values()):
        return Bounds(*np.zeros((2, len(totals)), np.bool_))
    lengths, words = np.diff(patterns.queries), np.diff(patterns.slots)

    def has_order(level: Exact) -> Array:
        return np.take([exact.get(order) is level for order in range(MAX_ORDER + 1)], lengths)

    def has_slot(chosen: Array) -> Array:
        return np.diff(np.concatenate([[0], np.cumsum(chosen)])[patterns.queries]) > 0

    pruned = has_order(Exact.FOUND)
    fillers = has_order(Exact.NONE) | pruned & (has_slot(words > 1) | ignore_case)
    return Bounds(fillers | pruned & (has_slot(words == 0) | (totals == 0)), fillers)
