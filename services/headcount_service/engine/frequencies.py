"""Each word's own count, and the size of the corpus."""

import threading
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.errors import QueryError
from headcount_service.native.letters import alphanumerics, is_sentence_mark, is_word
from headcount_service.native.memory import Array, load64
from headcount_service.patterns.parsing import describe_orders
from headcount_service.store.cursor import END, advance, measure_range, seek
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.tables import rotation_table
from headcount_service.store.vocabulary import word_text
from headcount_service.work import Work

_WORDS_IN_MEMORY = 1 << 22
_ROWS_A_WORD = 4


class Frequencies(NamedTuple):
    tokens: int
    """All but the sentence marks."""
    words: int
    """All but those and punctuation."""


class FrequencyReader:
    """Reads them when they are first needed."""

    def __init__(self, store: Store) -> None:
        self._store, self._reading = store, threading.Lock()
        self._read: Frequencies | None = None

    def get(self, work: Work | None = None) -> Frequencies:
        manifest = self._store.manifest
        if 1 not in manifest.orders:
            need = "rates and scores need the counts of single words"
            raise QueryError(None, f"{need}, but {describe_orders(manifest.orders)}")
        if work and not self._read:
            work.charge(_ROWS_A_WORD * manifest.orders[1].distinct, 0)
        with self._reading:
            if not self._read:
                commonest = np.zeros(min(manifest.words, _WORDS_IN_MEMORY), np.int64)
                with self._store.reader() as reader:
                    totals = read_words(reader, alphanumerics(), commonest)
                self._store.keep_word_counts(commonest)
                self._read = Frequencies(*totals)
            return self._read


@kernel
def read_words(reader: Reader, alphanumeric: Array, commonest: Array) -> tuple[int, int]:
    tokens = words = 0
    seek(reader, rotation_table(1, 0), 0, 0)
    while reader.key[0] != END:
        if reader.key[0] < len(commonest):
            commonest[reader.key[0]] = reader.count
        address, size = word_text(reader, reader.key[0], WORD_SPARE)
        if not is_sentence_mark(address, size):
            tokens += reader.count
        if is_word(alphanumeric, address, size):
            words += reader.count
        advance(reader)
    return tokens, words


@kernel
def word_count(reader: Reader, word: int) -> int:
    """This may move the reader."""
    if word < reader.counted_words:
        count: int = load64(reader.word_counts + 8 * word)
        return count
    reader.target[0] = word
    return measure_range(reader, rotation_table(1, 0), 1)[1]
