"""What a reranker knows of the parser whose lists it learnt from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.errors import ModelError
from headcount_parser.formats.tree import Tree

_MOST_UNKNOWN = 0.25
"""Parsers of one label set differ in a few labels, such as BLLIP's AUX. More is another set."""


class WrongGrammarError(ModelError):
    """The reranker was trained for another grammar."""


@dataclass(frozen=True)
class Origin:
    labels: list[str]
    """Tags and phrase labels."""
    treebank: str | None = None
    """The treebank's digest, if the lists were jackknifed. Its grammars have no other labels."""

    def check_grammar(self, grammar: Grammar) -> None:
        if self.treebank not in (None, grammar.treebank):
            raise WrongGrammarError(
                "the reranker was trained for another grammar, from other trees than this one; "
                "use the grammar of its own treebank, or train both on one treebank"
            )
        tags = np.bincount(grammar.word_symbol - grammar.backbone.first_tag, grammar.word_frequency)
        uses = zip(grammar.backbone.tags, map(int, tags), strict=True)
        self._check(Counter(dict(uses)), "this one has")

    def check_trees(self, trees: Iterable[Tree], source: str) -> None:
        self._check(labels_of(trees), f"the lists in {source} have")

    def _check(self, uses: Counter[str], holder_has: str) -> None:
        known = set(self.labels)
        unknown = [label for label, _ in uses.most_common() if label not in known]
        allowed = 0 if self.treebank else _MOST_UNKNOWN * uses.total()
        if sum(uses[label] for label in unknown) > allowed:
            raise WrongGrammarError(
                f"the reranker was trained for another grammar: {holder_has} labels that it never "
                f"saw, such as {' '.join(unknown[:5])}. Use the reranker of this grammar, or train "
                "one on its lists with `headcount rerank train TREES --lists LISTS --out MODEL`"
            )


def labels_of(trees: Iterable[Tree]) -> Counter[str]:
    uses: Counter[str] = Counter()
    for tree in trees:
        uses.update(tree.tags)
        uses.update(label for label, _, _ in tree.phrases)
    return uses
