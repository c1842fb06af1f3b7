"""One way for kernels to read anything that a token has: its word, a layer's value, or its head.

A *position* is a shard's number << 32, plus the token's place in that shard.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.native.memory import (
    Array,
    bytes_alike,
    load32,
    prefetch,
    signed,
    trailing_zeros,
)
from headcount_service.store.reader import BLOCK_SPARE, Reader, at, whole

SHARD_SHIFT, IN_SHARD = 32, (1 << 32) - 1
# The columns of every text. Those of the layers follow.
TOKENS, WORDS, ENDS, HEADS, SPACING, LAYERS = range(6)
# A token's number lies at OFFSET + (place << WIDTH), and is `load32(...) >> SHIFT & MASK`. That is
# its code, unless the column has CHOICES: then the code is CHOICES[FIRSTS[word] + number].
OFFSET, WIDTH, SHIFT, MASK, FIRSTS, CHOICES = range(6)
FAR = -128
"""In place of a distance to a head that does not fit a byte."""
NEAR, _WINDOW, _READ_TOGETHER = 127, 256, 512
TO_THE_MIDDLE = np.arange(NEAR, -_WINDOW, -1).astype(np.int8)
"""The distance that a dependent has, from NEAR tokens before its head on."""


class Layout(NamedTuple):
    columns: Array
    """By shard and column."""
    sizes: Array
    """Each shard's tokens."""
    far_heads: Array
    """Sorted rows of a dependent's position and its head's."""
    far_children: Array
    """The same, with the head first."""
    may_have_far: Array
    """By a head's position, in so many bits. It spares nearly all the search of `far_children`."""
    most_children: int
    to_the_middle: Array = TO_THE_MIDDLE


@borrowing_kernel
def code_at(reader: Reader, layout: Layout, column: int, position: int) -> int:
    number, shard = number_at(reader, layout, column, position), position >> SHARD_SHIFT
    if not layout.columns[shard, column, CHOICES]:
        return number
    return _chosen(reader, layout, column, number_at(reader, layout, WORDS, position), number)


@borrowing_kernel
def number_at(reader: Reader, layout: Layout, column: int, position: int) -> int:
    """A value ends in its checksum, so the four bytes are there whatever the column's width."""
    columns, shard = layout.columns, position >> SHARD_SHIFT
    number = load32(address_of(reader, layout, column, position)) >> columns[shard, column, SHIFT]
    return int(number & columns[shard, column, MASK])


@borrowing_kernel
def address_of(reader: Reader, layout: Layout, column: int, position: int) -> int:
    columns, shard = layout.columns, position >> SHARD_SHIFT
    place = (position & IN_SHARD) << columns[shard, column, WIDTH]
    return at(reader, columns[shard, column, OFFSET] + place)


@borrowing_kernel
def _chosen(reader: Reader, layout: Layout, column: int, word: int, number: int) -> int:
    first = load32(at(reader, layout.columns[0, column, FIRSTS] + 4 * word))
    code: int = load32(at(reader, layout.columns[0, column, CHOICES] + 4 * (first + number)))
    return code


@borrowing_kernel
def is_of_bytes(layout: Layout, column: int) -> bool:
    """Whether it holds its codes as they are, a byte each."""
    return not (layout.columns[0, column, WIDTH] or layout.columns[0, column, CHOICES])


@kernel
def read_codes(reader: Reader, layout: Layout, column: int, positions: Array, ahead: int) -> Array:
    """Of the tokens so far `ahead` of these."""
    codes = _read_numbers(reader, layout, column, positions, ahead)
    if len(codes) and layout.columns[0, column, CHOICES]:
        words = _read_numbers(reader, layout, WORDS, positions, ahead)
        for place in range(len(codes)):
            codes[place] = _chosen(reader, layout, column, words[place], codes[place])
    return codes


@kernel
def _read_numbers(
    reader: Reader, layout: Layout, column: int, positions: Array, ahead: int
) -> Array:
    """Many at a time are asked for first, so that they wait for memory together."""
    numbers, start = np.empty(len(positions), np.int64), 0
    while start < len(positions):
        shard, end = positions[start] >> SHARD_SHIFT, min(start + _READ_TOGETHER, len(positions))
        offset, width, shift, mask = layout.columns[shard, column, : MASK + 1]
        offset += ahead - (shard << SHARD_SHIFT) << width
        for place in range(start, end):
            position = positions[np.uint64(place)]
            if position >> SHARD_SHIFT != shard:
                end = place
                break
            numbers[np.uint64(place)] = address = at(reader, offset + (position << width))
            prefetch(address)
        for place in range(start, end):
            numbers[np.uint64(place)] = load32(numbers[np.uint64(place)]) >> shift & mask
        start = end
    return numbers


@borrowing_kernel
def opens_sentence(reader: Reader, layout: Layout, position: int) -> bool:
    return not position & IN_SHARD or number_at(reader, layout, ENDS, position - 1) != 0


@borrowing_kernel
def ends_sentence(reader: Reader, layout: Layout, position: int) -> bool:
    return number_at(reader, layout, ENDS, position) != 0


@borrowing_kernel
def head_at(reader: Reader, layout: Layout, position: int) -> int:
    """A token without one has its own position."""
    return _head_of(layout, position, number_at(reader, layout, HEADS, position))


@kernel
def read_heads(reader: Reader, layout: Layout, positions: Array, ahead: int) -> Array:
    heads = _read_numbers(reader, layout, HEADS, positions, ahead)
    for place in range(len(heads)):
        heads[place] = _head_of(layout, positions[place] + ahead, heads[place])
    return heads


@borrowing_kernel
def _head_of(layout: Layout, position: int, number: int) -> int:
    if np.int8(number) != FAR:
        return position + int(np.int8(number))
    return int(layout.far_heads[_first_row_from(layout.far_heads, position), 1])


@borrowing_kernel
def list_children(reader: Reader, layout: Layout, head: int, found: Array) -> int:
    """Returns their number. `found` needs room for `most_children`."""
    shard, used = head >> SHARD_SHIFT, 0
    start = max(head - NEAR, shard << SHARD_SHIFT)
    end = min(head + NEAR + 1, (shard << SHARD_SHIFT) + layout.sizes[shard])
    offset = layout.columns[shard, HEADS, OFFSET] + (start & IN_SHARD)
    distances = whole(reader, offset, _WINDOW, BLOCK_SPARE)
    wanted = signed(layout.to_the_middle.ctypes.data) + start - (head - NEAR)
    for place in range(0, _WINDOW, 64):
        bits = bytes_alike(distances + place, wanted + place)
        while bits:
            found[np.uint64(used)] = child = start + place + trailing_zeros(bits)
            bits, used = bits & bits - 1, used + ((child != head) & (child < end))
    if layout.may_have_far[head & len(layout.may_have_far) - 1]:
        far = layout.far_children
        for row in range(_first_row_from(far, head), _first_row_from(far, head + 1)):
            found[used], used = far[row, 1], used + 1
    return used


@borrowing_kernel
def bring_children_near(reader: Reader, layout: Layout, head: int) -> None:
    address = address_of(reader, layout, HEADS, head)
    for distance in range(-128, 129, 64):
        prefetch(address + distance)


@borrowing_kernel
def _first_row_from(rows: Array, position: int) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if rows[middle, 0] >= position else (middle + 1, high)
    return low
