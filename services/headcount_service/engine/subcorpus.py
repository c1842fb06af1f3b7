"""The documents that a question is about: all of an index's, or some."""

from functools import cached_property

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.filtering import Scope
from headcount_service.engine.frequencies import Frequencies
from headcount_service.native.memory import Array
from headcount_service.store.columns import (
    SHARD_SHIFT,
    WORDS,
    Layout,
    code_at,
    ends_sentence,
    read_codes,
)
from headcount_service.store.documents import EVERYTHING, Documents, Selection
from headcount_service.store.layers import WORD_LAYER, Layer, Layers
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.work import Work

_TOKENS_A_ROW, _BLOCK = 2, 1 << 12
_MARKS_A_SENTENCE = 2


class Text:
    """An index's kept text, which may be none."""

    def __init__(self, store: Store) -> None:
        self.store, self.layers, self.documents = store, Layers(store), Documents(store)
        self._sizes: Array | None = None

    def segment_sizes(self, work: Work) -> Array:
        """Two rows, as in `Frequencies`: each segment's tokens, and its words."""
        if self._sizes is None:
            work.charge(sum(self.store.text_sizes) // _TOKENS_A_ROW, 0)
            starts, ends = self.documents.segments.starts, self.documents.ends
            layout, are_words = self.layers.layout, self.layers.are_words(WORD_LAYER)
            with self.store.reader() as reader:
                self._sizes = measure_segments(reader, layout, are_words, starts, ends)
        return self._sizes


class Subcorpus:
    def __init__(self, text: Text, is_chosen: Array | None = None) -> None:
        """`is_chosen` is by segment."""
        self.text, self.is_whole = text, is_chosen is None
        self.selection = EVERYTHING
        if is_chosen is not None:
            self.selection = Selection(text.documents.segments, is_chosen)
        self._value_counts: dict[str, Array] = {}

    def rest(self) -> "Subcorpus":
        return Subcorpus(self.text, ~self.is_chosen)

    @property
    def is_chosen(self) -> Array:
        if self.is_whole:
            return np.ones(len(self.text.documents.ends), np.bool_)
        return self.selection.is_chosen

    @cached_property
    def scope(self) -> Scope:
        layout = self.text.layers.layout
        if self.is_whole:
            starts = np.arange(len(layout.sizes)) << SHARD_SHIFT
            ends = starts + layout.sizes
        else:
            starts = self.selection.segments.starts[:-1][self.is_chosen]
            ends = self.text.documents.ends[self.is_chosen]
            touching = np.flatnonzero(ends[:-1] == starts[1:])
            starts, ends = np.delete(starts, touching + 1), np.delete(ends, touching)
        return Scope(
            layout, self.selection, np.stack([starts, ends], 1), int(np.sum(ends - starts))
        )

    def frequencies(self, work: Work) -> Frequencies:
        return Frequencies(*self.text.segment_sizes(work)[:, self.is_chosen].sum(axis=1).tolist())

    def value_counts(self, layer: Layer, work: Work) -> Array:
        """By value."""
        if layer.name not in self._value_counts:
            work.charge(self.scope.size // _TOKENS_A_ROW, 0)
            counts = np.zeros(self.text.layers.size(layer), np.int64)
            with self.text.store.reader() as reader:
                count_values(reader, self.scope, layer.column, counts)
            self._value_counts[layer.name] = counts
        return self._value_counts[layer.name]


@kernel
def measure_segments(
    reader: Reader, layout: Layout, are_words: Array, starts: Array, ends: Array
) -> Array:
    sizes = np.empty((2, len(ends)), np.int64)
    for segment in range(len(ends)):
        sentences = words = 0
        for position in range(starts[segment], ends[segment]):
            sentences += ends_sentence(reader, layout, position)
            words += are_words[code_at(reader, layout, WORDS, position)]
        sizes[0, segment] = ends[segment] - starts[segment] - _MARKS_A_SENTENCE * sentences
        sizes[1, segment] = words
    return sizes


@kernel
def count_values(reader: Reader, scope: Scope, column: int, counts: Array) -> None:
    for row in range(len(scope.stretches)):
        for start in range(scope.stretches[row, 0], scope.stretches[row, 1], _BLOCK):
            positions = np.arange(start, min(start + _BLOCK, scope.stretches[row, 1]))
            for code in read_codes(reader, scope.layout, column, positions, 0):
                counts[np.uint64(code)] += 1
