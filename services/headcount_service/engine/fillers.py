"""The kernels that find each pattern's commonest fillers."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.engine.aggregation import aggregate
from headcount_service.engine.counting import TOO_LARGE
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer, threshold
from headcount_service.engine.frequencies import word_count
from headcount_service.engine.lookup import Batch
from headcount_service.engine.parts import run_in_parts
from headcount_service.engine.plans import PLAN, Plan, can_match, make_plan
from headcount_service.engine.walking import aim, next_match, start_walk, take_group
from headcount_service.native.letters import is_word
from headcount_service.native.memory import Array, load64, signed
from headcount_service.native.rows import get_count, offsets_of
from headcount_service.native.words import decode_lines
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.cursor import advance, measure_range, seek, skip_blocks_below
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.tables import rotation_table, table_width
from headcount_service.store.vocabulary import spell, word_text
from headcount_service.work import SEEK_COST, Work, spend

_OFFER_COST = 8
_WORDS_A_FILLER = 10
"""A filler of more words counts as several."""
_TOTAL, _DISTINCT, _LISTED = range(3)


class Allowed(NamedTuple):
    """What a listed filler may be made of. An empty array allows all."""

    among: Array = np.zeros(0, np.bool_)
    """By id."""
    alphanumerics: Array = np.zeros(0, np.bool_)
    """By code point, to allow words alone."""


class Search(NamedTuple):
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
    pieces: dict[int, Array] = {-1: np.empty((0, 1 + width), np.int64)}

    def run(reader: Reader, first: int, last: int, meter: Array) -> int:
        left = max(0, room - sum(map(len, list(pieces.values()))))
        # One more than there is room for is enough to know that the reply is too large.
        heap = np.empty((min(k, left + 1) + 1, IDS + width), np.int64)
        fillers = np.empty((min(k * (last - first), left), 1 + width), np.int64)
        stopped, used = top_batch(
            reader, *batch, shown, widths, heap, *allowed, sums, fillers, first, last, meter
        )
        pieces[first] = fillers[:used]
        return stopped

    run_in_parts(store, run, size, work, least=64 if len(batch.ids) <= len(shown) else 4)
    offsets = offsets_of(sums[_LISTED])
    if offsets[-1] > room:
        raise work.refusal(int(np.argmax(offsets[1:] > room)))
    fillers = np.concatenate([pieces[first] for first in sorted(pieces)])
    if failed := failures.add_each(sums[_TOTAL] < 0, TOO_LARGE):
        fillers = fillers[np.repeat(sums[_TOTAL] >= 0, sums[_LISTED])]
        sums[:, failed] = 0
        offsets = offsets_of(sums[_LISTED])
    return Found(sums[_TOTAL], sums[_DISTINCT], offsets, fillers)


def spelled(store: Store, ids: Array) -> tuple[list[str], Array]:
    """The distinct words among the ids, and each id's number in that list. -1 stays -1."""
    distinct, numbers = np.unique(ids, return_inverse=True)
    padded = int(len(distinct) > 0 and distinct[0] < 0)
    with store.reader() as reader:
        lines = spell(reader, distinct[padded:])
    return decode_lines(lines), (numbers.reshape(ids.shape) - padded).astype(np.int32)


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
    search = Search(heap, Allowed(among, alphanumerics), meter)
    plans, used = np.empty(1, PLAN), 0
    for query in range(first, last):
        plan = plans[0]
        width, repeats = widths[queries[query]], False
        for shape in range(queries[query] + 1, queries[query + 1]):
            width, repeats = max(width, widths[shape]), repeats or widths[shape] <= width
        size = total = distinct = 0
        for shape in range(queries[query], queries[query + 1]):
            if not repeats and can_match(batch, shape):
                repeats = not make_plan(plan, reader, batch, shown, shape) or plan.repeats != 0
                if not repeats:
                    size, count, rows = _top_of_shape(reader, plan, search, size, width)
                    total, distinct = total + count, distinct + rows
        if repeats:
            matches = aggregate(reader, plan, batch, shown, query, width, meter)
            size, total, distinct = _top_of_rows(reader, matches, search, width)
        if not spend(meter, 0) or used + size > len(fillers):
            return query, used
        sums[_TOTAL, query], sums[_DISTINCT, query], sums[_LISTED, query] = total, distinct, size
        drain(reader, heap, size, width, fillers[used:])
        used += size
    return -1, used


@kernel
def _top_of_shape(
    reader: Reader, plan: Plan, search: Search, size: int, width: int
) -> tuple[int, int, int]:
    """Adds to the heap. Returns its size, the shape's total, and its number of fillers."""
    heap, _, meter = search
    if plan.prefix == plan.limited and plan.group == table_width(plan.table):
        return _top_of_range(reader, plan, search, size, width)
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
                size = _propose(reader, plan, reader.target, count, search, size, width)
        return size, total, distinct
    start_walk(reader, plan, meter)
    while next_match(reader, plan, meter):
        count = take_group(reader, plan, meter)
        total, distinct = total + count, distinct + 1
        if count >= threshold(heap, size):
            size = _propose(reader, plan, reader.target, count, search, size, width)
    return size, total, distinct


@kernel
def _top_of_range(
    reader: Reader, plan: Plan, search: Search, size: int, width: int
) -> tuple[int, int, int]:
    """Each row of the range is one filler, so blocks of small counts need not be read."""
    heap, (among, _), meter = search
    spend(meter, 2 * SEEK_COST)
    aim(reader, plan, 0)
    rows, total = measure_range(reader, plan.table, plan.prefix)
    end, least = reader.rank, threshold(heap, size)
    if rows:
        seek(reader, plan.table, plan.prefix, 0)
    while reader.rank < end and spend(meter, 1):
        if len(among) and plan.group > plan.prefix and reader.key[plan.prefix] >= len(among):
            break
        if reader.count >= least:
            size = _propose(reader, plan, reader.key, reader.count, search, size, width)
            least = threshold(heap, size)
        if reader.rank + 1 < reader.block_end:
            advance(reader)
        elif not skip_blocks_below(reader, least, end):
            break
    return size, total, rows


@kernel
def _top_of_rows(reader: Reader, rows: Array, search: Search, width: int) -> tuple[int, int, int]:
    size = total = 0
    for row in range(len(rows)):
        search.heap[0, COUNT] = count = get_count(rows, row)
        total += count
        if count >= threshold(search.heap, size):
            for place in range(width):
                search.heap[0, IDS + place] = signed(rows[row, place]) - 1
            size = _offer_if_allowed(reader, search, size, width)
    return size, total, len(rows)


@inline_kernel
def _propose(
    reader: Reader, plan: Plan, key: Array, count: int, search: Search, size: int, width: int
) -> int:
    search.heap[0, COUNT] = count
    for place in range(width):
        search.heap[0, IDS + place] = key[plan.shown_columns[place]] if place < plan.shown else -1
    return _offer_if_allowed(reader, search, size, width)


@inline_kernel
def _offer_if_allowed(reader: Reader, search: Search, size: int, width: int) -> int:
    heap, (among, alphanumerics), meter = search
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
