"""From slots of words to slots of ids."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, signed
from headcount_service.native.rows import doubled
from headcount_service.native.words import Words
from headcount_service.query.patterns import Patterns
from headcount_service.query.work import Work, spend
from headcount_service.store.folding import folded_hash
from headcount_service.store.reader import Reader
from headcount_service.store.vocabulary import UNKNOWN, bring_near, find_word

# A further spelling is held in memory, which its price also bounds.
_PROBE_COST, _SPELLING_COST = 64, 100
_WORDS_TOGETHER = 32


class Batch(NamedTuple):
    """Patterns over ids. A slot's ids are sorted and distinct; UNKNOWN ones match nothing."""

    queries: Array
    slots: Array
    ids: Array


def look_up(reader: Reader, patterns: Patterns, any_case: bool, work: Work) -> tuple[Batch, Array]:
    """The batch, and whether each of its words is unknown."""
    starts, ids = find_ids(reader, patterns.words, any_case, work)
    numbers, slots, is_unknown = patterns.numbers, patterns.slots, ids.take(starts[:-1]) == UNKNOWN
    if len(ids) > len(is_unknown):  # Some word has several spellings.
        sizes = np.diff(starts).take(numbers)
        ends = np.cumsum(sizes)
        work.charge(_SPELLING_COST * int(ends[-1] - len(ends)), 0)
        slots = np.r_[0, ends].take(slots)
        numbers = np.repeat(starts.take(numbers) - ends + sizes, sizes) + np.arange(ends[-1])
    ids, sizes = ids.take(numbers), slots[1:] - slots[:-1]
    if sizes.max(initial=0) > 1:
        keys = np.unique(np.repeat(np.arange(len(sizes)), sizes) << 32 | ids - UNKNOWN)
        slots = np.searchsorted(keys >> 32, np.arange(len(slots)))
        ids = (keys & 0xFFFFFFFF) + UNKNOWN
    return Batch(patterns.queries, slots, ids), is_unknown


def find_ids(reader: Reader, words: Words, any_case: bool, work: Work) -> tuple[Array, Array]:
    """Word w has the ids starts[w] to starts[w + 1]: one for each spelling, or UNKNOWN alone."""
    starts, ids = _find_ids(reader, *words, any_case, work.meter)
    work.charge(0, 0)
    return starts, ids


def unknown_words(words: Words, is_unknown: Array) -> list[str]:
    return list(dict.fromkeys(words.take(np.flatnonzero(is_unknown)).strings()))


@kernel
def _find_ids(
    reader: Reader, text: Array, spans: Array, any_case: bool, meter: Array
) -> tuple[Array, Array]:
    """Stops early when the work runs out."""
    base = signed(text.ctypes.data)
    starts, used = np.zeros(len(spans) + 1, np.int64), 0
    ids: Array = np.empty(len(spans) + 1, np.int64)
    hashes = np.empty(len(spans), np.int64)
    for word in range(len(spans)):
        start, end = spans[word, 0], spans[word, 1]
        hashes[word] = folded_hash(reader.folding, base + start, end - start)
    for word in range(len(spans)):
        if not word % _WORDS_TOGETHER:
            bring_near(reader, hashes[word : word + _WORDS_TOGETHER])
        address, size, skip = base + spans[word, 0], spans[word, 1] - spans[word, 0], 0
        while True:
            found, skip = find_word(reader, hashes[word], address, size, any_case, skip)
            if found != UNKNOWN or used == starts[word]:
                if used == len(ids):
                    ids = doubled(ids)
                ids[used] = found
                used += 1
            if found == UNKNOWN or not any_case:
                break
        starts[word + 1] = used
        # All spellings of a word lie in one run of the table, which a few words make long.
        if not spend(meter, _PROBE_COST * (skip >> 3) + _SPELLING_COST * (used - starts[word] - 1)):
            break
    return starts, ids[:used]
