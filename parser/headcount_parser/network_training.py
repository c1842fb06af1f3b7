"""Training a network on treebanks of either kind or both, and scoring it as it learns."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from headcount_client import Client
from headcount_common.errors import HeadcountError
from headcount_common.files.folders import files_under
from headcount_common.progress import Progress, silent
from headcount_parser.constituency.dependencies import as_sentence
from headcount_parser.formats.batches import LONGEST_SENTENCE
from headcount_parser.formats.brackets import parse_brackets
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.kbest import Candidates
from headcount_parser.formats.tree import Tree
from headcount_parser.formats.treebanks import Treebank, stream_treebank
from headcount_parser.learning.treebanks import Report, of_usable_length, usable_sentences
from headcount_parser.network.classes import Analysis
from headcount_parser.network.model import Network
from headcount_parser.network.settings import Settings
from headcount_parser.network.training import train_network
from headcount_parser.parsing.dependencies import Parser
from headcount_parser.parsing.phrases import PhraseParser
from headcount_parser.scoring.attachment import Evaluation
from headcount_parser.scoring.brackets import BracketEvaluation

TREE_COMMENT = "constituency"
"""Holds a CoNLL-U sentence's phrases, as Stanza writes them."""
_KINDS = "CoNLL-U", "bracketed trees"


def train_on(
    treebank: Treebank,
    dev: Treebank | None,
    client: Client | None,
    settings: Settings,
    *,
    silver: Sequence[Path] = (),
    encoding: str = "utf-8",
    checkpoint: Path | None = None,
    progress: Progress = silent,
    report: Report = lambda fact: None,
) -> Network:
    """`silver` are files or folders of automatic parses, in `encoding`."""
    for kind, learnt, scored in zip(_KINDS, treebank, dev or (), strict=False):
        if scored is not None and learnt is None:
            raise HeadcountError(f"the dev set is {kind}, and the treebank is not")
    sentences = (
        usable_sentences(treebank.sentences, report) if treebank.sentences is not None else []
    )
    analyses = [Analysis(sentence, None) for sentence in sentences]
    if treebank.trees is not None:
        trees = of_usable_length([tree for tree in treebank.trees if tree.words], report)
        analyses += [_of_tree(tree, treebank) for tree in trees]
    return train_network(
        analyses,
        client,
        settings,
        silver=_read_silver(silver, encoding, treebank, progress, report),
        score=_scorer(dev, client) if dev else None,
        checkpoint=checkpoint,
        progress=progress,
        report=report,
    )


def _of_tree(tree: Tree, treebank: Treebank) -> Analysis:
    """Phrases are learnt beside dependencies: a treebank's, or else those that head rules make."""
    return Analysis(None if treebank.sentences else as_sentence(tree), tree)


def _read_silver(
    paths: Sequence[Path], encoding: str, treebank: Treebank, progress: Progress, report: Report
) -> Iterator[Analysis]:
    done = left_out = 0
    # A mistyped name is to be found before the long read.
    for path, files in [(path, list(files_under(path))) for path in paths]:
        before = done
        for each in chain.from_iterable(_silver_in(file, encoding, treebank) for file in files):
            if len(each.words) > LONGEST_SENTENCE:
                left_out += 1
                continue
            if isinstance(each, Tree):
                yield _of_tree(each, treebank)
            else:
                yield Analysis(each, _tree_beside(each) if treebank.trees else None)
            if (done := done + 1) % 1000 == 0:
                progress("Silver sentences read", done, 0)
        if done == before:
            raise HeadcountError(f"{path} has no sentence of 1 to {LONGEST_SENTENCE} words")
    if left_out:
        report(f"Left out {left_out:,} silver sentences of more than {LONGEST_SENTENCE} words")


def _silver_in(path: Path, encoding: str, treebank: Treebank) -> Iterator[Sentence | Tree]:
    found = stream_treebank(path, encoding=encoding)
    for kind, learnt, given in zip(_KINDS, treebank, found, strict=True):
        for each in given or ():
            if learnt is None:
                raise HeadcountError(
                    f"{path} is not of the treebank's kind, but read as {kind}; "
                    "`parse` writes CoNLL-U, and `parse --phrases` trees"
                )
            if each.words:
                yield each


def _tree_beside(sentence: Sentence) -> Tree | None:
    if not (row := sentence.comment_row(TREE_COMMENT)):
        return None
    brackets = sentence.comment(TREE_COMMENT) or ""
    tree = next(parse_brackets(brackets, sentence.source, sentence.line_of(row) or 1), None)
    if not (tree and tree.words):
        return None
    if len(tree.words) != len(sentence.words):
        cause = f"the sentence has {len(sentence.words)} words, and its tree {len(tree.words)}"
        raise sentence.error(row, cause)
    return tree.without_repeats()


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
        figures = {}
        if sentences:
            scores = score_dependencies(network, client, sentences).scores()
            figures = {name: scores[name].f1 for name in ("UPOS", "UAS", "LAS")}
        if dev.trees:
            figures["F1"] = score_phrases(network, client, dev.trees).scores().f1
        return ", ".join(f"{name} {figure:.2f}" for name, figure in figures.items())

    return score
