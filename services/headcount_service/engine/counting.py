"""The kernels that count. Each returns the position at which the work ran out, or -1."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from headcount_common.kernels import borrowing_kernel, inline_kernel, kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.occurrences import count_in_text
from headcount_service.engine.parts import run_in_parts
from headcount_service.engine.plans import PLAN, can_match, is_in_rotations, make_plan
from headcount_service.engine.walking import count_matches
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array, prefetch
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.cursor import advance, compare
from headcount_service.store.frequent_pairs import NOT_HELD, cell_of, gap_total
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.scans import new_lanes
from headcount_service.store.searches import GROUP, SEARCH, Search, find, go_to_pair
from headcount_service.store.tables import GAP_TABLE, MAX_ORDER, rotation_table
from headcount_service.work import SEEK_COST, Work, spend

TOO_LARGE = "the sum over its lengths does not fit 64 bits"
_NO_TABLE = -1
_LOOK_AHEAD = 16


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
    plans, group, lanes = np.empty(1, PLAN), np.empty(GROUP, SEARCH), new_lanes()
    size = 0
    for shape in range(first, last):
        prefetch(_cell_of_ends(reader, shapes, slots, ids, min(shape + _LOOK_AHEAD, last - 1)))
        search, counts[shape] = group[size], 0
        if _ask_for_one_row(reader, search, shapes, slots, ids, shape):
            spend(meter, SEEK_COST)
            length = shapes[shape + 1] - shapes[shape]
            total = gap_total(_cell_of_ends(reader, shapes, slots, ids, shape), length)
            if total != NOT_HELD and (search.table == GAP_TABLE or length == 2):
                counts[shape] = total
            elif total and search.table != _NO_TABLE:
                search.owner = shape
                size += 1
        elif can_match(batch, shape):
            if make_plan(plans[0], reader, batch, none_shown, shape):
                counts[shape] = count_matches(reader, plans[0], meter)
            else:
                counts[shape] = count_in_text(reader, batch, shape, meter)
        has_work = spend(meter, 0)
        if size == GROUP or shape + 1 == last or not has_work:
            find(reader, group, size, lanes[0])
            for place in range(size):
                counts[group[place].owner] = group[place].count
            size = 0
        if not has_work:
            return shape
    return -1


@borrowing_kernel
def _cell_of_ends(reader: Reader, shapes: Array, slots: Array, ids: Array, shape: int) -> int:
    start, end = slots[shapes[shape]], slots[shapes[shape + 1]]
    return cell_of(reader, ids[start], ids[end - 1]) if start < end else 0


@borrowing_kernel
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
        if length == 3:
            _lead_with_rare_words(search)
    elif words == 2 and length > 1 and filled == 1 | 1 << (length - 1):
        search.key[0], search.key[1], search.key[2] = search.key[1], search.key[0], length
        search.table = GAP_TABLE
    else:
        return False
    if lowest < 0:
        search.table = _NO_TABLE
    return True


@inline_kernel
def _lead_with_rare_words(search: Search) -> None:
    """Fences have two ids, and many blocks start with `of the`. So the commonest goes last."""
    a, b, c = search.key[0], search.key[1], search.key[2]
    if a < min(b, c):
        search.key[0], search.key[1], search.key[2], search.table = b, c, a, rotation_table(3, 1)
    elif b < c:
        search.key[0], search.key[1], search.key[2], search.table = c, a, b, rotation_table(3, 2)


@kernel
def count_gaps(
    reader: Reader, pairs: Array, gaps: Array, first: int, last: int, meter: Array
) -> int:
    """Fill `gaps`, which holds zeros."""
    group, lanes, size = np.zeros(GROUP, SEARCH), new_lanes(), 0
    for pair in range(first, last):
        ahead = min(pair + _LOOK_AHEAD, last - 1)
        prefetch(cell_of(reader, pairs[0, ahead], pairs[1, ahead]))
        one, other = pairs[0, pair], pairs[1, pair]
        if one >= 0 and other >= 0:
            spend(meter, SEEK_COST)
            if not _copy_cell(cell_of(reader, one, other), gaps, pair):
                search, size = group[size], size + 1
                search.table, search.key[0], search.key[1] = GAP_TABLE, other, one
                search.owner = pair
        has_work = spend(meter, 0)
        if size == GROUP or pair + 1 == last or not has_work:
            find(reader, group, size, lanes[0])
            for place in range(size):
                if go_to_pair(reader, group[place], lanes[0]):
                    while compare(reader, 2) == 0 and reader.key[2] - 2 < gaps.shape[1]:
                        gaps[group[place].owner, reader.key[2] - 2] = reader.count
                        advance(reader)
            size = 0
        if not has_work:
            return pair
    return -1


@borrowing_kernel
def _copy_cell(cell: int, gaps: Array, pair: int) -> bool:
    """False if it lacks a total."""
    for gap in range(gaps.shape[1]):
        total = gap_total(cell, gap + 2)
        if total == NOT_HELD:
            return False
        gaps[pair, gap] = total
    return True


def count_all(store: Store, batch: Batch, work: Work, failures: Failures = UNREPORTED) -> Array:
    counts = np.empty(len(batch.shapes) - 1, np.int64)
    store.expect_searches(len(counts))
    with naming_queries(batch.queries):
        run_in_parts(
            store,
            lambda reader, *part: count_batch(reader, *batch, counts, *part),
            len(counts),
            work,
        )
    return summed_by_query(counts, batch.queries, failures)


def count_ngrams(store: Store, ids: Array, lasts: Array, length: int, work: Work) -> Array:
    """Those of this length that end at these places of a text."""
    ngrams = ids[lasts[:, None] + np.arange(1 - length, 1)].ravel()
    slots = np.arange(len(ngrams) + 1)
    return count_all(store, Batch.of_shapes(slots[::length].copy(), slots, ngrams), work)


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
    store.expect_searches(len(gaps))
    run_in_parts(
        store, lambda reader, *part: count_gaps(reader, pairs, gaps, *part), len(gaps), work
    )
    return gaps
