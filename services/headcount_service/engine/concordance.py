"""The sentences around some matches, with their spacing, their layers and their documents."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from headcount_client.answer import objects
from headcount_common.corpora.layers import HEAD
from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.fields import Field
from headcount_service.engine.subcorpus import Text
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.store.columns import (
    IN_SHARD,
    SHARD_SHIFT,
    TOKENS,
    Layout,
    code_at,
    ends_sentence,
    opens_sentence,
)
from headcount_service.store.documents import NO_SEGMENTS, Segments, segment_at
from headcount_service.store.layers import Layers
from headcount_service.store.originals import original_words, sources_at
from headcount_service.store.reader import Reader
from headcount_service.work import Work

REACH = 500
"""An example has at most so many tokens before its match's start, and after it."""
_ROWS_A_TOKEN, _TOKENS_A_FILLER, _ROWS_A_FIELD = 40, 2, 100
# A span: its first position, its words, and those of them before the match and up to its end.
_FIRST, _SIZE, _START, _END = range(4)


class Context(NamedTuple):
    sentences: int
    """On each side."""
    segments: Segments = NO_SEGMENTS
    documents: Array = np.zeros(0, np.int64)
    """By segment."""


class Shown(NamedTuple):
    sentences: int
    layers: Sequence[str]
    fields: Mapping[str, Field]


def read_examples(
    text: Text, matches: Array, offsets: Array, shown: Shown, work: Work
) -> dict[str, Array]:
    """Columns of a `Concordance`. Each match is a position and a length."""
    layout, context, firsts = text.layers.layout, Context(0), matches[:, 0].copy()
    if shown.sentences:
        context = Context(shown.sentences, text.documents.segments, text.documents.numbers)
    work.charge_each((_ROWS_A_TOKEN + _ROWS_A_FIELD * len(shown.fields)) * offsets[1:])
    with text.store.reader() as reader:
        spans = find_spans(reader, layout, context, matches)
        ends = offsets_of(spans[:, _SIZE])
        cells = (1 + len(shown.layers)) * ends[offsets[1:]]
        work.charge_each(_ROWS_A_TOKEN * cells)
        work.check_room(cells, _TOKENS_A_FILLER * work.fillers)
        positions, tokens = read_spans(reader, layout, spans, int(ends[-1]))
        words = original_words(reader, tokens, positions >> SHARD_SHIFT, positions & IN_SHARD)
        sources = sources_at(reader, firsts >> SHARD_SHIFT, firsts & IN_SHARD)
    joined = np.flatnonzero(text.layers.are_joined(positions))
    places = joined - ends[ends[1:].searchsorted(joined, "right")]
    values = {
        "sentence": objects(_split(words, ends)),
        "start": spans[:, _START].copy(),
        "end": spans[:, _END].copy(),
        "source": objects(sources),
        "joined": objects(_split(places.tolist(), joined.searchsorted(ends))),
    }
    if shown.layers:
        layers = (_split(_layer(text.layers, name, positions, ends), ends) for name in shown.layers)
        values["layers"] = _records(shown.layers, list(layers))
    if shown.fields:
        segments = text.documents.segments_at(firsts)
        fields = [
            [field.values[value] or None for value in field.of_segment[segments].tolist()]
            for field in shown.fields.values()
        ]
        values["fields"] = _records(shown.fields, fields)
    return values


def _split(items: list[Any], ends: Array) -> list[list[Any]]:
    return [items[start:end] for start, end in pairwise(ends.tolist())]


def _records(names: Iterable[str], columns: list[list[Any]]) -> Array:
    return objects([dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)])


def _layer(layers: Layers, name: str, positions: Array, ends: Array) -> list[Any]:
    """A head is its place among the example's tokens, or None."""
    if name != HEAD:
        values, numbers = np.unique(
            layers.codes(layers[name].column, positions), return_inverse=True
        )
        cells: Array = objects(layers.spelled(layers[name], values))[numbers]
    else:
        sizes, distances = np.diff(ends), layers.heads(positions) - positions
        places = np.arange(len(positions)) - ends[:-1].repeat(sizes) + distances
        cells = places.astype(object)
        cells[(distances == 0) | (places < 0) | (places >= sizes.repeat(sizes))] = None
    return list(cells.tolist())


@kernel
def find_spans(reader: Reader, layout: Layout, context: Context, matches: Array) -> Array:
    spans = np.empty((len(matches), _END + 1), np.int64)
    for row in range(len(matches)):
        start, words = matches[row, 0], 0
        spans[row, _FIRST], before = _walk(reader, layout, context, start, -1)
        after = _walk(reader, layout, context, start, 1)[1]
        for position in range(start, start + matches[row, 1]):
            words += _is_word(reader, layout, position)
        spans[row, _SIZE] = before + _is_word(reader, layout, start) + after
        spans[row, _START], spans[row, _END] = before, before + words
    return spans


@kernel
def _walk(
    reader: Reader, layout: Layout, context: Context, position: int, step: int
) -> tuple[int, int]:
    """To the context's end on one side. Returns that position, and the words on the way."""
    sentences, words = context.sentences, 0
    while words < REACH:
        following = _beside(layout, position, step)
        if following < 0:
            break
        if ends_sentence(reader, layout, min(position, following)):
            if not sentences or _document(context, following) != _document(context, position):
                break
            sentences -= 1
        position = following
        words += _is_word(reader, layout, position)
    return position, words


@kernel
def read_spans(reader: Reader, layout: Layout, spans: Array, size: int) -> Array:
    """Two rows: their words' positions, and their tokens."""
    read, used = np.empty((2, size), np.int64), 0
    for row in range(len(spans)):
        position, end = spans[row, _FIRST], used + spans[row, _SIZE]
        while used < end:
            read[0, used], read[1, used] = position, code_at(reader, layout, TOKENS, position)
            used += _is_word(reader, layout, position)
            position = _beside(layout, position, 1)
    return read


@borrowing_kernel
def _beside(layout: Layout, position: int, step: int) -> int:
    """-1 past either end of the text."""
    shard, place = position >> SHARD_SHIFT, (position & IN_SHARD) + step
    if 0 <= place < layout.sizes[shard]:
        return position + step
    if not 0 <= shard + step < len(layout.sizes):
        return -1
    return (shard + step << SHARD_SHIFT) + (0 if step > 0 else int(layout.sizes[shard - 1]) - 1)


@borrowing_kernel
def _document(context: Context, position: int) -> int:
    return int(context.documents[segment_at(context.segments, position)])


@borrowing_kernel
def _is_word(reader: Reader, layout: Layout, position: int) -> bool:
    """As against a sentence mark."""
    return not (ends_sentence(reader, layout, position) or opens_sentence(reader, layout, position))
