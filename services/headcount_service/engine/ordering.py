"""One page of a sorted concordance.

Matches are sorted by one token after another, and only those that may still reach the page are
read further.
"""

from itertools import count
from typing import Literal

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.store.columns import ENDS, IN_SHARD, WORDS
from headcount_service.store.layers import WORD_LAYER, Layers
from headcount_service.work import spend

Sort = Literal["match", "left", "right", "text"]
_ROWS_A_KEY, _ROWS_A_WORD, _ROWS_A_STEP = 12, 200, 20_000
_DEEPEST = 32
_NO_WORD = -1


def sorted_page(
    layers: Layers,
    positions: Array,
    lengths: Array,
    sort: Sort,
    start: int,
    stop: int,
    meter: Array,
) -> Array:
    """The numbers of the matches from one rank up to another. Ties stay in the text's order."""
    rivals, ties = np.arange(len(positions)), np.zeros(len(positions), np.int64)
    tokens = positions + (lengths - 1 if sort == "right" else -1 if sort == "match" else 0)
    has_ended: Array = np.zeros(len(rivals), np.bool_)
    for depth in count():
        if sort == "text" or not spend(meter, _ROWS_A_STEP + _ROWS_A_KEY * len(rivals)):
            break
        if sort == "match":
            has_ended = lengths[rivals] <= depth
            tokens = tokens + ~has_ended
        else:
            tokens, has_ended = _next_words(layers, tokens, has_ended, -1 if sort == "left" else 1)
        if has_ended.all() or (depth == _DEEPEST and sort != "match"):
            break
        words = np.where(has_ended, _NO_WORD, layers.codes(WORDS, tokens))
        keys = ties << 32 | _ranks(layers, words, meter)
        least, most = np.partition(keys, [start, stop - 1])[[start, stop - 1]]
        passed, is_kept = np.count_nonzero(keys < least), (keys >= least) & (keys <= most)
        start, stop = start - passed, stop - passed
        distinct, ties = np.unique(keys[is_kept], return_inverse=True)
        rivals, tokens, has_ended = rivals[is_kept], tokens[is_kept], has_ended[is_kept]
        if len(distinct) == len(rivals):
            break
    spend(meter, _ROWS_A_KEY * len(rivals))
    chosen: Array = rivals[np.lexsort((lengths[rivals], positions[rivals], ties))[start:stop]]
    return chosen


def _next_words(layers: Layers, tokens: Array, has_ended: Array, step: int) -> tuple[Array, Array]:
    """One step on, unless that is the sentence's mark."""

    def are_last(some: Array) -> Array:
        if step > 0:
            return np.equal(layers.codes(ENDS, some), 1)
        are_first = some & IN_SHARD == 0
        found: Array = are_first | (layers.codes(ENDS, some - ~are_first) == 1)
        return found

    has_ended = has_ended | are_last(tokens)
    tokens = np.where(has_ended, tokens, tokens + step)
    return tokens, has_ended | are_last(tokens)


def _ranks(layers: Layers, words: Array, meter: Array) -> Array:
    """In alphabetical order, whatever their letter case. No word at all comes first."""
    is_there = np.zeros(words.max() + 2, np.bool_)
    is_there[words] = True
    distinct, ranks = np.flatnonzero(is_there[:-1]), np.zeros(len(is_there), np.int64)
    if spend(meter, _ROWS_A_WORD * len(distinct)):
        folded = list(map(str.casefold, layers.spelled(WORD_LAYER, distinct)))
        places = {word: place for place, word in enumerate(sorted(set(folded)), 1)}
        ranks[distinct] = [places[word] for word in folded]
    found: Array = ranks[words]
    return found
