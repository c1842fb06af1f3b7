"""The kernels that find each pattern's commonest fillers."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.aggregation import aggregate
from headcount_service.engine.counting import TOO_LARGE
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer, threshold
from headcount_service.engine.frequencies import word_count
from headcount_service.engine.lookup import Batch
from headcount_service.engine.parts import Pieces, run_in_parts
from headcount_service.engine.plans import PLAN, Plan, can_match, make_plan
from headcount_service.engine.walking import next_match, start_walk, take_group
from headcount_service.native.letters import is_word
from headcount_service.native.memory import Array, load64, signed
from headcount_service.native.rows import get_count, offsets_of
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.cursor import advance, skip_blocks_below, skip_to, table_rows
from headcount_service.store.layers import WORD_LAYER, Layer, Layers
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.searches import GROUP, SEARCH, Search, enter, locate
from headcount_service.store.tables import GAP_TABLE, MAX_ORDER, rotation_table, table_width
from headcount_service.store.vocabulary import word_text
from headcount_service.work import SEEK_COST, Work, spend

_OFFER_COST = 8
_SHAPES_TOGETHER = GROUP // 2
_LAST_ID = (1 << 31) - 1
_WORDS_A_FILLER = 10
"""A filler of more words counts as several."""
_TOTAL, _DISTINCT, _LISTED = range(3)


class Allowed(NamedTuple):
    """What a listed filler may be made of. An empty array allows all."""

    among: Array = np.zeros(0, np.bool_)
    """By id."""
    alphanumerics: Array = np.zeros(0, np.bool_)
    """By code point, to allow words alone."""


class _Tally(NamedTuple):
    heap: Array
    allowed: Allowed
    meter: Array


class Found(NamedTuple):
    total: Array
    distinct: Array
    offsets: Array
    fillers: Array
    """Rows of a count and ids."""


def find_fillers(
    store: Store,
    batch: Batch,
    shown: Array,
    k: int,
    allowed: Allowed,
    work: Work,
    room: int,
    failures: Failures = UNREPORTED,
) -> Found:
    """`shown` has the slots that make a filler. `room` is the most that the batch may have."""
    size, widths = len(batch.queries) - 1, np.diff(offsets_of(shown)[batch.shapes])
    sums, width = np.zeros((3, size), np.int64), int(widths.max(initial=0))
    room //= 1 + width // _WORDS_A_FILLER
    pieces = Pieces(1 + width, room)

    def run(reader: Reader, first: int, last: int, meter: Array) -> int:
        left = pieces.room
        # One more than there is room for is enough to know that the reply is too large.
        heap = np.empty((min(k, left + 1) + 1, IDS + width), np.int64)
        fillers = np.empty((min(k * (last - first), left), 1 + width), np.int64)
        stopped, used = top_batch(
            reader, *batch, shown, widths, heap, *allowed, sums, fillers, first, last, meter
        )
        pieces.add(first, fillers[:used])
        return stopped

    run_in_parts(store, run, size, work, least=64 if len(batch.ids) <= len(shown) else 4)
    offsets = offsets_of(sums[_LISTED])
    work.check_room(offsets[1:], room)
    fillers = pieces.joined()
    if failed := failures.add_each(sums[_TOTAL] < 0, TOO_LARGE):
        fillers = fillers[np.repeat(sums[_TOTAL] >= 0, sums[_LISTED])]
        sums[:, failed] = 0
        offsets = offsets_of(sums[_LISTED])
    return Found(sums[_TOTAL], sums[_DISTINCT], offsets, fillers)


def spelled(layers: Layers, ids: Array, layer: Layer = WORD_LAYER) -> tuple[list[str], Array]:
    """The distinct words among the ids, and each id's number in that list. -1 stays -1."""
    # As np.unique, whose argsort takes several times as long as a sort.
    ordered = np.sort(ids.ravel().astype(np.int64) << 32 | np.arange(ids.size))
    words, is_first = ordered >> 32, np.ones(ids.size, np.bool_)
    is_first[1:] = words[1:] != words[:-1]
    distinct, numbers = words[is_first], np.empty(ids.size, np.int32)
    padded = int(len(distinct) > 0 and distinct[0] < 0)
    numbers[ordered & 0xFFFFFFFF] = is_first.cumsum() - (1 + padded)
    return layers.spelled(layer, distinct[padded:]), numbers.reshape(ids.shape)


@kernel
def top_batch(
    reader: Reader,
    queries: Array,
    shapes: Array,
    slots: Array,
    ids: Array,
    shown: Array,
    widths: Array,
    heap: Array,
    among: Array,
    alphanumerics: Array,
    sums: Array,
    fillers: Array,
    first: int,
    last: int,
    meter: Array,
) -> tuple[int, int]:
    """Returns where the work or the room ran out, or -1; and the number of fillers written."""
    batch = Batch(queries, shapes, slots, ids)
    tally = _Tally(heap, Allowed(among, alphanumerics), meter)
    plans, ends = np.empty(_SHAPES_TOGETHER + 1, PLAN), np.zeros(GROUP, SEARCH)
    used = planned_from = planned_to = 0
    for query in range(first, last):
        width, repeats = widths[queries[query]], False
        for shape in range(queries[query] + 1, queries[query + 1]):
            width, repeats = max(width, widths[shape]), repeats or widths[shape] <= width
        size = total = distinct = 0
        for shape in range(queries[query], queries[query + 1]):
            if not repeats and can_match(batch, shape):
                if shape >= planned_to:
                    planned_from, planned_to = shape, min(shape + _SHAPES_TOGETHER, queries[last])
                    _plan_shapes(reader, batch, shown, planned_from, planned_to, plans, ends)
                place = shape - planned_from
                repeats = plans[place].repeats != 0
                if not repeats:
                    size, count, rows = _top_of_shape(
                        reader,
                        plans[place],
                        ends[2 * place],
                        ends[2 * place + 1],
                        tally,
                        size,
                        width,
                    )
                    total, distinct = total + count, distinct + rows
        if repeats:
            matches = aggregate(reader, plans[-1], batch, shown, query, width, meter)
            size, total, distinct = _top_of_rows(reader, matches, tally, width)
        if not spend(meter, 0) or used + size > len(fillers):
            return query, used
        sums[_TOTAL, query], sums[_DISTINCT, query], sums[_LISTED, query] = total, distinct, size
        drain(reader, heap, size, width, fillers[used:])
        used += size
    return -1, used


