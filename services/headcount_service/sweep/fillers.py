"""The fillers that a sweep has seen. All are kept, since a later row may add to any of them."""

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, empty_rows, sort_rows, sum_repeats
from headcount_service.read.numbering import Tokens
from headcount_service.sweep.matching import Matches

Filler = tuple[tuple[str, ...], int]


class Fillers:
    def __init__(self, width: int) -> None:
        """`width` is the most wildcards in a pattern."""
        self._width = width
        # Word 0 pads short fillers.
        self._words = {"": 0}
        # Rows of a node, its filler's words, and a count. The first part has no repeats.
        self._parts = [empty_rows(0, 1 + width)]

    def add(self, matches: Matches, tokens: Tokens) -> None:
        starts = (np.cumsum(tokens.lengths) - tokens.lengths)[matches.row]
        fill = np.full((len(starts), self._width), -1)
        taken = np.zeros(len(starts), np.int64)
        for position in range(tokens.lengths.max(initial=0)):
            wild = np.flatnonzero(matches.wildcards >> position & 1)
            fill[wild, taken[wild]] = tokens.numbers[starts[wild] + position]
            taken[wild] += 1
        used = np.unique(fill[fill >= 0])
        numbers = np.zeros(len(tokens.words.spans) + 1, np.uint32)
        numbers[used] = [
            self._words.setdefault(word, len(self._words))
            for word in tokens.words.take(used).strings()
        ]
        rows, counts = empty_rows(len(starts), 1 + self._width), tokens.counts[matches.row]
        rows[:, 0], rows[:, 1:-COUNT_COLUMNS] = matches.node, numbers[fill]
        rows[:, -2], rows[:, -1] = counts & 0xFFFFFFFF, counts >> 32
        self._parts.append(rows)
        if sum(map(len, self._parts[1:])) > len(self._parts[0]):
            self._parts = [_summed(np.concatenate(self._parts))]

    def best(self, ends: Array, queries: int, k: int) -> tuple[list[int], list[list[Filler]]]:
        """Each query's number of distinct fillers, and its k best, in the service's order."""
        rows = _summed(np.concatenate(self._parts))
        first, last = np.searchsorted(rows[:, 0], [ends[:, 0], ends[:, 0] + 1])
        sizes = last - first
        rows = rows[np.repeat(first - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())]
        words = sorted(self._words)
        ranks = np.argsort([self._words[word] for word in words])
        rows[:, 0] = np.repeat(ends[:, 1], sizes)
        rows[:, 1:-COUNT_COLUMNS] = ranks[rows[:, 1:-COUNT_COLUMNS]]
        rows = _summed(rows)
        counts = rows[:, -2] | rows[:, -1].astype(np.int64) << 32
        # The sort is stable, and the rows are already in their fillers' order.
        order = np.lexsort((-counts, rows[:, 0]))
        distinct = np.bincount(rows[:, 0], minlength=queries)
        kept = order[np.arange(len(rows)) - (np.cumsum(distinct) - distinct)[rows[:, 0]] < k]
        best: list[list[Filler]] = [[] for _ in range(queries)]
        for (query, *fill), count in zip(
            rows[kept, :-COUNT_COLUMNS].tolist(), counts[kept].tolist(), strict=True
        ):
            best[query].append((tuple(words[word] for word in fill if word), count))
        return distinct.tolist(), best


def _summed(rows: Array) -> Array:
    return sum_repeats(
        sort_rows(rows, np.empty_like(rows), rows.shape[1] - COUNT_COLUMNS), 1
    ).copy()
