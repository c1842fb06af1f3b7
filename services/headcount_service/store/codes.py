"""Bit codes for ids and counts. A position is an address times 8, plus a bit.

`packing.py` writes them. Readers and writers touch up to 8 bytes past their position.
"""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import load64

# A number is a 4-bit class and an offset within it. Ids and their differences are roughly
# log-uniform, since frequent words have small ids.
WIDTHS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 15, 18, 22, 31], np.int64)
BASES = np.cumsum(1 << WIDTHS) - (1 << WIDTHS)
_COUNT_BITS = np.array([1 if b & 1 else 6 + WIDTHS[b >> 2] if b & 2 else 65 for b in range(64)])
"""A count's length, by its first six bits."""


@kernel
def peek(position: int) -> int:
    """At least the next 56 bits."""
    bits: int = load64(position >> 3) >> (position & 7)
    return bits


@kernel
def read_number(position: int) -> tuple[int, int]:
    bits = peek(position)
    width = WIDTHS[bits & 15]
    return BASES[bits & 15] + (bits >> 4 & (1 << width) - 1), position + 4 + width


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
