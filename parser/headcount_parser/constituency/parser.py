"""From words to a phrase tree, through a grammar and a reranker, or through a network."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_common.text.languages import ENGLISH
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.errors import ModelError
from headcount_parser.formats.arguments import checked_sentences, checked_words
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.raw_text import RawText
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.model_files import kind_of
from headcount_parser.network.model import KIND as NETWORK
from headcount_parser.network.model import Network
from headcount_parser.network.phrases import best_trees, check_phrases
from headcount_parser.web_features.trained import TrainedCounts
from headcount_parser.web_features.uses_counts import UsesCounts

_LIST_SIZE = 50


class PhraseModels(NamedTuple):
    """A grammar, with or without a reranker, or a network alone."""

    first: Grammar | Network
    reranker: Reranker | None = None

    @classmethod
    def load(cls, first: Path | None, reranker: Path | None) -> "PhraseModels":
        """Without `first`, the starter's grammar."""
        is_network = first and kind_of(first) == NETWORK
        loaded = Network.load(first) if first and is_network else Grammar.load(first)
        return cls(loaded, Reranker.load(reranker) if reranker else None)

    @property
    def web(self) -> TrainedCounts | None:
        if isinstance(self.first, Network):
            return self.first.web
        return self.reranker.web if self.reranker else None

    def check(self, client: Client | None) -> None:
        if isinstance(self.first, Network):
            check_phrases(self.first)
            if self.reranker:
                raise ModelError("a reranker chooses among a grammar's trees; a network takes none")
        elif self.reranker and self.reranker.origin:
            self.reranker.origin.check_grammar(self.first)
        if self.web:
            self.web.check(client)


class PhraseParser(UsesCounts):
    """Threads may share one."""

    def __init__(
        self,
        grammar: Grammar | Network,
        reranker: Reranker | None = None,
        client: Client | None = None,
        *,
        owns_client: bool = False,
    ) -> None:
        PhraseModels(grammar, reranker).check(client)
        super().__init__(client, owns_client=owns_client)
        self._model = grammar if isinstance(grammar, Network) else GrammarParser(grammar)
        self._reranker = reranker

    @classmethod
    def load(
        cls, grammar: Path | None = None, reranker: Path | None = None, client: Client | None = None
    ) -> "PhraseParser":
        """Without paths, the starter's grammar, and its reranker too if there is a client."""
        if client and not (grammar or reranker):
            return cls(Grammar.load(), Reranker.load(), client)
        return cls(*PhraseModels.load(grammar, reranker), client)

    def parse_text(
        self, text: str, *, lines: str | None = None, language: str = ENGLISH
    ) -> list[Tree]:
        settings = CorpusSettings.checked(lines=lines, language=language)
        return list(self.parse_all(sentence.forms for sentence in RawText(text, settings)))

    def parse(self, words: Iterable[str]) -> Tree:
        return next(self.parse_all([checked_words(words)]))

    def parse_all(self, sentences: Iterable[Iterable[str]]) -> Iterator[Tree]:
        """Much faster than a call for each."""
        checked = checked_sentences(sentences)
        if isinstance(self._model, Network):
            for batch in in_batches(checked, len):
                yield from best_trees(self._model, batch, self.client)
            return
        lists = self._model.parse_all(checked, _LIST_SIZE if self._reranker else 1)
        lists = self._reranker.rerank(lists, self.client) if self._reranker else lists
        yield from (candidates.first for candidates in lists)
