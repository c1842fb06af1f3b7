"""The recipes for the grammar and the reranker that ship in the package."""

from pathlib import Path

from headcount_client import Client
from headcount_parser.grammar.model import STARTER_GRAMMAR
from headcount_parser.grammar.settings import Settings as GrammarSettings
from headcount_parser.grammar.training import train_grammar
from headcount_parser.rerank.jackknife import Jackknife
from headcount_parser.rerank.model import STARTER_RERANKER
from headcount_parser.rerank.settings import Settings
from headcount_parser.rerank.training import Lessons
from headcount_parser.trees.reading import read_trees
from headcount_text.progress import Progress

# Fewer and coarser weights than by default, to fit the package.
SETTINGS = Settings(table_bits=22, precision=2.0)


def train_starter_grammar(treebank: Path, progress: Progress) -> None:
    trees = list(read_trees(treebank))
    train_grammar(trees, GrammarSettings(), progress=progress).save(STARTER_GRAMMAR)


def train_starter_reranker(treebank: Path, client: Client, work: Path, progress: Progress) -> None:
    """`client` serves the starter's counts. The jackknifed lists are kept in `work`."""
    trees = list(read_trees(treebank))
    jackknife = Jackknife(trees, work, GrammarSettings())
    jackknife.make(progress=progress)
    lessons = Lessons(trees, jackknife.pairs(), client, SETTINGS, progress)
    lessons.reranker(SETTINGS, progress).save(STARTER_RERANKER)
