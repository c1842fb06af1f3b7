"""Training a reranker on a treebank and a parser's lists for it."""

from collections.abc import Iterable, Sequence

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Floats
from headcount_parser.errors import WrongCountsError
from headcount_parser.rerank.arcs import learn_from_trees
from headcount_parser.rerank.configurational import TEMPLATES
from headcount_parser.rerank.model import Extractor, Reranker, size_of
from headcount_parser.rerank.perceptron import Examples, learn_weights
from headcount_parser.rerank.settings import Settings
from headcount_parser.scoring.bootstrap import f1
from headcount_parser.scoring.brackets import GOLD, tally
from headcount_parser.tokens import in_batches
from headcount_parser.trees.kbest import Candidates
from headcount_parser.trees.tree import Tree
from headcount_parser.weights import Weights
from headcount_text.errors import HeadcountError
from headcount_text.progress import Progress, silent


def train_reranker(
    trees: Sequence[Tree],
    pairs: Iterable[tuple[Tree, Candidates]],
    client: Client | None,
    settings: Settings,
    progress: Progress = silent,
) -> Reranker:
    """`pairs` are the same trees, each with a list from a parser that was not trained on it."""
    extractor = learn_extractor(trees, client, settings, progress)
    batches, done = [], 0
    for batch in in_batches(pairs, lambda pair: size_of(pair[1])):
        progress("Finding the lists' features", done, len(trees))
        done += len(batch)
        losses = [(own, _losses(gold, own)) for gold, own in batch if len(own.trees) > 1]
        if useful := [(own, loss) for own, loss in losses if loss.any()]:
            contrasts = extractor.contrasts([own for own, _ in useful], client)
            batches.append(Examples(contrasts, np.concatenate([loss for _, loss in useful])))
    if not batches:
        raise HeadcountError("no list has a better and a worse tree, so there is nothing to learn")
    weights = learn_weights(batches, settings, progress)
    return Reranker(settings, extractor, Weights.rounded(weights, settings.precision))


def learn_extractor(
    trees: Sequence[Tree], client: Client | None, settings: Settings, progress: Progress = silent
) -> Extractor:
    web = None
    if "web" in settings.groups:
        if client is None:
            raise WrongCountsError("the group web needs counts; name an index with --counts")
        progress("Mining context words and classes", 0, 0)
        web = learn_from_trees(client, [tree for tree in trees if tree.words], settings.features)
    return Extractor(web, TEMPLATES if "config" in settings.groups else {})


def _losses(gold: Tree, candidates: Candidates) -> Floats:
    tallies = tally(gold, candidates.trees)
    scores = f1(tallies)
    losses: Floats = ((scores.max() - scores) * tallies[0, GOLD]).astype(np.float32)
    return losses
