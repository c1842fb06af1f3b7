"""Searching for many keys side by side.

A search is a chain of cache misses, each waiting for the last. A group's searches wait together.
Each row of a group is one search: a table and a whole key, and then where the key would be.
"""

from typing import Protocol

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import (
    Array,
    leading_zeros,
    load32,
    load64,
    prefetch,
    record_type,
)
from headcount_service.store import segment as fields
from headcount_service.store.codes import read_count, read_number
from headcount_service.store.cursor import (
    END,
    advance,
    advance_to_target,
    compare,
    enter_block,
    enter_segment,
    entry_field,
)
from headcount_service.store.reader import OTHER_BLOCK_SPARE, Reader, at, is_in_spare, whole
from headcount_service.store.scans import LANES, Lanes, aim, scan
from headcount_service.store.segment import block_shift
from headcount_service.store.tables import MAX_ORDER, table_width

GROUP = LANES


class Search(Protocol):
    table: int
    segment: int
    start: int
    blocks: int
    fence: int
    low: int
    high: int
    probe: int
    address: int
    lane: int
    count: int
    owner: int
    """For the caller's use."""
    key: Array
    """Unused columns are 0."""


SEARCH = record_type(Search, MAX_ORDER)
_NO_SEGMENT = _NO_LANE = -1
_LONGEST_OPENING = 5 * (MAX_ORDER - 2)


@kernel
def find(reader: Reader, group: Array, size: int, lanes: Lanes) -> None:
    """Set `count` for the first `size` searches."""
    locate_exactly(reader, group, size)
    used = 0
    for place in range(size):
        search = group[place]
        search.count, search.lane = 0, _NO_LANE
        if search.segment == _NO_SEGMENT:
            continue
        enter(reader, search)
        can_scan = reader.width in (2, 3) and not is_in_spare(reader, reader.position >> 3)
        if can_scan and compare(reader, reader.width) < 0:
            search.lane, used = used, used + 1
            _start_lane(reader, lanes, search.lane)
        else:
            advance_to_target(reader, reader.width)
            search.count = reader.count if compare(reader, reader.width) == 0 else 0
    scan(lanes, used)
    for place in range(size):
        search = group[place]
        if search.lane != _NO_LANE and lanes.ending[search.lane] == lanes.goal[search.lane]:
            search.count = read_count(lanes.count_position[search.lane])[0]


@kernel
def enter(reader: Reader, search: Search) -> None:
    """Go to the start of the block that was located, in a table that has rows."""
    _aim_reader(reader, search)
    enter_block(reader, search.low)


@kernel
def go_to_range(reader: Reader, search: Search, length: int) -> None:
    """After `locate_exactly`, go to the first row that reaches the key's first `length` ids."""
    if search.segment == _NO_SEGMENT:
        reader.key[0], reader.target[0] = END, 0
        return
    enter(reader, search)
    advance_to_target(reader, length)
    if compare(reader, length) < 0:
        advance(reader)


@kernel
def go_to_pair(reader: Reader, search: Search, lanes: Lanes) -> bool:
    """After `find` in a table of three ids, go to the first row with the key's first two.

    False if there is none.
    """
    lane = search.lane
    if search.segment == _NO_SEGMENT:
        return False
    if lane != _NO_LANE and lanes.ending[lane] >> 32 > lanes.goal[lane] >> 32:
        return False
    enter(reader, search)
    if lane != _NO_LANE and lanes.count_position[lane]:
        reader.key[0], ending = lanes.opening[lane], lanes.ending[lane]
        reader.key[1], reader.key[2] = ending >> 32, ending & 0xFFFFFFFF
        reader.count, reader.position = read_count(lanes.count_position[lane])
        reader.rank = reader.block_end - 1 - lanes.rows_left[lane]
    while compare(reader, 2) < 0:
        advance(reader)
    return compare(reader, 2) == 0


@kernel
def locate(reader: Reader, group: Array, size: int) -> None:
    """Find and bring near the last block whose fence lies before the key."""
    _search_fences(reader, group, size)
    _bring_near(reader, group, size)


@kernel
def locate_exactly(reader: Reader, group: Array, size: int) -> None:
    """The same for the last block that starts at or before the key.

    Fences have two ids, so many blocks may begin as the key does. Those are halved in rounds.
    """
    _search_fences(reader, group, size)
    doubtful, waiting = np.empty(GROUP, np.int64), 0
    for place in range(size):
        search, doubtful[waiting] = group[place], place
        search.high = _past_the_fence(reader, search)
        waiting += search.high - search.low > 1
    while waiting:
        for place in doubtful[:waiting]:
            search = group[place]
            search.probe = (search.low + search.high) >> 1
            prefetch(at(reader, _offset_of(search, search.probe)))
        for place in doubtful[:waiting]:
            prefetch(_block_at(reader, group[place], group[place].probe))
        asked, waiting = waiting, 0
        for place in doubtful[:asked]:
            search, doubtful[waiting] = group[place], place
            is_after = -(_compare_opening(reader, search) > 0)
            search.low += ~is_after & search.probe - search.low
            search.high += is_after & search.probe - search.high
            waiting += search.high - search.low > 1
    _bring_near(reader, group, size)


