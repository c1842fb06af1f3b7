"""How the matches are spread: over the values of a field, and over documents."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.matches import Matches, positions_of
from headcount_service.engine.search import Search
from headcount_service.native.memory import Array
from headcount_service.store.documents import Segments, segment_at
from headcount_service.store.reader import Reader
from headcount_service.work import spend

_ROWS_A_SEGMENT, _ROWS_A_MATCH = 10, 2


class Spread(NamedTuple):
    """By query and part."""

    counts: Array
    documents: Array
    """Those that have a match."""
    dp: Array
    """Gries's deviation of proportions. NaN without a match."""


class Sizes(NamedTuple):
    """By part."""

    words: Array
    documents: Array


class Cells(NamedTuple):
    """A cell is what one document has of one part."""

    segments: Segments
    of_segment: Array
    parts: Array
    shares: Array
    """Of its part's words."""


def find_spread(search: Search, parts: int, of_segment: Array) -> tuple[Spread, Sizes]:
    """`of_segment` has each one's part."""
    work, text, is_chosen = search.work, search.part.text, search.part.is_chosen
    if search.size * parts > work.fillers:
        raise work.refusal(work.fillers // parts)
    work.charge(_ROWS_A_SEGMENT * len(is_chosen), 0)
    keys = (text.documents.numbers * parts + of_segment)[is_chosen]
    distinct, numbers = np.unique(keys, return_inverse=True)
    cell_parts, cell_of_segment = distinct % max(parts, 1), np.zeros(len(is_chosen), np.int64)
    cell_of_segment[is_chosen] = numbers
    cell_words = _sums(numbers, text.segment_sizes(work)[1, is_chosen], len(distinct))
    sizes = Sizes(_sums(cell_parts, cell_words, parts), np.bincount(cell_parts, minlength=parts))
    shares = cell_words / sizes.words[cell_parts].clip(1)
    cells = Cells(text.documents.segments, cell_of_segment, cell_parts, shares)
    shape = search.size, parts
    spread = Spread(np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape))

    def handle(reader: Reader, matches: Matches, meter: Array) -> int:
        return spread_matches(search.batch, matches, cells, spread, meter)

    search.each(handle)
    spread.dp[(spread.counts == 0) | (sizes.words == 0)] = np.nan
    return spread, sizes


def _sums(owners: Array, numbers: Array, size: int) -> Array:
    sums = np.zeros(size, np.int64)
    np.add.at(sums, owners, numbers)
    return sums


@kernel
def spread_matches(
    batch: Batch, matches: Matches, cells: Cells, spread: Spread, meter: Array
) -> int:
    """DP is half the sum of |share of the matches - share of the words| over all documents.

    Both kinds of share sum to 1, so that is the sum of the differences that are positive.
    """
    in_cell, met = np.zeros(len(cells.parts), np.int64), np.empty(len(cells.parts) + 1, np.int64)
    for query in range(matches.first, matches.last):
        positions = positions_of(matches, batch, batch.queries[query], batch.queries[query + 1])
        if not spend(meter, _ROWS_A_MATCH * len(positions)):
            return query
        size = 0
        for position in positions:
            met[size] = cell = cells.of_segment[segment_at(cells.segments, position)]
            size += not in_cell[cell]
            in_cell[cell] += 1
        for cell in met[:size]:
            spread.counts[query, cells.parts[cell]] += in_cell[cell]
            spread.documents[query, cells.parts[cell]] += 1
        for cell in met[:size]:
            share = in_cell[cell] / spread.counts[query, cells.parts[cell]]
            spread.dp[query, cells.parts[cell]] += max(0.0, share - cells.shares[cell])
            in_cell[cell] = 0
    return -1
