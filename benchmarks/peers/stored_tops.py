"""The answer to every `top` query on a trigram, worked out beforehand for one k."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.peers.totals import ROWS_AT_ONCE, Totals, pack, unpack

K = 20
# An answer is a run of cells: the total, then each filler.
CELL = np.dtype([("symbol", np.uint32), ("n", np.uint32)])
NO_FILLERS = bytes(CELL.itemsize)

Top = tuple[int, list[tuple[str, int]]]


class TopColumns(NamedTuple):
    """Query i has its total at `offsets[i]`, and its fillers from there to `offsets[i + 1]`."""

    offsets: np.ndarray
    symbols: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, answers: list[bytes]) -> "TopColumns":
        cells = np.frombuffer(b"".join(answers), CELL)
        offsets = np.cumsum([0, *map(len, answers)]) // CELL.itemsize
        return cls(offsets, cells["symbol"], cells["n"])

    def tops(self, totals: Totals) -> list[Top]:
        words = [totals.symbols[symbol].replace("\\*", "*") for symbol in self.symbols]
        cells = list(zip(words, self.counts.tolist(), strict=True))
        spans = zip(self.offsets[:-1], self.offsets[1:], strict=True)
        return [(cells[start][1], cells[start + 1 : end]) for start, end in spans]


def stored_tops(totals: Totals) -> Iterator[pa.Table]:
    """Each pattern's key and answer, in the order of the keys."""
    trigrams = totals.rows[~np.isin(unpack(totals.rows["key"])[1], totals.gaps)]
    table = pa.concat_tables(_answers(trigrams, slot, totals.ids["*"]) for slot in range(3))
    for batch in table.sort_by("key").to_batches(ROWS_AT_ONCE):
        yield pa.table(batch)


def _answers(trigrams: np.ndarray, slot: int, wildcard: int) -> pa.Table:
    slots = unpack(trigrams["key"])
    fillers, slots[slot] = slots[slot], np.full(len(trigrams), wildcard)
    keys = pack(*slots)
    order = np.lexsort((~trigrams["n"], keys))
    cells = np.rec.fromarrays([fillers[order], trigrams["n"][order]], CELL)
    keys, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    sums = np.rec.fromarrays([np.zeros_like(keys), np.add.reduceat(cells["n"], starts)], CELL)
    ranks, sizes = np.arange(len(cells)) - starts.repeat(sizes), np.minimum(sizes, K)
    cells = np.insert(cells[ranks < K], np.cumsum(sizes) - sizes, sums)
    offsets = np.append(0, np.cumsum(sizes + 1)) * CELL.itemsize
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(cells.view(np.uint8))]
    answers = pa.Array.from_buffers(pa.large_binary(), len(keys), buffers)
    return pa.table({"key": keys, "answer": answers})
