"""Which answers are only lower bounds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.patterns.patterns import Patterns
from headcount_service.store.exactness import Exact
from headcount_service.store.tables import MAX_ORDER


class Bounds(NamedTuple):
    """For each query, whether the true figure may be higher."""

    total: Array
    """Its count, and its number of distinct fillers."""
    fillers: Array
    """Its fillers' counts."""


def lower_bounds(
    patterns: Patterns,
    totals: Array,
    exact: Mapping[int, Exact],
    *,
    ignore_case: bool = False,
    variants: bool = False,
) -> Bounds:
    """With `variants`, those stand for the fillers."""
    if {*exact.values()} <= {Exact.ALL}:
        return Bounds(np.zeros(len(totals), np.bool_), np.zeros(len(totals), np.bool_))
    lengths, shown = np.diff(patterns.shapes), patterns.shown

    def has_order(level: Exact) -> Array:
        by_length = [exact.get(order) is level for order in range(MAX_ORDER + 2)]
        return patterns.any_by_query(np.take(by_length, lengths, mode="clip"))

    def has_slot(chosen: Array) -> Array:
        return patterns.any_by_query(patterns.by_shape(chosen))

    sums = has_slot((np.diff(patterns.slots) > 1) & ~patterns.terms) | ignore_case
    # Two shapes whose fillers have as many words can give the same one.
    sums[patterns.repeating(patterns.by_shape(shown))] = True
    if variants:
        sums |= has_slot(patterns.wildcards)
    pruned = has_order(Exact.FOUND)
    fillers = has_order(Exact.NONE) | pruned & sums
    return Bounds(fillers | pruned & (has_slot(shown) | (totals == 0)), fillers)
