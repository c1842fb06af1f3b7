"""Counted n-grams in memory: a uint32 matrix of word ids, then the count's low and high half."""

from typing import Any

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import (
    Array,
    leading_zeros,
    load32,
    load64,
    prefetch,
    signed,
    store64,
)

COUNT_COLUMNS = 2
_FEWEST_DIGIT_BITS, _MOST_DIGIT_BITS = 8, 21
_LOOK_AHEAD = 24


def empty_rows(size: int, width: int) -> Array:
    return np.empty((size, width + COUNT_COLUMNS), np.uint32)


def offsets_of(sizes: Array) -> Array:
    """Where each of some runs starts, and where the last ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def ranges_of(firsts: Array, sizes: Array) -> Array:
    """The numbers of each range, end to end."""
    offsets = offsets_of(sizes)
    numbers: Array = np.repeat(firsts - offsets[:-1], sizes) + np.arange(offsets[-1])
    return numbers


@kernel
def get_count(rows: Array, row: int) -> int:
    return signed(rows[row, -2]) | signed(rows[row, -1]) << 32


@kernel
def set_count(rows: Array, row: int, count: int) -> None:
    rows[row, -2] = count & 0xFFFFFFFF
    rows[row, -1] = count >> 32


@kernel
def sort_rows(rows: Array, spare: Array, first: int, end: int) -> Array:
    """Stable radix sort by the columns first:end. Overwrites both C arrays, and returns one."""
    # A whole id can be one digit: most rows have a frequent word, whose place is in the cache.
    widest = min(max(62 - leading_zeros(len(rows)), _FEWEST_DIGIT_BITS), _MOST_DIGIT_BITS)
    for column in range(end - 1, first - 1, -1):
        low, high = 1 << 32, 0
        for row in range(len(rows)):
            low, high = min(low, rows[row, column]), max(high, rows[row, column])
        bits = 64 - leading_zeros(high - low) if high > low else 0
        passes = -(-bits // widest)
        for done in range(passes):
            digit_bits = -(-bits // passes)
            _sort_by_digit(rows, spare, column, low, done * digit_bits, (1 << digit_bits) - 1)
            rows, spare = spare, rows
    return rows


@kernel
def _sort_by_digit(
    rows: Array, target: Array, column: int, low: int, shift: int, mask: int
) -> None:
    source, destination = signed(rows.ctypes.data), signed(target.ctypes.data)
    starts, size = np.zeros(mask + 2, np.uint32), 4 * rows.shape[1]
    # Unsigned places spare numba its check for negative ones.
    ids = rows[:, np.uint8(column)]
    for row in range(len(rows)):
        starts[np.uint32((ids[row] - low >> shift & mask) + 1)] += 1
    for digit in range(mask):
        starts[digit + 1] += starts[digit]
    for row in range(len(rows)):
        ahead = ids[np.uint64(min(row + _LOOK_AHEAD, len(rows) - 1))]
        prefetch(destination + size * starts[np.uint32(ahead - low >> shift & mask)] + size - 1)
        bucket = np.uint32(ids[row] - low >> shift & mask)
        _copy_row(source + row * size, destination + size * starts[bucket], size)
        starts[bucket] += 1


@kernel
def merge_rows(rows: Array, middle: int, target: Array) -> None:
    """Merge the sorted rows before `middle` with the sorted rows from there on."""
    size, place, one = 4 * rows.shape[1], signed(target.ctypes.data), signed(rows.ctypes.data)
    one_end = other = one + middle * size
    other_end = one + len(rows) * size
    while one < one_end and other < other_end:
        difference = 0
        for offset in range(size - 4 * COUNT_COLUMNS - 4, -1, -4):
            difference = load32(other + offset) - load32(one + offset) or difference
        # All ones if the other row comes first. A branch would be mispredicted half the time.
        mask = difference >> 63
        _copy_row(other & mask | one & ~mask, place, size)
        one, other, place = one + (size & ~mask), other + (size & mask), place + size
    start, end = (one, one_end) if one < one_end else (other, other_end)
    for rest in range(start, end, size):
        _copy_row(rest, place + rest - start, size)


@kernel
def _copy_row(source: int, target: int, size: int) -> None:
    """In overlapping moves: a loop from the start would be vectorized for rows far longer."""
    store64(target, load64(source))
    if size > 16:
        store64(target + 8, load64(source + 8))
    if size > 24:
        store64(target + 16, load64(source + 16))
    if size > 32:
        store64(target + 24, load64(source + 24))
    if size > 40:
        for offset in range(32, size - 8, 8):
            store64(target + offset, load64(source + offset))
    store64(target + size - 8, load64(source + size - 8))


@kernel
def sum_repeats(rows: Array, min_count: int) -> Array:
    """Merge equal neighbours of sorted rows in place, and drop sums below `min_count`."""
    width = rows.shape[1] - COUNT_COLUMNS
    kept = total = 0
    for row in range(len(rows)):
        total += get_count(rows, row)
        if row + 1 == len(rows) or first_difference(rows, row, row + 1) < width:
            if total >= min_count:
                for column in range(width):
                    rows[kept, column] = rows[row, column]
                set_count(rows, kept, total)
                kept += 1
            total = 0
    return rows[:kept]


@kernel
def first_difference(rows: Array, one: int, other: int) -> int:
    """The first column in which two rows' ids differ; their width if in none."""
    width = rows.shape[1] - COUNT_COLUMNS
    column = 0
    while column < width and rows[one, column] == rows[other, column]:
        column += 1
    return column


@kernel
def doubled(array: Any) -> Any:
    """A copy with room for as many rows again."""
    larger = np.empty((2 * len(array), *array.shape[1:]), array.dtype)
    old, new = array.reshape(-1), larger.reshape(-1)
    for position in range(len(old)):
        new[position] = old[position]
    return larger
