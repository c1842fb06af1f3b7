"""Searching for many keys side by side.

A search is a chain of cache misses, each waiting for the last. A group's searches wait together.
Each row of a group is one search: a table and a whole key, and then where the key would be.
"""

from typing import Protocol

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
from headcount_service.store.codes import read_count
from headcount_service.store.cursor import (
    END,
    advance,
    compare,
    compare_block,
    enter_block,
    enter_segment,
    entry_field,
)
from headcount_service.store.reader import Reader, at, is_in_spare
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


@kernel
def find(reader: Reader, group: Array, size: int, lanes: Lanes) -> None:
    """Set `count` for the first `size` searches."""
    locate(reader, group, size)
    used = 0
    for place in range(size):
        search = group[place]
        search.count, search.lane = 0, _NO_LANE
        if search.segment == _NO_SEGMENT:
            continue
        search.low = _block_of(reader, search)
        enter_block(reader, search.low)
        can_scan = reader.width in (2, 3) and not is_in_spare(reader, reader.position >> 3)
        if can_scan and compare(reader, reader.width) < 0:
            search.lane, used = used, used + 1
            _start_lane(reader, lanes, search.lane)
        else:
            while compare(reader, reader.width) < 0 and reader.rank + 1 < reader.block_end:
                advance(reader)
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
    """After `locate`, go to the first row that reaches the key's first `length` ids."""
    if search.segment == _NO_SEGMENT:
        reader.key[0], reader.target[0] = END, 0
        return
    enter_block(reader, _block_of(reader, search))
    while compare(reader, length) < 0:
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
    for place in range(size):
        search = group[place]
        prefetch(at(reader, search.start + 8 * search.blocks + 4 * search.low))
    for place in range(size):
        search = group[place]
        if search.segment != _NO_SEGMENT:
            offset = load32(at(reader, search.start + 8 * search.blocks + 4 * search.low))
            block = at(reader, search.start + offset)
            prefetch(block)
            prefetch(block + 64)
            prefetch(block + 128)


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
def _block_of(reader: Reader, search: Search) -> int:
    """Fences have two ids, so later blocks may begin as the key does. Gallop over those."""
    _aim_reader(reader, search)
    width = reader.width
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
