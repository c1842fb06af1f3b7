"""The commonest fillers, from the tables or else from the matches in the text."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.counting import naming_queries
from headcount_service.engine.distinct import MATCH, TIMES, Filling, distinct_fillers, read_filler
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer, threshold
from headcount_service.engine.fillers import Allowed, Found, find_fillers
from headcount_service.engine.matches import Matches, positions_of
from headcount_service.engine.parts import Pieces
from headcount_service.engine.search import Search, interleaved
from headcount_service.native.memory import Array
from headcount_service.native.rows import doubled, offsets_of
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.columns import WORDS
from headcount_service.store.layers import WORD_LAYER, Layer, Layers
from headcount_service.store.reader import Reader
from headcount_service.work import spend

_TOTAL, _DISTINCT, _LISTED = range(3)
_OFFER_COST, _COUNTS_TOLD_APART = 16, 64
_BELOW_ALL_IDS = -1 << 40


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
    filling: Filling
    owners: Array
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
    batch, owners = search.batch, listing.owners
    by_query = np.arange(search.size).repeat(np.diff(batch.queries))
    width = int(np.diff(offsets_of(listing.shown)[batch.shapes]).max(initial=0))
    is_allowed = allowed_values(search.layers, listing.layer, listing.allowed)
    lists = by_query if owners is None else owners
    layer, layers = listing.layer, search.layers
    filling = Filling(layers.layout, batch, listing.shown, layer.column, layers.size(layer))
    tallying = Tallying(filling, lists, is_allowed)
    sums = np.zeros((3, search.size if owners is None else len(owners)), np.int64)
    pieces = Pieces(1 + width, room)

    def handle(reader: Reader, matches: Matches, meter: Array) -> int:
        heap = np.empty((min(listing.k, pieces.room + 1) + 1, IDS + width), np.int64)
        stopped, fillers = tally(reader, tallying, matches, heap, sums, pieces.room, meter)
        pieces.add(matches.first, fillers)
        return stopped

    search.each(handle)
    fillers, offsets = pieces.joined(), offsets_of(sums[_LISTED])
    search.work.check_room(offsets[1:] if owners is None else offsets[batch.queries[1:]], room)
    fillers[:, 1:] -= order_shift(layer.column)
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
    batch, owners, used = tallying.filling.batch, tallying.owners, 0
    fillers: Array = np.empty((64, 1 + heap.shape[1] - IDS), np.int64)
    for query in range(matches.first, matches.last):
        before, owner, end = used, -1, batch.queries[query + 1]
        for shape in range(batch.queries[query], end):
            if owners[shape] <= owner or not len(positions_of(matches, batch, shape, end)):
                continue
            owner = owners[shape]
            shapes = shape + np.flatnonzero(owners[shape:end] == owner)
            entries = distinct_fillers(reader, tallying.filling, matches, shapes, meter)
            size, total = _rank(reader, tallying, matches, entries, heap, meter)
            while len(fillers) < used + size:
                fillers = doubled(fillers)
            drain(reader, heap, size, heap.shape[1] - IDS, fillers[used:])
            sums[_TOTAL, owner], sums[_DISTINCT, owner] = total, len(entries)
            sums[_LISTED, owner], used = size, used + size
            if not spend(meter, end - shape) or used > room:
                return query, fillers[:before]
    return -1, fillers[:used]


@kernel
def _rank(
    reader: Reader, tallying: Tallying, matches: Matches, entries: Array, heap: Array, meter: Array
) -> tuple[int, int]:
    """Returns the heap's size, and the entries' total."""
    filler, size, total = heap[0, IDS:], 0, 0
    least = 0 if len(tallying.is_allowed) else _least_listed(entries, len(heap) - 1)
    for entry in range(len(entries)):
        heap[0, COUNT] = count = entries[entry, TIMES]
        total += count
        if count < max(least, threshold(heap, size)) or not spend(meter, _OFFER_COST + len(filler)):
            continue
        read_filler(reader, tallying.filling, matches, entries[entry, MATCH], filler)
        is_listed = True
        for column in range(len(filler)):
            is_listed &= filler[column] < 0 or is_among_allowed(tallying.is_allowed, filler[column])
            filler[column] += order_shift(tallying.filling.column)
        if is_listed:
            size = offer(reader, heap, size, len(filler))
    return size, total


@kernel
def _least_listed(entries: Array, k: int) -> int:
    """None of the k best is rarer. It spares the heap the many that occur once or twice."""
    by_count = np.zeros(_COUNTS_TOLD_APART, np.int64)
    for entry in range(len(entries)):
        by_count[min(entries[entry, TIMES], _COUNTS_TOLD_APART - 1)] += 1
    least = _COUNTS_TOLD_APART - 1
    while least and by_count[least] < k:
        least, k = least - 1, k - by_count[least]
    return least


@borrowing_kernel
def order_shift(column: int) -> int:
    """For codes in a heap, which spells ids to compare them, but no negative numbers."""
    return 0 if column == WORDS else _BELOW_ALL_IDS


@borrowing_kernel
def is_among_allowed(is_allowed: Array, value: int) -> bool:
    return not len(is_allowed) or (value < len(is_allowed) and bool(is_allowed[value]))
