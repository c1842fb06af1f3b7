"""Searching for many keys side by side.

A search is a chain of cache misses, each waiting for the last. A group's searches wait together.
Each row of a group is one search: a table and a whole key, and then where the key would be.
"""

from typing import Any

import numpy as np

from headcount_service.memory import Array, load32, load64, prefetch, trailing_zeros
from headcount_service.store import segment as fields
from headcount_service.store.codes import peek, read_count, read_number
from headcount_service.store.cursor import (
    advance,
    compare,
    compare_block,
    enter_block,
    enter_segment,
    entry_field,
)
from headcount_service.store.reader import Reader, at
from headcount_service.store.segment import block_shift
from headcount_service.store.tables import MAX_ORDER, table_width
from headcount_text.kernels import kernel

GROUP = 32
Search = Any
SEARCH = np.dtype(
    [(name, np.int64) for name in ("table", "segment", "start", "blocks", "fence", "low", "high")]
    + [("key", np.int64, (MAX_ORDER,)), ("owner", np.int64)]
)
"""`owner` is for the caller's use. Unused columns of `key` are 0."""
_NO_SEGMENT = -1


@kernel
def locate(reader: Reader, group: Array, size: int) -> None:
    """Find and bring near the blocks for the first `size` searches."""
    most = 0
    for place in range(size):
        _find_segment(reader, group[place])
        most = max(most, group[place].blocks)
    while most > 1:
        for place in range(size):
            search = group[place]
            middle = (search.low + search.high) >> 1
            # Arithmetic rather than a branch, which would stall on the load.
            before = (load64(at(reader, search.start + 8 * middle)) - search.fence) >> 63
            search.low += before & middle - search.low
            search.high = middle + (before & search.high - middle)
        most = (most + 1) >> 1
    for place in range(size):
        search = group[place]
        prefetch(at(reader, search.start + 8 * search.blocks + 4 * search.low))
    for place in range(size):
        search = group[place]
        if search.blocks:
            offset = load32(at(reader, search.start + 8 * search.blocks + 4 * search.low))
            block = at(reader, search.start + offset)
            prefetch(block)
            prefetch(block + 64)
            prefetch(block + 128)


@kernel
def enter(reader: Reader, search: Search) -> bool:
    """Go to the start of the block that would hold a located key, which becomes the target."""
    if search.segment == _NO_SEGMENT:
        return False
    reader.end_segment = load64(reader.tables + 8 * search.table + 8)
    enter_block(reader, _block_of(reader, search))
    return True


@kernel
def count_of(reader: Reader, search: Search) -> int:
    """The count of a located key."""
    if not enter(reader, search):
        return 0
    if reader.width == 2 or reader.width == 3:
        return _scan_short(reader)
    while compare(reader, reader.width) < 0 and reader.rank + 1 < reader.block_end:
        advance(reader)
    return reader.count if compare(reader, reader.width) == 0 else 0


@kernel
def _find_segment(reader: Reader, search: Search) -> None:
    """The last segment that starts at or before the key."""
    low = load64(reader.tables + 8 * search.table)
    high = load64(reader.tables + 8 * search.table + 8)
    search.fence, search.low = search.key[0] << 32 | search.key[1], 0
    if low == high:
        search.segment, search.start, search.blocks, search.high = _NO_SEGMENT, 0, 0, 0
        return
    while high - low > 1:
        middle = (low + high) >> 1
        first = entry_field(reader, middle, fields.FIRST_KEY) << 32
        difference = search.fence - (first | entry_field(reader, middle, fields.FIRST_KEY + 1))
        column = 2
        while not difference and column < MAX_ORDER:
            difference = search.key[column] - entry_field(reader, middle, fields.FIRST_KEY + column)
            column += 1
        after = difference >> 63
        low, high = middle + (after & low - middle), high + (after & middle - high)
    rows = entry_field(reader, low, fields.ROWS)
    search.segment, search.start = low, entry_field(reader, low, fields.OFFSET)
    search.blocks = search.high = ((rows - 1) >> block_shift(table_width(search.table))) + 1


@kernel
def _block_of(reader: Reader, search: Search) -> int:
    """Fences have two ids, so later blocks may begin as the key does. Gallop over those."""
    width = reader.width = table_width(search.table)
    for column in range(max(width, 2)):
        reader.target[column] = search.key[column]
    enter_segment(reader, search.segment)
    low: int = search.low
    step = 1
    while low + step < search.blocks and compare_block(reader, low + step, width) <= 0:
        low, step = low + step, 2 * step
    high = min(low + step, search.blocks)
    while high - low > 1:
        middle = (low + high) >> 1
        if compare_block(reader, middle, width) <= 0:
            low = middle
        else:
            high = middle
    return low


@kernel
def _scan_short(reader: Reader) -> int:
    """What `advance` and `compare` would find for two or three ids, all kept in registers."""
    has_third = reader.width == 3
    pair, wanted = reader.key[0] << 32 | reader.key[1], reader.target[0] << 32 | reader.target[1]
    third, wanted_third = reader.key[2] * has_third, reader.target[2] * has_third
    count, position = reader.count, reader.position
    for _ in range(reader.block_end - reader.rank - 1):
        if pair > wanted or (pair == wanted and third >= wanted_third):
            break
        fresh = trailing_zeros(peek(position))
        step, position = read_number(position + fresh + 1)
        if fresh < has_third:
            third += step + 1
        else:
            if fresh == has_third:
                pair += step + 1
            else:
                second, position = read_number(position)
                pair = ((pair >> 32) + step + 1) << 32 | second
            if has_third:
                third, position = read_number(position)
        count, position = read_count(position)
    return count if pair == wanted and third == wanted_third else 0
