"""The words around a pattern, ranked by how strongly they go with it.

Each distance is read from the n-grams of its own length, so none is lost at a sentence's end.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.engine.aggregation import aggregate, summed_rows, with_room
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer
from headcount_service.engine.frequencies import word_count
from headcount_service.engine.lookup import ID_COST, Batch
from headcount_service.engine.measures import association, least_count, rank_of, score_of
from headcount_service.engine.parts import Pieces, run_in_parts
from headcount_service.engine.plans import PLAN, is_in_rotations
from headcount_service.native.letters import is_sentence_mark, is_word
from headcount_service.native.memory import Array, signed
from headcount_service.native.rows import COUNT_COLUMNS, get_count, offsets_of, ranges_of, set_count
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.cursor import (
    END,
    advance,
    measure_range,
    seek,
    skip_blocks_below,
    skip_to,
    table_rows,
)
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.tables import FORWARD_GAP_TABLE, GAP_TABLE, MAX_ORDER, rotation_table
from headcount_service.store.vocabulary import word_text
from headcount_service.work import SEEK_COST, Work, spend

MAX_WINDOW = 4
_SCORING_COST = 8
# Most rows have one of so many frequent words, whose sums need no sorting.
_COMMON_WORDS = 1 << 16
_COLUMNS = 3
"""What the heap keeps of a collocate: its id, its count, and its own count."""


class Ranking(NamedTuple):
    left: int
    right: int
    measure: int
    min_count: int
    tokens: int
    """The size of the corpus."""
    of_arcs: bool


class _Scoring(NamedTuple):
    ranking: Ranking
    total: int
    heap: Array
    alphanumerics: Array
    meter: Array


class _Side(NamedTuple):
    """One reader finds the rows with high counts, and the other sums a word's rows."""

    scout: Reader
    summer: Reader
    table: int
    window: int


def window_lengths(batch: Batch, ranking: Ranking) -> Array:
    """By shape, then by distance."""
    distances = np.arange(1, max(ranking.left, ranking.right) + 1)
    lengths: Array = np.diff(batch.shapes)[:, None] + distances
    return lengths


def find_collocates(
    store: Store,
    batch: Batch,
    totals: Array,
    ranking: Ranking,
    k: int,
    alphanumerics: Array,
    work: Work,
    failures: Failures = UNREPORTED,
) -> tuple[Array, Array]:
    """The offsets, and rows of an id, a count and the word's own count."""
    is_too_large = totals >= (1 << 63) // (2 * MAX_WINDOW)
    if failed := failures.add_each(is_too_large, "the sums over its window may not fit 64 bits"):
        batch = batch.without(failed)
    around, shown = _windows(batch, ranking, work)
    listed = np.zeros(len(totals), np.int64)
    pieces = Pieces(1 + _COLUMNS, work.fillers)

    def run(reader: Reader, first: int, last: int, meter: Array) -> int:
        left = pieces.room
        heap = np.empty((min(k, left + 1) + 1, IDS + _COLUMNS), np.int64)
        found = np.empty((min(k * (last - first), left), 1 + _COLUMNS), np.int64)
        readers, _spares = store.more_readers(reader, 4)
        stopped, used = collocates_batch(
            reader,
            readers,
            around,
            shown,
            totals,
            ranking,
            heap,
            alphanumerics,
            listed,
            found,
            first,
            last,
            meter,
        )
        pieces.add(first, found[:used])
        return stopped

    run_in_parts(store, run, len(totals), work, least=4)
    offsets = offsets_of(listed)
    work.check_room(offsets[1:], work.fillers)
    return offsets, pieces.joined()[:, 1:].copy()


def _windows(batch: Batch, ranking: Ranking, work: Work) -> tuple[Batch, Array]:
    """A shape for each place beside each shape, and which slots are those places."""
    places = np.r_[-ranking.left : 0, 1 : ranking.right + 1]
    work.charge_each(len(places) * ID_COST * batch.slots[batch.shapes[batch.queries[1:]]])
    shape = np.repeat(np.arange(len(batch.shapes) - 1), len(places))
    place, length = np.resize(places, len(shape)), np.diff(batch.shapes)[shape]
    shapes = offsets_of(length + abs(place))
    sizes, shown = np.zeros(shapes[-1], np.int64), np.zeros(shapes[-1], np.bool_)
    shown[np.where(place < 0, shapes[:-1], shapes[1:] - 1)] = True
    slots = ranges_of(batch.shapes[shape], length)
    sizes[ranges_of(shapes[:-1] - place.clip(max=0), length)] = np.diff(batch.slots)[slots]
    ids = batch.ids[ranges_of(batch.slots[slots], np.diff(batch.slots)[slots])]
    return Batch(len(places) * batch.queries, shapes, offsets_of(sizes), ids), shown


