"""The kernels that find each pattern's commonest fillers."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import Array
from headcount_service.native.rows import (
    COUNT_COLUMNS,
    doubled,
    get_count,
    set_count,
    sort_rows,
    sum_repeats,
)
from headcount_service.query.filler_heap import COUNT, IDS, drain, offer, threshold
from headcount_service.query.lookup import Batch
from headcount_service.query.parts import run_in_parts
from headcount_service.query.patterns import most_wildcards
from headcount_service.query.plans import PLAN, Plan, aim, make_plan, passes_filters
from headcount_service.query.work import SEEK_COST, Work, spend
from headcount_service.store.cursor import advance, measure_range, seek, skip_blocks_below
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader

_OFFER_COST = 8
# Rows that must be summed by filler are held in memory, which this price also bounds.
_GATHER_COST = 100
_OUT_OF_WORK = (-1, 0, 0)
_TOTAL, _DISTINCT, _LISTED = range(3)


class Search(NamedTuple):
    heap: Array
    among: Array
    """True at the ids that may fill a wildcard; empty if all may."""
    meter: Array


class Found(NamedTuple):
    total: Array
    distinct: Array
    offsets: Array
    fillers: Array
    """Rows of a count and ids."""


def find_fillers(store: Store, batch: Batch, k: int, among: Array, work: Work, room: int) -> Found:
    """`room` is the most fillers that the batch may have."""
    size, width = len(batch.queries) - 1, most_wildcards(batch.queries, batch.slots)
    sums = np.zeros((3, size), np.int64)
    pieces: dict[int, Array] = {-1: np.empty((0, 1 + width), np.int64)}

    def run(reader: Reader, first: int, last: int, meter: Array) -> int:
        left = max(0, room - sum(map(len, list(pieces.values()))))
        # One more than there is room for is enough to know that the reply is too large.
        heap = np.empty((min(k, left + 1) + 1, IDS + width), np.int64)
        fillers = np.empty((min(k * (last - first), left), 1 + width), np.int64)
        stopped, used = top_batch(reader, *batch, heap, among, sums, fillers, first, last, meter)
        pieces[first] = fillers[:used]
        return stopped

    run_in_parts(store, run, size, work, least=64)
    offsets = np.concatenate([[0], sums[_LISTED].cumsum()])
    if offsets[-1] > room:
        raise work.refusal(int(np.argmax(offsets[1:] > room)))
    fillers = np.concatenate([pieces[first] for first in sorted(pieces)])
    return Found(sums[_TOTAL], sums[_DISTINCT], offsets, fillers)


@kernel
def top_batch(
    reader: Reader,
    queries: Array,
    slots: Array,
    ids: Array,
    heap: Array,
    among: Array,
    sums: Array,
    fillers: Array,
    first: int,
    last: int,
    meter: Array,
) -> tuple[int, int]:
    """Returns where the work or the room ran out, or -1; and the number of fillers written."""
    batch, search = Batch(queries, slots, ids), Search(heap, among, meter)
    plans, used = np.empty(1, PLAN), 0
    for query in range(first, last):
        plan = plans[0]
        make_plan(plan, batch, query)
        if not plan.ranges:
            continue
        if not spend(meter, 2 * SEEK_COST * plan.ranges):
            return query, used
        if plan.choices or plan.filters:
            size, total, distinct = _top_of_matches(reader, plan, search)
        else:
            size, total, distinct = _top_of_range(reader, plan, search)
        if size < 0 or used + size > len(fillers):
            return query, used
        sums[_TOTAL, query], sums[_DISTINCT, query], sums[_LISTED, query] = total, distinct, size
        drain(reader, heap, size, plan.wildcards, fillers[used:])
        used += size
    return -1, used


@kernel
def _top_of_range(reader: Reader, plan: Plan, search: Search) -> tuple[int, int, int]:
    """Each row of the range is one filler, so blocks of small counts need not be read."""
    heap, among, meter = search
    aim(reader, plan, 0)
    rows, total = measure_range(reader, plan.table, plan.prefix)
    end, size, least = reader.rank, 0, 0
    if rows:
        seek(reader, plan.table, plan.prefix, 0)
    while reader.rank < end:
        if len(among) and plan.wildcards and reader.key[plan.prefix] >= len(among):
            break
        if reader.count >= least and _propose_row(reader, plan, heap, among):
            size = offer(reader, heap, size, plan.wildcards)
            least = threshold(heap, size)
            spend(meter, _OFFER_COST)
        if not spend(meter, 1):
            return _OUT_OF_WORK
        if reader.rank + 1 < reader.block_end:
            advance(reader)
        elif not skip_blocks_below(reader, least, end):
            break
    return size, total, rows


@kernel
def _top_of_matches(reader: Reader, plan: Plan, search: Search) -> tuple[int, int, int]:
    """Rows need filtering, or alternatives can give one filler several rows."""
    heap, among, meter = search
    matches = _gather(reader, plan, meter)
    if not spend(meter, 0):
        return _OUT_OF_WORK
    if plan.choices:
        matches = sum_repeats(sort_rows(matches, np.empty_like(matches), plan.wildcards), 1)
    size = total = 0
    for row in range(len(matches)):
        heap[0, COUNT] = get_count(matches, row)
        total += heap[0, COUNT]
        for wildcard in range(plan.wildcards):
            heap[0, IDS + wildcard] = matches[row, wildcard]
        if heap[0, COUNT] >= threshold(heap, size) and _allowed(heap, among, plan.wildcards):
            size = offer(reader, heap, size, plan.wildcards)
    return size, total, len(matches)


@kernel
def _gather(reader: Reader, plan: Plan, meter: Array) -> Array:
    """The filler and count of each matching row. Stops early when the work runs out."""
    matches, used = np.empty((64, plan.wildcards + COUNT_COLUMNS), np.uint32), 0
    for key_range in range(plan.ranges):
        aim(reader, plan, key_range)
        rows, _ = measure_range(reader, plan.table, plan.prefix)
        if not spend(meter, rows):
            break
        seek(reader, plan.table, plan.prefix, 0)
        for _ in range(rows):
            if passes_filters(reader, plan):
                if not spend(meter, _GATHER_COST):
                    break
                if used == len(matches):
                    matches = doubled(matches)
                for wildcard in range(plan.wildcards):
                    matches[used, wildcard] = reader.key[plan.wildcard_columns[wildcard]]
                set_count(matches, used, reader.count)
                used += 1
            advance(reader)
    return matches[:used]


@inline_kernel
def _propose_row(reader: Reader, plan: Plan, heap: Array, among: Array) -> bool:
    heap[0, COUNT] = reader.count
    for wildcard in range(plan.wildcards):
        heap[0, IDS + wildcard] = reader.key[plan.wildcard_columns[wildcard]]
    return _allowed(heap, among, plan.wildcards)


@inline_kernel
def _allowed(heap: Array, among: Array, width: int) -> bool:
    for column in range(IDS, IDS + (width if len(among) else 0)):
        if heap[0, column] >= len(among) or not among[heap[0, column]]:
            return False
    return True
