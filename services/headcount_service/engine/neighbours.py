"""What goes with the matches in the text: the tokens in a window, or their heads and dependents."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.aggregation import summed_rows, with_room
from headcount_service.engine.collocates import Ranking
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer
from headcount_service.engine.fillers import Allowed
from headcount_service.engine.lookup import Batch
from headcount_service.engine.matches import Matches, positions_of
from headcount_service.engine.measures import association, rank_of
from headcount_service.engine.parts import Pieces
from headcount_service.engine.search import Search
from headcount_service.engine.tally import allowed_values, is_among_allowed, order_shift
from headcount_service.native.memory import Array, signed
from headcount_service.native.rows import COUNT_COLUMNS, doubled, get_count, offsets_of, set_count
from headcount_service.store.columns import (
    Layout,
    code_at,
    ends_sentence,
    head_at,
    list_children,
    opens_sentence,
)
from headcount_service.store.layers import Layer
from headcount_service.store.reader import Reader
from headcount_service.work import spend

# A row. Its relation is twice the label's value, plus 1 if the match is the dependent.
_RANK, VALUE, TOGETHER, USES, RELATION, IN_RELATION = range(6)
_GATHERING_COST, _SCORING_COST = 4, 8
_ROWS_AT_FIRST = 1 << 20


class Neighbours(NamedTuple):
    totals: Array
    offsets: Array
    rows: Array
    """By relation, and in each the best first."""


class Gathering(NamedTuple):
    layout: Layout
    batch: Batch
    ranking: Ranking
    column: int
    relations: int
    """The arcs' labels, if `ranking.of_arcs`."""
    uses: Array
    """By value, as is the next."""
    is_allowed: Array


def find_neighbours(
    search: Search, ranking: Ranking, k: int, layer: Layer, allowed: Allowed, relations: Layer
) -> Neighbours:
    layers, work = search.layers, search.work
    uses, is_allowed = search.part.value_counts(layer, work), allowed_values(layers, layer, allowed)
    gathering = Gathering(
        layers.layout, search.batch, ranking, layer.column, relations.column, uses, is_allowed
    )
    listed, pieces = np.zeros(search.size, np.int64), Pieces(IN_RELATION + 1, work.fillers)

    def handle(reader: Reader, matches: Matches, meter: Array) -> int:
        heap = np.empty((min(k, pieces.room + 1) + 1, IDS + IN_RELATION), np.int64)
        stopped, rows = rank_neighbours(
            reader, gathering, matches, heap, listed, pieces.room, meter
        )
        pieces.add(matches.first, rows)
        return stopped

    totals, rows, offsets = search.each(handle), pieces.joined(), offsets_of(listed)
    work.check_room(offsets[1:], work.fillers)
    rows[:, VALUE] -= order_shift(layer.column)
    return Neighbours(totals, offsets, rows)


@kernel
def rank_neighbours(
    reader: Reader,
    gathering: Gathering,
    matches: Matches,
    heap: Array,
    listed: Array,
    room: int,
    meter: Array,
) -> tuple[int, Array]:
    """Returns where the work or the room ran out, or -1; and the rows."""
    batch, used = gathering.batch, 0
    found: Array = np.empty((64, IN_RELATION + 1), np.int64)
    for query in range(matches.first, matches.last):
        total = len(positions_of(matches, batch, batch.queries[query], batch.queries[query + 1]))
        rows, before, start = _gathered(reader, gathering, matches, query, total, meter), used, 0
        for end in range(1, len(rows) + 1):
            if end == len(rows) or rows[end, 0] != rows[start, 0]:
                size = _rank(reader, gathering, rows[start:end], total, heap, meter)
                while len(found) < used + size:
                    found = doubled(found)
                drain(reader, heap, size, IN_RELATION, found[used:])
                start, used = end, used + size
        if not spend(meter, 0) or used > room:
            return query, found[:before]
        listed[query] = used - before
    return -1, found[:used]


@kernel
def _gathered(
    reader: Reader, gathering: Gathering, matches: Matches, query: int, total: int, meter: Array
) -> Array:
    """Sorted rows of a relation, a value and a count."""
    layout, batch, ranking, column, relations, _, _ = gathering
    rows: Array = np.empty((min(16 + 8 * total, _ROWS_AT_FIRST), 2 + COUNT_COLUMNS), np.uint32)
    near = np.empty(layout.most_children + 1, np.int64)
    used = 0
    for shape in range(batch.queries[query], batch.queries[query + 1]):
        length = batch.shapes[shape + 1] - batch.shapes[shape]
        for position in positions_of(matches, batch, shape, shape + 1):
            if ranking.of_arcs:
                size = _relatives(reader, layout, position, near)
            else:
                size = _window(reader, layout, ranking, position, length, near)
            if not spend(meter, _GATHERING_COST * size):
                return rows[:0]
            for place in range(size):
                if used == len(rows):
                    rows, used = with_room(rows, meter)
                    if used == len(rows):
                        return rows[:0]
                token, relation = near[place], 0
                if ranking.of_arcs and token == head_at(reader, layout, position) and not place:
                    relation = 2 * code_at(reader, layout, relations, position) + 1
                elif ranking.of_arcs:
                    relation = 2 * code_at(reader, layout, relations, token)
                rows[used, 0], rows[used, 1] = relation, code_at(reader, layout, column, token)
                set_count(rows, used, 1)
                used += 1
    return summed_rows(rows[:used], meter)


@kernel
def _relatives(reader: Reader, layout: Layout, position: int, near: Array) -> int:
    """First its head, if it has one."""
    near[0] = head_at(reader, layout, position)
    heads = int(near[0] != position)
    return heads + list_children(reader, layout, position, near[heads:])


@borrowing_kernel
def _window(
    reader: Reader, layout: Layout, ranking: Ranking, start: int, length: int, near: Array
) -> int:
    """It ends at the sentence's marks."""
    size = 0
    if not opens_sentence(reader, layout, start):
        for token in range(start - 1, start - 1 - ranking.left, -1):
            if opens_sentence(reader, layout, token):
                break
            near[size], size = token, size + 1
    if not ends_sentence(reader, layout, start + length - 1):
        for token in range(start + length, start + length + ranking.right):
            if ends_sentence(reader, layout, token):
                break
            near[size], size = token, size + 1
    return size


@kernel
def _rank(
    reader: Reader, gathering: Gathering, rows: Array, total: int, heap: Array, meter: Array
) -> int:
    """The rows are of one relation. Returns the heap's size."""
    ranking, size = gathering.ranking, 0
    if ranking.of_arcs:
        total = 0
        for row in range(len(rows)):
            total += get_count(rows, row)
    for row in range(len(rows)):
        value, count = signed(rows[row, 1]), get_count(rows, row)
        is_listed = count >= ranking.min_count and is_among_allowed(gathering.is_allowed, value)
        if is_listed and spend(meter, _SCORING_COST):
            span, uses = ranking.left + ranking.right, gathering.uses[value]
            score = association(ranking.measure, count, total, uses, span, ranking.tokens)
            heap[0, COUNT], heap[0, IDS] = rank_of(score), value + order_shift(gathering.column)
            heap[0, IDS + 1], heap[0, IDS + 2] = count, uses
            heap[0, IDS + 3], heap[0, IDS + 4] = rows[row, 0], total
            size = offer(reader, heap, size, IN_RELATION)
    return size