@inline_kernel
def _search_fences(reader: Reader, group: Array, size: int) -> None:
    most = 1
    for place in range(size):
        _find_segment(reader, group[place])
        most = max(most, group[place].blocks)
    step = 1 << 64 - leading_zeros(most - 1) >> 1
    while step:
        # Each fence is fetched a loop before it is read, so that no instruction queues behind it.
        for place in range(size):
            search = group[place]
            search.probe = min(search.low + step, search.blocks - 1)
            search.address = at(reader, search.start + 8 * search.probe)
            prefetch(search.address)
        for place in range(size):
            search = group[place]
            is_before = (load64(search.address) - search.fence) >> 63
            search.low += is_before & search.probe - search.low
        step >>= 1


@inline_kernel
def _bring_near(reader: Reader, group: Array, size: int) -> None:
    for place in range(size):
        search = group[place]
        prefetch(at(reader, _offset_of(search, search.low)))
    for place in range(size):
        search = group[place]
        if search.segment != _NO_SEGMENT:
            block = _block_at(reader, search, search.low)
            for line in range(3 if table_width(search.table) <= 3 else 5):
                prefetch(block + 64 * line)


@inline_kernel
def _offset_of(search: Search, block: int) -> int:
    """Where the block's own offset is stored."""
    return search.start + 8 * search.blocks + 4 * block


@inline_kernel
def _block_at(reader: Reader, search: Search, block: int) -> int:
    return at(reader, search.start + load32(at(reader, _offset_of(search, block))))


@inline_kernel
def _find_segment(reader: Reader, search: Search) -> None:
    """The last segment that starts at or before the key."""
    low = load64(reader.tables + 8 * search.table)
    high = load64(reader.tables + 8 * search.table + 8)
    search.fence, search.low = search.key[0] << 32 | search.key[1], 0
    if low == high:
        search.segment, search.start, search.blocks = _NO_SEGMENT, 0, 1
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
    search.blocks = ((rows - 1) >> block_shift(table_width(search.table))) + 1


@inline_kernel
def _past_the_fence(reader: Reader, search: Search) -> int:
    """The first block whose fence lies after the key."""
    low: int = search.low
    step = 1
    while low + step < search.blocks and not _is_after(reader, search, low + step):
        low, step = low + step, 4 * step
    high = min(low + step, search.blocks)
    while high - low > 1:
        middle = (low + high) >> 1
        after = -_is_after(reader, search, middle)
        low, high = middle + (after & low - middle), high + (after & middle - high)
    return high


@inline_kernel
def _is_after(reader: Reader, search: Search, block: int) -> bool:
    is_after: bool = load64(at(reader, search.start + 8 * block)) > search.fence
    return is_after


@inline_kernel
def _compare_opening(reader: Reader, search: Search) -> int:
    """The probed block's first key with that sought, after the two ids that they share."""
    start = search.start + load32(at(reader, _offset_of(search, search.probe)))
    end = search.start + load32(at(reader, _offset_of(search, search.probe + 1)))
    position = whole(reader, start, min(end - start, _LONGEST_OPENING), OTHER_BLOCK_SPARE) << 3
    difference = 0
    for column in range(2, table_width(search.table)):
        word, position = read_number(position)
        difference = difference or word - search.key[column]
    return difference


@inline_kernel
def _aim_reader(reader: Reader, search: Search) -> None:
    reader.width = table_width(search.table)
    reader.end_segment = load64(reader.tables + 8 * search.table + 8)
    for column in range(MAX_ORDER):
        reader.target[column] = search.key[column]
    enter_segment(reader, search.segment)


@inline_kernel
def _start_lane(reader: Reader, lanes: Lanes, lane: int) -> None:
    """From the reader's row, for its target."""
    key, target, last = reader.key, reader.target, reader.width - 1
    lanes.opening[lane] = key[0] if last == 2 else 0
    lanes.sought_opening[lane] = target[0] if last == 2 else 0
    lanes.ending[lane] = key[last - 1] << 32 | key[last]
    lanes.sought_ending[lane] = target[last - 1] << 32 | target[last]
    lanes.position[lane], lanes.count_position[lane] = reader.position, 0
    lanes.rows_left[lane] = reader.block_end - reader.rank - 1
    aim(lanes, lane)
