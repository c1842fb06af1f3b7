"""Counted rows from an existing index, to merge, prune or export it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.read.lines import Lines
from headcount_service.read.tables.marks import ARCS, are_totals_of_arcs, as_bound
from headcount_service.spelling import UNKNOWN_WORD
from headcount_service.store import segment
from headcount_service.store.cursor import advance, seek_row
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest, read_manifest
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.tables import rotation_table
from headcount_service.store.vocabulary import spell

_PIECE_ROWS = 1 << 15


def index_pieces(
    folder: Path, max_order: int | None = None, floors: Sequence[int] = ()
) -> Iterator[Callable[[], Lines]]:
    """The n-grams whose counts reach their order's floor, if it has one."""
    store = Store(folder)
    for order in store.manifest.orders:
        if max_order and order > max_order:
            continue
        table, floor = rotation_table(order, 0), floors[order - 1] if floors else 1
        for number in np.flatnonzero(store.segments[:, segment.TABLE] == table).tolist():
            rows = store.segments[number, segment.ROWS]
            for start in range(0, rows, _PIECE_ROWS):
                yield partial(
                    _read_piece, store, number, start, min(_PIECE_ROWS, rows - start), floor
                )
            store.release_pages()


class Exported(NamedTuple):
    """Some rows of one order."""

    ngrams: list[str]
    counts: list[int]
    at_least: bool = False


def export_batches(folder: Path) -> Iterator[Exported]:
    """The n-grams and their counts, some thousands at a time."""
    bounded = orders_to_mark(read_manifest(folder))
    for read_piece in index_pieces(folder):
        lines = read_piece()
        words, order = lines.words.strings(), int(lines.lengths[0])
        ngrams = [" ".join(words[start : start + order]) for start in range(0, len(words), order)]
        yield Exported(ngrams, lines.counts.tolist(), order in bounded)


def export_rows(folder: Path) -> Iterator[str]:
    """Each n-gram as a line of `ngram<TAB>count`."""
    for batch in export_batches(folder):
        yield from as_lines(batch)


def as_lines(batch: Exported) -> Iterator[str]:
    counts = map(as_bound, batch.counts) if batch.at_least else batch.counts
    return map("{}\t{}\n".format, batch.ngrams, counts)


def orders_to_mark(manifest: Manifest) -> set[int]:
    """Those whose rows would pass for more exact than they are: a cut shows if no row counts 1."""
    return {
        length
        for length, order in manifest.orders.items()
        if order.exact is Exact.NONE or (order.exact is Exact.FOUND and order.min_count == 1)
    }


def stand_ins(manifest: Manifest) -> list[Exported]:
    """Rows that count 0, for what the n-grams can't show."""
    totals = {length: order.total for length, order in manifest.orders.items()}
    rows = [Exported([ARCS], [0])] if manifest.arcs and not are_totals_of_arcs(totals) else []
    # Otherwise the sentence marks show a table to be a corpus, which lacks the orders it lacks.
    if manifest.arcs or 1 not in manifest.orders or not manifest.orders[1].distinct:
        rows += [
            Exported([" ".join([UNKNOWN_WORD] * length)], [0], at_least=True)
            for length, order in manifest.orders.items()
            if not order.distinct
        ]
    return rows


def _read_piece(store: Store, number: int, start: int, size: int, floor: int) -> Lines:
    with store.reader() as reader:
        seek_row(reader, number, start)
        ids, counts = _read_rows(reader, size, floor)
        words = Words.from_lines(spell(reader, ids.ravel()))
    return Lines(words, np.full(len(ids), ids.shape[1]), counts.copy())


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
