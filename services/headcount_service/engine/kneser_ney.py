"""Interpolated modified Kneser-Ney, as Heafield and others (2013) describe KenLM's.

    p(w | h) = (weight(h w) - discount) / total(h) + backoff(h) * p(w | h without its first token)

At the highest order the weights are counts, which lie in rotation 0. At a lower one, the weight of
`the mill` is the number of rows that start with it in the rotation `the mill | old` of the next
order. The rows that start with the context then give its total and its backoff too.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, inline_kernel, kernel
from headcount_service.engine.parts import run_in_parts
from headcount_service.native.memory import Array, load_float32, prefetch
from headcount_service.store.cursor import END, advance, compare
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader, at
from headcount_service.store.searches import GROUP, SEARCH, Search, go_to_range, locate_exactly
from headcount_service.store.smoothing import (
    BACKOFF,
    FALLBACK_DISCOUNTS,
    HIGHEST,
    LEVELS,
    LOWER,
    SMOOTHING,
    TOTAL,
    WEIGHT,
    figures_of,
    hash_ids,
    home_of,
)
from headcount_service.store.tables import MAX_ORDER, rotation_table
from headcount_service.work import Work, spend

_AHEAD = 16


class Order(NamedTuple):
    """One order of a model, as kernels take it."""

    length: int
    level: int
    discounts: Array
    shards: Array
    sentence_start: int


class Terms(NamedTuple):
    """For each n-gram. One whose context never occurs has no total."""

    weights: Array
    totals: Array
    backoffs: Array


class KneserNey:
    NAME = "kneser-ney"

    def __init__(self, store: Store, order: int, sentence_start: int, has_unknown: bool) -> None:
        self._store, self.order = store, order
        first, *shards = store.places(SMOOTHING)
        discounts = store.read(first, np.int64).view(np.float64).reshape(-1, len(LEVELS), 4)
        offsets = np.array([offset for offset, _ in shards])
        levels = dict.fromkeys(range(1, order), LOWER) | {order: HIGHEST}
        self._orders = [
            Order(length, level, discounts[length - 1, level], offsets, sentence_start)
            for length, level in levels.items()
        ]
        # No sentence's start is ever predicted, and an unknown word may be.
        self._uniform = 1 / (store.manifest.words - has_unknown)

    @property
    def fallback_orders(self) -> list[int]:
        """Those with too few n-grams for discounts of their own."""
        return [one.length for one in self._orders if tuple(one.discounts) == FALLBACK_DISCOUNTS]

    def score(self, ids: Array, reach: Array, work: Work) -> tuple[Array, Array]:
        chances = np.where(reach > 0, self._uniform, 1.0)
        lengths = np.where(reach > 0, 0, self.order)
        places = np.flatnonzero(reach)
        for order in self._orders:
            if order.length > 1:
                places = _going_on(places, reach, lengths, order.length)
            may_occur = lengths[places] == order.length - 1
            terms = self.terms(order.length, ids, places, may_occur, work)
            places = _interpolate(order, terms, places, chances, lengths)
        return np.log10(chances), lengths

    def terms(self, length: int, ids: Array, places: Array, may_occur: Array, work: Work) -> Terms:
        """Of the n-grams of this length that end at these places. Only some `may_occur`."""
        order, terms = self._orders[length - 1], Terms(*np.zeros((3, len(places))))
        run_in_parts(
            self._store,
            lambda reader, *part: find_terms(reader, order, ids, places, may_occur, terms, *part),
            len(places),
            work,
        )
        return terms


def warm_kneser_ney(reader: Reader, meter: Array) -> None:
    row, figures = np.zeros(0, np.int64), np.zeros(0)
    order, terms = Order(1, HIGHEST, figures, row, 0), Terms(figures, figures, figures)
    find_terms(reader, order, row, row, row > 0, terms, 0, 0, meter)
    _interpolate(order, terms, _going_on(row, row, row, 0), figures, row)


@kernel
def _going_on(places: Array, reach: Array, lengths: Array, length: int) -> Array:
    """Those whose context of one token fewer may occur."""
    kept = 0
    for place in places:
        places[kept] = place
        kept += (reach[place] >= length) & (lengths[place - 1] >= length - 1)
    return places[:kept]


@kernel
def _interpolate(
    order: Order, terms: Terms, places: Array, chances: Array, lengths: Array
) -> Array:
    """Returns the places whose context occurs."""
    kept = 0
    for row, place in enumerate(places):
        weight, total = terms.weights[row], terms.totals[row]
        if total:
            share = (weight - order.discounts[int(min(weight, 3))]) / total
            chances[place] = share + terms.backoffs[row] * chances[place]
            lengths[place] = order.length if weight else lengths[place]
            places[kept], kept = place, kept + 1
    return places[:kept]


@kernel
def find_terms(
    reader: Reader,
    order: Order,
    ids: Array,
    places: Array,
    may_occur: Array,
    terms: Terms,
    first: int,
    last: int,
    meter: Array,
) -> int:
    group, homes, size = np.zeros(GROUP, SEARCH), np.empty((2 * _AHEAD, 2, 2), np.int64), 0
    for row in range(first - _AHEAD, last):
        if row + _AHEAD < last:
            _find_homes(
                reader, order, ids, places[row + _AHEAD], homes[(row + _AHEAD) % len(homes)]
            )
        if row < first:
            continue
        _take_stored(reader, order, homes[row % len(homes)], terms, row)
        if not terms.totals[row] or (may_occur[row] and not terms.weights[row]):
            size += _aim(group[size], order, ids, places[row], terms.totals[row] > 0, row)
        if size == GROUP or row + 1 == last:
            if not spend(meter, 0):  # It was cancelled.
                return first
            locate_exactly(reader, group, size)
            for search in group[:size]:
                _read_range(reader, order, search, ids[places[search.owner]], terms)
            size = 0
    return -1


@borrowing_kernel
def _find_homes(reader: Reader, order: Order, ids: Array, place: int, homes: Array) -> None:
    """The hash and the home of the context, and then of the n-gram."""
    for with_word in range(2):
        key = hash_ids(ids, place + 1 - order.length, place + with_word)
        homes[with_word, 0], homes[with_word, 1] = key, home_of(reader, order.shards, key)
        prefetch(at(reader, homes[with_word, 1]))


@borrowing_kernel
def _take_stored(reader: Reader, order: Order, homes: Array, terms: Terms, row: int) -> None:
    context = figures_of(reader, homes[0, 1], homes[0, 0], order.level)
    if not context:
        return
    terms.totals[row] = load_float32(context + 4 * TOTAL)
    terms.backoffs[row] = load_float32(context + 4 * BACKOFF)
    ngram = figures_of(reader, homes[1, 1], homes[1, 0], order.level)
    terms.weights[row] = load_float32(ngram + 4 * WEIGHT) if ngram and terms.totals[row] else 0.0


@borrowing_kernel
def _aim(search: Search, order: Order, ids: Array, place: int, has_total: bool, row: int) -> bool:
    """At the n-gram's rows or, without a total, at all its context's. False if it has none."""
    start = place + 1 - order.length
    search.owner, search.count, lowest = row, order.length - 1 + has_total, 0
    for column in range(MAX_ORDER):
        search.key[column] = ids[start + column] if column < search.count else 0
        lowest = min(lowest, search.key[column])
    is_counted = order.level == HIGHEST or ids[start] == order.sentence_start
    search.table = rotation_table(order.length + 1 - is_counted, 1 - is_counted)
    return lowest >= 0


@borrowing_kernel
def _read_range(reader: Reader, order: Order, search: Search, word: int, terms: Terms) -> None:
    go_to_range(reader, search, search.count)
    column, row, total, discounted = order.length - 1, search.owner, 0, 0.0
    while compare(reader, search.count) == 0 and reader.key[0] != END:
        follower, weight = reader.key[column], _weight(reader, column, search.count)
        total, discounted = total + weight, discounted + order.discounts[min(weight, 3)]
        if follower == word:
            terms.weights[row] = weight
    if total and not terms.totals[row]:
        terms.totals[row], terms.backoffs[row] = total, discounted / total


@inline_kernel
def _weight(reader: Reader, column: int, shared: int) -> int:
    """Of the n-gram that ends in this column. Moves past its rows."""
    follower, weight = reader.key[column], 0
    while compare(reader, shared) == 0 and reader.key[column] == follower:
        weight += reader.count if reader.width == column + 1 else 1
        advance(reader)
    return weight