@kernel
def collocates_batch(
    reader: Reader,
    readers: Array,
    around: Batch,
    shown: Array,
    totals: Array,
    ranking: Ranking,
    heap: Array,
    alphanumerics: Array,
    listed: Array,
    found: Array,
    first: int,
    last: int,
    meter: Array,
) -> tuple[int, int]:
    """Returns where the work or the room ran out, or -1; and the number of rows written."""
    plans, used = np.empty(1, PLAN), 0
    before = _Side(readers[0], readers[1], GAP_TABLE, ranking.left)
    after = _Side(readers[2], readers[3], FORWARD_GAP_TABLE, ranking.right)
    for query in range(first, last):
        scoring, size = _Scoring(ranking, totals[query], heap, alphanumerics, meter), 0
        nodes = _only_slot(around, query, ranking.left + ranking.right)
        has_gaps = len(nodes) > 0 and nodes[-1] >= 0 and table_rows(reader, FORWARD_GAP_TABLE) > 0
        if has_gaps and len(nodes) == 1:
            size = _rank_around_word(reader, before, after, nodes[0], scoring)
        else:
            if has_gaps and max(ranking.left, ranking.right) > 1:
                rows = _sum_around_words(before, after, nodes, meter)
            else:
                rows = aggregate(reader, plans[0], around, shown, query, 1, meter)
            for row in range(len(rows)):
                if get_count(rows, row) >= ranking.min_count and spend(meter, 0):
                    word = signed(rows[row, 0]) - 1
                    size = _consider(reader, word, get_count(rows, row), scoring, size)
        if not spend(meter, 0) or used + size > len(found):
            return query, used
        drain(reader, heap, size, _COLUMNS, found[used:])
        listed[query], used = size, used + size
    return -1, used


@kernel
def _only_slot(around: Batch, query: int, span: int) -> Array:
    """The ids of a pattern that has one slot. None for any other."""
    first, end = around.queries[query], around.queries[query + 1]
    shortest = around.shapes[first + 1] - around.shapes[first]
    for shape in range(first, end):
        shortest = min(shortest, around.shapes[shape + 1] - around.shapes[shape])
    if end - first != span or shortest != 2:
        return around.ids[:0]
    return around.ids[around.slots[around.shapes[first]] : around.slots[around.shapes[first + 1]]]


@kernel
def _sum_around_words(before: _Side, after: _Side, nodes: Array, meter: Array) -> Array:
    """As `aggregate`, but a node's rows are read once for all distances."""
    common = np.zeros(min(before.summer.words, _COMMON_WORDS), np.int64)
    rows: Array = np.empty((64, 1 + COUNT_COLUMNS), np.uint32)
    used = 0
    spend(meter, len(common) >> 4)
    for side in before, after:
        summer = side.summer
        seek(summer, side.table, 0, 0)
        for node in nodes[: len(nodes) if side.window else 0]:
            if summer.key[0] < node:
                summer.target[0] = node
                spend(meter, skip_to(summer, side.table, 1, 0))
            while summer.key[0] == node and spend(meter, 1):
                word, count = summer.key[1], summer.count
                if summer.key[2] <= side.window + 1:
                    if word < len(common):
                        common[word] += count
                    else:
                        rows, used = _with_row(rows, used, word, count, meter)
                advance(summer)
    for word in range(len(common)):
        if common[word]:
            rows, used = _with_row(rows, used, word, common[word], meter)
    return summed_rows(rows[:used], meter)


@kernel
def _with_row(rows: Array, used: int, word: int, count: int, meter: Array) -> tuple[Array, int]:
    if used == len(rows):
        rows, used = with_room(rows, meter)
    if used == len(rows):  # The work has run out.
        return rows, used
    rows[used, 0] = word + 1
    set_count(rows, used, count)
    return rows, used + 1


