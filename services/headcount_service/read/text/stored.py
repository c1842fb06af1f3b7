"""Sentences from an index that kept its text, to merge or to count it anew."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.corpora.layers import HEAD
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.read.lines import Details, Labels, Lines
from headcount_service.read.pieces import Piece
from headcount_service.store import text
from headcount_service.store.columns import SHARD_SHIFT
from headcount_service.store.documents import field_lines, segment_starts
from headcount_service.store.layers import Layers
from headcount_service.store.opening import Store
from headcount_service.store.originals import original_words, sources_at

_PIECE_TOKENS = 1 << 16


class Fields(NamedTuple):
    """Those of one shard's segments."""

    starts: Array
    lines: Words


def stored_text_pieces(folder: Path) -> Iterator[Piece]:
    store = Store(folder)
    layers = Layers(store)
    for shard, size in enumerate(store.text_sizes):
        start, fields = 0, Fields(segment_starts(store, shard), field_lines(store, shard))
        while start < size:
            with store.reader() as reader:
                last = min(start + _PIECE_TOKENS, size) - 1
                end = text.sentence_end(reader, shard, last)
            yield partial(_read_piece, store, layers, fields, shard, start, end)
            start = end


def _read_piece(
    store: Store, layers: Layers, fields: Fields, shard: int, start: int, end: int
) -> Lines:
    places = np.arange(start, end)
    with store.reader() as reader:
        tokens, shards = text.read_tokens(reader, shard, start, end), np.full(end - start, shard)
        words = original_words(reader, tokens, shards, places)
        lasts = np.flatnonzero(tokens & text.ENDS_SENTENCE)
        sources = sources_at(reader, shards[lasts], start + lasts)
    if len(fields.lines.spans):
        segments = fields.starts.searchsorted(start + lasts, "right") - 1
        described = zip(sources, fields.lines.take(segments).strings(), strict=True)
        sources = [f"{name}\t{cells}"[:-1] for name, cells in described]
    details = _details(layers, shard << SHARD_SHIFT | places)
    store.release_pages()
    lengths, no_counts = np.diff(lasts, prepend=-1), np.zeros(0, np.int64)
    return Lines(Words.of(words), lengths, no_counts, sources=Labels.of(sources), details=details)


def _details(layers: Layers, positions: Array) -> Details:
    cells = {}
    for name in layers.names[1:]:
        values, codes = np.unique(layers.codes(layers[name].column, positions), return_inverse=True)
        cells[name] = Labels(layers.spelled(layers[name], values), codes)
    if layers.has_heads:
        distances, codes = np.unique(layers.heads(positions) - positions, return_inverse=True)
        cells[HEAD] = Labels(list(map(str, distances.tolist())), codes)
    return Details(layers.are_joined(positions), cells)
