"""A trained reranker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from headcount_client import Client
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.rerank.extractor import Extractor
from headcount_parser.constituency.rerank.origin import Origin
from headcount_parser.constituency.rerank.perceptron import score_list
from headcount_parser.constituency.rerank.settings import Settings
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.kbest import Candidates
from headcount_parser.learning.model_files import (
    STARTER_MODELS,
    Where,
    load_model,
    model_path,
    save_model,
)
from headcount_parser.learning.weights import Weights
from headcount_parser.network.model import Network
from headcount_parser.network.phrases import tree_scores
from headcount_parser.web_features.trained import TrainedCounts

KIND = "reranker"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Reranker:
    settings: Settings
    extractor: Extractor
    weights: Weights
    origin: Origin | None = None
    """Rerankers of release 0.1.0 have none."""
    network: Network | None = None
    """For the group `spans`."""

    @classmethod
    def load(cls, where: Where | None = None) -> "Reranker":
        """By default, the starter's."""
        path = model_path(where or "starter-reranker")
        loaded = load_model(path, KIND, FORMAT_VERSION, cls, cls._is_sound)
        if loaded.origin or path != STARTER_MODELS["starter-reranker"]:
            return loaded
        backbone = Grammar.load().backbone
        return replace(loaded, origin=Origin([*backbone.tags, *backbone.phrases]))

    def save(self, path: Path) -> None:
        save_model(path, KIND, FORMAT_VERSION, self)

    @property
    def web(self) -> TrainedCounts | None:
        return self.extractor.web or (self.network.web if self.network else None)

    def rerank(self, lists: Iterable[Candidates], client: Client | None) -> Iterator[Candidates]:
        """Each list in its new order. The trees keep the parser's scores."""
        if self.web:
            self.web.check(client)
        for batch in in_batches(lists, size_of):
            contested = [candidates for candidates in batch if len(candidates.trees) > 1]
            orders = iter(self._orders(contested, client) if contested else ())
            for trees, scores in batch:
                order = next(orders) if len(trees) > 1 else range(len(trees))
                yield Candidates([trees[at] for at in order], [scores[at] for at in order])

    def _is_sound(self) -> bool:
        web = self.extractor.web
        parts_are_sound = all(part.is_sound() for part in (web, self.network) if part)
        return self.weights.fills(self.settings.table_bits) and parts_are_sound

    def _orders(self, lists: Sequence[Candidates], client: Client | None) -> list[list[int]]:
        contrasts = self.extractor.contrasts(lists, client)
        weights, log_p = self.weights.values, self.settings.log_p_weight
        scores = [score_list(contrasts, number, weights, log_p) for number in range(len(lists))]
        if self.network:
            of_spans = tree_scores(self.network, [own.trees for own in lists], client)
            for own, added in zip(scores, of_spans, strict=True):
                own += self.settings.span_weight * added
        return [np.argsort(-own, kind="stable").tolist() for own in scores]


def size_of(candidates: Candidates) -> int:
    """In words, which count for more in a list of over 50 trees."""
    return len(candidates.first.words) * max(50, len(candidates.trees)) // 50
