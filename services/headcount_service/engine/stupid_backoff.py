"""Stupid Backoff (Brants and others, 2007), which needs only counts, and gives no probabilities.

A token scores the count of the longest n-gram that is found, over that of its context, times 0.4
for each longer n-gram that is not.
"""

import numpy as np

from headcount_service.engine.counting import count_ngrams
from headcount_service.native.memory import Array
from headcount_service.store.opening import Store
from headcount_service.work import Work

_PENALTY = 0.4


class StupidBackoff:
    NAME = "stupid-backoff"

    def __init__(self, store: Store, order: int, sentence_start: int) -> None:
        self._store, self.order = store, order
        (starts,) = count_ngrams(
            store, np.array([sentence_start]), np.zeros(1, np.int64), 1, Work()
        )
        self._tokens = max(1, store.manifest.orders[1].total - int(starts))

    def score(self, ids: Array, reach: Array, work: Work) -> tuple[Array, Array]:
        """An unknown word has backed off once more than a word that occurs once."""
        ratios, lengths = np.full(len(ids), 1 / self._tokens), np.where(reach > 0, 0, self.order)
        places, shorter = reach.nonzero()[0], np.zeros(len(ids), np.int64)
        for length in range(1, self.order + 1):
            if length > 1:
                places = places[(reach[places] >= length) & (lengths[places - 1] >= length - 1)]
            counts = count_ngrams(self._store, ids, places, length, work)
            places, counts = places[counts > 0], counts[counts > 0]
            contexts: Array = np.full(len(places), self._tokens)
            if length > 1:
                contexts = shorter[places - 1]
                unscored = (reach[places - 1] == 0).nonzero()[0]
                contexts[unscored] = count_ngrams(
                    self._store, ids, places[unscored] - 1, length - 1, work
                )
            # Counts that were summed after a cut may be lower than a longer n-gram's.
            ratios[places] = counts / np.maximum(counts, contexts)
            lengths[places], shorter[places] = length, counts
        return np.where(reach > 0, np.log10(ratios * _PENALTY ** (reach - lengths)), 0), lengths
