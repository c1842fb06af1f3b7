"""A query's matches in the kept text, in a random order that a seed fixes."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine import occurrences
from headcount_service.engine.aggregation import aggregate
from headcount_service.engine.lookup import Batch
from headcount_service.engine.occurrences import HIGH, IS_SURE, LOW, SEARCH_COST, SHAPE, SHARD
from headcount_service.engine.plans import Plan, can_match, is_in_rotations
from headcount_service.native.hashing import mix
from headcount_service.native.memory import Array, leading_zeros, signed
from headcount_service.native.rows import COUNT_COLUMNS, get_count
from headcount_service.store import text
from headcount_service.store.reader import Reader
from headcount_service.work import spend

_PROBE_COST, _DRAWN_TOGETHER = 16, 32
_ROWS_A_PAGE_OF_PROBES = 100
"""So many rows can be listed while the candidates for a page are tried, if all are matches."""
_FEW_MATCHES = 100
"""Below this, it is quicker to check all candidates in order than to find a page at random."""
_MOST_CHECKED = 1 << 22
"""Checking more candidates than this could use up the work that their count has left."""


class Page(NamedTuple):
    """The matches after the first `skip`, counted from a turn of the order that `seed` fixes."""

    seed: int
    turn: int
    skip: int


@kernel
def sample(
    reader: Reader,
    plan: Plan,
    batch: Batch,
    query: int,
    total: int,
    page: Page,
    found: Array,
    meter: Array,
) -> tuple[int, int]:
    """Puts the shard, position and length of a page's matches in `found`.

    Returns their number, and the next page's turn. Stops early when the work runs out.
    """
    ranges: Array = np.empty((0, IS_SURE + 1), np.int64)
    longest, has_rows = 0, True
    for shape in range(batch.queries[query], batch.queries[query + 1]):
        length = batch.shapes[shape + 1] - batch.shapes[shape]
        longest, has_rows = max(longest, length), has_rows and is_in_rotations(reader, length)
        if can_match(batch, shape):
            ranges = _joined(ranges, occurrences.candidates(reader, batch, shape, meter))
    candidates = _ends(ranges)[-1]
    if candidates > total and has_rows and float(total) ** 2 < _ROWS_A_PAGE_OF_PROBES * candidates:
        shown = np.ones(len(batch.slots) - 1, np.bool_)
        rows = aggregate(reader, plan, batch, shown, query, longest, meter)
        return _sample_rows(reader, rows, page, found, meter)
    if total < _FEW_MATCHES and total < candidates <= _MOST_CHECKED:
        ranges = _only_matches(reader, batch, ranges, total, meter)
    ends = _ends(ranges)
    # Where every candidate matches, none has to be tried in order to be skipped.
    turn, used = (page.turn + page.skip, 0) if ends[-1] == total else (page.turn, -page.skip)
    drawn, first = np.empty((_DRAWN_TOGETHER, 2), np.int64), turn
    while turn < ends[-1] and used < len(found) and spend(meter, _PROBE_COST):
        slot = (turn - first) % _DRAWN_TOGETHER
        if not slot:
            _draw(reader, ranges, ends, turn, page.seed, drawn[: ends[-1] - turn])
        row = drawn[slot, 0]
        position = occurrences.match_at(reader, batch, ranges[row], drawn[slot, 1])
        if position >= 0 and used >= 0:
            shape = ranges[row, SHAPE]
            found[used, 0], found[used, 1] = ranges[row, SHARD], position
            found[used, 2] = batch.shapes[shape + 1] - batch.shapes[shape]
        turn, used = turn + 1, used + (position >= 0)
    return max(0, used), min(turn, ends[-1])


@kernel
def _draw(reader: Reader, ranges: Array, ends: Array, turn: int, seed: int, drawn: Array) -> None:
    """The range and place of the candidates from this turn on, which wait for memory together."""
    for slot in range(len(drawn)):
        row, place = _locate(ends, _shuffled(turn + slot, ends[-1], seed))
        drawn[slot, 0], drawn[slot, 1] = row, ranges[row, LOW] + place
    for slot in range(len(drawn)):
        occurrences.fetch(reader, ranges[drawn[slot, 0]], drawn[slot, 1])


@kernel
def _ends(ranges: Array) -> Array:
    ends = np.zeros(len(ranges) + 1, np.int64)
    for row in range(len(ranges)):
        ends[row + 1] = ends[row] + ranges[row, HIGH] - ranges[row, LOW]
    return ends


@kernel
def _only_matches(reader: Reader, batch: Batch, ranges: Array, total: int, meter: Array) -> Array:
    """A range of one for each."""
    matches, used = np.empty((total, IS_SURE + 1), np.int64), 0
    for row in range(len(ranges)):
        span = ranges[row]
        if not occurrences.may_check(batch, span, meter):
            break
        for place in range(span[LOW], span[HIGH]):
            occurrences.bring_near(reader, span, place)
            if used < total and occurrences.match_at(reader, batch, span, place) >= 0:
                for column in range(len(span)):
                    matches[used, column] = span[column]
                matches[used, LOW], matches[used, HIGH], used = place, place + 1, used + 1
    return matches[:used]


@kernel
def _sample_rows(
    reader: Reader, rows: Array, page: Page, found: Array, meter: Array
) -> tuple[int, int]:
    """For a rare pattern of common words: the tables list its n-grams, and each is one search."""
    ends = np.zeros(len(rows) + 1, np.int64)
    words = np.empty(rows.shape[1] - COUNT_COLUMNS, np.int64)
    for row in range(len(rows)):
        ends[row + 1] = ends[row] + get_count(rows, row)
    first = min(page.turn + page.skip, ends[-1])
    size = min(len(found), ends[-1] - first)
    for used in range(size):
        if not spend(meter, reader.text_shards * SEARCH_COST):
            break
        row, place = _locate(ends, _shuffled(first + used, ends[-1], page.seed))
        length = shard = 0
        while length < len(words) and rows[row, length]:
            words[length], length = signed(rows[row, length]) - 1, length + 1
        low, high = text.find_run(reader, shard, words[:length])
        while place >= high - low and shard + 1 < reader.text_shards:
            place, shard = place - (high - low), shard + 1
            low, high = text.find_run(reader, shard, words[:length])
        if place < high - low:
            position = text.item(reader, text.offset_of(reader, shard, text.SUFFIXES), low + place)
            found[used, 0], found[used, 1], found[used, 2] = shard, position, length
    return size, first + size


@kernel
def shuffled_page(first: int, last: int, size: int, seed: int) -> Array:
    """Some turns of an order of the numbers below `size`."""
    page = np.empty(last - first, np.int64)
    for turn in range(first, last):
        page[turn - first] = _shuffled(turn, size, seed)
    return page


@kernel
def _shuffled(turn: int, size: int, seed: int) -> int:
    """A permutation of the numbers below `size`: a Feistel network, applied until it gives one."""
    bits: int = (65 - leading_zeros(size)) >> 1
    mask = (1 << bits) - 1
    while True:
        left, right = turn >> bits, turn & mask
        for round_ in range(6):
            left, right = right, left ^ mix(mix(mix(seed, round_ + 1), right), 1) & mask
        turn = int(left << bits | right)
        if turn < size:
            return turn


@kernel
def _locate(ends: Array, rank: int) -> tuple[int, int]:
    """The range that holds a rank, and the place within it."""
    low, high = 0, len(ends) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if ends[middle] <= rank:
            low = middle
        else:
            high = middle
    return low, rank - ends[low]


@kernel
def _joined(one: Array, other: Array) -> Array:
    both = np.empty((len(one) + len(other), one.shape[1]), np.int64)
    for row in range(len(both)):
        for column in range(both.shape[1]):
            both[row, column] = (
                one[row, column] if row < len(one) else other[row - len(one), column]
            )
    return both
