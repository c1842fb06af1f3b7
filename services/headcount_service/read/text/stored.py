"""Sentences from an index that kept its text, to merge or to count it anew."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from headcount_service.native.words import Words
from headcount_service.read.lines import Labels, Lines
from headcount_service.read.pieces import Piece
from headcount_service.store import text
from headcount_service.store.opening import Store
from headcount_service.store.originals import original_words, sources_at

_PIECE_TOKENS = 1 << 16


def stored_text_pieces(folder: Path) -> Iterator[Piece]:
    store = Store(folder)
    for shard, size in enumerate(store.text_sizes):
        start = 0
        while start < size:
            with store.reader() as reader:
                last = min(start + _PIECE_TOKENS, size) - 1
                end = text.sentence_around(reader, shard, last, size)[1]
            yield partial(_read_piece, store, shard, start, end)
            start = end


def _read_piece(store: Store, shard: int, start: int, end: int) -> Lines:
    with store.reader() as reader:
        tokens, shards = text.read_tokens(reader, shard, start, end), np.full(end - start, shard)
        words = original_words(reader, tokens, shards, np.arange(start, end))
        lasts = np.flatnonzero(tokens & text.ENDS_SENTENCE)
        sources = Labels(sources_at(reader, shards[lasts], start + lasts), np.arange(len(lasts)))
    store.release_pages()
    lengths = np.diff(lasts, prepend=-1)
    return Lines(Words.of(words), lengths, np.zeros(0, np.int64), sources=sources)
