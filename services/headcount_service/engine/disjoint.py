"""Rewriting shapes so that tables can answer them: each slot a list of ids, and no match twice.

`a *{0,1} b *{0,1} c` has the shapes `a * b c` and `a b * c`, which both match `a b b c`. So the
second's wildcard becomes the list of the words that occur there, but for `b`.
"""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.aggregation import aggregate
from headcount_service.engine.code_sets import Among
from headcount_service.engine.counting import count_all
from headcount_service.engine.lookup import ID_COST, Batch
from headcount_service.engine.plans import PLAN, can_match
from headcount_service.errors import WorkLimitError
from headcount_service.native.memory import Array
from headcount_service.native.rows import doubled, offsets_of, ranges_of
from headcount_service.patterns.patterns import Patterns, run_of, take_runs
from headcount_service.store.columns import WORDS
from headcount_service.store.opening import Store
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work, spend

_Piece = list[Among]
_ROWS_A_SLOT = 1500


def disjoint(
    store: Store,
    patterns: Patterns,
    batch: Batch,
    excluded: Mapping[int, Array],
    is_wanted: Array,
    work: Work,
) -> tuple[Patterns, Batch, Array] | None:
    """The queries that are wanted are rewritten, and the array has each new slot's old one.

    `excluded` has, by slot, the ids that a wildcard may not take. None if nothing has to change.
    """
    rivals = _overlapping(store, patterns, batch, is_wanted, work)
    narrowed = run_of(batch.shapes, np.fromiter(excluded, np.int64, len(excluded))).tolist()
    if not rivals and not narrowed:
        return None

    def piece_of(shape: int) -> _Piece:
        slots = range(*batch.shapes[shape : shape + 2])
        ids = (batch.ids[batch.slots[slot] : batch.slots[slot + 1]] for slot in slots)
        return [
            Among(WORDS, own[own >= 0]) if len(own) else Among(WORDS, excluded.get(slot, own), True)
            for slot, own in zip(slots, ids, strict=True)
        ]

    sizes, new = np.ones(len(batch.shapes) - 1, np.int64), list[Array]()
    for shape in (changed := sorted({*rivals, *narrowed})):
        position, pieces = patterns.query_of(shape), [piece_of(shape)]
        for rival in map(piece_of, rivals.get(shape, ())):
            ids = sum(len(slot.codes) for piece in (rival, *pieces) for slot in piece)
            work.charge(_ROWS_A_SLOT * len(rival) * len(pieces) + ID_COST * ids, position)
            pieces = [part for piece in pieces for part in _without(piece, rival)]
        pieces = pieces or [[Among(WORDS, batch.ids[:0])] * len(piece_of(shape))]
        sizes[shape] = len(pieces)
        for piece in pieces:
            new += _listed(store, piece, work, position)
    shapes, chosen = take_runs(batch.shapes, old := np.arange(len(sizes)).repeat(sizes))
    is_new = np.isin(old, changed).repeat(np.diff(shapes))
    starts, lengths = batch.slots[chosen], np.diff(batch.slots)[chosen]
    lengths[is_new] = list(map(len, new))
    starts[is_new] = len(batch.ids) + offsets_of(lengths[is_new])[:-1]
    queries, ids = offsets_of(sizes)[batch.queries], np.concatenate([batch.ids, *new])
    rewritten = Batch(queries, shapes, offsets_of(lengths), ids[ranges_of(starts, lengths)])
    slots, entries = take_runs(patterns.slots, chosen)
    numbers, kinds = patterns.numbers[entries], patterns.kinds[chosen]
    patterns = patterns._replace(
        queries=queries, shapes=shapes, slots=slots, kinds=kinds, numbers=numbers
    )
    return patterns, rewritten, chosen


def _overlapping(
    store: Store, patterns: Patterns, batch: Batch, is_wanted: Array, work: Work
) -> dict[int, list[int]]:
    """For a shape, the earlier ones of its query with which it shares a match."""
    if len(batch.shapes) == len(batch.queries):
        return {}
    doubtful = patterns.repeating(np.diff(batch.shapes))
    if not len(doubtful := doubtful[is_wanted[doubtful]]):
        return {}
    stopped, pairs, slots, ids = intersections(batch, doubtful, work.meter)
    if stopped >= 0:
        raise work.refusal(stopped)
    shared = Batch.of_shapes(offsets_of(np.diff(batch.shapes)[pairs[:, 0]]), slots, ids)
    try:
        found = pairs[count_all(store, shared, work) != 0].tolist()
    except WorkLimitError as error:
        raise work.refusal(patterns.query_of(pairs[error.position or 0, 0])) from None
    return {shape: [pair[1] for pair in own] for shape, own in groupby(found, itemgetter(0))}


