"""From words to a phrase tree, through a grammar and a reranker."""

from collections.abc import Sequence
from pathlib import Path

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_common.text.languages import ENGLISH
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.formats.raw_text import RawText
from headcount_parser.formats.tree import Tree
from headcount_parser.web_features.uses_counts import UsesCounts

_LIST_SIZE = 50


class PhraseParser(UsesCounts):
    """Threads may share one."""

    def __init__(
        self,
        grammar: Grammar,
        reranker: Reranker | None = None,
        client: Client | None = None,
        *,
        owns_client: bool = False,
    ) -> None:
        if reranker:
            reranker.check(grammar, client)
        super().__init__(client, owns_client=owns_client)
        self._parser, self._reranker = GrammarParser(grammar), reranker

    @classmethod
    def load(
        cls, grammar: Path | None = None, reranker: Path | None = None, client: Client | None = None
    ) -> "PhraseParser":
        """Without paths, the starter's grammar, and its reranker too if there is a client."""
        reranks = reranker or (client and not grammar)
        return cls(Grammar.load(grammar), Reranker.load(reranker) if reranks else None, client)

    def parse_text(
        self, text: str, *, lines: str | None = None, language: str = ENGLISH
    ) -> list[Tree]:
        settings = CorpusSettings.checked(lines=lines, language=language)
        return [self.parse(sentence.forms) for sentence in RawText(text, settings)]

    def parse(self, words: Sequence[str]) -> Tree:
        if not self._reranker:
            return self._parser.parse(words).first
        candidates = self._parser.parse(words, _LIST_SIZE)
        return next(self._reranker.rerank([candidates], self.client)).first
