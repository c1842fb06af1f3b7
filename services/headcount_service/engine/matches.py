"""The kernel that finds every match in the text, for layers and for some documents.

A shape's candidates come from the first of these that applies, and `filtering` does the rest:

- The suffix arrays. `[lemma="give"]` has the words `give`, `gave` and so on in its slot.
- The same for a far rarer relative: for `[head.lemma="raise"]`, the children of `raised`.
- A pass over one column, for the test that fewest tokens pass.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine import programs as steps
from headcount_service.engine.filtering import (
    Bench,
    Known,
    Scope,
    codes_of,
    keep_in_scope,
    keep_matches,
    keep_passing,
    set_marks,
    tests_of,
)
from headcount_service.engine.lookup import Batch
from headcount_service.engine.occurrences import HIGH, LOW, SHARD, SHIFT, best_run, candidates
from headcount_service.engine.plans import can_match
from headcount_service.engine.programs import (
    IS_HEAD,
    OF_RELATIVE,
    Programs,
    is_among,
    next_child,
    sentence_start,
)
from headcount_service.native.memory import Array, load32
from headcount_service.native.rows import doubled
from headcount_service.store import layers, text
from headcount_service.store.layers import IN_SHARD, SHARD_SHIFT, WORDS, code_at, head_at
from headcount_service.store.reader import Reader, at
from headcount_service.store.values import VALUE_BYTES
from headcount_service.work import spend

_BLOCK, _ENOUGH = 1 << 12, 1 << 16
_SAMPLE = 256
# Against checking one candidate: reading a token in a pass, and finding a token's relatives.
_TOKENS_A_ROW, _RELATIVES_COST = 8, 16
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
    """The place in the shape of the token whose relative or whose test is sought."""
    step: int
    """That test. A pass with none, at -1, takes every token."""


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
    known = Known(start, stop, first + source.offset, source.step if is_pass else -1)
    rows = len(scope.stretches) if is_pass else len(source.ranges)
    row = place = total = 0
    sought = codes_of(job.programs, source.step) if is_pass and source.step >= 0 else batch.ids[:0]
    while row < rows and spend(bench.meter, len(sought) >> 2):
        size = 0
        set_marks(bench.marks, sought, True)
        while row < rows and size < _BLOCK and spend(bench.meter, 0):
            while len(found) < used + size + 2 * _BLOCK:
                found = doubled(found)
            if is_pass:
                low, high = scope.stretches[row, 0] + place, scope.stretches[row, 1]
                stop, room = min(high, low + 2 * _BLOCK), found[used + size :]
                size += _scan(reader, job, source, low, stop, room, bench)
            else:
                low, high = source.ranges[row, LOW] + place, source.ranges[row, HIGH]
                stop = min(high, low + _BLOCK)
                found, size = _draw(
                    reader, job, source, row, low, stop, found, used + size, bench.meter
                )
                size -= used
            row, place = (row + 1, 0) if stop == high else (row, place + stop - low)
        set_marks(bench.marks, sought, False)
        block = found[used : used + size]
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
    if best.kind != _PASS:
        return best
    sample, size = np.empty(_SAMPLE, np.int64), scope.layout.sizes[0]
    least = _SAMPLE + 1
    for slot in range(first, end):
        condition = programs.of_slots[slot]
        for step in range(*tests_of(programs, condition)) if condition >= 0 else range(0):
            for place in range(_SAMPLE):
                sample[place] = place * size // _SAMPLE
            passed = keep_passing(reader, scope.layout, programs, step, 0, sample, bench)
            if passed < least:
                best, least = _Source(_PASS, best.ranges, slot - first, step), passed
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
def _scan(
    reader: Reader, job: Job, source: _Source, start: int, end: int, found: Array, bench: Bench
) -> int:
    """The candidates whose sought token lies from one position up to another. Returns how many."""
    shard, used = start >> SHARD_SHIFT, 0
    start = max(start, (shard << SHARD_SHIFT) + source.offset)
    spend(bench.meter, 1 + (end - start) // _TOKENS_A_ROW)
    if source.step < 0:
        for position in range(start, end):
            found[used], used = position, used + 1
        return used
    test, marks = job.programs.steps[source.step], bench.marks
    column, is_negated = job.scope.layout.columns[shard, test[steps.COLUMN]], test[steps.IS_NEGATED]
    width, shift, mask = column[layers.WIDTH], column[layers.SHIFT], column[layers.MASK]
    while start < end:
        offset = column[layers.OFFSET] + ((start & IN_SHARD) << width)
        address, size = (
            at(reader, offset),
            min(end - start, VALUE_BYTES - offset % VALUE_BYTES >> width),
        )
        for place in range(size):
            found[np.uint64(used)] = start + place - source.offset
            used += (
                marks[np.uint64(load32(address + (place << width)) >> shift & mask)] ^ is_negated
            )
        start += size
    return used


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
        for place in range(low, high):
            found[used] = base + text.item(reader, suffixes, place) - source.ranges[row, SHIFT]
            used += found[used] >= base
        return found, used
    for place in range(low, high):
        relative = base + text.item(reader, suffixes, place)
        token = sentence_start(reader, layout, relative, meter)
        if source.kind == _HEADS:
            head = head_at(reader, layout, relative)
            if head != relative and head - source.offset >= base:
                found = doubled(found) if used == len(found) else found
                found[used] = head - source.offset
                used += _first_child(reader, job, source.step, head, token, meter) == relative
        while source.kind == _CHILDREN and token >= 0:
            token = next_child(reader, layout, relative, token, meter)
            if token - source.offset >= base:
                found = doubled(found) if used == len(found) else found
                found[used], used = token - source.offset, used + 1
        if not spend(meter, 0):
            break
    return found, used


@kernel
def _first_child(reader: Reader, job: Job, step: int, head: int, start: int, meter: Array) -> int:
    """With one of the test's words. Only that one leads to its head, so that none comes twice."""
    layout, test = job.scope.layout, job.programs.steps[step]
    child = next_child(reader, layout, head, start, meter)
    while child >= 0:
        word = code_at(reader, layout, WORDS, child)
        if is_among(job.programs.codes, test[steps.LOW], test[steps.HIGH], word):
            break
        child = next_child(reader, layout, head, child, meter)
    return child


@kernel
def _keep_new(reader: Reader, job: Job, query: int, shape: int, found: Array, bench: Bench) -> int:
    """Those that no earlier shape of the query matches."""
    batch, size = job.batch, len(found)
    length = batch.shapes[shape + 1] - batch.shapes[shape]
    for rival in range(batch.queries[query], shape):
        if size and batch.shapes[rival + 1] - batch.shapes[rival] == length:
            taken, unknown = found[:size].copy(), Known(0, 0, 0, -1)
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
