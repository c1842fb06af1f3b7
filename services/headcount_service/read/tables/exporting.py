"""An index's n-grams and counts as a table, from which `import` makes the same index."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.files.arrow_arrays import (
    TEXT,
    Arrow,
    concatenated,
    from_bytes,
    from_figures,
    from_texts,
)
from headcount_common.kernels import kernel
from headcount_common.pools import in_order
from headcount_service.native.memory import Array, load8, signed, store8
from headcount_service.read.tables.marks import ARCS, BOUND, are_totals_of_arcs
from headcount_service.read.tables.stored_rows import StoredRows, stored_rows
from headcount_service.spelling import UNKNOWN_WORD
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.vocabulary import word_text

# Reading a batch takes about as long as writing it, so more would only wait.
_READERS = 2
_BYTES_A_WORD = 16
"""Room that is mostly enough."""
_SPACE = ord(" ")


class Exported(NamedTuple):
    """Some rows of one order."""

    ngrams: Arrow
    counts: Array
    at_least: bool = False

    def as_lines(self) -> str:
        """`ngram<TAB>count` for each."""
        between = f"\t{BOUND}" if self.at_least else "\t"
        counts = from_figures(self.counts).cast(TEXT)
        return concatenated(self.ngrams, between, counts, "\n").decode()


def export_batches(folder: Path) -> Generator[Exported, None, None]:
    """Some thousands of rows at a time. The next are read while the caller writes these."""
    store = Store(folder)
    read = partial(_exported, bounded=orders_to_mark(store.manifest))
    with ThreadPoolExecutor(_READERS) as pool:
        yield from in_order(pool, read, stored_rows(store), ahead=_READERS)


def export_rows(folder: Path) -> Iterator[str]:
    """Each n-gram as a line of `ngram<TAB>count`."""
    for batch in export_batches(folder):
        yield from (f"{line}\n" for line in batch.as_lines().split("\n")[:-1])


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
    rows = [_zero(ARCS)] if manifest.arcs and not are_totals_of_arcs(totals) else []
    # Otherwise the sentence marks show a table to be a corpus, which lacks the orders it lacks.
    if manifest.arcs or 1 not in manifest.orders or not manifest.orders[1].distinct:
        rows += [
            _zero(" ".join([UNKNOWN_WORD] * length), at_least=True)
            for length, order in manifest.orders.items()
            if not order.distinct
        ]
    return rows


def _zero(ngram: str, at_least: bool = False) -> Exported:
    return Exported(from_texts([ngram]), np.zeros(1, np.int64), at_least)


def _exported(rows: StoredRows, bounded: set[int]) -> Exported:
    with rows.store.reader() as reader:
        ids, counts = rows.read(reader)
        text = np.empty(_BYTES_A_WORD * ids.size, np.uint8)
        offsets = np.zeros(len(ids) + 1, np.int64)
        while not _spell_ngrams(reader, ids, text, offsets):
            text = np.empty(2 * len(text), np.uint8)
    return Exported(from_bytes(text, offsets), counts, rows.order in bounded)


@kernel
def _spell_ngrams(reader: Reader, ids: Array, text: Array, offsets: Array) -> bool:
    """Each row's words, with spaces between. False if `text` has too little room."""
    start, used = signed(text.ctypes.data), 0
    for row in range(len(ids)):
        for column in range(ids.shape[1]):
            address, size = word_text(reader, ids[row, column], WORD_SPARE)
            if used + size >= len(text):
                return False
            for position in range(size):
                store8(start + used + position, load8(address + position))
            store8(start + used + size, _SPACE)
            used += size + 1
        used -= 1
        offsets[row + 1] = used
    return True
