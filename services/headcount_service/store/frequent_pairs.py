"""The gap totals of pairs of frequent words, unpacked in memory, where one read finds them.

Ids go by frequency, so a pair is likely where the product of its ids is small. The table has
`span` first words for the commonest last word, half as many for each of the next two, a quarter for
each of the next four, and so on. Each such level thus takes `span` cells.
"""

from weakref import WeakValueDictionary

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import Array, leading_zeros, load16, store16
from headcount_service.store.cursor import advance, seek, skip_to
from headcount_service.store.reader import Reader
from headcount_service.store.tables import GAP_TABLE

LENGTHS = 4
"""A cell has 16 bits for each length from 2 on."""
NOT_HELD = 0xFFFF
_CELL_BYTES = 2 * LENGTHS
_WIDEST_SPAN = 1 << 18
# A tenth of the index's size, or less.
_BYTES_A_GAP_ROW = 4
MOST_BYTES = 160 << 20
"""For all the tables of one process, since a server has many workers and may have many indexes."""
_tables: WeakValueDictionary[int, Array] = WeakValueDictionary()


def span_for(gap_rows: int) -> int:
    span = _WIDEST_SPAN
    while span > 1 and _CELL_BYTES * _cells(span) > _BYTES_A_GAP_ROW * gap_rows:
        span //= 2
    return span


def _cells(span: int) -> int:
    return span * (span.bit_length() - 1)


def has_room(span: int, most_bytes: int) -> bool:
    tables = (reference() for reference in _tables.valuerefs())
    held = sum(table.nbytes for table in tables if table is not None)
    return held + _CELL_BYTES * _cells(span) <= most_bytes


def new_cells(span: int) -> Array:
    cells = np.zeros((_cells(span), LENGTHS), np.uint16)
    _tables[id(cells)] = cells
    return cells


@inline_kernel
def cell_of(reader: Reader, first: int, last: int) -> int:
    """Its address, or 0 if the table does not reach these ids."""
    return _cell_within(reader, reader.pair_span, first, last)


@inline_kernel
def _cell_within(reader: Reader, span: int, first: int, last: int) -> int:
    if first < 0 or not 0 <= last < span - 1:
        return 0
    level = 63 - leading_zeros(last + 1)
    width = span >> level
    cell = (level - 1) * span + (last + 1) * width + first
    address: int = reader.frequent_pairs + _CELL_BYTES * cell
    return address if first < width else 0


@inline_kernel
def gap_total(cell: int, length: int) -> int:
    return load16(cell + 2 * (length - 2)) if cell and 2 <= length < 2 + LENGTHS else NOT_HELD


@kernel
def fill_cells(reader: Reader, span: int) -> None:
    seek(reader, GAP_TABLE, 0, 0)
    while reader.key[0] < span:
        cell, length = _cell_within(reader, span, reader.key[1], reader.key[0]), reader.key[2]
        if cell:
            if length < 2 + LENGTHS:
                store16(cell + 2 * (length - 2), min(reader.count, NOT_HELD))
            advance(reader)
        else:
            reader.target[0] = reader.key[0]
            skip_to(reader, GAP_TABLE, 1, 1)
