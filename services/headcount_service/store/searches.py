"""Searching for many keys side by side.

A search is a chain of cache misses, each waiting for the last. A group's searches wait together.
Each row of a group is one search: a table and a whole key, and then where the key would be.
"""

from typing import Protocol

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import (
    Array,
    load32,
    load64,
    prefetch,
    record_type,
    trailing_zeros,
)
from headcount_service.store import segment as fields
from headcount_service.store.codes import peek, read_count, read_number, skip_count
from headcount_service.store.cursor import (
    advance,
    compare,
    compare_block,
    enter_block,
    enter_segment,
    entry_field,
)
from headcount_service.store.reader import Reader, at, is_in_spare
from headcount_service.store.segment import block_shift
from headcount_service.store.tables import MAX_ORDER, table_width

GROUP = 32


class Search(Protocol):
    table: int
    segment: int
    start: int
    blocks: int
    fence: int
    low: int
    high: int
    position: int
    count_position: int
    rows_left: int
    last_id: int
    # A scanned row less the key: in the ids before the last, taken as one, and in the last.
    opening_gap: int
    last_gap: int
    count: int
    owner: int
    """For the caller's use."""
    key: Array
    """Unused columns are 0."""


SEARCH = record_type(Search, MAX_ORDER)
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


@inline_kernel
def enter(reader: Reader, search: Search) -> bool:
    """Go to the start of the block that would hold a located key, which becomes the target."""
    if search.segment == _NO_SEGMENT:
        return False
    reader.end_segment = load64(reader.tables + 8 * search.table + 8)
    enter_block(reader, _block_of(reader, search))
    return True


@kernel
def read_counts(reader: Reader, group: Array, size: int) -> None:
    """Set `count` for the first `size` searches, which have been located."""
    scanning, active = np.empty(GROUP, np.int64), 0
    for place in range(size):
        search = group[place]
        search.count, search.count_position = 0, 0
        if not enter(reader, search):
            continue
        if reader.width in (2, 3) and not is_in_spare(reader, reader.position >> 3):
            scanning[active] = place
            active += _start_scan(reader, search)
        else:
            while compare(reader, reader.width) < 0 and reader.rank + 1 < reader.block_end:
                advance(reader)
            search.count = reader.count if compare(reader, reader.width) == 0 else 0
    # Decoding a row waits for the row before it, so the scans take turns, a row at a time.
    while active:
        remaining = 0
        for turn in range(active):
            scanning[remaining] = scanning[turn]
            remaining += _scan_row(group[scanning[turn]])
        active = remaining
    for place in range(size):
        search = group[place]
        if search.count_position and not search.opening_gap | search.last_gap:
            search.count = read_count(search.count_position)[0]


@inline_kernel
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


@inline_kernel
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


@inline_kernel
def _start_scan(reader: Reader, search: Search) -> bool:
    """Whether the key may lie after the block's first row."""
    last = reader.width - 1
    search.opening_gap = reader.key[last - 1] - reader.target[last - 1]
    search.opening_gap += (reader.key[0] - reader.target[0] << 32) * (last - 1)
    search.last_gap = reader.key[last] - reader.target[last]
    search.position, search.rows_left = reader.position, reader.block_end - reader.rank - 1
    search.last_id = reader.target[last]
    search.count = 0 if search.opening_gap | search.last_gap else reader.count
    return _goes_on(search)


@inline_kernel
def _scan_row(search: Search) -> bool:
    """As `advance`, for two or three ids, with masks in place of unpredictable branches."""
    fresh = trailing_zeros(peek(search.position))
    step, position = read_number(search.position + fresh + 1)
    if fresh == 2:
        second, position = read_number(position)
        first_gap = (search.opening_gap + search.key[1] >> 32) + step + 1
        search.opening_gap, step = (first_gap << 32) + second - search.key[1], -1
    last_id, after = read_number(position)
    is_fresh = -fresh >> 63
    search.opening_gap += is_fresh & step + 1
    search.last_gap = is_fresh & last_id - search.last_id | ~is_fresh & search.last_gap + step + 1
    search.count_position = position + (is_fresh & after - position)
    search.position = skip_count(search.count_position)
    search.rows_left -= 1
    return _goes_on(search)


@inline_kernel
def _goes_on(search: Search) -> bool:
    goes_on: bool = (search.opening_gap + (search.last_gap >> 63) < 0) & (search.rows_left > 0)
    return goes_on
