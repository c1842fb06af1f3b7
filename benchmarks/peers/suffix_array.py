"""The suffix array of tokengrams. It counts exact n-grams only."""

import numpy as np

from benchmarks.peers.corpus import Corpus, Ids
from benchmarks.peers.files import kept, warm
from benchmarks.peers.ordering import order_of_texts, restored
from headcount_service.patterns.notation import written_slot


class SuffixArray:
    def __init__(self, corpus: Corpus) -> None:
        # Slow to import, and only one kind of batch needs it.
        from tokengrams import MemmapIndex

        self._ids = Ids((written_slot(word), number) for word, number in corpus.ids.items())
        # For a smaller vocabulary, it would read tokens of 16 bits.
        tokens, size = str(warm(corpus.path)), max(len(corpus.words), 1 << 16) + 1
        path = kept(corpus.work / "suffixes", lambda to: MemmapIndex.build(tokens, str(to), size))
        self._index = MemmapIndex(tokens, str(warm(path)), size)

    def counts(self, queries: list[str]) -> np.ndarray:
        order = order_of_texts(list(map(str.encode, queries)))
        count, id_of = self._index.count, self._ids.__getitem__
        asked = np.array(queries, object)[order]
        return restored(np.array([count([*map(id_of, q.split(" "))]) for q in asked]), order)
