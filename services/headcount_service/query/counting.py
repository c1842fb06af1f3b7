"""The kernels that count. Each returns the position at which the work ran out, or -1."""

import numpy as np

from headcount_service.memory import Array
from headcount_service.query.lookup import Batch
from headcount_service.query.plans import PLAN, Plan, aim, make_plan, passes_filters
from headcount_service.query.work import SEEK_COST, Work, spend
from headcount_service.store.cursor import advance, compare, measure_range, seek
from headcount_service.store.lookahead import GROUP, announce, fetch, new_group
from headcount_service.store.reader import Reader
from headcount_service.store.tables import GAP_TABLE, GAP_WIDTH
from headcount_text.kernels import kernel


@kernel
def count_batch(reader: Reader, batch: Batch, meter: Array, counts: Array) -> int:
    plans, group = np.empty(GROUP, PLAN), new_group()
    for first in range(0, len(counts), GROUP):
        size = min(GROUP, len(counts) - first)
        for place in range(size):
            plan = plans[place]
            make_plan(plan, batch, first + place)
            reader.target[0] = reader.target[1] = 0
            aim(reader, plan, 0)
            table = GAP_TABLE if _only_ends(plan) else plan.table
            announce(group, place, table, reader.target[0], reader.target[1])
        fetch(reader, group, size)
        for place in range(size):
            counts[first + place] = _count(reader, plans[place], meter)
            if counts[first + place] < 0:
                return first + place
    return -1


@kernel
def count_gaps(reader: Reader, pairs: Array, order: Array, meter: Array, gaps: Array) -> int:
    """Fill `gaps` for pairs of ids, visiting them in the given order."""
    for pair in order:
        if pairs[0, pair] < 0 or pairs[1, pair] < 0:
            continue
        if not spend(meter, SEEK_COST):
            return int(pair)
        reader.target[0], reader.target[1] = pairs[1, pair], pairs[0, pair]
        seek(reader, GAP_TABLE, 2, 0)
        while compare(reader, 2) == 0 and reader.key[2] - 2 < gaps.shape[1]:
            gaps[pair, reader.key[2] - 2] = reader.count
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


def count_all(reader: Reader, batch: Batch, work: Work) -> Array:
    counts = np.empty(len(batch.queries) - 1, np.int64)
    if (stopped := count_batch(reader, batch, work.meter, counts)) >= 0:
        raise work.refusal(stopped)
    return counts
