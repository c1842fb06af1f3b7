"""A pass over the text that tries a shape's tags at 64 places at a time."""

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.programs import (
    COLUMN,
    DEPTH,
    IS_NEGATED,
    Programs,
    codes_of,
    tests_of,
)
from headcount_service.native.memory import Array, bytes_equal, count_ones, trailing_zeros
from headcount_service.store.columns import IN_SHARD, OFFSET, SHARD_SHIFT, Layout, is_of_bytes
from headcount_service.store.reader import BLOCK_SPARE, Reader, whole
from headcount_service.store.values import VALUE_BYTES
from headcount_service.work import spend


@borrowing_kernel
def is_scanned(layout: Layout, programs: Programs, step: int) -> bool:
    """Whether a pass applies this test."""
    return not programs.steps[step, DEPTH] and is_of_bytes(layout, programs.steps[step, COLUMN])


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
    passing, hits = np.full(end - start + 63 >> 6, -1), np.empty(end - start + 63 >> 6, np.int64)
    for ahead in range(len(slots)):
        for step in range(*tests_of(programs, slots[ahead])):
            codes, test = codes_of(programs, step), programs.steps[step]
            if is_scanned(layout, programs, step) and spend(
                meter, len(hits) * (1 + len(codes)) >> 1
            ):
                offset = layout.columns[shard, test[COLUMN], OFFSET] + (start & IN_SHARD) + ahead
                _find_bytes(reader, offset, codes, hits)
                flip = -test[IS_NEGATED]
                for word in range(len(hits)):
                    passing[word] &= hits[word] ^ flip
    passing[-1] &= (1 << (end - start - 1 & 63) << 1) - 1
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
def _find_bytes(reader: Reader, offset: int, codes: Array, hits: Array) -> None:
    """A bit for each byte from an offset on, set if it is one of the codes."""
    done, hits[:] = 0, 0
    while done < len(hits):
        in_this_value = hits[done:][: max(1, VALUE_BYTES - offset % VALUE_BYTES >> 6)]
        address = whole(reader, offset, 64, BLOCK_SPARE)
        for code in codes:
            for word in range(len(in_this_value)):
                in_this_value[word] |= bytes_equal(address + 64 * word, code)
        done, offset = done + len(in_this_value), offset + 64 * len(in_this_value)
