"""All of a query's fillers with their counts, where several rows can give one filler."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.occurrences import (
    HIGH,
    IS_SURE,
    LOW,
    SHARD,
    bring_near,
    candidates,
    match_at,
    may_check,
)
from headcount_service.engine.plans import Plan, can_match, make_plan
from headcount_service.engine.walking import next_match, start_walk, take_group
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, doubled, set_count, sort_rows, sum_repeats
from headcount_service.store import text
from headcount_service.store.reader import Reader
from headcount_service.work import spend

_SORTING_COST = 4
# The price of room for a row bounds the memory too.
_BYTE_COST = 2


@kernel
def aggregate(
    reader: Reader, plan: Plan, batch: Batch, shown: Array, query: int, width: int, meter: Array
) -> Array:
    """Sorted rows of each id plus 1, padded with 0. Stops early when the work runs out."""
    rows: Array = np.empty((64, width + COUNT_COLUMNS), np.uint32)
    used = 0
    for shape in range(batch.queries[query], batch.queries[query + 1]):
        if not can_match(batch, shape):
            continue
        if make_plan(plan, reader, batch, shown, shape):
            rows, used = _from_table(reader, plan, rows, used, meter)
        else:
            rows, used = _from_text(reader, batch, shown, shape, rows, used, meter)
    return summed_rows(rows[:used], meter)


@kernel
def _from_table(
    reader: Reader, plan: Plan, rows: Array, used: int, meter: Array
) -> tuple[Array, int]:
    start_walk(reader, plan, meter)
    while next_match(reader, plan, meter):
        if used == len(rows):
            rows, used = with_room(rows, meter)
            if used == len(rows):
                break
        set_count(rows, used, take_group(reader, plan, meter))
        for place in range(rows.shape[1] - COUNT_COLUMNS):
            is_word = place < plan.shown
            rows[used, place] = reader.target[plan.shown_columns[place]] + 1 if is_word else 0
        used += 1
    return rows, used


@kernel
def _from_text(
    reader: Reader, batch: Batch, shown: Array, shape: int, rows: Array, used: int, meter: Array
) -> tuple[Array, int]:
    ranges, first = candidates(reader, batch, shape, meter), batch.shapes[shape]
    for row in range(len(ranges)):
        span = ranges[row]
        tokens = text.offset_of(reader, span[SHARD], text.TOKENS)
        step = span[HIGH] - span[LOW] if span[IS_SURE] else 1
        if not span[IS_SURE] and not may_check(batch, span, meter):
            continue
        for place in range(span[LOW], span[HIGH], step):
            bring_near(reader, span, place)
            position = match_at(reader, batch, span, place)
            if position < 0:
                continue
            if used == len(rows):
                rows, used = with_room(rows, meter)
                if used == len(rows):
                    return rows, used
            width = 0
            for slot in range(first, batch.shapes[shape + 1]):
                if shown[slot]:
                    token = text.item(reader, tokens, position + slot - first)
                    rows[used, width], width = (token >> text.ID_SHIFT) + 1, width + 1
            for column in range(width, rows.shape[1] - COUNT_COLUMNS):
                rows[used, column] = 0
            set_count(rows, used, step)
            used += 1
    return rows, used


@kernel
def with_room(rows: Array, meter: Array) -> tuple[Array, int]:
    """Full rows, summed, and how many that leaves."""
    used = len(summed_rows(rows, meter))
    grows = 2 * used > len(rows) and spend(meter, _BYTE_COST * rows.nbytes)
    return doubled(rows) if grows else rows, used


@kernel
def summed_rows(rows: Array, meter: Array) -> Array:
    """In place."""
    width = rows.shape[1] - COUNT_COLUMNS
    if not spend(meter, _SORTING_COST * width * len(rows)):
        return rows
    summed = sum_repeats(sort_rows(rows, np.empty_like(rows), 0, width), 1)
    for row in range(len(summed)):
        for column in range(rows.shape[1]):
            rows[row, column] = summed[row, column]
    return rows[: len(summed)]
