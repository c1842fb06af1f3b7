"""From words to a phrase tree, through a grammar and a reranker."""

from collections.abc import Sequence
from pathlib import Path

from headcount_client import Client
from headcount_parser.grammar.model import Grammar
from headcount_parser.grammar.parser import GrammarParser
from headcount_parser.raw_text import TextReader
from headcount_parser.rerank.model import Reranker
from headcount_parser.trees.tree import Tree

_LIST_SIZE = 50


class PhraseParser:
    """Threads may share one."""

    def __init__(
        self, grammar: Grammar, reranker: Reranker | None = None, client: Client | None = None
    ) -> None:
        if reranker:
            reranker.check(grammar, client)
        self._parser, self._reranker, self._client = GrammarParser(grammar), reranker, client

    @classmethod
    def load(
        cls, grammar: Path | None = None, reranker: Path | None = None, client: Client | None = None
    ) -> "PhraseParser":
        """Without paths, the starter's grammar, and its reranker too if there is a client."""
        reranks = reranker or (client and not grammar)
        return cls(Grammar.load(grammar), Reranker.load(reranker) if reranks else None, client)

    def parse_text(self, text: str) -> list[Tree]:
        return [self.parse(sentence.forms) for sentence in TextReader().split(text)]

    def parse(self, words: Sequence[str]) -> Tree:
        if not self._reranker:
            return self._parser.parse(words).first
        candidates = self._parser.parse(words, _LIST_SIZE)
        return next(self._reranker.rerank([candidates], self._client)).first
