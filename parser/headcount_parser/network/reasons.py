"""One sentence's scores under a network: whole, and with the counts taken away."""

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.rivals import ProjectiveRivals, decode_forcing
from headcount_parser.formats.tags import is_marker
from headcount_parser.learning.tokens import Tokens
from headcount_parser.models import Scores, Support
from headcount_parser.network.counts import REACH, CountInputs
from headcount_parser.network.scorer import Scorer
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.queries import Counted, WordPairs, are_among, gap_queries


class NetworkReasons:
    def __init__(self, network: Scorer, tokens: Tokens, client: Client | None) -> None:
        self._counted = counted = network.count(tokens, client)
        self._network, self._tokens, self._size = network, tokens, tokens.nowhere
        self.annotation = network.annotate_counted(tokens, counted, client)
        ways = counted, counted.without_pairs(), counted.without_pairs().without_vectors()
        self.scores = Scores(*map(self._log_probabilities, ways))
        self._rivals = ProjectiveRivals(self.scores.whole) if network.settings.projective else None
        self._queries: dict[tuple[int, int], list[Counted]] = {}
        if network.web and network.web.gaps and client:
            self._lookup = Lookup(client, tokens)
            first, second = np.nonzero(np.triu(np.tri(self._size - 1, k=REACH), 1))
            found = gap_queries(self._lookup, first + 1, second + 1)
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
        arcs = enumerate(zip(self.annotation.heads, self.annotation.tags, strict=True), 1)
        markers = [place for place, (above, tag) in arcs if above == word and is_marker(tag)]
        pairs = ((min(head, other), max(head, other)) for other in (*markers, word))
        queries = [query for pair in pairs for query in self._queries.get(pair, ())]
        return Support(queries, [])

    def scores_by_chance(self, pairs: WordPairs) -> Floats:
        first = np.arange(self._size + 1)[:, None]
        second = np.minimum(first + np.arange(1, REACH + 1), self._size)
        _, words, gaps, corpus_size = self._counted
        chance = np.rint(words[first] / corpus_size * words[second])[..., None]
        is_replaced = are_among(pairs, self._lookup, first, second)[..., None] & (gaps > 0)
        gaps = np.where(is_replaced, chance, gaps)
        return self._log_probabilities(self._counted._replace(gaps=gaps))

    def _log_probabilities(self, counted: CountInputs) -> Floats:
        arcs = next(self._network.passes(self._tokens, counted)).forward.arcs[0]
        normalized: Floats = arcs - np.logaddexp.reduce(arcs, axis=1, keepdims=True)
        return normalized
