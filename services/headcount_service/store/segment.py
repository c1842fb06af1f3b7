"""A segment: a stretch of one table's sorted rows, packed.

    fences   int64  a block   the first two ids of the block's first row
    offsets  uint32 a block   where the block starts, and one more for the end
    peaks    uint8  a block   a bound on its largest count, then one for each group of blocks
    blocks   the total of the segment's earlier rows, then each row as it differs from the last

Running totals make the sum over any key range two look-ups. Peaks let `top` skip blocks.
"""

from collections.abc import Iterator

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, leading_zeros, signed, store8, store32, store64
from headcount_service.native.rows import COUNT_COLUMNS, first_difference, get_count
from headcount_service.store.codes import write_bits, write_count, write_number
from headcount_service.store.tables import MAX_ORDER

SEGMENT_ROWS = 1 << 18
GROUP_BLOCKS = 64

# The columns of a segment's entry in the directory.
TABLE, OFFSET, BYTES, ROWS, TOTAL, ROWS_BEFORE, TOTAL_BEFORE, PEAK, FIRST_KEY = range(9)
ENTRY_FIELDS = FIRST_KEY + MAX_ORDER


@kernel
def block_shift(width: int) -> int:
    """Log2 of the rows in a block: short blocks for the tables that most queries read."""
    return 5 if width <= 3 else 6


@kernel
def peak_code(count: int) -> int:
    """A byte that never falls as the count grows: exact below 16, then four steps a doubling."""
    length: int = 64 - leading_zeros(count)
    return count if count < 16 else 4 * (length - 1) + (count >> (length - 3) & 3)


def pack_segments(table: int, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the directory entry and the bytes of each segment that the sorted rows fill."""
    width = rows.shape[1] - COUNT_COLUMNS
    for start in range(0, len(rows), SEGMENT_ROWS):
        part = rows[start : start + SEGMENT_ROWS]
        packed = np.zeros(64 + len(part) * (5 * width + 12), np.uint8)
        entry = np.zeros(ENTRY_FIELDS, np.int64)
        entry[[BYTES, TOTAL, PEAK]] = _pack(part, packed.ctypes.data)
        entry[[TABLE, ROWS]] = table, len(part)
        entry[FIRST_KEY : FIRST_KEY + width] = part[0, :width]
        yield entry, packed[: entry[BYTES]].copy()


@kernel
def _pack(rows: Array, address: int) -> tuple[int, int, int]:
    width = rows.shape[1] - COUNT_COLUMNS
    shift = block_shift(width)
    blocks = ((len(rows) - 1) >> shift) + 1
    offsets, peaks, groups = (
        address + 8 * blocks,
        address + 12 * blocks + 4,
        address + 13 * blocks + 4,
    )
    end = groups + (blocks - 1) // GROUP_BLOCKS + 1
    total = segment_peak = group_peak = 0
    for block in range(blocks):
        first, last = block << shift, min((block + 1) << shift, len(rows))
        second_id = signed(rows[first, 1]) if width > 1 else 0
        store64(address + 8 * block, signed(rows[first, 0]) << 32 | second_id)
        store32(offsets + 4 * block, end - address)
        end = _pack_block(rows, first, last, total, end)
        largest = 0
        for row in range(first, last):
            total += get_count(rows, row)
            largest = max(largest, get_count(rows, row))
        peak = peak_code(largest)
        group_peak = max(peak, group_peak if block % GROUP_BLOCKS else 0)
        segment_peak = max(peak, segment_peak)
        store8(peaks + block, peak)
        store8(groups + block // GROUP_BLOCKS, group_peak)
    store32(offsets + 4 * blocks, end - address)
    return end - address + 8, total, segment_peak


@kernel
def _pack_block(rows: Array, first: int, last: int, total_before: int, address: int) -> int:
    width = rows.shape[1] - COUNT_COLUMNS
    position = address << 3
    for column in range(2, width):
        position = write_number(position, signed(rows[first, column]))
    position = write_count(position, total_before + 1)
    position = write_count(position, get_count(rows, first))
    for row in range(first + 1, last):
        changed = first_difference(rows, row - 1, row)
        position = write_bits(position, 1 << (width - 1 - changed), width - changed)
        step = signed(rows[row, changed]) - signed(rows[row - 1, changed])
        position = write_number(position, step - 1)
        for column in range(changed + 1, width):
            position = write_number(position, signed(rows[row, column]))
        position = write_count(position, get_count(rows, row))
    return (position + 7) >> 3
