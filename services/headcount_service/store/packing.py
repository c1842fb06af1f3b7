"""Writing sorted rows as the segments of `segment.py`, in the codes of `codes.py`."""

from collections.abc import Iterator

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.native.memory import Array, leading_zeros, signed, store8, store32, store64
from headcount_service.native.rows import COUNT_COLUMNS, first_difference, get_count
from headcount_service.store import segment
from headcount_service.store.codes import BASES, WIDTHS
from headcount_service.store.segment import GROUP_BLOCKS, block_shift, peak_code

Output = tuple[int, int]
"""A position, and the bits of its byte so far. Reading those back from memory would stall."""

# By a number's length in bits: its class, or the one before that.
_CLASSES = BASES.searchsorted((1 << np.arange(33)) >> 1, "right") - 1
_ENDS = BASES + (1 << WIDTHS)


def pack_segments(table: int, rows: Array, entries: Array) -> Iterator[Array]:
    """Yield each segment's bytes, which the next overwrites, and fill in its entry."""
    width = rows.shape[1] - COUNT_COLUMNS
    packed = np.empty(64 + min(len(rows), segment.SEGMENT_ROWS) * (5 * width + 12), np.uint8)
    for entry, start in zip(entries, range(0, len(rows), segment.SEGMENT_ROWS), strict=True):
        part = rows[start : start + segment.SEGMENT_ROWS]
        entry[[segment.BYTES, segment.TOTAL, segment.PEAK]] = _pack(part, packed.ctypes.data)
        entry[[segment.TABLE, segment.ROWS]] = table, len(part)
        entry[segment.FIRST_KEY : segment.FIRST_KEY + width] = part[0, :width]
        yield packed[: entry[segment.BYTES]]


@kernel
def _pack(rows: Array, address: int) -> tuple[int, int, int]:
    width = rows.shape[1] - COUNT_COLUMNS
    shift = block_shift(width)
    blocks = ((len(rows) - 1) >> shift) + 1
    offsets = address + 8 * blocks
    peaks = offsets + 4 * blocks + 4
    groups = peaks + blocks
    end = groups + (blocks - 1) // GROUP_BLOCKS + 1
    total = segment_peak = group_peak = 0
    for block in range(blocks):
        first, last = block << shift, min((block + 1) << shift, len(rows))
        second_id = signed(rows[first, 1]) if width > 1 else 0
        store64(address + 8 * block, signed(rows[first, 0]) << 32 | second_id)
        store32(offsets + 4 * block, end - address)
        end, total, largest = _pack_block(rows, first, last, total, end)
        peak = peak_code(largest)
        group_peak = max(peak, group_peak if block % GROUP_BLOCKS else 0)
        segment_peak = max(peak, segment_peak)
        store8(peaks + block, peak)
        store8(groups + block // GROUP_BLOCKS, group_peak)
    store32(offsets + 4 * blocks, end - address)
    store64(end, 0)
    return end - address + 8, total, segment_peak


@borrowing_kernel
def _pack_block(
    rows: Array, first: int, last: int, total: int, address: int
) -> tuple[int, int, int]:
    """Returns its end, the total with its counts, and the largest of them."""
    width, output, largest = rows.shape[1] - COUNT_COLUMNS, (address << 3, 0), 0
    for column in range(2, width):
        output = _write_number(output, signed(rows[first, column]))
    output = _write_count(output, total + 1)
    for row in range(first, last):
        if row > first:
            changed = first_difference(rows, row - 1, row)
            output = _write_bits(output, 1 << (width - 1 - changed), width - changed)
            step = signed(rows[row, changed]) - signed(rows[row - 1, changed])
            output = _write_number(output, step - 1)
            for column in range(changed + 1, width):
                output = _write_number(output, signed(rows[row, column]))
        count = get_count(rows, row)
        output = _write_count(output, count)
        total, largest = total + count, max(largest, count)
    return (output[0] + 7) >> 3, total, largest


@kernel
def _write_bits(output: Output, bits: int, width: int) -> Output:
    position, pending = output
    pending |= bits << (position & 7)
    store64(position >> 3, pending)
    return position + width, pending >> ((position & 7) + width & ~7)


@kernel
def _write_number(output: Output, number: int) -> Output:
    # Unsigned places spare numba its check for negative ones.
    size = _CLASSES[np.uint8(64 - leading_zeros(number))]
    size = np.uint8(size + (number >= _ENDS[np.uint8(size)]))
    return _write_bits(output, (number - BASES[size]) << 4 | size, 4 + WIDTHS[size])


@kernel
def _write_count(output: Output, count: int) -> Output:
    if count == 1:
        return _write_bits(output, 1, 1)
    if count < 1 << 31:
        return _write_number(_write_bits(output, 2, 2), count - 2)
    return _write_bits(_write_bits(output, (count & 0xFFFFFFFF) << 2, 34), count >> 32, 31)
