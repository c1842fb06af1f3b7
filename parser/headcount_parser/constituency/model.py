"""A grammar, with or without a reranker, as a parser's model."""

from collections.abc import Iterable, Iterator
from typing import Self

from headcount_client import Client
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.formats.tree import Tree

_LIST_SIZE = 50


class GrammarModel:
    def __init__(self, grammar: Grammar, reranker: Reranker | None = None) -> None:
        if reranker and reranker.origin:
            reranker.origin.check_grammar(grammar)
        self._parser, self._reranker = GrammarParser(grammar), reranker
        self.web = reranker.web if reranker else None

    def tied_to(self, client: Client) -> Self:
        if self.web:
            self.web.refuse_other_counts(client)
        return self

    def trees(self, sentences: Iterable[list[str]], client: Client | None) -> Iterator[Tree]:
        if self._reranker:
            lists = self._reranker.rerank(self._parser.parse_all(sentences, _LIST_SIZE), client)
        else:
            lists = self._parser.parse_all(sentences)
        return (candidates.first for candidates in lists)
