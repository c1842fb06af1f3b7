"""The kernels that count. Each returns the position at which the work ran out, or -1."""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.errors import WorkLimitError
from headcount_service.native.memory import Array
from headcount_service.query.lookup import Batch
from headcount_service.query.parts import run_in_parts
from headcount_service.query.plans import PLAN, Plan, aim, make_plan, passes_filters
from headcount_service.query.work import SEEK_COST, Work, spend
from headcount_service.store.cursor import advance, compare, measure_range, seek
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.searches import GROUP, SEARCH, Search, enter, locate, read_counts
from headcount_service.store.tables import GAP_TABLE, GAP_WIDTH, MAX_ORDER, rotation_table

_NO_TABLE = -1


@kernel
def count_batch(
    reader: Reader,
    queries: Array,
    slots: Array,
    ids: Array,
    counts: Array,
    first: int,
    last: int,
    meter: Array,
) -> int:
    """Queries that one stored row answers, which are most, are searched for in groups."""
    batch = Batch(queries, slots, ids)
    plans, group = np.empty(1, PLAN), np.zeros(GROUP, SEARCH)
    for start in range(first, last, GROUP):
        size = 0
        for query in range(start, min(start + GROUP, last)):
            search = group[size]
            if _ask_for_one_row(search, queries, slots, ids, query):
                counts[query], search.owner = 0 if spend(meter, SEEK_COST) else -1, query
                size += search.table != _NO_TABLE
            else:
                make_plan(plans[0], batch, query)
                counts[query] = _count(reader, plans[0], meter)
            if counts[query] < 0:
                _finish(reader, group, size, counts)
                return query
        _finish(reader, group, size, counts)
    return -1


@inline_kernel
def _ask_for_one_row(search: Search, queries: Array, slots: Array, ids: Array, query: int) -> bool:
    """False unless the query is one n-gram, or two words around a gap."""
    start, length = queries[query], queries[query + 1] - queries[query]
    words, lowest, filled = slots[start + length] - slots[start], 0, 0
    for column in range(MAX_ORDER):
        search.key[column] = 0
    for column in range(min(words, length)):
        search.key[column] = ids[slots[start] + column]
        lowest = min(lowest, search.key[column])
    for slot in range(start, start + length):
        filled |= (slots[slot + 1] - slots[slot] == 1) << (slot - start)
    if words == length and filled == (1 << length) - 1:
        search.table = rotation_table(length, 0)
    elif words == 2 and length > 2 and filled == 1 | 1 << (length - 1):
        search.key[0], search.key[1], search.key[2] = search.key[1], search.key[0], length
        search.table = GAP_TABLE
    else:
        return False
    if lowest < 0:
        search.table = _NO_TABLE
    return True


@kernel
def _finish(reader: Reader, group: Array, size: int, counts: Array) -> None:
    locate(reader, group, size)
    read_counts(reader, group, size)
    for place in range(size):
        counts[group[place].owner] = group[place].count


@kernel
def count_gaps(
    reader: Reader, pairs: Array, order: Array, gaps: Array, first: int, last: int, meter: Array
) -> int:
    """Fill `gaps` for pairs of known ids, visiting them in the given order."""
    group = np.zeros(GROUP, SEARCH)
    for start in range(first, last, GROUP):
        size = min(GROUP, last - start)
        if not spend(meter, size * SEEK_COST):
            return start
        for place in range(size):
            search, pair = group[place], order[start + place]
            search.table, search.key[0], search.key[1] = GAP_TABLE, pairs[1, pair], pairs[0, pair]
        locate(reader, group, size)
        for place in range(size):
            if enter(reader, group[place]):
                while compare(reader, 2) < 0:
                    advance(reader)
                while compare(reader, 2) == 0 and reader.key[2] - 2 < gaps.shape[1]:
                    gaps[order[start + place], reader.key[2] - 2] = reader.count
                    advance(reader)
    return -1


@kernel
def _count(reader: Reader, plan: Plan, meter: Array) -> int:
    if not spend(meter, plan.ranges * SEEK_COST):
        return -1
    total = 0
    for key_range in range(plan.ranges):
        aim(reader, plan, key_range)
        if _only_ends(plan):
            reader.target[2] = plan.order
            total += _count_row(reader, GAP_TABLE, GAP_WIDTH)
        elif plan.prefix == plan.order:
            total += _count_row(reader, plan.table, plan.order)
        else:
            rows, range_total = measure_range(reader, plan.table, plan.prefix)
            if plan.filters and rows:
                if not spend(meter, rows):
                    return -1
                range_total = _count_filtered(reader, plan, rows)
            total += range_total
    return total


@kernel
def _only_ends(plan: Plan) -> bool:
    only: bool = plan.prefix == 2 and plan.rotation == plan.order - 1 and not plan.filters
    return only


@kernel
def _count_row(reader: Reader, table: int, width: int) -> int:
    seek(reader, table, width, 0)
    return reader.count if compare(reader, width) == 0 else 0


@kernel
def _count_filtered(reader: Reader, plan: Plan, rows: int) -> int:
    seek(reader, plan.table, plan.prefix, 0)
    total = 0
    for _ in range(rows):
        if passes_filters(reader, plan):
            total += reader.count
        advance(reader)
    return total


def count_all(store: Store, batch: Batch, work: Work) -> Array:
    counts = np.empty(len(batch.queries) - 1, np.int64)
    run_in_parts(
        store, lambda reader, *part: count_batch(reader, *batch, counts, *part), len(counts), work
    )
    return counts


def count_all_gaps(store: Store, pairs: Array, max_gap: int, work: Work) -> Array:
    gaps = np.zeros((pairs.shape[1], max_gap + 1), np.int64)
    known = np.flatnonzero((pairs[0] | pairs[1]) >= 0)
    order = known[np.argsort((pairs[1] << 32 | pairs[0])[known])]
    try:
        run_in_parts(
            store,
            lambda reader, *part: count_gaps(reader, pairs, order, gaps, *part),
            len(order),
            work,
        )
    except WorkLimitError as error:
        raise WorkLimitError(int(order[error.position]), error.cause) from None
    return gaps
