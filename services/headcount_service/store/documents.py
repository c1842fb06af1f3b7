"""The documents of kept text, and their fields.

A *segment* is a run of sentences with one name and the same fields, within one shard. Segments in
a row that have one name are a document. The further part `fields` has a line for each segment, with
a tab after each name and each value.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.native.interning import hash_words, intern
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import LINE_FEED, Words, concatenate_words
from headcount_service.store import text
from headcount_service.store.columns import IN_SHARD, SHARD_SHIFT
from headcount_service.store.opening import Store

_BLOCK_SHIFT = 6
_TAB = 9


class Segments(NamedTuple):
    """What kernels need to find a position's segment."""

    starts: Array
    """Their first positions, and one past all."""
    of_blocks: Array
    """The segment in which each block of positions starts."""
    first_blocks: Array
    """By shard."""


NO_SEGMENTS = Segments(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int64))


class Selection(NamedTuple):
    segments: Segments
    is_chosen: Array
    """By segment, or empty for all."""


EVERYTHING = Selection(NO_SEGMENTS, np.zeros(0, np.bool_))


class Documents:
    """Each part is read when it is first needed, and then kept."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shards = range(len(store.text_sizes))
        self.field_names = store.manifest.text.fields if store.manifest.text else []

    @cached_property
    def segments(self) -> Segments:
        starts = [
            shard << SHARD_SHIFT | segment_starts(self._store, shard) for shard in self._shards
        ]
        joined = np.concatenate([*starts, [len(starts) << SHARD_SHIFT]])
        blocks = (
            shard << SHARD_SHIFT | np.arange(0, size, 1 << _BLOCK_SHIFT)
            for shard, size in enumerate(self._store.text_sizes)
        )
        found = [joined.searchsorted(firsts, "right").astype(np.int32) - 1 for firsts in blocks]
        return Segments(joined, np.concatenate(found), offsets_of(np.array([*map(len, found)])))

    @cached_property
    def ends(self) -> Array:
        """The position past each segment."""
        starts = self.segments.starts
        shards = starts[:-1] >> SHARD_SHIFT
        ends: Array = shards << SHARD_SHIFT | np.array(self._store.text_sizes)[shards]
        return np.minimum(starts[1:], ends)

    @cached_property
    def numbers(self) -> Array:
        """Each segment's document."""
        names = map(self._store.read, self._store.text_places[:, text.SOURCES])
        hashes = np.concatenate([hash_words(Words.from_lines(lines)) for lines in names])
        return offsets_of(hashes[1:] != hashes[:-1])

    @cached_property
    def field_bytes(self) -> int:
        return int(self._store.places("fields")[:, 1].sum())

    def segments_at(self, positions: Array) -> Array:
        return find_segments(self.segments, positions)

    def field(self, name: str) -> tuple[list[str], Array]:
        """Its values, and each segment's. The first is empty, and stands for none."""
        found = [_cells(field_lines(self._store, shard), name) for shard in self._shards]
        values, numbers = intern(concatenate_words([Words.of([""]), *found]))
        return values.strings(), numbers[1:]


def segment_starts(store: Store, shard: int) -> Array:
    """Within the shard."""
    return store.read(store.text_places[shard, text.DOCUMENTS] * [1, 2], np.int64)[::2]


def field_lines(store: Store, shard: int) -> Words:
    """None if the index has no fields."""
    places = store.places("fields")
    return Words.from_lines(store.read(places[shard]) if len(places) else b"")


def _cells(lines: Words, name: str) -> Words:
    """Each line's value of one field, which may be empty."""
    marks = np.flatnonzero((lines.text == _TAB) | (lines.text == LINE_FEED))
    spans = np.stack([np.append(0, marks[:-1] + 1), marks], axis=1)[lines.text[marks] == _TAB]
    names = concatenate_words([Words.of([name]), Words(lines.text, spans[::2].copy())])
    values = spans[1::2][intern(names)[1][1:] == 0]
    by_line = np.zeros_like(lines.spans)
    by_line[lines.spans[:, 1].searchsorted(values[:, 1])] = values
    return Words.from_lines(Words(lines.text, by_line).lines())


@borrowing_kernel
def segment_at(segments: Segments, position: int) -> int:
    block = segments.first_blocks[position >> SHARD_SHIFT] + ((position & IN_SHARD) >> _BLOCK_SHIFT)
    segment = int(segments.of_blocks[block])
    while segments.starts[segment + 1] <= position:
        segment += 1
    return segment


@borrowing_kernel
def is_selected(selection: Selection, position: int) -> bool:
    is_chosen = selection.is_chosen
    return not len(is_chosen) or bool(is_chosen[segment_at(selection.segments, position)])


@kernel
def find_segments(segments: Segments, positions: Array) -> Array:
    found = np.empty(len(positions), np.int64)
    for place in range(len(positions)):
        found[place] = segment_at(segments, positions[place])
    return found
