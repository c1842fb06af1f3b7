"""How much of some sentences the kept text has."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array
from headcount_service.query.occurrences import SEARCH_COST
from headcount_service.query.parts import run_in_parts
from headcount_service.query.results import Overlaps
from headcount_service.query.work import Work, spend
from headcount_service.store.opening import Store
from headcount_service.store.originals import sources_at
from headcount_service.store.reader import Reader
from headcount_service.store.text import longest_run

_FOUND, _START, _LENGTH, _SHARD, _POSITION = range(5)


def find_overlaps(store: Store, offsets: Array, ids: Array, n: int, work: Work) -> Overlaps:
    """Sentence s has the ids from offsets[s] to offsets[s + 1]."""
    figures = np.zeros((_POSITION + 1, len(offsets) - 1), np.int64)

    def run(reader: Reader, first: int, last: int, meter: Array) -> int:
        return overlap_batch(reader, offsets, ids, n, figures, first, last, meter)

    run_in_parts(store, run, len(offsets) - 1, work, least=64)
    found, starts, lengths, shards, positions = figures
    with store.reader() as reader:
        sources = sources_at(reader, shards, positions)
    return Overlaps((np.diff(offsets) - n + 1).clip(0), found, starts, starts + lengths, sources)


@kernel
def overlap_batch(
    reader: Reader,
    offsets: Array,
    ids: Array,
    n: int,
    figures: Array,
    first: int,
    last: int,
    meter: Array,
) -> int:
    """Returns where the work ran out, or -1."""
    for sentence in range(first, last):
        words, known = ids[offsets[sentence] : offsets[sentence + 1]], 0
        figures[_FOUND, sentence] = figures[_LENGTH, sentence] = start = 0
        while start < len(words):
            known = max(known, start)
            while known < len(words) and words[known] >= 0:
                known += 1
            # Nothing here can add a whole n-gram, or beat the longest match.
            if known - start < min(n, figures[_LENGTH, sentence] + 1):
                start = known + 1
                continue
            length, shard, position = _longest(reader, words[start:known])
            if not spend(meter, reader.text_shards * (SEARCH_COST + 4 * length)):
                return sentence
            if length > figures[_LENGTH, sentence]:
                figures[_START, sentence], figures[_LENGTH, sentence] = start, length
                figures[_SHARD, sentence], figures[_POSITION, sentence] = shard, position
            # All the n-grams within this match are found. One that starts later may be longer.
            is_last = start + length == known
            figures[_FOUND, sentence] += max(0, length - n + 1) if is_last else length >= n
            start = known + 1 if is_last else start + 1
    return -1


@kernel
def _longest(reader: Reader, words: Array) -> tuple[int, int, int]:
    best = (0, 0, 0)
    for shard in range(reader.text_shards):
        length, position = longest_run(reader, shard, words)
        best = (length, shard, position) if length > best[0] else best
    return best
