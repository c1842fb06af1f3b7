"""The kernel that finds every match in the text, for layers and for some documents.

A shape's candidates come from the first of these that applies, and `filtering` does the rest:

- The suffix arrays. `[lemma="give"]` has the words `give`, `gave` and so on in its slot.
- The same for a far rarer relative: for `[head.lemma="raise"]`, the children of `raised`.
- A pass over the text, which `scanning` makes.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.filtering import (
    LOOK_AHEAD,
    Bench,
    Known,
    Scope,
    keep_in_scope,
    keep_matches,
)
from headcount_service.engine.lookup import Batch
from headcount_service.engine.occurrences import HIGH, LOW, SHARD, SHIFT, best_run, candidates
from headcount_service.engine.plans import can_match
from headcount_service.engine.programs import (
    DEPTH,
    IS_HEAD,
    IS_NEGATED,
    OF_RELATIVE,
    Programs,
    codes_of,
    is_among,
    tests_of,
)
from headcount_service.engine.scanning import is_scanned, scan
from headcount_service.native.memory import Array
from headcount_service.native.rows import doubled
from headcount_service.store import text
from headcount_service.store.columns import (
    SHARD_SHIFT,
    WORDS,
    Layout,
    bring_children_near,
    code_at,
    head_at,
    list_children,
)
from headcount_service.store.reader import Reader
from headcount_service.work import spend

_BLOCK, _ENOUGH = 1 << 12, 1 << 16
_PASS_BLOCK = 8 * _BLOCK
# Against checking one candidate: the tokens that a pass rules out by tags, and finding relatives.
_TOKENS_A_CANDIDATE, _RELATIVES_COST = 32, 8
# The price of keeping a match bounds the memory too.
_MATCH_COST = 6


class Job(NamedTuple):
    scope: Scope
    batch: Batch
    programs: Programs
    is_wanted: Array
    """By query."""
    keeps: bool
    """False to count the matches without their positions."""


class Matches(NamedTuple):
    """Those of the queries from one up to another."""

    first: int
    last: int
    offsets: Array
    """By shape, from the first query's first."""
    positions: Array


_WORDS, _CHILDREN, _HEADS, _PASS = range(4)


class _Source(NamedTuple):
    """Where a shape's candidates come from."""

    kind: int
    ranges: Array
    """Of suffixes, as `candidates` gives them."""
    offset: int
    """The place in the shape of the token whose relative is sought."""
    step: int
    """The test of that relative's word."""


@kernel
def positions_of(matches: Matches, batch: Batch, first: int, end: int) -> Array:
    """Of the shapes from one up to another."""
    base = batch.queries[matches.first]
    return matches.positions[matches.offsets[first - base] : matches.offsets[end - base]]


@kernel
def find_matches(
    reader: Reader, job: Job, first: int, last: int, found: Array, bench: Bench
) -> tuple[int, Array, Array]:
    """Goes from one query towards another, until it has enough or the work runs out.

    Returns the query that it came to, the offsets of those shapes' matches, and `found` or a larger
    array with their positions.
    """
    batch, total, used = job.batch, 0, 0
    offsets: Array = np.zeros(64, np.int64)
    for query in range(first, last):
        for shape in range(batch.queries[query], batch.queries[query + 1]):
            if job.is_wanted[query] and can_match(batch, shape):
                found, size = _add_matches(reader, job, query, shape, found, used, bench)
                total, used = total + size, used + size * job.keeps
            done = shape + 1 - batch.queries[first]
            offsets = doubled(offsets) if done == len(offsets) else offsets
            offsets[done] = total
        if not spend(bench.meter, 0):
            return query, offsets[: batch.queries[query] - batch.queries[first] + 1], found
        if used >= _ENOUGH:
            last = query + 1
            break
    return last, offsets[: batch.queries[last] - batch.queries[first] + 1], found


@kernel
def _add_matches(
    reader: Reader, job: Job, query: int, shape: int, found: Array, used: int, bench: Bench
) -> tuple[Array, int]:
    """After found[:used]. Returns the array, and their number."""
    scope, batch = job.scope, job.batch
    first, end = batch.shapes[shape], batch.shapes[shape + 1]
    source = _source_of(reader, job, shape, bench)
    is_pass, start, stop = source.kind == _PASS, 0, 0
    if source.kind == _WORDS:
        start, stop, _ = best_run(reader, batch, first, end)
    known, rows = Known(start, stop, is_pass), len(scope.stretches if is_pass else source.ranges)
    row = place = total = 0
    while row < rows and spend(bench.meter, 0):
        size = 0
        while row < rows and size < _BLOCK and spend(bench.meter, 1):
            while len(found) < used + size + _PASS_BLOCK + _BLOCK:
                found = doubled(found)
            if is_pass:
                low, high = scope.stretches[row, 0] + place, scope.stretches[row, 1]
                stop, slots = min(high, low + _PASS_BLOCK), job.programs.of_slots[first:end]
                room = found[used + size :]
                size += scan(
                    reader, scope.layout, job.programs, slots, low, stop, room, bench.meter
                )
            else:
                low, high = source.ranges[row, LOW] + place, source.ranges[row, HIGH]
                stop = min(high, low + _BLOCK)
                found, size = _draw(
                    reader, job, source, row, low, stop, found, used + size, bench.meter
                )
                size -= used
            row, place = (row + 1, 0) if stop == high else (row, place + stop - low)
        block = found[used : used + size]
        if not is_pass:
            size = keep_in_scope(scope, block, end - first, bench.meter)
        size = keep_matches(
            reader, scope.layout, batch, job.programs, shape, known, block[:size], bench
        )
        size = _keep_new(reader, job, query, shape, block[:size], bench)
        spend(bench.meter, _MATCH_COST * size * job.keeps)
        total, used = total + size, used + size * job.keeps
    return found, total


