"""The fillers that a sweep has seen. All are kept, since a later row may add to any of them."""

import numpy as np

from headcount_service.engine.variants import Filler
from headcount_service.native.letters import are_words
from headcount_service.native.memory import Array
from headcount_service.native.rows import (
    COUNT_COLUMNS,
    empty_rows,
    offsets_of,
    sort_rows,
    sum_repeats,
)
from headcount_service.native.words import Words
from headcount_service.read.numbering import Tokens


class Fillers:
    def __init__(self, width: int) -> None:
        """`width` is the most words in a filler."""
        self._width = width
        # Word 0 pads short fillers.
        self._words = {"": 0}
        # Rows of an owner, its filler's words, and a count. The first part has no repeats.
        self._parts = [empty_rows(0, 1 + width)]

    def add(self, owners: Array, matched: Array, shown: Array, tokens: Tokens) -> None:
        """For each row that was matched, `shown` has a bit for each position of its filler."""
        starts = offsets_of(tokens.lengths)[matched]
        fill = np.full((len(starts), self._width), -1)
        taken = np.zeros(len(starts), np.int64)
        for position in range(tokens.lengths.max(initial=0)):
            wild = np.flatnonzero(shown >> position & 1)
            fill[wild, taken[wild]] = tokens.numbers[starts[wild] + position]
            taken[wild] += 1
        used = np.unique(fill[fill >= 0])
        numbers = np.zeros(len(tokens.words.spans) + 1, np.uint32)
        numbers[used] = [
            self._words.setdefault(word, len(self._words))
            for word in tokens.words.take(used).strings()
        ]
        rows, counts = empty_rows(len(starts), 1 + self._width), tokens.counts[matched]
        rows[:, 0], rows[:, 1:-COUNT_COLUMNS] = owners, numbers[fill]
        rows[:, -2], rows[:, -1] = counts & 0xFFFFFFFF, counts >> 32
        self._parts.append(rows)
        if sum(map(len, self._parts[1:])) > len(self._parts[0]):
            self._parts = [_summed(np.concatenate(self._parts))]

    def best(self, owners: int, k: int, words_only: bool) -> tuple[Array, list[list[Filler]]]:
        """Each owner's number of distinct fillers, and its k best, in the service's order."""
        rows, words = np.concatenate(self._parts), sorted(self._words)
        ranks = np.argsort([self._words[word] for word in words])
        rows[:, 1:-COUNT_COLUMNS] = ranks[rows[:, 1:-COUNT_COLUMNS]]
        rows = _summed(rows)
        distinct = np.bincount(rows[:, 0], minlength=owners)
        if words_only:
            is_allowed = are_words(Words.of(words))
            is_allowed[0] = True
            rows = rows[is_allowed[rows[:, 1:-COUNT_COLUMNS]].all(axis=1)]
        counts = rows[:, -2] | rows[:, -1].astype(np.int64) << 32
        # The sort is stable, and the rows are already in their fillers' order.
        order = np.lexsort((-counts, rows[:, 0]))
        kept = order[np.arange(len(rows)) - np.searchsorted(rows[:, 0], rows[:, 0]) < k]
        best: list[list[Filler]] = [[] for _ in range(owners)]
        for (owner, *fill), count in zip(
            rows[kept, :-COUNT_COLUMNS].tolist(), counts[kept].tolist(), strict=True
        ):
            best[owner].append((tuple(words[word] for word in fill if word), count))
        return distinct, best


def _summed(rows: Array) -> Array:
    return sum_repeats(
        sort_rows(rows, np.empty_like(rows), 0, rows.shape[1] - COUNT_COLUMNS), 1
    ).copy()
