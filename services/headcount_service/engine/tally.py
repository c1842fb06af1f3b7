"""The commonest fillers, from the tables or else from the matches in the text."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.aggregation import summed_rows, with_room
from headcount_service.engine.counting import naming_queries
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer, threshold
from headcount_service.engine.fillers import Allowed, Found, find_fillers
from headcount_service.engine.lookup import Batch
from headcount_service.engine.matches import Matches, positions_of
from headcount_service.engine.parts import Pieces
from headcount_service.engine.search import Search, interleaved
from headcount_service.native.memory import Array, signed
from headcount_service.native.rows import COUNT_COLUMNS, doubled, get_count, offsets_of
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.patterns.patterns import run_of
from headcount_service.store.layers import WORD_LAYER, Grouping, Layer, Layers, Layout, value_at
from headcount_service.store.reader import Reader
from headcount_service.work import spend

_TOTAL, _DISTINCT, _LISTED = range(3)
_ROWS_AT_FIRST = 1 << 20
_OFFER_COST = 8


class Listing(NamedTuple):
    """What a filler is, and how many to list."""

    shown: Array
    """By slot."""
    k: int
    layer: Layer = WORD_LAYER
    allowed: Allowed = Allowed()
    """By the layer's values."""
    owners: Array | None = None
    """By shape: the list to which it adds. By default, each query has one."""


class Tallying(NamedTuple):
    layout: Layout
    batch: Batch
    shown: Array
    owners: Array
    grouping: Grouping
    is_allowed: Array


def list_fillers(
    search: Search, listing: Listing, room: int, failures: Failures = UNREPORTED
) -> Found:
    """Each list's shapes must be of one query. Those for the tables must also be neighbours."""
    found = None
    if batch := search.for_tables:
        shown, k, _, allowed, owners = listing
        if owners is None:
            found = find_fillers(
                search.store, batch, shown, k, allowed, search.work, room, failures
            )
        else:
            starts = np.append(np.flatnonzero(np.diff(owners, prepend=-1)), len(owners))
            with naming_queries(starts.searchsorted(batch.queries)):
                batch = batch._replace(queries=starts)
                found = find_fillers(search.store, batch, shown, k, allowed, search.work, room)
            found = _by_shape(found, starts)
        if not search.uses_text:
            return found
        room -= len(found.fillers)
    more = _from_text(search, listing, room)
    if not found:
        return more
    rows = interleaved(found.offsets, found.fillers, more.offsets, more.fillers)
    return Found(found.total + more.total, found.distinct + more.distinct, *rows)


def _by_shape(found: Found, starts: Array) -> Found:
    """A run's figures go to its first shape."""
    figures = np.zeros((3, starts[-1]), np.int64)
    figures[:, starts[:-1]] = found.total, found.distinct, np.diff(found.offsets)
    return Found(figures[_TOTAL], figures[_DISTINCT], offsets_of(figures[_LISTED]), found.fillers)


def allowed_values(layers: Layers, layer: Layer, allowed: Allowed) -> Array:
    """By value, or empty for all. Those past its end are not allowed."""
    if not len(allowed.alphanumerics):
        return allowed.among
    are_words = layers.are_words(layer)
    return are_words[: len(allowed.among)] & allowed.among if len(allowed.among) else are_words


def _from_text(search: Search, listing: Listing, room: int) -> Found:
    batch, owners, grouping = search.batch, listing.owners, listing.layer.grouping
    by_query = np.arange(search.size).repeat(np.diff(batch.queries))
    width = int(np.diff(offsets_of(listing.shown)[batch.shapes]).max(initial=0))
    is_allowed = allowed_values(search.layers, listing.layer, listing.allowed)
    lists = by_query if owners is None else owners
    tallying = Tallying(search.layers.layout, batch, listing.shown, lists, grouping, is_allowed)
    sums = np.zeros((3, search.size if owners is None else len(owners)), np.int64)
    pieces = Pieces(1 + width, room)

    def handle(reader: Reader, matches: Matches, meter: Array) -> int:
        heap = np.empty((min(listing.k, pieces.room + 1) + 1, IDS + width), np.int64)
        stopped, fillers = tally(reader, tallying, matches, heap, sums, pieces.room, meter)
        pieces.add(matches.first, fillers)
        return stopped

    search.each(handle)
    fillers, offsets = pieces.joined(), offsets_of(sums[_LISTED])
    if offsets[-1] > room:
        owner = int(np.argmax(offsets[1:] > room))
        raise search.work.refusal(owner if owners is None else int(run_of(batch.queries, owner)))
    values = fillers[:, 1:]
    values[values < -1] -= grouping.order_shift
    return Found(sums[_TOTAL], sums[_DISTINCT], offsets, fillers)


