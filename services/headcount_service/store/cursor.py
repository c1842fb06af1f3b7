"""Moving a reader through one table's rows.

`reader.key` and `reader.count` are the current row. `reader.rank` and `reader.total_before` are the
number and the total of the rows before it. Searches compare keys with `reader.target`.
"""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import load8, load32, load64, trailing_zeros
from headcount_service.store import segment as fields
from headcount_service.store.codes import decode_number, peek, read_count, read_number
from headcount_service.store.reader import BLOCK_SPARE, OTHER_BLOCK_SPARE, Reader, at, whole
from headcount_service.store.segment import GROUP_BLOCKS, block_shift, peak_code
from headcount_service.store.tables import table_width

END = 1 << 32
"""The first id of the key past a table's last row."""
_SEGMENTS, _BLOCKS = range(2)


@kernel
def seek(reader: Reader, table: int, length: int, past: int) -> None:
    """Go to the first row whose first `length` ids reach the target's or, with `past` 1, exceed."""
    reader.width = table_width(table)
    low, high = load64(reader.tables + 8 * table), load64(reader.tables + 8 * table + 8)
    reader.end_segment = high
    if low == high:
        reader.key[0], reader.rank, reader.total_before = END, 0, 0
        return
    enter_segment(reader, _last_before(reader, _SEGMENTS, low, high, length, past))
    enter_block(reader, _last_before(reader, _BLOCKS, 0, reader.blocks, length, past))
    while reader.key[0] != END and compare(reader, length) < past:
        advance(reader)


@kernel
def skip_to(reader: Reader, table: int, length: int, past: int) -> int:
    """As `seek`, for a row that lies ahead, and mostly near. Returns the work done, in rows."""
    low, step = reader.block, 1
    while low + step < reader.blocks and compare_block(reader, low + step, length) < past:
        low, step = low + step, 8 * step
    work = 0
    if low + step >= reader.blocks and _next_segment_is_before(reader, length, past):
        seek(reader, table, length, past)
        return 1 << block_shift(reader.width)
    if low > reader.block:
        high = min(low + step, reader.blocks)
        enter_block(reader, _last_before(reader, _BLOCKS, low, high, length, past))
        work = 8
    while reader.key[0] != END and compare(reader, length) < past:
        advance(reader)
        work += 1
    return work


@inline_kernel
def _next_segment_is_before(reader: Reader, length: int, past: int) -> bool:
    segment = reader.segment + 1
    return segment < reader.end_segment and _compare_segment(reader, segment, length) < past


@kernel
def table_rows(reader: Reader, table: int) -> int:
    last = load64(reader.tables + 8 * table + 8) - 1
    if last < load64(reader.tables + 8 * table):
        return 0
    return entry_field(reader, last, fields.ROWS_BEFORE) + entry_field(reader, last, fields.ROWS)


@inline_kernel
def _last_before(reader: Reader, among: int, low: int, high: int, length: int, past: int) -> int:
    """The last segment or block that starts before the row that `seek` wants, or else `low`."""
    while high - low > 1:
        middle = (low + high) >> 1
        if among == _SEGMENTS:
            order = _compare_segment(reader, middle, length)
        else:
            order = compare_block(reader, middle, length)
        if order < past:
            low = middle
        else:
            high = middle
    return low


@kernel
def seek_row(reader: Reader, segment: int, row: int) -> None:
    """Go to a segment's row, which must be the first of a block."""
    table = entry_field(reader, segment, fields.TABLE)
    reader.width, reader.end_segment = table_width(table), load64(reader.tables + 8 * table + 8)
    enter_segment(reader, segment)
    enter_block(reader, row >> block_shift(reader.width))


@kernel
def measure_range(reader: Reader, table: int, length: int) -> tuple[int, int]:
    """The number and the total of the rows that start with the target's first `length` ids."""
    seek(reader, table, length, 0)
    rank, total, block_end = reader.rank, reader.total_before, reader.block_end
    while reader.key[0] != END and compare(reader, length) == 0:
        if reader.rank == block_end:
            seek(reader, table, length, 1)
        else:
            advance(reader)
    return reader.rank - rank, reader.total_before - total


@inline_kernel
def compare(reader: Reader, length: int) -> int:
    """Negative, zero or positive, as the current key lies before, within or past the target."""
    for column in range(length):
        difference: int = reader.key[column] - reader.target[column]
        if difference:
            return difference
    return 0


@kernel
def advance(reader: Reader) -> None:
    reader.total_before += reader.count
    reader.rank += 1
    if reader.rank == reader.block_end:
        _next_block(reader)
        return
    _, position = _read_key(reader, reader.width, reader.position)
    reader.count, reader.position = read_count(position)


