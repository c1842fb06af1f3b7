"""A run: sorted rows in a scratch file, at a quarter of their size in memory.

A block of rows is written column by column. A number takes 0, 1, 2 or 4 bytes, and with none it
repeats the one above. Eight bytes before each 32 numbers say which.
"""

import bisect
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.indexing.bundle import Bundle, write_bundle
from headcount_service.native.memory import (
    Array,
    leading_zeros,
    load32,
    load64,
    signed,
    store32,
    store64,
)
from headcount_service.native.rows import COUNT_COLUMNS, empty_rows

_GROUP_ROWS, _BLOCK_ROWS = 32, 128
# So few that their bytes stay in the processor's cache.
_PIECE_ROWS = 512 * _BLOCK_ROWS
# By whether a number repeats, and by its length in bits. A branch would often be mispredicted.
_CODES = np.array([[1] * 9 + [2] * 8 + [3] * 16, [0] * 33])
# By a number's code: what it takes of the next bytes, and of the number above.
_MASKS, _KEPT = np.array([[0, 0xFF, 0xFFFF, -1], [-1, 0, 0, 0]])


def sampling_step(most: int) -> int:
    """Whole blocks if it can be, since their first rows need no decoding."""
    return most - most % _BLOCK_ROWS or max(most, 1)


def write_run(path: Path, rows: Array, ids: Sequence[int] = ()) -> None:
    """`ids` are the columns of ids in the order in which to write them, if that is another."""
    width = rows.shape[1] - COUNT_COLUMNS
    columns = np.array([*(ids or range(width)), width, width + 1], np.uint8)
    offsets = np.zeros(-(-len(rows) // _BLOCK_ROWS) + 1, np.int64)

    def pieces() -> Iterator[Array]:
        data = _room_for(len(rows), width)
        for start in range(0, len(rows), _PIECE_ROWS):
            piece, block = rows[start : start + _PIECE_ROWS], start // _BLOCK_ROWS
            yield data[: _encode(piece, columns, offsets[block:], data)]

    fences = rows[::_BLOCK_ROWS, columns[:width]]
    notes = {"rows": len(rows), "width": width}
    write_bundle(path, notes, data=pieces(), offsets=offsets, fences=fences)


class Run:
    def __init__(self, path: Path) -> None:
        self._bundle = Bundle(path)
        self.size: int = self._bundle.notes["rows"]
        self._width: int = self._bundle.notes["width"]

    def samples(self, step: int) -> Iterator[list[int]]:
        """The ids of the middle row of every `step`."""
        if step % _BLOCK_ROWS == 0:
            blocks = step // _BLOCK_ROWS
            with self._bundle.items("fences") as fence:
                yield from map(fence, range(blocks // 2, self._bundle.size("fences"), blocks))
            return
        for start in range(0, self.size, step * _BLOCK_ROWS):
            yield from self._keys(start, step * _BLOCK_ROWS)[step // 2 :: step].tolist()

    def search(self, key: list[int]) -> int:
        """The first position at which the ids reach `key`."""
        if not (block := self._bundle.search("fences", key)):
            return 0
        start = (block - 1) * _BLOCK_ROWS
        return start + bisect.bisect_left(self._keys(start, _BLOCK_ROWS), key, key=list)

    def read_into(self, rows: Array, start: int) -> None:
        data = _room_for(len(rows), self._width)
        for done in range(0, len(rows), _PIECE_ROWS):
            piece = rows[done : done + _PIECE_ROWS]
            block, skipped = divmod(start + done, _BLOCK_ROWS)
            blocks = -(-(skipped + len(piece)) // _BLOCK_ROWS)
            offsets = self._bundle.read("offsets", block, block + blocks + 1)
            self._bundle.read_into(data[: offsets[-1] - offsets[0]], "data", offsets[0])
            _decode(data, skipped, piece)

    def _keys(self, start: int, most: int) -> Array:
        rows = empty_rows(min(most, self.size - start), self._width)
        self.read_into(rows, start)
        return rows[:, : self._width]


def _room_for(rows: int, width: int) -> Array:
    """For the bytes of a piece of these rows, with the whole of its first and last block."""
    return np.empty(5 * (width + COUNT_COLUMNS) * (min(rows, _PIECE_ROWS) + 2 * _BLOCK_ROWS), "u1")


@kernel
def _encode(rows: Array, columns: Array, offsets: Array, data: Array) -> int:
    """Notes where each block ends, counting on from offsets[0]. Returns the number of bytes."""
    start = end = signed(data.ctypes.data)
    for block in range(0, len(rows), _BLOCK_ROWS):
        for column in columns:
            above = 0
            for group in range(block, block + _BLOCK_ROWS, _GROUP_ROWS):
                head, codes, end = end, 0, end + 8
                for place in range(min(_GROUP_ROWS, len(rows) - group)):
                    value = signed(rows[np.uint64(group + place), column])
                    code = _CODES[np.uint8(value == above), np.uint8(64 - leading_zeros(value))]
                    store32(end, value)
                    codes, end, above = codes | code << 2 * place, end + (1 << code >> 1), value
                store64(head, codes)
        offsets[block // _BLOCK_ROWS + 1] = offsets[0] + end - start
    return end - start


@kernel
def _decode(data: Array, skipped: int, rows: Array) -> None:
    address = signed(data.ctypes.data)
    for block in range(-skipped, len(rows), _BLOCK_ROWS):
        for column in range(rows.shape[1]):
            value = 0
            for group in range(block, block + _BLOCK_ROWS, _GROUP_ROWS):
                codes, address = load64(address), address + 8
                for row in range(group, group + _GROUP_ROWS):
                    code = codes & 3
                    value = load32(address) & _MASKS[code] | value & _KEPT[code]
                    address, codes = address + (1 << code >> 1), codes >> 2
                    if 0 <= row < len(rows):
                        rows[np.uint64(row), column] = value