@kernel
def _source_of(reader: Reader, job: Job, shape: int, bench: Bench) -> _Source:
    batch, programs, scope = job.batch, job.programs, job.scope
    first, end = batch.shapes[shape], batch.shapes[shape + 1]
    best, least = _Source(_PASS, np.empty((0, 1), np.int64), 0, -1), scope.size
    for slot in range(first, end):
        for step in range(*tests_of(programs, programs.of_slots[slot])):
            is_telling = not (programs.steps[step, IS_NEGATED] or programs.steps[step, DEPTH])
            if is_telling and is_scanned(scope.layout, programs, step):
                least = scope.size // _TOKENS_A_CANDIDATE + 1
    if batch.slots[end] > batch.slots[first]:
        ranges = candidates(reader, batch, shape, bench.meter)
        if _size_of(ranges) < least:
            best, least = _Source(_WORDS, ranges, 0, -1), _size_of(ranges)
    for slot in range(first, end):
        condition = programs.of_slots[slot]
        step = programs.conditions[condition, OF_RELATIVE] if condition >= 0 else -1
        if step >= 0 and least:
            ranges = _occurrences(reader, codes_of(programs, step), bench.meter)
            if _RELATIVES_COST * _size_of(ranges) < least:
                kind = _CHILDREN if programs.conditions[condition, IS_HEAD] else _HEADS
                best, least = (
                    _Source(kind, ranges, slot - first, step),
                    _RELATIVES_COST * _size_of(ranges),
                )
    return best


@kernel
def _occurrences(reader: Reader, ids: Array, meter: Array) -> Array:
    ends, slots = np.arange(2), np.zeros(2, np.int64)
    slots[1] = len(ids)
    ranges = candidates(reader, Batch(ends, ends, slots, ids), 0, meter)
    return ranges if len(ids) else ranges[:0]


@kernel
def _size_of(ranges: Array) -> int:
    size = 0
    for row in range(len(ranges)):
        size += ranges[row, HIGH] - ranges[row, LOW]
    return size


@kernel
def _draw(
    reader: Reader,
    job: Job,
    source: _Source,
    row: int,
    low: int,
    high: int,
    found: Array,
    used: int,
    meter: Array,
) -> tuple[Array, int]:
    """Adds the candidates that some suffixes of one range give."""
    layout, shard = job.scope.layout, source.ranges[row, SHARD]
    suffixes, base = text.offset_of(reader, shard, text.SUFFIXES), shard << SHARD_SHIFT
    spend(meter, high - low)
    if source.kind == _WORDS:
        shifted = base - source.ranges[row, SHIFT]
        for place in range(low, high):
            found[used] = position = shifted + text.item(reader, suffixes, place)
            used += position >= base
        return found, used
    words, tokens = codes_of(job.programs, source.step), np.empty(layout.most_children, np.int64)
    for place in range(low, high):
        later = text.item(reader, suffixes, min(place + LOOK_AHEAD, high - 1))
        bring_children_near(reader, layout, base + later)
        relative = base + text.item(reader, suffixes, place)
        head = relative if source.kind == _CHILDREN else head_at(reader, layout, relative)
        size = list_children(reader, layout, head, tokens)
        if not spend(meter, _RELATIVES_COST * (2 + size)):
            break
        if source.kind == _HEADS:
            size = int(_first_with(reader, layout, tokens[:size], words) == relative)
            tokens[0] = head
        while len(found) <= used + size:
            found = doubled(found)
        for child in range(size):
            found[used] = tokens[child] - source.offset
            used += found[used] >= base
    return found, used


@kernel
def _first_with(reader: Reader, layout: Layout, children: Array, words: Array) -> int:
    """Only this one leads to their head, so that no head comes twice."""
    for child in children:
        if is_among(words, 0, len(words), code_at(reader, layout, WORDS, child)):
            return int(child)
    return -1


@kernel
def _keep_new(reader: Reader, job: Job, query: int, shape: int, found: Array, bench: Bench) -> int:
    """Those that no earlier shape of the query matches."""
    batch, size = job.batch, len(found)
    length = batch.shapes[shape + 1] - batch.shapes[shape]
    for rival in range(batch.queries[query], shape):
        if size and batch.shapes[rival + 1] - batch.shapes[rival] == length:
            taken, unknown = found[:size].copy(), Known(0, 0, False)
            end = keep_matches(
                reader, job.scope.layout, batch, job.programs, rival, unknown, taken, bench
            )
            kept = passed = 0
            for position in found[:size]:
                if passed < end and taken[passed] == position:
                    passed += 1
                else:
                    found[kept], kept = position, kept + 1
            size = kept
    return size
