"""The kernels that count. Each returns the position at which the work ran out, or -1."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.occurrences import count_in_text
from headcount_service.engine.parts import run_in_parts
from headcount_service.engine.plans import PLAN, can_match, is_in_rotations, make_plan
from headcount_service.engine.walking import count_matches
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.native.memory import Array
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.cursor import advance, compare
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.searches import GROUP, SEARCH, Search, enter, locate, read_counts
from headcount_service.store.tables import GAP_TABLE, MAX_ORDER, rotation_table
from headcount_service.work import SEEK_COST, Work, spend

TOO_LARGE = "the sum over its lengths does not fit 64 bits"
_NO_TABLE = -1


@kernel
def count_batch(
    reader: Reader,
    queries: Array,
    shapes: Array,
    slots: Array,
    ids: Array,
    counts: Array,
    first: int,
    last: int,
    meter: Array,
) -> int:
    """Counts shapes. Those that one stored row answers, which are most, are sought in groups."""
    batch, none_shown = Batch(queries, shapes, slots, ids), np.zeros(0, np.bool_)
    plans, group = np.empty(1, PLAN), np.zeros(GROUP, SEARCH)
    for start in range(first, last, GROUP):
        size = 0
        for shape in range(start, min(start + GROUP, last)):
            search, counts[shape] = group[size], 0
            if _ask_for_one_row(reader, search, shapes, slots, ids, shape):
                spend(meter, SEEK_COST)
                search.owner = shape
                if search.table != _NO_TABLE:
                    size += 1
            elif can_match(batch, shape):
                if make_plan(plans[0], reader, batch, none_shown, shape):
                    counts[shape] = count_matches(reader, plans[0], meter)
                else:
                    counts[shape] = count_in_text(reader, batch, shape, meter)
            if not spend(meter, 0):
                _finish(reader, group, size, counts)
                return shape
        _finish(reader, group, size, counts)
    return -1


@inline_kernel
def _ask_for_one_row(
    reader: Reader, search: Search, shapes: Array, slots: Array, ids: Array, shape: int
) -> bool:
    """False unless the shape is one n-gram, or two words around a gap."""
    start, length = shapes[shape], shapes[shape + 1] - shapes[shape]
    words, lowest, filled = slots[start + length] - slots[start], 0, 0
    if length > reader.gap_order:
        return False
    for column in range(MAX_ORDER):
        search.key[column] = 0
    for column in range(min(words, length)):
        search.key[column] = ids[slots[start] + column]
        lowest = min(lowest, search.key[column])
    for slot in range(start, start + length):
        filled |= (slots[slot + 1] - slots[slot] == 1) << (slot - start)
    if words == length and filled == (1 << length) - 1 and is_in_rotations(reader, length):
        search.table = rotation_table(length, 0)
    elif words == 2 and length > 1 and filled == 1 | 1 << (length - 1):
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


def count_all(store: Store, batch: Batch, work: Work, failures: Failures = UNREPORTED) -> Array:
    counts = np.empty(len(batch.shapes) - 1, np.int64)
    with naming_queries(batch.queries):
        run_in_parts(
            store,
            lambda reader, *part: count_batch(reader, *batch, counts, *part),
            len(counts),
            work,
        )
    return summed_by_query(counts, batch.queries, failures)


@contextmanager
def naming_queries(starts: Array) -> Iterator[None]:
    """Turns the position of a refused part, such as a shape, into that of its query."""
    try:
        yield
    except QueryError as error:
        if error.position is None:
            raise
        position = np.searchsorted(starts, error.position, "right") - 1
        raise type(error)(int(position), error.cause) from None


def summed_by_query(by_shape: Array, queries: Array, failures: Failures = UNREPORTED) -> Array:
    if len(by_shape) + 1 == len(queries):
        return by_shape
    is_too_large = np.add.reduceat(by_shape, queries[:-1], dtype=float) >= 2.0**63
    failures.add_each(is_too_large, TOO_LARGE)
    return np.where(is_too_large, 0, np.add.reduceat(by_shape, queries[:-1]))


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
