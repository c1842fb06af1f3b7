"""Counted rows from an existing index, to merge or prune it."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.read.lines import Lines
from headcount_service.store import segment
from headcount_service.store.cursor import advance, seek_row
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.tables import rotation_table
from headcount_service.store.vocabulary import spell

_PIECE_ROWS = 1 << 15


class StoredRows(NamedTuple):
    """Some rows of one segment, of which those count that reach `floor`."""

    store: Store
    order: int
    number: int
    start: int
    size: int
    floor: int

    def read(self, reader: Reader) -> tuple[Array, Array]:
        """Their words' ids, and their counts."""
        seek_row(reader, self.number, self.start)
        return _read_rows(reader, self.size, self.floor)

    def lines(self) -> Lines:
        with self.store.reader() as reader:
            ids, counts = self.read(reader)
            words = Words.from_lines(spell(reader, ids.ravel()))
        return Lines(words, np.full(len(ids), self.order), counts.copy())


def index_pieces(
    folder: Path, max_order: int | None = None, floors: Sequence[int] = ()
) -> Iterator[Callable[[], Lines]]:
    """The n-grams whose counts reach their order's floor, if it has one."""
    return (rows.lines for rows in stored_rows(Store(folder), max_order, floors))


def stored_rows(
    store: Store, max_order: int | None = None, floors: Sequence[int] = ()
) -> Iterator[StoredRows]:
    for order in store.manifest.orders:
        if max_order and order > max_order:
            continue
        table, floor = rotation_table(order, 0), floors[order - 1] if floors else 1
        for number in np.flatnonzero(store.segments[:, segment.TABLE] == table).tolist():
            rows = store.segments[number, segment.ROWS]
            for start in range(0, rows, _PIECE_ROWS):
                yield StoredRows(store, order, number, start, min(_PIECE_ROWS, rows - start), floor)
            store.release_pages()


@kernel
def _read_rows(reader: Reader, size: int, floor: int) -> tuple[Array, Array]:
    ids, counts, used = np.empty((size, reader.width), np.int64), np.empty(size, np.int64), 0
    for _ in range(size):
        for column in range(reader.width):
            ids[used, column] = reader.key[column]
        counts[used] = reader.count
        used += reader.count >= floor
        advance(reader)
    return ids[:used], counts[:used]
