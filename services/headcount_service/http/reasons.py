"""Why a count is zero, in words, with another way to ask where that finds something."""

import numpy as np

from headcount_service.errors import WorkLimitError
from headcount_service.http.models import CountsRequest
from headcount_service.memory import Array
from headcount_service.query import Index, Work
from headcount_service.query.patterns import slots_of
from headcount_service.query.results import Slots
from headcount_service.query.tokenizing import tokenized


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
            reasons[position] += f"; ignoring case, it counts {count:,}"
    if not request.tokenize:
        split = {
            position: again
            for position, slots in zeros.items()
            if (again := tokenized(slots, index.manifest.conventions)) != slots
            and len(again) in index.manifest.orders
        }
        for position, count in _found(index, split, request.ignore_case, work).items():
            reasons[position] += (
                f"; tokenized as “{_written(split[position])}”, it counts {count:,}"
            )
    return list(map(reasons.get, range(len(totals))))


def _cause(index: Index, slots: Slots, unknown: set[str]) -> str:
    orders = index.manifest.orders
    missing = [
        f"“{word}”"
        for words in ([slot] if isinstance(slot, str) else slot for slot in slots)
        if words and all(index.normalised(word) in unknown for word in words)
        for word in words
    ]
    if missing:
        cause = f"the index has no word {' or '.join(dict.fromkeys(missing))}"
        cut_off = min(order.min_count for order in orders.values())
        return f"{cause} (it keeps nothing seen under {cut_off:,} times)" if cut_off > 1 else cause
    if (cut_off := orders[len(slots)].min_count) > 1:
        return f"the index keeps no {len(slots)}-gram seen under {cut_off:,} times"
    return "the index has these words, but never in this sequence"


def _found(index: Index, queries: dict[int, Slots], any_case: bool, work: Work) -> dict[int, int]:
    try:
        counts = index.counts(list(queries.values()), ignore_case=any_case, work=work).counts
    except WorkLimitError:
        return {}  # A hint is not worth refusing the request for.
    return {at: count for at, count in zip(queries, counts.tolist(), strict=True) if count}


def _written(slots: Slots) -> str:
    return " ".join(
        "*" if slot is None else slot if isinstance(slot, str) else "|".join(slot) for slot in slots
    )
