"""Bit codes for ids and counts. A position is an address times 8, plus a bit.

Writers OR into zeroed memory. Readers and writers touch up to 8 bytes past their position.
"""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import load64, store64

# A number is a 4-bit class and an offset within it. Ids and their differences are roughly
# log-uniform, since frequent words have small ids.
_WIDTHS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 15, 18, 22, 31], np.int64)
_BASES = np.cumsum(1 << _WIDTHS) - (1 << _WIDTHS)
_COUNT_BITS = np.array([1 if b & 1 else 6 + _WIDTHS[b >> 2] if b & 2 else 65 for b in range(64)])
"""A count's length, by its first six bits."""


@kernel
def peek(position: int) -> int:
    """At least the next 56 bits."""
    bits: int = load64(position >> 3) >> (position & 7)
    return bits


@kernel
def write_bits(position: int, bits: int, width: int) -> int:
    store64(position >> 3, load64(position >> 3) | bits << (position & 7))
    return position + width


@kernel
def write_number(position: int, number: int) -> int:
    size = -1
    for base in _BASES:
        size += number >= base
    return write_bits(position, (number - _BASES[size]) << 4 | size, 4 + _WIDTHS[size])


@kernel
def read_number(position: int) -> tuple[int, int]:
    bits = peek(position)
    width = _WIDTHS[bits & 15]
    return _BASES[bits & 15] + (bits >> 4 & (1 << width) - 1), position + 4 + width


@kernel
def write_count(position: int, count: int) -> int:
    if count == 1:
        return write_bits(position, 1, 1)
    if count < 1 << 31:
        return write_number(write_bits(position, 2, 2), count - 2)
    return write_bits(write_bits(position + 2, count & 0xFFFFFFFF, 32), count >> 32, 31)


@kernel
def read_count(position: int) -> tuple[int, int]:
    bits = peek(position)
    if bits & 1:
        return 1, position + 1
    if bits & 2:
        number, position = read_number(position + 2)
        return number + 2, position
    return bits >> 2 & 0xFFFFFFFF | (peek(position + 34) & 0x7FFFFFFF) << 32, position + 65


@kernel
def skip_count(position: int) -> int:
    after: int = position + _COUNT_BITS[peek(position) & 63]
    return after
