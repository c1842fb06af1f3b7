"""One sentence's scores under an MST model: whole, and with the counts taken away."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from headcount_client import Contexts
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.rivals import decode_forcing
from headcount_parser.formats.conllu import Annotation
from headcount_parser.learning.features import name_features
from headcount_parser.models import Scores, Support
from headcount_parser.mst.attacher import Analysis, Attacher
from headcount_parser.mst.graph import arcs_of, tree_parts
from headcount_parser.mst.templates import usable
from headcount_parser.web_features.association import expected_counts
from headcount_parser.web_features.features import Evidence, WebFeatures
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
        ends = zip(graph.argument.tolist(), graph.head.tolist(), strict=True)
        self._arcs = {pair: arc for arc, pair in enumerate(ends)}
        self._queries: dict[int, list[Counted]] = {}
        self._features: dict[int, list[tuple[str, float]]] = defaultdict(list)
        self._gains, of_classes = np.zeros_like(analysis.scores), []
        if web and analysis.evidence:
            self._queries = queries_behind(web, analysis.evidence)
            by_chance = batch._replace(web=web.groups(_by_chance(analysis.evidence)))
            self._gains = analysis.scores - attacher.score(by_chance)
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
        gain = float(self._gains[self._batch.graph.arc_part[arc]])
        return Support(gain, self._queries.get(arc, []), self._features[arc])


def _by_chance(evidence: Evidence) -> Evidence:
    """Counts of 0 stay, and chance gives no paraphrases."""

    def replaced(arcs: Arcs) -> Arcs:
        expected = expected_counts(arcs.counts, evidence.lookup.corpus_size)
        gaps = np.where(arcs.counts.gaps > 0, np.rint(expected).astype(np.int64)[:, None], 0)
        none = Contexts(np.zeros(len(gaps) + 1, np.int64), *np.zeros((2, 0), np.int64))
        return arcs._replace(counts=arcs.counts.replaced(gaps=gaps, **dict.fromkeys(PLACES, none)))

    indirect = replaced(evidence.indirect) if evidence.indirect else None
    return evidence._replace(direct=replaced(evidence.direct), indirect=indirect)