@kernel
def tally(
    reader: Reader,
    tallying: Tallying,
    matches: Matches,
    heap: Array,
    sums: Array,
    room: int,
    meter: Array,
) -> tuple[int, Array]:
    """Returns where the work or the room ran out, or -1; and rows of a count and values."""
    batch, owners, used = tallying.batch, tallying.owners, 0
    fillers: Array = np.empty((64, 1 + heap.shape[1] - IDS), np.int64)
    for query in range(matches.first, matches.last):
        before, owner, end = used, -1, batch.queries[query + 1]
        for shape in range(batch.queries[query], end):
            if owners[shape] <= owner or not len(positions_of(matches, batch, shape, end)):
                continue
            owner = owners[shape]
            rows = _rows_of(reader, tallying, matches, shape, end, meter)
            size, total = _rank(reader, tallying, rows, heap, meter)
            while len(fillers) < used + size:
                fillers = doubled(fillers)
            drain(reader, heap, size, rows.shape[1] - COUNT_COLUMNS, fillers[used:])
            sums[_TOTAL, owner], sums[_DISTINCT, owner], sums[_LISTED, owner] = (
                total,
                len(rows),
                size,
            )
            used += size
            if not spend(meter, end - shape) or used > room:
                return query, fillers[:before]
    return -1, fillers[:used]


@kernel
def _rows_of(
    reader: Reader, tallying: Tallying, matches: Matches, first: int, end: int, meter: Array
) -> Array:
    """As `aggregate` gives them, for the shapes that have the first one's owner."""
    layout, batch, shown, owners, grouping, _ = tallying
    width = size = used = 0
    for shape in range(first, end):
        if owners[shape] == owners[first]:
            width = max(
                width, np.count_nonzero(shown[batch.shapes[shape] : batch.shapes[shape + 1]])
            )
            size += len(positions_of(matches, batch, shape, shape + 1))
    size = min(size + 1, _ROWS_AT_FIRST // (1 + width // 8))
    rows: Array = np.empty((size, width + COUNT_COLUMNS), np.uint32)
    for shape in range(first, end):
        positions = positions_of(matches, batch, shape, shape + 1)
        if owners[shape] != owners[first] or not spend(meter, width * len(positions)):
            continue
        places = np.flatnonzero(shown[batch.shapes[shape] : batch.shapes[shape + 1]])
        while len(positions):
            if used == len(rows):
                rows, used = with_room(rows, meter)
                if used == len(rows):
                    return rows
            size = min(len(positions), len(rows) - used)
            _fill_rows(reader, layout, grouping, positions[:size], places, rows[used:])
            positions, used = positions[size:], used + size
    return summed_rows(rows[:used], meter)


@kernel
def _fill_rows(
    reader: Reader, layout: Layout, grouping: Grouping, positions: Array, places: Array, rows: Array
) -> None:
    for row in range(len(positions)):
        for column in range(len(places)):
            rows[row, column] = (
                value_at(reader, layout, grouping, positions[row] + places[column]) + 1
            )
        for column in range(len(places), rows.shape[1] - COUNT_COLUMNS):
            rows[row, column] = 0
        rows[row, -2], rows[row, -1] = 1, 0


@kernel
def _rank(
    reader: Reader, tallying: Tallying, rows: Array, heap: Array, meter: Array
) -> tuple[int, int]:
    """Returns the heap's size, and the rows' total."""
    width, size, total = rows.shape[1] - COUNT_COLUMNS, 0, 0
    for row in range(len(rows)):
        heap[0, COUNT] = count = get_count(rows, row)
        total += count
        if count < threshold(heap, size):
            continue
        is_listed = True
        for column in range(width):
            value = signed(rows[row, column]) - 1
            heap[0, IDS + column] = value + tallying.grouping.order_shift
            is_listed &= value < 0 or is_among_allowed(tallying.is_allowed, value)
        if is_listed and spend(meter, _OFFER_COST):
            size = offer(reader, heap, size, width)
    return size, total


@borrowing_kernel
def is_among_allowed(is_allowed: Array, value: int) -> bool:
    return not len(is_allowed) or (value < len(is_allowed) and bool(is_allowed[value]))
