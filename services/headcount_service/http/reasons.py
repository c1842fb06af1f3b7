"""Why a count is zero, in words, with another way to ask where that finds something."""

from collections.abc import Collection

import numpy as np

from headcount_service.errors import WorkLimitError
from headcount_service.http.models import CountsRequest
from headcount_service.memory import Array
from headcount_service.query import Index, Work
from headcount_service.query.patterns import slots_of
from headcount_service.query.results import Slots
from headcount_service.query.tokenizing import tokenized
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Order


def reasons_for_zeros(
    index: Index,
    request: CountsRequest,
    totals: Array,
    unknown: list[str],
    tokens: list[Slots] | None,
    work: Work,
) -> list[str | None]:
    zeros = {
        position: tokens[position] if tokens else slots_of(request.queries[position])
        for position in np.flatnonzero(totals == 0).tolist()
    }
    lacking = set(unknown)
    reasons = {position: _cause(index, slots, lacking) for position, slots in zeros.items()}
    if not request.ignore_case and not index.manifest.lowercase:
        for position, count in _found(index, zeros, True, work).items():
            reasons[position] += f"; ignoring case, it counts {count}"
    if not request.tokenize:
        split = {
            position: again
            for position, slots in zeros.items()
            if (again := tokenized(slots, index.manifest.conventions)) != slots
            and len(again) in index.manifest.orders
        }
        for position, count in _found(index, split, request.ignore_case, work).items():
            reasons[position] += f"; tokenized as “{_written(split[position])}”, it counts {count}"
    return list(map(reasons.get, range(len(totals))))


def _cause(index: Index, slots: Slots, unknown: set[str]) -> str:
    missing = [
        f"“{word}”"
        for words in ([slot] if isinstance(slot, str) else slot for slot in slots)
        if words and all(index.normalised(word) in unknown for word in words)
        for word in words
    ]
    orders, length = index.manifest.orders, len(slots)
    if not missing:
        gap = _gap([orders[length]], f"no {length}-gram")
        return f"the index {gap or 'has these words, but never in this sequence'}"
    cause = f"the index has no word {' or '.join(dict.fromkeys(missing))}"
    gap = _gap(orders.values(), "nothing")
    return f"{cause} (it {gap})" if gap else cause


def _gap(orders: Collection[Order], nothing: str) -> str | None:
    """Why the text may have what all these orders lack, if it may."""
    levels, cut_off = {order.exact for order in orders}, min(order.min_count for order in orders)
    if Exact.ALL in levels:
        return None
    if Exact.NONE in levels or cut_off == 1:
        return "was summed from counts that lack rare n-grams, so the text may still have this"
    return f"keeps {nothing} seen under {cut_off:,} times"


def _found(index: Index, queries: dict[int, Slots], any_case: bool, work: Work) -> dict[int, str]:
    """The counts that are not zero, in words."""
    try:
        found = index.counts(list(queries.values()), ignore_case=any_case, work=work)
    except WorkLimitError:
        return {}  # A hint is not worth refusing the request for.
    return {
        position: f"at least {count:,}" if at_least else f"{count:,}"
        for position, count, at_least in zip(
            queries, found.counts.tolist(), found.at_least, strict=True
        )
        if count
    }


def _written(slots: Slots) -> str:
    return " ".join(
        "*" if slot is None else slot if isinstance(slot, str) else "|".join(slot) for slot in slots
    )
