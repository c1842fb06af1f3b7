"""One sentence's scores under an MST model: whole, and with the counts taken away."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from headcount_client import Contexts
from headcount_parser.arrays import Floats, Ints, offsets_of
from headcount_parser.decoding.rivals import decode_forcing
from headcount_parser.formats.conllu import Annotation
from headcount_parser.learning.features import name_features
from headcount_parser.models import Scores, Support
from headcount_parser.mst.attacher import Analysis, Attacher
from headcount_parser.mst.graph import arcs_of, tree_parts
from headcount_parser.mst.templates import usable
from headcount_parser.web_features.association import expected_counts
from headcount_parser.web_features.features import WebFeatures
from headcount_parser.web_features.lookup import Arcs
from headcount_parser.web_features.paraphrase import PLACES
from headcount_parser.web_features.queries import Counted, queries_behind


class MstReasons:
    def __init__(
        self,
        analysis: Analysis,
        annotation: Annotation,
        attacher: Attacher,
        web: WebFeatures | None,
    ) -> None:
        batch, graph = analysis.batch, analysis.batch.graph
        self.annotation, self._attacher, self._batch = annotation, attacher, batch
        self._web, self._evidence = web, analysis.evidence
        ends = zip(graph.argument.tolist(), graph.head.tolist(), strict=True)
        self._arcs = {pair: arc for arc, pair in enumerate(ends)}
        self._queries: dict[int, list[Counted]] = {}
        self._features: dict[int, list[tuple[str, float]]] = defaultdict(list)
        of_classes = []
        if web and analysis.evidence:
            self._queries = queries_behind(web, analysis.evidence)
            of_classes = [g for g in batch.web if g.templates == web.templates.get("classes")]
            weights, strings = attacher.weights.values, web.strings(batch.tokens)
            for group in batch.web:
                for arc, name, key in name_features(group, strings):
                    self._features[arc].append((name, float(weights[key & (len(weights) - 1)])))
        templates = {
            part: usable(listed, classes=False) for part, listed in attacher.templates.items()
        }
        self.scores = Scores(
            analysis.scores,
            attacher.score(batch._replace(web=of_classes)),
            replace(attacher, templates=templates).score(batch._replace(web=[])),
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
        return Support(self._queries.get(arc, []), self._features[arc])

    def web_scores(self, heads: Ints, rivals: Ints) -> tuple[Floats, Floats]:
        """An arc's features compare its counts with those of its word's other arcs, and no more.

        So each count moves both arcs' scores, and all words can be measured at once. A word that
        is its own rival has none, and gets what its arc itself gains.
        """
        graph = self._batch.graph
        own, other = (graph.arc_part[arcs_of(graph, each)] for each in (heads, rivals))
        scores = self.scores.whole, self._by_chance(heads), self._by_chance(heads, rivals)
        lead, without_own, without_both = (
            each[own] - np.where(heads == rivals, 0, each[other]) for each in scores
        )
        return lead - without_own, without_both - without_own

    def _by_chance(self, *heads: Ints) -> Floats:
        """The scores if the arcs from these heads had the counts of chance."""
        web, evidence = self._web, self._evidence
        if not web or not evidence:
            return self.scores.whole
        size = evidence.lookup.corpus_size
        direct = _with_chances_counts(evidence.direct, heads, size)
        indirect = evidence.indirect and _with_chances_counts(evidence.indirect, heads, size)
        groups = web.groups(evidence._replace(direct=direct, indirect=indirect))
        return self._attacher.score(self._batch._replace(web=groups))


def _with_chances_counts(arcs: Arcs, heads: Sequence[Ints], corpus_size: int) -> Arcs:
    """Counts of 0 stay, and chance gives no paraphrases."""
    is_picked, contexts = np.any([each[arcs.argument] == arcs.head for each in heads], axis=0), {}
    for place in PLACES:
        offsets, words, counts = getattr(arcs.counts, place)
        sizes = np.diff(offsets)
        kept, offsets = np.repeat(~is_picked, sizes), offsets_of(np.where(is_picked, 0, sizes))
        contexts[place] = Contexts(offsets, words[kept], counts[kept])
    chance = np.rint(expected_counts(arcs.counts, corpus_size)).astype(np.int64)
    gaps = np.where(is_picked[:, None] & (arcs.counts.gaps > 0), chance[:, None], arcs.counts.gaps)
    return arcs._replace(counts=arcs.counts.replaced(gaps=gaps, **contexts))
