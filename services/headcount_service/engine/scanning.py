"""A pass over the text that tries a shape's tags at 64 places at a time."""

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.programs import (
    COLUMN,
    DEPTH,
    IS_NEGATED,
    Programs,
    codes_of,
    is_among,
    tests_of,
)
from headcount_service.native.memory import Array, bytes_equal, count_ones, load8, trailing_zeros
from headcount_service.store.columns import (
    FAR,
    HEADS,
    IN_SHARD,
    NEAR,
    OFFSET,
    SHARD_SHIFT,
    Layout,
    code_at,
    head_at,
    is_of_bytes,
)
from headcount_service.store.reader import BLOCK_SPARE, Reader, whole
from headcount_service.store.values import VALUE_BYTES
from headcount_service.work import spend


@borrowing_kernel
def is_scanned(layout: Layout, programs: Programs, step: int) -> bool:
    """Whether a pass applies this test."""
    return is_of_bytes(layout, programs.steps[step, COLUMN])


@kernel
def scan(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    slots: Array,
    start: int,
    end: int,
    found: Array,
    meter: Array,
) -> int:
    """The positions from one up to another that pass those tests. Returns their number.

    `slots` has the shape's conditions. `found` needs room for all, and some more.
    """
    shard, used = start >> SHARD_SHIFT, 0
    end = min(end, (shard << SHARD_SHIFT) + layout.sizes[shard] - len(slots) + 1)
    if end <= start:
        return 0
    passing = np.full(end - start + 63 >> 6, -1)
    passing[-1] = (1 << (end - start - 1 & 63) << 1) - 1
    for depth in range(2):
        for ahead in range(len(slots)):
            for step in range(*tests_of(programs, slots[ahead])):
                if programs.steps[step, DEPTH] == depth and is_scanned(layout, programs, step):
                    _apply(reader, layout, programs, step, start + ahead, passing, meter)
    for word in range(len(passing)):
        bits, place = passing[word], used
        used += count_ones(bits)
        while place < used:
            # Writing four whether or not they are there spares most of the mispredicted branches.
            for _ in range(4):
                found[np.uint64(place)] = start + 64 * word + trailing_zeros(bits)
                bits, place = bits & bits - 1, place + 1
    spend(meter, len(passing) + used)
    return used


@kernel
def _apply(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    step: int,
    start: int,
    passing: Array,
    meter: Array,
) -> None:
    """Clears the bits of the tokens from `start` on that fail a test."""
    test, codes, words = programs.steps[step], codes_of(programs, step), len(passing)
    if not spend(meter, words * (1 + len(codes)) >> 1):
        return
    if not test[DEPTH]:
        hits = _find_bytes(reader, layout, test, codes, start, words)
        for word in range(words):
            passing[word] &= hits[word]
        return
    shard, first = start >> SHARD_SHIFT, start - min(start & IN_SHARD, NEAR)
    size = min(64 * words + 2 * NEAR, layout.sizes[shard] - (first & IN_SHARD))
    hits, tried = _find_bytes(reader, layout, test, codes, first, size + 63 >> 6), 0
    for word in range(words):
        bits, kept = passing[word], 0
        if not bits:
            continue
        offset = layout.columns[shard, HEADS, OFFSET] + (start & IN_SHARD) + 64 * word
        distances, tried = whole(reader, offset, 64, BLOCK_SPARE), tried + count_ones(bits)
        while bits:
            place = trailing_zeros(bits)
            distance, token = np.int8(load8(distances + place)), start + 64 * word + place
            if distance == FAR:
                code = code_at(reader, layout, test[COLUMN], head_at(reader, layout, token))
                passes = int(is_among(codes, 0, len(codes), code)) ^ test[IS_NEGATED]
            else:
                head = token + distance - first
                passes = hits[np.uint64(head >> 6)] >> (head & 63) & int(distance != 0)
            bits, kept = bits & bits - 1, kept | passes << place
        passing[word] = kept
    spend(meter, 2 * tried)


@kernel
def _find_bytes(
    reader: Reader, layout: Layout, test: Array, codes: Array, start: int, words: int
) -> Array:
    """A bit for each token from `start` on, set if it passes the test."""
    offset = layout.columns[start >> SHARD_SHIFT, test[COLUMN], OFFSET] + (start & IN_SHARD)
    hits, done = np.full(words, -test[IS_NEGATED]), 0
    while done < words:
        in_this_value = hits[done:][: max(1, VALUE_BYTES - offset % VALUE_BYTES >> 6)]
        address = whole(reader, offset, 64, BLOCK_SPARE)
        for code in codes:
            for word in range(len(in_this_value)):
                in_this_value[word] ^= bytes_equal(address + 64 * word, code)
        done, offset = done + len(in_this_value), offset + 64 * len(in_this_value)
    return hits