@inline_kernel
def advance_to_target(reader: Reader, length: int) -> None:
    """To the first row whose first `length` ids reach the target's, or else the block's last.

    It does what `advance` would, but keeps its state in registers, and compares only a row that
    changes an id on which the order hangs.
    """
    width, position, count, total = reader.width, reader.position, reader.count, 0
    rows = left = reader.block_end - reader.rank - 1
    alike = changed = 0
    while left:
        if changed <= alike:
            alike = changed
            while alike < length and reader.key[alike] == reader.target[alike]:
                alike += 1
            if alike == length or reader.key[alike] > reader.target[alike]:
                break
        total, left = total + count, left - 1
        changed, position = _read_key(reader, width, position)
        count, position = read_count(position)
    reader.position, reader.count = position, count
    reader.rank, reader.total_before = reader.rank + rows - left, reader.total_before + total


@inline_kernel
def _read_key(reader: Reader, width: int, position: int) -> tuple[int, int]:
    """Returns the first column in which it differs from the last key, and the position after it."""
    bits = peek(position)
    fresh = trailing_zeros(bits)
    changed = width - 1 - fresh
    step, size = decode_number(bits >> fresh + 1)
    reader.key[np.uint8(changed)] += step + 1
    position += fresh + 1 + size
    for column in range(changed + 1, width):
        reader.key[np.uint8(column)], position = read_number(position)
    return changed, position


@kernel
def skip_blocks_below(reader: Reader, count: int, end_rank: int) -> bool:
    """Leave this block for the next that may hold `count`. False if none does before `end_rank`."""
    wanted, shift, block = peak_code(count), block_shift(reader.width), reader.block + 1
    while True:
        if block >= reader.blocks or entry_field(reader, reader.segment, fields.PEAK) < wanted:
            if reader.segment + 1 == reader.end_segment:
                return False
            enter_segment(reader, reader.segment + 1)
            block = 0
        if entry_field(reader, reader.segment, fields.ROWS_BEFORE) + (block << shift) >= end_rank:
            return False
        peaks = reader.start + 12 * reader.blocks + 4
        if load8(at(reader, peaks + reader.blocks + block // GROUP_BLOCKS)) < wanted:
            block = (block // GROUP_BLOCKS + 1) * GROUP_BLOCKS
        elif load8(at(reader, peaks + block)) < wanted:
            block += 1
        else:
            enter_block(reader, block)
            return True


@kernel
def entry_field(reader: Reader, segment: int, field: int) -> int:
    value: int = load64(reader.segments + 8 * (segment * fields.ENTRY_FIELDS + field))
    return value


@kernel
def _compare_segment(reader: Reader, segment: int, length: int) -> int:
    for column in range(length):
        difference: int = (
            entry_field(reader, segment, fields.FIRST_KEY + column) - reader.target[column]
        )
        if difference:
            return difference
    return 0


@inline_kernel
def compare_block(reader: Reader, block: int, length: int) -> int:
    if length == 0:
        return 0
    fence = load64(at(reader, reader.start + 8 * block))
    difference: int = (fence >> 32) - reader.target[0]
    if not difference and length > 1:
        difference = (fence & 0xFFFFFFFF) - reader.target[1]
    if not difference and length > 2:
        position, column = _block_position(reader, block, OTHER_BLOCK_SPARE), 2
        while not difference and column < length:
            word, position = read_number(position)
            difference, column = word - reader.target[column], column + 1
    return difference


@inline_kernel
def _block_position(reader: Reader, block: int, spare: int) -> int:
    offsets = reader.start + 8 * reader.blocks + 4 * block
    start, end = load32(at(reader, offsets)), load32(at(reader, offsets + 4))
    return whole(reader, reader.start + start, end - start, spare) << 3


@inline_kernel
def enter_segment(reader: Reader, segment: int) -> None:
    reader.segment = segment
    reader.start = entry_field(reader, segment, fields.OFFSET)
    reader.blocks = (
        (entry_field(reader, segment, fields.ROWS) - 1) >> block_shift(reader.width)
    ) + 1


@inline_kernel
def enter_block(reader: Reader, block: int) -> None:
    shift, segment = block_shift(reader.width), reader.segment
    rows_before = entry_field(reader, segment, fields.ROWS_BEFORE)
    reader.block = block
    reader.rank = rows_before + (block << shift)
    reader.block_end = rows_before + min(
        (block + 1) << shift, entry_field(reader, segment, fields.ROWS)
    )
    fence = load64(at(reader, reader.start + 8 * block))
    reader.key[0], reader.key[1] = fence >> 32, fence & 0xFFFFFFFF
    position = _block_position(reader, block, BLOCK_SPARE)
    for column in range(2, reader.width):
        reader.key[column], position = read_number(position)
    total, position = read_count(position)
    reader.total_before = entry_field(reader, segment, fields.TOTAL_BEFORE) + total - 1
    reader.count, reader.position = read_count(position)


@kernel
def _next_block(reader: Reader) -> None:
    block = reader.block + 1
    if block == reader.blocks:
        if reader.segment + 1 == reader.end_segment:
            reader.key[0] = END
            return
        enter_segment(reader, reader.segment + 1)
        block = 0
    enter_block(reader, block)
