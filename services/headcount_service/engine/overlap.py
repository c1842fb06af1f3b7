"""How much of some documents the kept text has."""

import numpy as np

from headcount_client.answer import objects
from headcount_common.kernels import kernel
from headcount_service.engine.matching import longest_match
from headcount_service.engine.parts import run_in_parts
from headcount_service.native.memory import Array
from headcount_service.store.documents import Selection
from headcount_service.store.opening import Store
from headcount_service.store.originals import sources_at
from headcount_service.store.reader import Reader
from headcount_service.work import Work, spend

_FOUND, _START, _LENGTH, _SHARD, _POSITION = range(5)
_SHORT_MATCH = 16
"""Within a match of up to this length, it is quicker to try every start than to search for one."""


def find_overlaps(
    store: Store, selection: Selection, offsets: Array, ids: Array, n: int, work: Work
) -> dict[str, Array]:
    """Columns of `Overlaps`. Document d has the ids from offsets[d] to offsets[d + 1]."""
    figures = np.zeros((_POSITION + 1, len(offsets) - 1), np.int64)

    def run(reader: Reader, first: int, last: int, meter: Array) -> int:
        return overlap_batch(reader, selection, offsets, ids, n, figures, first, last, meter)

    run_in_parts(store, run, len(offsets) - 1, work, least=8)
    found, starts, lengths, shards, positions = figures
    with store.reader() as reader:
        sources = objects(sources_at(reader, shards, positions))
    sources[lengths == 0] = None
    sizes = (np.diff(offsets) - n + 1).clip(0)
    return {"ngrams": sizes, "found": found, "longest": lengths, "start": starts, "source": sources}


@kernel
def overlap_batch(
    reader: Reader,
    selection: Selection,
    offsets: Array,
    ids: Array,
    n: int,
    figures: Array,
    first: int,
    last: int,
    meter: Array,
) -> int:
    """Returns where the work ran out, or -1."""
    for document in range(first, last):
        words = ids[offsets[document] : offsets[document + 1]]
        found = longest = start = counted = last_start = last_length = 0
        while start < len(words):
            # A match matters only if it holds an n-gram, or is the longest so far.
            least = min(n, longest + 1)
            if start + least > len(words):
                break
            length, shard, position = longest_match(reader, selection, words[start:], least, meter)
            if not spend(meter, 0):
                return document
            if length > longest:
                longest, figures[_START, document] = length, start
                figures[_SHARD, document], figures[_POSITION, document] = shard, position
            # The n-grams that start before `counted` lie within an earlier match.
            end = start + length
            found += max(0, end - n + 1 - max(start, counted))
            counted = max(counted, end - n + 1)
            if end == len(words):
                break
            if length <= _SHORT_MATCH:
                start, last_length = start + 1, 0
                continue
            # In `ha ha ha ...`, each match is like the last, and so are all up to the run's end.
            period = start - last_start
            if length == last_length and period + n <= length:
                skipped = max(0, _repeating(words[last_start:], period) - length - 1 - period)
                skipped -= skipped % period
                found, counted = found + skipped, counted + skipped
                start, end = start + skipped, end + skipped
            last_start, last_length = start, length
            start += _first_reaching_end(reader, selection, words[start : end + 1], meter)
        figures[_FOUND, document], figures[_LENGTH, document] = found, longest
    return -1


@kernel
def _first_reaching_end(reader: Reader, selection: Selection, words: Array, meter: Array) -> int:
    """The text lacks these words. From which one on does it have the rest?"""
    low, high = 0, len(words)
    while high - low > 1:
        middle = (low + high) >> 1
        rest = len(words) - middle
        if longest_match(reader, selection, words[middle:], rest, meter)[0] == rest:
            high = middle
        else:
            low = middle
    return high


@kernel
def _repeating(words: Array, period: int) -> int:
    """How many of the words go on as their first `period` began."""
    size = period
    while size < len(words) and words[size] == words[size - period]:
        size += 1
    return size
