"""Keywords from the text: of some documents, or in a layer."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.aggregation import summed_rows, with_room
from headcount_service.engine.filtering import Scope
from headcount_service.engine.keywords import Contrast
from headcount_service.engine.lookup import find_ids
from headcount_service.engine.measures import keyness
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.native.hashing import mix
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, set_count
from headcount_service.native.words import Words, concatenate_words
from headcount_service.store.columns import code_at, ends_sentence
from headcount_service.store.layers import Layer
from headcount_service.store.reader import Reader
from headcount_service.work import Work

_ROWS_A_TOKEN, _ROWS_A_WORD = 6, 200
_MOST_CELLS, _FULL = 1 << 27, 255


class Side(NamedTuple):
    part: Subcorpus
    layer: Layer


class Pass(NamedTuple):
    """Over the n-grams of some text that have only the values that are wanted."""

    scope: Scope
    column: int
    numbers: Array
    """By value: what stands for it in a row, or -1."""
    order: int


def keywords_in_text(
    side: Side, other: Side, contrast: Contrast, k: int, words_only: bool, work: Work
) -> tuple[Array, Array]:
    """As `find_keywords` gives them, with the first side's values."""
    layers, order = side.part.text.layers, contrast.order
    counts = side.part.value_counts(side.layer, work)
    is_wanted = counts >= contrast.min_count
    is_wanted[layers.marks(side.layer)] = False
    if words_only:
        is_wanted &= layers.are_words(side.layer)
    numbers = np.where(is_wanted, np.arange(len(counts)), -1)
    translated = _translated(numbers, side, other, work)
    if order == 1:
        are_shared, others = translated >= 0, np.zeros_like(counts)
        others[translated[are_shared]] = other.part.value_counts(other.layer, work)[are_shared]
        ngrams, counts, others = numbers[is_wanted, None], counts[is_wanted], others[is_wanted]
    else:
        ngrams, counts, others = _ngrams(side, other, numbers, translated, contrast, work)
    scores = keyness_of(counts, others, contrast)
    least = np.partition(scores, -k)[-k] if k < len(scores) else 0
    best = np.flatnonzero((scores > 0) & (scores >= least))
    work.charge(_ROWS_A_WORD * order * len(best), 0)
    words = np.array(layers.spelled(side.layer, ngrams[best].ravel()), object).reshape(-1, order)
    ranked = sorted(zip((-scores[best]).tolist(), words.tolist(), best.tolist(), strict=True))
    best = np.array([row for _, _, row in ranked[:k]], np.int64)
    return np.column_stack([ngrams[best], counts[best], others[best]]), scores[best]


def _ngrams(
    side: Side, other: Side, numbers: Array, translated: Array, contrast: Contrast, work: Work
) -> tuple[Array, Array, Array]:
    """Those that are frequent enough on one side, and their counts on both."""
    order, least = contrast.order, contrast.min_count
    ours = Pass(side.part.scope, side.layer.column, numbers, order)
    theirs = Pass(other.part.scope, other.layer.column, translated, order)
    work.charge(_ROWS_A_TOKEN * (2 * ours.scope.size + theirs.scope.size), 0)
    with side.part.text.store.reader() as reader:
        rows = frequent_ngrams(reader, ours, least, work.meter)
    counts = rows[:, -2] | rows[:, -1].astype(np.int64) << 32
    ngrams = np.ascontiguousarray(rows[counts >= least, :order])
    firsts = ngrams[:, 0].searchsorted(np.arange(len(numbers) + 1))
    with other.part.text.store.reader() as reader:
        return ngrams, counts[counts >= least], count_ngrams(reader, theirs, ngrams, firsts)


def _translated(numbers: Array, side: Side, other: Side, work: Work) -> Array:
    """By the other side's values."""
    if side.part.text is other.part.text:
        return numbers
    wanted, size = np.flatnonzero(numbers >= 0), other.part.text.layers.size(other.layer)
    work.charge(_ROWS_A_WORD * len(wanted), 0)
    words = Words.of(side.part.text.layers.spelled(side.layer, wanted))
    if other.layer.values is None:
        with other.part.text.store.reader() as reader:
            places = find_ids(reader, words, False, work)[1]
    else:
        places = intern(concatenate_words([other.layer.values.words, words]))[1][size:]
    is_shared, translated = (places >= 0) & (places < size), np.full(size, -1)
    translated[places[is_shared]] = wanted[is_shared]
    return translated


@borrowing_kernel
def _next_ngram(reader: Reader, over: Pass, position: int, end: int, key: Array) -> int:
    """Moves `key` on, and returns the position after it, or -1. key[-1] counts its values."""
    layout = over.scope.layout
    while position < end:
        number = over.numbers[code_at(reader, layout, over.column, position)]
        if ends_sentence(reader, layout, position):
            number, position = -1, position + 1  # The next is a mark too.
        for column in range(over.order - 1):
            key[column] = key[column + 1]
        key[over.order - 1], key[-1] = number, key[-1] + 1 if number >= 0 else 0
        position += 1
        if key[-1] >= over.order:
            return position
    return -1


@kernel
def frequent_ngrams(reader: Reader, over: Pass, least: int, meter: Array) -> Array:
    """Sorted rows. A first pass counts the n-grams' hashes, so that most rare ones need no row."""
    cells = np.zeros(min(2 * over.scope.size + 1, _MOST_CELLS), np.uint8)
    rows: Array = np.empty((1 << 16, over.order + COUNT_COLUMNS), np.uint32)
    key, used = np.zeros(over.order + 1, np.int64), 0
    for is_first in True, False:
        for stretch in over.scope.stretches:
            position = _next_ngram(reader, over, stretch[0] + 1, stretch[1], key)
            while position >= 0:
                state = 1
                for column in range(over.order):
                    state = mix(state, key[column] + 1)
                cell = (state >> 16 & 0xFFFFFFFF) * len(cells) >> 32
                if is_first:
                    cells[cell] += cells[cell] < _FULL
                elif cells[cell] >= min(least, _FULL):
                    if used == len(rows):
                        rows, used = with_room(rows, meter)
                        if used == len(rows):
                            return rows[:0]
                    for column in range(over.order):
                        rows[used, column] = key[column]
                    set_count(rows, used, 1)
                    used += 1
                position = _next_ngram(reader, over, position, stretch[1], key)
    return summed_rows(rows[:used], meter)


@kernel
def count_ngrams(reader: Reader, over: Pass, ngrams: Array, firsts: Array) -> Array:
    """Those that start with the number n lie from firsts[n] up to firsts[n + 1]."""
    counts, key = np.zeros(len(ngrams), np.int64), np.zeros(over.order + 1, np.int64)
    for stretch in over.scope.stretches:
        position = _next_ngram(reader, over, stretch[0] + 1, stretch[1], key)
        while position >= 0:
            low, high = firsts[key[0]], firsts[key[0] + 1]
            while low < high:
                middle, column = (low + high) >> 1, 1
                while column < over.order and ngrams[middle, column] == key[column]:
                    column += 1
                if column == over.order:
                    counts[middle] += 1
                    break
                low, high = (
                    (middle + 1, high) if ngrams[middle, column] < key[column] else (low, middle)
                )
            position = _next_ngram(reader, over, position, stretch[1], key)
    return counts


@kernel
def keyness_of(counts: Array, others: Array, contrast: Contrast) -> Array:
    scores = np.empty(len(counts))
    for row in range(len(counts)):
        scores[row] = keyness(counts[row], contrast.size, others[row], contrast.other_size)
    return scores
