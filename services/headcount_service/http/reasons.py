"""Why a count is zero, in words, with another way to ask where that finds something."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice

import numpy as np

from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http.models import QueriesRequest
from headcount_service.http.replies import Document
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.query import Index, Work
from headcount_service.query.nearest import nearest_word
from headcount_service.query.notation import (
    Query,
    Term,
    as_query,
    choices_of,
    gap_of,
    is_literal,
    lengths_of,
    slots_of,
    written,
    written_choice,
)
from headcount_service.query.results import Slots, Tokenized
from headcount_service.query.syntax import syntax_advice
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Order

_FOR_A_STAR = "qxzq"
_ROWS_A_REASON = 500
_RESPELLED_ZEROS = 100
_SHORTEST_DOUBTED_WORD = 5


def reasons_for_zeros(
    index: Index,
    request: QueriesRequest,
    totals: Array,
    unknown: list[str],
    tokens: Tokenized,
    work: Work,
) -> Document:
    """`reasons`, and `remedies`: the fields of a request that finds something."""
    queries, any_case = request.queries, request.ignore_case
    zeros: dict[int, Slots] = {}
    lacking, reasons, remedies = set(unknown), {}, dict[int, Document]()
    for position in np.flatnonzero(totals == 0).tolist():
        work.charge(_ROWS_A_REASON, position)
        zeros[position] = (tokens and tokens[position]) or slots_of(queries[position])
        reasons[position] = _cause(index, zeros[position], lacking)
    with suppress(QueryError):  # A hint is not worth refusing the request for.
        for position in list(zeros):
            work.charge(_ROWS_A_REASON, position)
            if advice := syntax_advice(queries[position], max(index.asking.lengths)):
                del zeros[position]
                reasons[position] = advice.text
                if found := _found(index, advice.query, any_case, work):
                    reasons[position] += f", which counts {found}"
                remedies[position] = {"query": advice.query}
        for position, hint, remedy in _hints(index, request, zeros, work):
            reasons[position] += f"; {hint}"
            remedies.setdefault(position, remedy)
        for position in islice([at for at in zeros if at not in remedies], _RESPELLED_ZEROS):
            if respelled := _respelled(index, zeros[position], lacking, any_case, work):
                reasons[position] += f"; {respelled[0]}"
                remedies[position] = {"query": respelled[1]}
    positions = range(len(totals))
    return {"reasons": [*map(reasons.get, positions)], "remedies": [*map(remedies.get, positions)]}


def _hints(
    index: Index, request: QueriesRequest, zeros: dict[int, Slots], work: Work
) -> Iterator[tuple[int, str, Document]]:
    """What the options that were not given would find."""
    if not request.ignore_case and not index.manifest.lowercase:
        queries = {position: as_query(slots) for position, slots in zeros.items()}
        for position, count in _counted(index, queries, True, work).items():
            remedy = {"query": request.queries[position], "ignore_case": True}
            yield position, f"ignoring case, it counts {count}", remedy
    if not request.tokenize:
        split = {
            position: as_query(again)
            for position, slots in zeros.items()
            if (again := _tokenized(index, slots, position, work)) != slots
            and index.asking.holds(again)
        }
        for position, count in _counted(index, split, request.ignore_case, work).items():
            pattern = written(slots_of(split[position]))
            yield position, f"tokenized as “{pattern}”, it counts {count}", {"query": pattern}


def _tokenized(index: Index, slots: Slots, position: int, work: Work) -> Slots:
    """Globs too, such as `door-*`, which match nothing where the text was split."""
    tokenizer = index.asking.tokenizer
    words = [
        choices[0].replace(ANY, _FOR_A_STAR)
        if isinstance(slot, Term) and not gap_of(slot) and len(choices := choices_of(slot)) == 1
        else slot
        for slot in slots
    ]
    if not tokenizer.changing((str(word) for word in words if is_literal(word)), work):
        return slots
    split = tokenizer.split(words, position, work)
    return split if words == slots else slots_of(written(split).replace(_FOR_A_STAR, "*"))


def _respelled(
    index: Index, slots: Slots, unknown: set[str], any_case: bool, work: Work
) -> tuple[str, str] | None:
    """A hint and a pattern: with the nearest to unknown words, or to rare ones if that counts."""
    words = {at: str(slot) for at, slot in enumerate(slots) if is_literal(slot)}
    spelled = {at: index.asking.normalised(word) for at, word in words.items()}
    lacking = [at for at in words if spelled[at] in unknown]
    doubted = lacking or [at for at in words if len(words[at]) >= _SHORTEST_DOUBTED_WORD]
    nearest = {at: near for at in doubted if (near := nearest_word(index, spelled[at], work))}
    if not nearest:
        return None
    again = [nearest.get(at, slot) for at, slot in enumerate(slots)]
    if found := _found(index, as_query(again), any_case, work):
        return f"“{written(again)}” counts {found}", written(again)
    hint = f"the nearest is “{'” and “'.join(nearest.values())}”"
    return (hint, written(again)) if lacking else None


def _cause(index: Index, slots: Slots, unknown: set[str]) -> str:
    def shown(word: str) -> str:
        return written_choice(word) if ANY in word else word

    missing = [
        f"“{shown(word)}”"
        for words in map(_words_of, slots)
        if words and all(shown(index.asking.normalised(word)) in unknown for word in words)
        for word in words
    ]
    orders, length = index.orders, lengths_of(slots)[-1]
    if not missing:
        gap = _gap([orders[length]], f"no {length}-gram") if length in orders else None
        return f"the index {gap or 'has these words, but never in this sequence'}"
    cause = f"the index has no word {' or '.join(dict.fromkeys(missing))}"
    gap = _gap(orders.values(), "nothing")
    return f"{cause} (it {gap})" if gap else cause


def _words_of(slot: str | list[str] | None) -> list[str]:
    if isinstance(slot, Term):
        return [] if gap_of(slot) else choices_of(slot)
    return [slot] if isinstance(slot, str) else slot or []


def _gap(orders: Collection[Order], nothing: str) -> str | None:
    """Why the text may have what all these orders lack, if it may."""
    levels, cut_off = {order.exact for order in orders}, min(order.min_count for order in orders)
    if Exact.ALL in levels:
        return None
    if Exact.NONE in levels or cut_off == 1:
        return "was summed from counts that lack rare n-grams, so the text may still have this"
    return f"keeps {nothing} seen under {cut_off:,} times"


def _found(index: Index, query: Query, any_case: bool, work: Work) -> str | None:
    try:
        return _counted(index, {0: query}, any_case, work).get(0)
    except WorkLimitError:
        raise
    except QueryError:
        return None  # The index does not hold its length.


def _counted(
    index: Index, queries: Mapping[int, Query], any_case: bool, work: Work
) -> dict[int, str]:
    """The counts that are not zero, in words."""
    found = index.counts(list(queries.values()), ignore_case=any_case, work=work)
    return {
        position: f"at least {count:,}" if at_least else f"{count:,}"
        for position, count, at_least in zip(
            queries, found.counts.tolist(), found.at_least, strict=True
        )
        if count
    }
