"""Where a shape stands in the kept text.

The suffix arrays give the places of its most telling run of slots, and the rest is checked there.
Each kernel stops early when the work runs out.
"""

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.plans import zipf_share
from headcount_service.native.memory import Array, prefetch, signed
from headcount_service.native.rows import doubled
from headcount_service.store import text
from headcount_service.store.reader import Reader, at
from headcount_service.work import SEEK_COST, spend

# A range of candidates: suffixes of a shard, which start so many tokens into a shape.
SHARD, LOW, HIGH, SHIFT, SHAPE, IS_SURE = range(6)
SEARCH_COST, CHECK_COST = 4 * SEEK_COST, 4
_EVERY_POSITION = -1
"""As a shift: the range is one of positions, and not of suffixes."""
_LOOK_AHEAD = 8


@kernel
def count_in_text(reader: Reader, batch: Batch, shape: int, meter: Array) -> int:
    ranges, total = candidates(reader, batch, shape, meter), 0
    for row in range(len(ranges)):
        if ranges[row, IS_SURE]:
            total += ranges[row, HIGH] - ranges[row, LOW]
        elif may_check(batch, ranges[row], meter):
            span = ranges[row]
            for place in range(span[LOW], span[HIGH]):
                bring_near(reader, span, place)
                total += match_at(reader, batch, span, place) >= 0
    return total


@kernel
def candidates(reader: Reader, batch: Batch, shape: int, meter: Array) -> Array:
    first, end = batch.shapes[shape], batch.shapes[shape + 1]
    start, stop, choices = best_run(reader, batch, first, end)
    ranges: Array = np.empty((reader.text_shards, IS_SURE + 1), np.int64)
    words, used = np.empty(stop - start, np.int64), 0
    if not spend(meter, choices * reader.text_shards * (SEARCH_COST + stop - start)):
        return ranges[:0]
    for choice in range(choices):
        rest = choice
        for slot in range(stop - 1, start - 1, -1):
            chosen = 0
            if rest:
                rest, chosen = divmod(rest, batch.slots[slot + 1] - batch.slots[slot])
            words[slot - start] = batch.ids[batch.slots[slot] + chosen]
        for shard in range(reader.text_shards):
            low, high, shift = 0, text.length_of(reader, shard, text.TOKENS), _EVERY_POSITION
            if len(words):
                (low, high), shift = text.find_run(reader, shard, words), start - first
            if low < high:
                ranges = doubled(ranges) if used == len(ranges) else ranges
                span, used = ranges[used], used + 1
                span[SHARD], span[LOW], span[HIGH], span[SHIFT] = shard, low, high, shift
                span[SHAPE], span[IS_SURE] = shape, stop - start == end - first
    return ranges[:used]


@kernel
def best_run(reader: Reader, batch: Batch, first: int, end: int) -> tuple[int, int, int]:
    """Its first slot, the one past its last, and the number of its choices of words."""
    best, least_cost = (first, first, 1), np.inf
    search_cost = reader.text_shards * SEARCH_COST / (CHECK_COST * reader.text_tokens)
    for start in range(first, end):
        if start > first and batch.slots[start] - batch.slots[start - 1] == 1:
            continue
        choices, share = 1, 1.0
        for slot in range(start, end):
            ids = batch.ids[batch.slots[slot] : batch.slots[slot + 1]]
            if not len(ids) or choices * len(ids) >> 31:
                break
            choices, share = (
                choices * len(ids),
                share * zipf_share(signed(ids.ctypes.data), len(ids)),
            )
            cost = choices * search_cost
            if slot + 1 - start < end - first:  # The other slots must be checked at each place.
                cost += share
            if cost <= least_cost:
                best, least_cost = (start, slot + 1, choices), cost
    return best


@borrowing_kernel
def may_check(batch: Batch, candidates: Array, meter: Array) -> bool:
    length = batch.shapes[candidates[SHAPE] + 1] - batch.shapes[candidates[SHAPE]]
    each = (length + 3) // 4
    if candidates[SHIFT] != _EVERY_POSITION:
        each += CHECK_COST
    return spend(meter, each * (candidates[HIGH] - candidates[LOW]))


@borrowing_kernel
def bring_near(reader: Reader, candidates: Array, place: int) -> None:
    """The text of a later candidate."""
    if place + _LOOK_AHEAD < candidates[HIGH]:
        fetch(reader, candidates, place + _LOOK_AHEAD)


@borrowing_kernel
def fetch(reader: Reader, candidates: Array, place: int) -> None:
    position = max(0, _position(reader, candidates, place))
    prefetch(at(reader, text.offset_of(reader, candidates[SHARD], text.TOKENS) + 4 * position))


@borrowing_kernel
def match_at(reader: Reader, batch: Batch, candidates: Array, place: int) -> int:
    """The position of a candidate, or a negative number if it is no match."""
    position, shape = _position(reader, candidates, place), candidates[SHAPE]
    if position < 0 or candidates[IS_SURE]:
        return position
    tokens, token = text.offset_of(reader, candidates[SHARD], text.TOKENS) + 4 * position, 0
    for slot in range(batch.shapes[shape], batch.shapes[shape + 1]):
        if token & text.ENDS_SENTENCE:
            return -1
        token = text.item(reader, tokens, slot - batch.shapes[shape])
        low, high = batch.slots[slot], batch.slots[slot + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            if batch.ids[middle] <= token >> text.ID_SHIFT:
                low = middle
            else:
                high = middle
        if low < high and batch.ids[low] != token >> text.ID_SHIFT:
            return -1
    return position


@borrowing_kernel
def _position(reader: Reader, candidates: Array, place: int) -> int:
    if candidates[SHIFT] == _EVERY_POSITION:
        return place
    suffixes = text.offset_of(reader, candidates[SHARD], text.SUFFIXES)
    position: int = text.item(reader, suffixes, place) - candidates[SHIFT]
    return position
