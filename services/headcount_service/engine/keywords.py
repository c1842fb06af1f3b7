"""The n-grams that are commoner in one index than in another."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.filler_heap import COUNT, IDS, drain, offer
from headcount_service.engine.measures import keyness, least_key_count, rank_of, score_of
from headcount_service.native.letters import is_sentence_mark, is_word
from headcount_service.native.memory import Array
from headcount_service.store.cursor import (
    advance,
    measure_range,
    seek,
    skip_blocks_below,
    table_rows,
)
from headcount_service.store.folding import folded_hash
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.tables import rotation_table
from headcount_service.store.vocabulary import UNKNOWN, find_word, word_text
from headcount_service.work import SEEK_COST, spend

_LEFT_OUT = -1


class Contrast(NamedTuple):
    order: int
    min_count: int
    size: int
    """In words, as is the other's."""
    other_size: int


@kernel
def find_keywords(
    reader: Reader, other: Reader, contrast: Contrast, k: int, alphanumerics: Array, meter: Array
) -> tuple[Array, Array]:
    """The best: rows of ids, count and other count, and their scores.

    Stops early when the work runs out.
    """
    order, least, size, other_size = contrast
    heap, kept = np.empty((k + 1, IDS + order + 2), np.int64), 0
    end = table_rows(reader, rotation_table(order, 0))
    if end:
        seek(reader, rotation_table(order, 0), 0, 0)
    while end and spend(meter, 1):
        if reader.count >= least and spend(meter, 2 * SEEK_COST):
            other_count = _count_in_other(reader, other, order, alphanumerics)
            score = keyness(reader.count, size, other_count, other_size) if other_count >= 0 else 0
            if score > 0:
                heap[0, COUNT], heap[0, -2], heap[0, -1] = rank_of(score), reader.count, other_count
                for column in range(order):
                    heap[0, IDS + column] = reader.key[column]
                kept = offer(reader, heap, kept, order + 2)
                if kept == k:
                    least = max(least, least_key_count(score_of(heap[1, COUNT]), size, other_size))
        if reader.rank + 1 < reader.block_end:
            advance(reader)
        elif not skip_blocks_below(reader, least, end):
            break
    rows, scores = np.empty((kept, order + 3), np.int64), np.empty(kept)
    drain(reader, heap, kept, order + 2, rows)
    for row in range(kept):
        scores[row] = keyness(rows[row, -2], size, rows[row, -1], other_size)
    return rows[:, 1:], scores


@kernel
def _count_in_other(reader: Reader, other: Reader, order: int, alphanumerics: Array) -> int:
    """Of the reader's row."""
    is_known = True
    for column in range(order):
        address, size = word_text(reader, reader.key[column], WORD_SPARE)
        if is_sentence_mark(address, size):
            return _LEFT_OUT
        if len(alphanumerics) and not is_word(alphanumerics, address, size):
            return _LEFT_OUT
        word_hash = folded_hash(other.folding, address, size)
        other.target[column] = find_word(other, word_hash, address, size, False, 0)[0]
        is_known &= other.target[column] != UNKNOWN
    return measure_range(other, rotation_table(order, 0), order)[1] if is_known else 0
