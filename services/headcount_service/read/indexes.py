"""Counted rows from an existing index, to merge, prune or export it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from headcount_service.memory import Array
from headcount_service.read.lines import Lines
from headcount_service.store import segment
from headcount_service.store.cursor import advance, seek
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.tables import rotation_table
from headcount_service.store.vocabulary import spell
from headcount_service.words import Words
from headcount_text.kernels import kernel

_PIECE_ROWS = 1 << 15


def index_pieces(folder: Path, max_order: int | None) -> Iterator[tuple[Store, Array]]:
    """The index's n-grams in pieces: rows of ids and a count."""
    store = Store(folder)
    for order in store.manifest.orders:
        if max_order and order > max_order:
            continue
        table = rotation_table(order, 0)
        for entry in store.segments[store.segments[:, segment.TABLE] == table]:
            with store.reader() as reader:
                reader["target"] = entry[segment.FIRST_KEY :]
                seek(reader, table, order, 0)
                for start in range(0, entry[segment.ROWS], _PIECE_ROWS):
                    yield store, _read_rows(reader, min(_PIECE_ROWS, entry[segment.ROWS] - start))
                    store.release_pages()


def spell_piece(store: Store, rows: Array) -> Lines:
    distinct, numbers = np.unique(rows[:, :-1].ravel(), return_inverse=True)
    with store.reader() as reader:
        words = Words.from_lines(spell(reader, distinct)).take(numbers)
    return Lines(words, np.full(len(rows), rows.shape[1] - 1), rows[:, -1].copy())


def export_rows(folder: Path) -> Iterator[str]:
    """Each n-gram as a line of `ngram<TAB>count`."""
    for store, rows in index_pieces(folder, None):
        words, order = spell_piece(store, rows).words.strings(), rows.shape[1] - 1
        for row, count in enumerate(rows[:, -1].tolist()):
            yield f"{' '.join(words[row * order : (row + 1) * order])}\t{count}\n"


@kernel
def _read_rows(reader: Reader, size: int) -> Array:
    rows = np.empty((size, reader.width + 1), np.int64)
    for row in range(size):
        for column in range(reader.width):
            rows[row, column] = reader.key[column]
        rows[row, -1] = reader.count
        advance(reader)
    return rows
