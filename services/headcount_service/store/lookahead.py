"""Fetching the memory that the next searches will need.

A search is a chain of cache misses, each waiting for the last. Run side by side, a group's searches
wait together. This is only a hint: it checks no page, and nothing that it reads reaches an answer.
"""

import numpy as np

from headcount_service.memory import Array, load32, load64, prefetch
from headcount_service.store import segment as fields
from headcount_service.store.cursor import entry_field
from headcount_service.store.reader import Reader
from headcount_service.store.segment import block_shift
from headcount_service.store.tables import table_width
from headcount_text.kernels import kernel

GROUP = 32
_TABLE, _FENCE, _START, _BLOCKS, _LOW, _HIGH = range(6)


@kernel
def new_group() -> Array:
    return np.empty((GROUP, 6), np.int64)


@kernel
def announce(group: Array, place: int, table: int, first: int, second: int) -> None:
    group[place, _TABLE], group[place, _FENCE] = table, max(first, 0) << 32 | max(second, 0)


@kernel
def fetch(reader: Reader, group: Array, size: int) -> None:
    """Bring near the blocks for the first `size` announced keys."""
    most = 0
    for place in range(size):
        start, blocks = _segment(reader, group[place, _TABLE], group[place, _FENCE])
        group[place, _START], group[place, _BLOCKS] = start, blocks
        group[place, _LOW], group[place, _HIGH], most = 0, blocks, max(most, blocks)
    while most > 1:
        for place in range(size):
            low, high = group[place, _LOW], group[place, _HIGH]
            middle = (low + high) >> 1
            # Arithmetic rather than a branch, which would stall on the load.
            before = (load64(group[place, _START] + 8 * middle) - group[place, _FENCE]) >> 63
            group[place, _LOW] = low + (before & middle - low)
            group[place, _HIGH] = middle + (before & high - middle)
        most = (most + 1) >> 1
    for place in range(size):
        start = group[place, _START]
        block = start + load32(start + 8 * group[place, _BLOCKS] + 4 * group[place, _LOW])
        prefetch(block)
        prefetch(block + 64)


@kernel
def _segment(reader: Reader, table: int, fence: int) -> tuple[int, int]:
    """The address of the segment that would hold the key, and its number of blocks."""
    low, high = load64(reader.tables + 8 * table), load64(reader.tables + 8 * table + 8)
    if low == high:
        return reader.data, 0
    while high - low > 1:
        middle = (low + high) >> 1
        first = entry_field(reader, middle, fields.FIRST_KEY)
        if first << 32 | entry_field(reader, middle, fields.FIRST_KEY + 1) < fence:
            low = middle
        else:
            high = middle
    blocks = ((entry_field(reader, low, fields.ROWS) - 1) >> block_shift(table_width(table))) + 1
    return reader.data + entry_field(reader, low, fields.OFFSET), blocks
