"""Training a reranker on a treebank and a parser's lists for it."""

from collections.abc import Iterable, Sequence

import numpy as np

from headcount_client import Client
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_parser.arrays import Floats
from headcount_parser.constituency.grammar.parser import FLAT_LABEL
from headcount_parser.constituency.grammar.training import digest
from headcount_parser.constituency.rerank.extractor import Extractor
from headcount_parser.constituency.rerank.jackknife import Jackknife
from headcount_parser.constituency.rerank.model import Reranker, size_of
from headcount_parser.constituency.rerank.origin import Origin, labels_of
from headcount_parser.constituency.rerank.perceptron import Examples, learn_weights
from headcount_parser.constituency.rerank.settings import Settings
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.kbest import Candidates
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.treebanks import Report
from headcount_parser.learning.weights import Weights
from headcount_parser.network.model import Network
from headcount_parser.network.phrases import check_phrases
from headcount_parser.scoring.bootstrap import f1
from headcount_parser.scoring.brackets import GOLD, tally
from headcount_parser.web_features.overlap import Overlap


class RerankerTrainer:
    """Finds the features of a treebank's lists once, and trains on all or some of their groups."""

    def __init__(
        self,
        trees: Sequence[Tree],
        lists: Jackknife | Iterable[tuple[Tree, Candidates]],
        client: Client | None,
        settings: Settings,
        progress: Progress = silent,
        network: Network | None = None,
        report: Report = lambda fact: None,
    ) -> None:
        """`lists` gives the same trees, each with a list from a parser that never saw it.

        After a jackknife, the reranker will take only grammars of these trees. `network` is for
        the group `spans`.
        """
        overlap, self._network = None, network
        if network:
            check_phrases(network)
            if network.web:
                network.web.check(client)
        if client and "web" in settings.groups:  # This refuses unfit counts before the long work.
            overlap = Overlap.find(client, Tokens([tree.words for tree in trees if tree.words]))
        if overlap:
            report(overlap.remark())
        jackknifed = isinstance(lists, Jackknife)
        pairs = lists.pairs(progress) if isinstance(lists, Jackknife) else lists
        self._settings, self._progress = settings, progress
        progress("Preparing the features", 0, 0)
        self._extractor = Extractor.learn(trees, client, settings, overlap)
        self._batches: list[Examples] = []
        done, labels = 0, {FLAT_LABEL, *labels_of(trees)}
        for batch in in_batches(pairs, lambda pair: size_of(pair[1])):
            progress("Finding the lists' features", done, len(trees))
            done += len(batch)
            if not jackknifed:
                labels.update(labels_of(tree for _, own in batch for tree in own.trees))
            losses = [(own, _losses(gold, own)) for gold, own in batch if len(own.trees) > 1]
            if useful := [(own, loss) for own, loss in losses if loss.any()]:
                lists, of_trees = zip(*useful, strict=True)
                contrasts = self._extractor.contrasts(lists, client, overlap)
                self._batches.append(Examples(contrasts, np.concatenate(of_trees)))
        if not self._batches:
            raise HeadcountError("no list has a better and a worse tree; there is nothing to learn")
        treebank = digest([tree for tree in trees if tree.words]) if jackknifed else None
        self._origin = Origin(sorted(labels), treebank)

    def train(self, narrower: Settings | None = None) -> Reranker:
        settings = narrower or self._settings
        extractor = self._extractor.narrowed(settings)
        weights = learn_weights(self._batches, extractor.rates(settings), settings, self._progress)
        rounded = Weights.rounded(weights, settings.precision)
        network = self._network if "spans" in settings.groups else None
        return Reranker(settings, extractor, rounded, self._origin, network)


def _losses(gold: Tree, candidates: Candidates) -> Floats:
    tallies = tally(gold, candidates.trees)
    scores = f1(tallies)
    losses: Floats = ((scores.max() - scores) * tallies[0, GOLD]).astype(np.float32)
    return losses
