"""Why each word got its head: the rival head, and the counts and features behind both."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.dependency.graph import tree_parts
from headcount_parser.dependency.model import Analysis, DependencyModel
from headcount_parser.dependency.parser import Parser, split_long
from headcount_parser.dependency.templates import usable
from headcount_parser.formats.conllu import DEPREL, FORM, HEAD, ID, Row, Sentence
from headcount_parser.formats.tags import ROOT
from headcount_parser.learning.features import name_features
from headcount_parser.web_features.queries import Counted, queries_behind

_FEATURES_SHOWN = 5
_FORCE = 1000.0
"""Added to an arc's score or taken from it, to make the decoder take or avoid it."""


class Candidate(NamedTuple):
    """One possible head of a word."""

    head: int
    """The head's ID, or 0 for the root."""
    form: str
    web_score: float
    """The sum of the arc's web features' weights."""
    queries: list[Counted]
    features: list[tuple[str, float]]
    """The web features that weigh most, for or against."""

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "queries": [
                {
                    "pattern": q.pattern,
                    "slots": q.slots,
                    "count": q.frequency,
                    "at_least": q.at_least,
                    "expected": q.expected,
                }
                for q in self.queries
            ],
            "features": [{"name": name, "weight": weight} for name, weight in self.features],
        }


class Explanation(NamedTuple):
    word: int
    form: str
    label: str
    chosen: Candidate
    rival: Candidate | None
    """The head without web features if that differs, or else the next best, if any is left."""
    margin: float | None
    """How much better the chosen tree scores than the best one with the rival."""
    changed: bool
    """Whether the same model picks another head when its web features are left out."""

    def as_dict(self) -> dict[str, Any]:
        """In plain values, for JSON."""
        rival = self.rival.as_dict() if self.rival else None
        return self._asdict() | {"chosen": self.chosen.as_dict(), "rival": rival}


def explain(parser: Parser, sentence: Sentence) -> list[Explanation]:
    """Parse the sentence in place, and explain each word's head."""
    pieces, explanations = list(split_long(parser.prepared(sentence).words)), []
    for piece in pieces:
        explanations += _Explainer(parser.model, parser.annotate([piece]), list(piece)).explain()
    parser.join(pieces)
    for number, (word, found) in enumerate(zip(sentence.words, explanations, strict=True)):
        if (head := int(word[HEAD])) != found.chosen.head:
            joined = Candidate(head, sentence.words[head - 1][FORM], 0, [], [])
            explanations[number] = found._replace(label=word[DEPREL], chosen=joined)
    return explanations


class _Explainer:
    def __init__(self, model: DependencyModel, analysis: Analysis, words: list[Row]) -> None:
        self.model, self.analysis, self.words = model, analysis, words
        self.graph = analysis.batch.graph
        self.queries: dict[int, list[Counted]] = {}
        self.features: dict[int, list[tuple[str, float]]] = defaultdict(list)
        if model.web and analysis.evidence:
            self.queries = queries_behind(model.web, analysis.evidence)
            weights, strings = (
                model.attacher.weights.values,
                model.web.strings(analysis.batch.tokens),
            )
            for group in analysis.batch.web:
                for arc, name, key in name_features(group, strings):
                    self.features[arc].append((name, float(weights[key & (len(weights) - 1)])))

    def explain(self) -> list[Explanation]:
        chosen, plain = self.analysis.chosen, self._without_counts()
        best, explanations = self._tree_score(chosen), []
        for position, word in enumerate(self.words, 1):
            arc, changed = chosen[position], bool(plain[position] != chosen[position])
            scores = self.analysis.scores.copy()
            scores[self.graph.arc_part[plain[position]]] += _FORCE if changed else -_FORCE
            other = self._decode(scores)
            rival = None if other[position] == arc else self._candidate(other[position])
            margin = best - self._tree_score(other) if rival else None
            own = (int(word[ID]), word[FORM], word[DEPREL], self._candidate(arc))
            explanations.append(Explanation(*own, rival, margin, changed))
        return explanations

    def _without_counts(self) -> Ints:
        attacher = self.model.attacher
        templates = {name: usable(own, classes=False) for name, own in attacher.templates.items()}
        batch = self.analysis.batch._replace(web=[])
        return self._decode(replace(attacher, templates=templates).score(batch))

    def _decode(self, scores: Floats) -> Ints:
        return self.model.attacher.best_arcs(self.analysis.batch, scores)

    def _tree_score(self, chosen: Ints) -> float:
        end = len(self.words) + 1
        parts = np.empty(8 * end, np.int64)
        count = tree_parts(self.graph, chosen, 0, end, parts)
        return float(self.analysis.scores[parts[:count]].sum(dtype=np.float64))

    def _candidate(self, arc: int) -> Candidate:
        position, features = self.graph.head[arc], self.features[arc]
        number, form = self.words[position - 1][: FORM + 1] if position else ("0", ROOT)
        heaviest = sorted(features, key=lambda feature: -abs(feature[1]))[:_FEATURES_SHOWN]
        total = sum(weight for _, weight in features)
        return Candidate(int(number), form, total, self.queries.get(arc, []), heaviest)