@kernel
def intersections(batch: Batch, queries: Array, meter: Array) -> tuple[int, Array, Array, Array]:
    """Each shape with each earlier one that could share a match, and the slots that both allow.

    Returns where the work ran out or -1, those pairs, and a batch's `slots` and `ids`.
    """
    pairs: Array = np.empty((16, 2), np.int64)
    slots: Array = np.zeros(64, np.int64)
    ids: Array = np.empty(64, np.int64)
    used = slots_used = 0
    for query in queries:
        for shape in range(batch.queries[query], batch.queries[query + 1]):
            first, length = batch.shapes[shape], batch.shapes[shape + 1] - batch.shapes[shape]
            size = batch.slots[first + length] - batch.slots[first]
            for rival in range(batch.queries[query], shape if can_match(batch, shape) else 0):
                other, end = batch.shapes[rival], batch.shapes[rival + 1]
                if end - other != length:
                    continue
                most = size + batch.slots[end] - batch.slots[other]
                if not spend(meter, 2 * (length + most)):
                    return query, pairs[:0], slots[:1], ids[:0]
                while len(slots) <= slots_used + length:
                    slots = doubled(slots)
                while len(ids) < slots[slots_used] + most:
                    ids = doubled(ids)
                if _intersect(batch, first, other, length, slots[slots_used:], ids):
                    pairs = doubled(pairs) if used == len(pairs) else pairs
                    pairs[used, 0], pairs[used, 1] = shape, rival
                    used, slots_used = used + 1, slots_used + length
                    spend(meter, ID_COST * (length + most))
    return -1, pairs[:used], slots[: slots_used + 1], ids[: slots[slots_used]]


@kernel
def _intersect(batch: Batch, first: int, other: int, length: int, slots: Array, ids: Array) -> bool:
    """Writes from ids[slots[0]] on. False if a slot is left with no word."""
    used = slots[0]
    for place in range(length):
        one = batch.ids[batch.slots[first + place] : batch.slots[first + place + 1]]
        two = batch.ids[batch.slots[other + place] : batch.slots[other + place + 1]]
        if not len(one):
            one, two = two, one
        at = 0
        for word in one:
            while at < len(two) and two[at] < word:
                at += 1
            if word >= 0 and (not len(two) or (at < len(two) and two[at] == word)):
                ids[used], used = word, used + 1
        if len(one) and used == slots[place]:
            return False
        slots[place + 1] = used
    return True


def _without(piece: _Piece, rival: _Piece) -> list[_Piece]:
    """What differs from the rival in the first slot, or else in the second, and so on."""
    shared = [one.both(other) for one, other in zip(piece, rival, strict=True)]
    if any(slot.is_empty for slot in shared):
        return [piece]
    rests = enumerate(one.both(other.negated()) for one, other in zip(piece, rival, strict=True))
    return [[*shared[:at], rest, *piece[at + 1 :]] for at, rest in rests if not rest.is_empty]


def _listed(store: Store, piece: _Piece, work: Work, position: int) -> list[Array]:
    """Each slot's ids. For all words but some, they are those that occur there."""
    nothing, wildcard = np.array([UNKNOWN]), np.zeros(0, np.int64)
    slots = [wildcard if slot.is_negated else slot.codes for slot in piece]
    if any(slot.is_empty for slot in piece):
        return [nothing] * len(piece)
    for place, slot in enumerate(piece):
        if slot.is_negated and len(slot.codes):
            offsets = offsets_of(np.array(list(map(len, slots))))
            shape = Batch.of_shapes(np.array([0, len(slots)]), offsets, np.concatenate(slots))
            shown, plan = np.arange(len(slots)) == place, np.zeros(1, PLAN)[0]
            with store.reader() as reader:
                rows = aggregate(reader, plan, shape, shown, 0, 1, work.meter)
            work.charge(ID_COST * len(rows), position)
            occurring = Among(WORDS, rows[:, 0].astype(np.int64) - 1).both(slot)
            slots[place] = nothing if occurring.is_empty else occurring.codes
    return slots
