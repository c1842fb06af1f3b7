"""Training a network on a treebank of either kind, and scoring it as it learns."""

from collections.abc import Callable
from pathlib import Path

from headcount_client import Client
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_parser.constituency.dependencies import as_sentence
from headcount_parser.formats.batches import LONGEST_SENTENCE
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.kbest import Candidates
from headcount_parser.formats.tree import Tree
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.learning.treebanks import Report, usable_sentences
from headcount_parser.network.model import Network
from headcount_parser.network.settings import Settings
from headcount_parser.network.training import train_network
from headcount_parser.parsing.dependencies import Parser
from headcount_parser.parsing.phrases import PhraseParser
from headcount_parser.scoring.attachment import Evaluation
from headcount_parser.scoring.brackets import BracketEvaluation


def train_on(
    treebank: Treebank,
    dev: Treebank | None,
    client: Client | None,
    settings: Settings,
    *,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    report: Report = lambda fact: None,
) -> Network:
    """Phrases are learnt together with the dependencies that head rules make of them."""
    if dev and (dev.trees is None) != (treebank.trees is None):
        raise HeadcountError("the two treebanks must both be CoNLL-U, or both bracketed trees")
    trees = [tree for tree in treebank.trees or () if tree.words]
    return train_network(
        usable_sentences(treebank.sentences or map(as_sentence, trees), report),
        client,
        settings,
        trees=[tree for tree in trees if len(tree.words) <= LONGEST_SENTENCE],
        score=_scorer(dev, client) if dev else None,
        checkpoint=checkpoint,
        progress=progress,
        report=report,
    )


def score_dependencies(network: Network, client: Client | None, gold: list[Sentence]) -> Evaluation:
    predicts = network.predicts_morphology
    parsed = Parser(network, client).parse(map(Sentence.copy, gold), predict=predicts)
    return Evaluation(gold, parsed, morphology=predicts)


def score_phrases(network: Network, client: Client | None, gold: list[Tree]) -> BracketEvaluation:
    parsed = PhraseParser(network, client).parse_all(tree.words for tree in gold)
    return BracketEvaluation(zip(gold, (Candidates([tree], [0.0]) for tree in parsed), strict=True))


def _scorer(dev: Treebank, client: Client | None) -> Callable[[Network], str]:
    # A fault in the dev set is to be found now, and not after the first pass.
    sentences = [sentence for sentence in dev.sentences or () if sentence.heads]
    if not (sentences or any(tree.words for tree in dev.trees or ())):
        raise HeadcountError("the dev set has no sentences")

    def score(network: Network) -> str:
        if dev.trees:
            return f"F1 {score_phrases(network, client, dev.trees).scores().f1:.2f}"
        scores = score_dependencies(network, client, sentences).scores()
        return ", ".join(f"{name} {scores[name].f1:.2f}" for name in ("UPOS", "UAS", "LAS"))

    return score
