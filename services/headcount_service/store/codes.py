"""Bit codes for ids and counts. A position is an address times 8, plus a bit.

`packing.py` writes them. Readers and writers touch up to 8 bytes past their position.
"""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import load64

# A number is a 4-bit class and an offset within it. Ids and their differences are roughly
# log-uniform, since frequent words have small ids.
WIDTHS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 15, 18, 22, 31], np.int64)
BASES = np.cumsum(1 << WIDTHS) - (1 << WIDTHS)
# Vector instructions can't look those up, so they are worked out. A base has a bit for each
# narrower width, and from class 9 on a byte says by how much the width exceeds the class.
_BASE_BITS = int((1 << WIDTHS).sum())
_EXCESSES = int.from_bytes(bytes((WIDTHS - np.arange(16))[9:].tolist()), "little")


@kernel
def peek(position: int) -> int:
    """At least the next 56 bits."""
    bits: int = load64(position >> 3) >> (position & 7)
    return bits


@inline_kernel
def decode_number(bits: int) -> tuple[int, int]:
    """The number that starts with these bits, and its length."""
    width = _width(bits & 15)
    mask = (1 << width) - 1
    return (_BASE_BITS & mask) + (bits >> 4 & mask), 4 + width


@inline_kernel
def _width(size: int) -> int:
    return size + (_EXCESSES >> 8 * max(size - 9, 0) & 0xFF)


@kernel
def read_number(position: int) -> tuple[int, int]:
    number, length = decode_number(peek(position))
    return number, position + length


@kernel
def read_count(position: int) -> tuple[int, int]:
    bits = peek(position)
    if bits & 1:
        return 1, position + 1
    if bits & 2:
        number, position = read_number(position + 2)
        return number + 2, position
    return bits >> 2 & 0xFFFFFFFF | (peek(position + 34) & 0x7FFFFFFF) << 32, position + 65


@inline_kernel
def count_length(bits: int) -> int:
    """That of the count that starts with these bits."""
    return 1 if bits & 1 else 6 + _width(bits >> 2 & 15) if bits & 2 else 65
