"""The count of every bigram, trigram and gap pattern, so that a peer answers each from one row."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.peers.corpus import Corpus, Ids
from benchmarks.peers.files import kept
from headcount_service.patterns.notation import written_slot

BITS = 21
GAPS = ["", "*", "* *", "* * *"]
ROW = np.dtype([("key", np.int64), ("n", np.uint32)])
ROWS_AT_ONCE = 200_000


def pack(first: np.ndarray, middle: np.ndarray | int, last: np.ndarray) -> np.ndarray:
    return (first.astype(np.int64) << BITS | middle) << BITS | last


def unpack(keys: np.ndarray) -> list[np.ndarray]:
    return [keys >> shift & (1 << BITS) - 1 for shift in (2 * BITS, BITS, 0)]


class Totals:
    """A row's key packs three symbols: a word, then a word or a gap, then a word."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.work = corpus, corpus.work
        # In the order of texts that start with them, so that rows are nearly in their texts' order.
        self.symbols = sorted([*GAPS, *map(written_slot, corpus.words)], key=lambda s: f"{s} ")
        if len(self.symbols) >= 1 << BITS:
            raise ValueError(f"{len(self.symbols):,} words are too many for {BITS} bits")
        self.ids = Ids((symbol, number) for number, symbol in enumerate(self.symbols))
        self.gaps = np.array([self.ids[gap] for gap in GAPS])
        self.rows = np.memmap(kept(self.work / "totals.rows", self._count), ROW, "r")

    def keys(self, queries: list[str]) -> np.ndarray:
        slots = pc.split_pattern(pa.array(queries, pa.string()), " ")
        ids, offsets = self._ids_of(slots.values), slots.offsets.to_numpy()
        starts, lengths = offsets[:-1], np.diff(offsets)
        middle = np.where(lengths == 3, ids[starts + 1], self.gaps[lengths - 2])
        return pack(ids[starts], middle, ids[offsets[1:] - 1])

    def pair_keys(self, first: list[str], second: list[str]) -> np.ndarray:
        """For each pair, a key for each gap."""
        ends = (
            self._ids_of(pa.array(words, pa.string()), written_slot) for words in (first, second)
        )
        return pack(next(ends)[:, None], self.gaps, next(ends)[:, None]).ravel()

    def keyed(self) -> Iterator[pa.Table]:
        for rows in self._batches():
            yield pa.table({"key": rows["key"].copy(), "answer": rows["n"].copy()})

    def texts(self, bigrams_only: bool = False) -> Iterator[pa.Table]:
        """Each pattern as a query spells it, and its count, in the order of their bytes."""
        symbols = pa.array([symbol or None for symbol in self.symbols])
        join = partial(pc.binary_join_element_wise, null_handling="skip")
        for rows in self._batches():
            if bigrams_only:
                rows = rows[unpack(rows["key"])[1] == self.gaps[0]]
            text = join(*map(symbols.take, unpack(rows["key"])), " ")
            yield pa.table({"key": text, "answer": rows["n"].copy()}).sort_by("key")

    def _ids_of(self, words: pa.Array, spell: Callable[[str], str] | None = None) -> np.ndarray:
        """Python looks each distinct word up once."""
        encoded = words.dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        ids = map(self.ids.__getitem__, map(spell, distinct) if spell else distinct)
        return np.fromiter(ids, np.int64)[encoded.indices.to_numpy()]

    def _batches(self) -> Iterator[np.ndarray]:
        """The rows in order. All that share a first word are in one batch."""
        keys = self.rows["key"].copy()
        starts = np.searchsorted(keys, np.unique(keys[::ROWS_AT_ONCE] >> 2 * BITS) << 2 * BITS)
        return (self.rows[start:end] for start, end in itertools.pairwise([*starts, len(keys)]))

    def _count(self, path: Path) -> None:
        symbol = np.array([self.ids[written_slot(word)] for word in self.corpus.words], np.int32)
        keys, counts = [], []
        for length, gap in [(3, None), *enumerate(GAPS, 2)]:
            words, inside = self.corpus.windows(length)
            middle = symbol[words[1]] if gap is None else self.ids[gap]
            found = pack(symbol[words[0]], middle, symbol[words[-1]])[inside]
            distinct, times = np.unique(found, return_counts=True)
            keys.append(distinct)
            counts.append(times.astype(np.uint32))
        keys, counts = np.concatenate(keys), np.concatenate(counts)
        order = np.argsort(keys, kind="stable")
        np.rec.fromarrays([keys[order], counts[order]], ROW).tofile(path)
