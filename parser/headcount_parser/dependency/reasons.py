"""One sentence's scores under either kind of model: whole, and with the counts taken away."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.rivals import ProjectiveRivals, decode_forcing
from headcount_parser.dependency.graph import arcs_of, tree_parts
from headcount_parser.dependency.model import DependencyModel
from headcount_parser.dependency.templates import usable
from headcount_parser.formats.conllu import Annotation
from headcount_parser.formats.tags import is_marker
from headcount_parser.learning.features import name_features
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.counts import REACH
from headcount_parser.network.model import Network
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.queries import Counted, gap_queries, queries_behind


class Scores(NamedTuple):
    whole: Floats
    without_pairs: Floats
    without_counts: Floats
    """Without the word vectors or classes too."""


class Support(NamedTuple):
    web_score: float
    queries: list[Counted]
    features: list[tuple[str, float]]


class Reasons(Protocol):
    """Words and heads are places in the sentence. A tree is each place's head."""

    annotation: Annotation
    scores: Scores

    def best_tree(self, word: int, head: int, *, has_arc: bool) -> Ints:
        """By the whole scores, among the trees that have this arc, or those that lack it."""

    def decode(self, scores: Floats) -> Ints: ...

    def tree_score(self, scores: Floats, tree: Ints) -> float: ...

    def support(self, word: int, head: int) -> Support: ...


class FeatureReasons:
    def __init__(self, model: DependencyModel, tokens: Tokens, client: Client | None) -> None:
        analysis, self._attacher = model.analyse(tokens, client), model.attacher
        self.annotation, batch = model.labelled(analysis), analysis.batch
        self._batch, graph = batch, batch.graph
        ends = zip(graph.argument.tolist(), graph.head.tolist(), strict=True)
        self._arcs = {pair: arc for arc, pair in enumerate(ends)}
        self._queries: dict[int, list[Counted]] = {}
        self._features: dict[int, list[tuple[str, float]]] = defaultdict(list)
        of_classes = []
        if model.web and analysis.evidence:
            self._queries = queries_behind(model.web, analysis.evidence)
            of_classes = [g for g in batch.web if g.templates == model.web.templates.get("classes")]
            weights, strings = model.attacher.weights.values, model.web.strings(batch.tokens)
            for group in batch.web:
                for arc, name, key in name_features(group, strings):
                    self._features[arc].append((name, float(weights[key & (len(weights) - 1)])))
        templates = {n: usable(own, classes=False) for n, own in model.attacher.templates.items()}
        self.scores = Scores(
            analysis.scores,
            model.attacher.score(batch._replace(web=of_classes)),
            replace(model.attacher, templates=templates).score(batch._replace(web=[])),
        )

    def best_tree(self, word: int, head: int, *, has_arc: bool) -> Ints:
        arc = int(self._batch.graph.arc_part[self._arcs[word, head]])
        return decode_forcing(self.decode, self.scores.whole, arc, has_arc=has_arc)

    def decode(self, scores: Floats) -> Ints:
        chosen = self._attacher.best_arcs(self._batch, scores)
        return np.where(chosen < 0, -1, self._batch.graph.head[chosen])

    def tree_score(self, scores: Floats, tree: Ints) -> float:
        graph, end = self._batch.graph, self._batch.tokens.nowhere
        parts = np.empty(8 * end, np.int64)
        count = tree_parts(graph, arcs_of(graph, tree), 0, end, parts)
        return float(scores[parts[:count]].sum(dtype=np.float64))

    def support(self, word: int, head: int) -> Support:
        arc = self._arcs[word, head]
        features = self._features[arc]
        return Support(sum(weight for _, weight in features), self._queries.get(arc, []), features)


class NetworkReasons:
    def __init__(self, network: Network, tokens: Tokens, client: Client | None) -> None:
        counted = network.count(tokens, client)
        self._network, self._size = network, tokens.nowhere
        self.annotation = network.annotate_counted(tokens, counted)
        ways = counted, counted.without_pairs(), counted.without_pairs().without_vectors()
        arcs = (next(network.passes(tokens, way)).forward.arcs[0] for way in ways)
        self.scores = Scores(*map(_log_probabilities, arcs))
        self._rivals = ProjectiveRivals(self.scores.whole) if network.settings.projective else None
        self._queries: dict[tuple[int, int], list[Counted]] = {}
        if network.web and network.web.gaps and client:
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
        arcs = enumerate(zip(self.annotation.heads, self.annotation.tags, strict=True), 1)
        markers = [place for place, (above, tag) in arcs if above == word and is_marker(tag)]
        pairs = ((min(head, other), max(head, other)) for other in (*markers, word))
        queries = [query for pair in pairs for query in self._queries.get(pair, ())]
        gain = self.scores.whole[word, head] - self.scores.without_counts[word, head]
        return Support(float(gain), queries, [])


def _log_probabilities(arcs: Floats) -> Floats:
    normalized: Floats = arcs - np.logaddexp.reduce(arcs, axis=1, keepdims=True)
    return normalized
