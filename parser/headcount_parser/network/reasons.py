"""One sentence's scores under a network: whole, and with the counts taken away."""

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.rivals import ProjectiveRivals, decode_forcing
from headcount_parser.formats.conllu import Annotation
from headcount_parser.formats.tags import is_marker
from headcount_parser.learning.tokens import Tokens
from headcount_parser.models import Scores, Support
from headcount_parser.network.counts import REACH, CountInputs
from headcount_parser.network.forward import Forward
from headcount_parser.network.scorer import Scorer
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.queries import Counted, gap_queries


class NetworkReasons:
    def __init__(self, network: Scorer, tokens: Tokens, client: Client | None) -> None:
        def forward(given: CountInputs) -> Forward:
            return next(network.passes(tokens, given)).forward

        counted = network.count(tokens, client)
        self._network, self._size = network, tokens.nowhere
        (whole,) = network.passes(tokens, counted)
        self.annotation = network.annotation(tokens, [whole], client)
        robbed = counted.without_pairs(), counted.without_pairs().without_vectors()
        self.scores = Scores(*map(_log_probabilities, (whole.forward, *map(forward, robbed))))
        self._is_mark, self._gains = _marks_of(self.annotation), np.zeros_like(self.scores.whole)
        self._rivals = ProjectiveRivals(self.scores.whole) if network.settings.projective else None
        self._queries: dict[tuple[int, int], list[Counted]] = {}
        if network.web and network.web.gaps and client:
            self._gains = whole.forward.gains_over(forward(counted.by_chance()), self._is_mark)[0]
            first, second = np.nonzero(np.triu(np.tri(self._size - 1, k=REACH), 1))
            found = gap_queries(Lookup(client, tokens), first + 1, second + 1)
            pairs = zip((first + 1).tolist(), (second + 1).tolist(), strict=True)
            self._queries = dict(zip(pairs, found, strict=True))

    def best_tree(self, word: int, head: int, *, has_arc: bool) -> Ints:
        if self._rivals:
            return self._rivals.tree(word, head, has_arc=has_arc)
        return decode_forcing(self.decode, self.scores.whole, (word, head), has_arc=has_arc)

    def decode(self, scores: Floats) -> Ints:
        tree: Ints = self._network.decode(scores[None], np.array([self._size - 1]))[0]
        return tree

    def tree_score(self, scores: Floats, tree: Ints) -> float:
        return float(scores[np.arange(1, self._size), tree[1:]].sum(dtype=np.float64))

    def support(self, word: int, head: int) -> Support:
        markers = np.flatnonzero(self._is_mark[:, word]).tolist()
        pairs = ((min(head, other), max(head, other)) for other in (*markers, word))
        queries = [query for pair in pairs for query in self._queries.get(pair, ())]
        return Support(queries, [])

    def web_scores(self, heads: Ints, rivals: Ints) -> tuple[Floats, Floats]:
        words = np.arange(self._size)
        return self._gains[words, heads], self._gains[words, rivals]


def _marks_of(annotation: Annotation) -> NDArray[np.bool_]:
    """[marker, word]: whether one is the other's preposition."""
    size = len(annotation.heads) + 1
    is_mark = np.zeros((size, size), bool)
    is_mark[np.arange(1, size), annotation.heads] = list(map(is_marker, annotation.tags))
    return is_mark


def _log_probabilities(forward: Forward) -> Floats:
    arcs = forward.arcs[0]
    normalized: Floats = arcs - np.logaddexp.reduce(arcs, axis=1, keepdims=True)
    return normalized