@kernel
def _rank_around_word(
    reader: Reader, before: _Side, after: _Side, node: int, scoring: _Scoring
) -> int:
    """A word that can enter the heap has a row with a fair share of the count that this takes."""
    ranking, total, heap, _, meter = scoring
    span, size, least = ranking.left + ranking.right, 0, ranking.min_count
    ends = _start(before, node, meter), _start(after, node, meter)
    word = -1
    while spend(meter, 2):
        share = (least - 1) // span + 1
        on_left = _scout(before, word, share, ends[0], meter)
        word = min(on_left, _scout(after, word, share, ends[1], meter))
        if word == END:
            break
        count = _sum(before, node, word, meter) + _sum(after, node, word, meter)
        if count >= least:
            size = _consider(reader, word, count, scoring, size)
            if size == len(heap) - 1:
                least = max(least, least_count(ranking.measure, score_of(heap[1, COUNT]), total))
    return size


@kernel
def _start(side: _Side, node: int, meter: Array) -> int:
    """Go to the word's first row, and return the rank past its last."""
    spend(meter, 3 * SEEK_COST)
    side.scout.target[0] = side.summer.target[0] = node
    seek(side.scout, side.table, 1, 1)
    end = side.scout.rank if side.window else 0
    seek(side.scout, side.table, 1, 0)
    seek(side.summer, side.table, 1, 0)
    return end


@inline_kernel
def _scout(side: _Side, done: int, share: int, end: int, meter: Array) -> int:
    """The next word after `done` that has a row with this count, or END."""
    scout, rows = side.scout, 0
    while scout.rank < end:
        if scout.count >= share and scout.key[1] > done and scout.key[2] <= side.window + 1:
            break
        rows += 1
        if scout.rank + 1 < scout.block_end:
            advance(scout)
        elif not skip_blocks_below(scout, share, end):
            scout.rank = end
    spend(meter, rows)
    return scout.key[1] if scout.rank < end else END


@inline_kernel
def _sum(side: _Side, node: int, word: int, meter: Array) -> int:
    summer, total = side.summer, 0
    if side.window and summer.key[0] == node and summer.key[1] < word:
        summer.target[1] = word
        spend(meter, skip_to(summer, side.table, 2, 0))
    while summer.key[0] == node and summer.key[1] == word:
        if summer.key[2] <= side.window + 1:
            total += summer.count
        advance(summer)
    return total


@inline_kernel
def _consider(reader: Reader, word: int, count: int, scoring: _Scoring, size: int) -> int:
    """Returns the heap's new size."""
    ranking, total, heap, alphanumerics, meter = scoring
    spend(meter, _SCORING_COST)
    uses = word_count(reader, word) or _count_in_ngrams(reader, word, ranking.of_arcs, meter)
    rank = rank_of(_score(count, total, uses, ranking))
    if size == len(heap) - 1 and rank < heap[1, COUNT]:
        return size
    address, length = word_text(reader, word, WORD_SPARE)
    if is_sentence_mark(address, length):
        return size
    if len(alphanumerics) and not is_word(alphanumerics, address, length):
        return size
    heap[0, COUNT], heap[0, IDS], heap[0, IDS + 1], heap[0, IDS + 2] = rank, word, count, uses
    return offer(reader, heap, size, _COLUMNS)


@kernel
def _count_in_ngrams(reader: Reader, word: int, of_arcs: bool, meter: Array) -> int:
    """For a word that was cut though its n-grams were not: it occurs at least as often as they."""
    most = 0
    for order in range(2, MAX_ORDER + 1):
        if not is_in_rotations(reader, order):
            continue
        # A word is the head of any number of arcs, and the dependent of one.
        for rotation in range(order - 1 if of_arcs else 0, order):
            spend(meter, 2 * SEEK_COST)
            reader.target[0] = word
            most = max(most, measure_range(reader, rotation_table(order, rotation), 1)[1])
    return most


@inline_kernel
def _score(count: int, total: int, uses: int, ranking: Ranking) -> float:
    span = ranking.left + ranking.right
    return association(ranking.measure, count, total, uses, span, ranking.tokens)


@kernel
def scores_of(rows: Array, totals: Array, ranking: Ranking) -> Array:
    scores = np.empty(len(rows))
    for row in range(len(rows)):
        scores[row] = _score(rows[row, 1], totals[row], rows[row, 2], ranking)
    return scores
