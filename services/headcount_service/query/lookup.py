"""From slots of words to slots of ids."""

from typing import NamedTuple

import numpy as np

from headcount_service.memory import Array, signed
from headcount_service.query.patterns import Patterns
from headcount_service.store.reader import Reader
from headcount_service.store.vocabulary import UNKNOWN, find_word
from headcount_service.words import Words
from headcount_text.kernels import kernel


class Batch(NamedTuple):
    """Patterns over ids. A slot's ids are sorted and distinct; UNKNOWN ones match nothing."""

    queries: Array
    slots: Array
    ids: Array


def look_up(reader: Reader, patterns: Patterns, *, any_case: bool) -> tuple[Batch, Array]:
    """The batch, and whether each of its words is unknown."""
    starts, ids = find_words(reader, patterns.words, any_case)
    is_unknown = ids[starts[:-1]] == UNKNOWN
    slots = starts[patterns.slots]
    sizes = np.diff(slots)
    if sizes.max(initial=0) > 1:
        keys = np.unique(np.repeat(np.arange(len(sizes)), sizes) << 32 | ids - UNKNOWN)
        slots, ids = (
            np.searchsorted(keys >> 32, np.arange(len(slots))),
            (keys & 0xFFFFFFFF) + UNKNOWN,
        )
    return Batch(patterns.queries, slots, ids), is_unknown


def unknown_words(words: Words, is_unknown: Array) -> list[str]:
    return list(dict.fromkeys(words.take(np.flatnonzero(is_unknown)).strings()))


@kernel
def find_words(reader: Reader, words: Words, any_case: bool) -> tuple[Array, Array]:
    """Word w has the ids starts[w] to starts[w + 1]: one for each spelling, or UNKNOWN alone."""
    spans, base = words.spans, signed(words.text.ctypes.data)
    starts, ids, used = np.zeros(len(spans) + 1, np.int64), np.empty(len(spans) + 1, np.int64), 0
    for word in range(len(spans)):
        address, size, skip = base + spans[word, 0], spans[word, 1] - spans[word, 0], 0
        while True:
            found, skip = find_word(reader, address, size, any_case, skip)
            if found != UNKNOWN or used == starts[word]:
                if used == len(ids):
                    ids = _doubled(ids)
                ids[used] = found
                used += 1
            if found == UNKNOWN or not any_case:
                break
        starts[word + 1] = used
    return starts, ids[:used]


@kernel
def _doubled(ids: Array) -> Array:
    larger = np.empty(2 * len(ids), np.int64)
    for position in range(len(ids)):
        larger[position] = ids[position]
    return larger