@kernel
def _plan_shapes(
    reader: Reader, batch: Batch, shown: Array, first: int, last: int, plans: Array, ends: Array
) -> None:
    """Also locates both ends of the range that each plan's leading ids give, side by side."""
    for place in range(last - first):
        plan, shape = plans[place], first + place
        if not (can_match(batch, shape) and make_plan(plan, reader, batch, shown, shape)):
            plan.table, plan.prefix, plan.repeats = GAP_TABLE, 0, 1
        start, end = ends[2 * place], ends[2 * place + 1]
        start.table = end.table = plan.table
        for column in range(MAX_ORDER):
            start.key[column] = plan.least[column] if column < plan.prefix else 0
            end.key[column] = plan.least[column] if column < plan.prefix else _LAST_ID
    locate(reader, ends, 2 * (last - first))


@kernel
def _top_of_shape(
    reader: Reader, plan: Plan, start: Search, end: Search, tally: _Tally, size: int, width: int
) -> tuple[int, int, int]:
    """Adds to the heap. Returns its size, the shape's total, and its number of fillers."""
    heap, _, meter = tally
    if plan.prefix == plan.limited and plan.group == table_width(plan.table):
        return _top_of_range(reader, plan, start, end, tally, size, width)
    total = distinct = 0
    if plan.shown and plan.table == rotation_table(1, 0) and reader.counted_words:
        # Ids that lie far apart are quicker to look up than to walk to.
        if not spend(meter, 2 * plan.sizes[0]):
            return size, total, distinct
        for place in range(plan.sizes[0]):
            reader.target[0] = word = load64(plan.ids[0] + 8 * place)
            count = word_count(reader, word) if word >= 0 else 0
            if not count:
                continue
            total, distinct = total + count, distinct + 1
            if count >= threshold(heap, size):
                size = _propose(reader, plan, reader.target, count, tally, size, width)
        return size, total, distinct
    start_walk(reader, plan, meter)
    while next_match(reader, plan, meter):
        count = take_group(reader, plan, meter)
        total, distinct = total + count, distinct + 1
        if count >= threshold(heap, size):
            size = _propose(reader, plan, reader.target, count, tally, size, width)
    return size, total, distinct


@kernel
def _top_of_range(
    reader: Reader, plan: Plan, start: Search, end: Search, tally: _Tally, size: int, width: int
) -> tuple[int, int, int]:
    """Each row of the range is one filler, so blocks of small counts need not be read."""
    heap, (among, _), meter = tally
    spend(meter, 2 * SEEK_COST)
    if not table_rows(reader, plan.table):
        return size, 0, 0
    enter(reader, end)
    skip_to(reader, plan.table, plan.prefix, 1)
    end_rank, total_to_end, least = reader.rank, reader.total_before, threshold(heap, size)
    enter(reader, start)
    skip_to(reader, plan.table, plan.prefix, 0)
    rows, total = end_rank - reader.rank, total_to_end - reader.total_before
    while reader.rank < end_rank and spend(meter, 1):
        if len(among) and plan.group > plan.prefix and reader.key[plan.prefix] >= len(among):
            break
        if reader.count >= least:
            size = _propose(reader, plan, reader.key, reader.count, tally, size, width)
            least = threshold(heap, size)
        if reader.rank + 1 < reader.block_end:
            advance(reader)
        elif not skip_blocks_below(reader, least, end_rank):
            break
    return size, total, rows


@kernel
def _top_of_rows(reader: Reader, rows: Array, tally: _Tally, width: int) -> tuple[int, int, int]:
    size = total = 0
    for row in range(len(rows)):
        tally.heap[0, COUNT] = count = get_count(rows, row)
        total += count
        if count >= threshold(tally.heap, size):
            for place in range(width):
                tally.heap[0, IDS + place] = signed(rows[row, place]) - 1
            size = _offer_if_allowed(reader, tally, size, width)
    return size, total, len(rows)


@borrowing_kernel
def _propose(
    reader: Reader, plan: Plan, key: Array, count: int, tally: _Tally, size: int, width: int
) -> int:
    tally.heap[0, COUNT] = count
    for place in range(width):
        tally.heap[0, IDS + place] = key[plan.shown_columns[place]] if place < plan.shown else -1
    return _offer_if_allowed(reader, tally, size, width)


@borrowing_kernel
def _offer_if_allowed(reader: Reader, tally: _Tally, size: int, width: int) -> int:
    heap, (among, alphanumerics), meter = tally
    for place in range(width if len(among) + len(alphanumerics) else 0):
        word = heap[0, IDS + place]
        if word < 0:
            break
        if len(among) and not (word < len(among) and among[word]):
            return size
        if len(alphanumerics) and not is_word(alphanumerics, *word_text(reader, word, WORD_SPARE)):
            spend(meter, _OFFER_COST)
            return size
    spend(meter, _OFFER_COST)
    return offer(reader, heap, size, width)
