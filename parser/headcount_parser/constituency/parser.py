"""From words to a phrase tree, through a grammar and a reranker, or through a network."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_common.text.languages import ENGLISH
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.errors import ModelError, refuse_text
from headcount_parser.formats.batches import in_batches, pieces_of
from headcount_parser.formats.raw_text import RawText
from headcount_parser.formats.tree import Phrase, Tree
from headcount_parser.network.model import Network
from headcount_parser.web_features.uses_counts import UsesCounts

_LIST_SIZE = 50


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
        super().__init__(client, owns_client=owns_client)
        self._model = grammar if isinstance(grammar, Network) else GrammarParser(grammar)
        self._reranker = reranker
        if not isinstance(grammar, Network):
            if reranker:
                reranker.check(grammar, client)
        elif reranker or not grammar.classes.phrases:
            cause = (
                "takes no reranker" if reranker else "was trained on dependencies, not on phrases"
            )
            raise ModelError(f"this network {cause}")
        elif grammar.web:
            grammar.web.check(client)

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
        return list(self.parse_all(sentence.forms for sentence in RawText(text, settings)))

    def parse(self, words: Sequence[str]) -> Tree:
        refuse_text(words, "PhraseParser.parse_text")
        return next(self.parse_all([words]))

    def parse_all(self, sentences: Iterable[Sequence[str]]) -> Iterator[Tree]:
        """Much faster than a call for each."""
        if isinstance(self._model, Network):
            for batch in in_batches(sentences, len):
                yield from _by_network(self._model, batch, self.client)
            return
        lists = self._model.parse_all(sentences, _LIST_SIZE if self._reranker else 1)
        lists = self._reranker.rerank(lists, self.client) if self._reranker else lists
        yield from (candidates.first for candidates in lists)


def _by_network(
    network: Network, batch: list[Sequence[str]], client: Client | None
) -> Iterator[Tree]:
    """The pieces of a long sentence lie side by side under the root."""
    pieces = [[words[piece] for piece in pieces_of(words)] for words in batch]
    runs = in_batches(chain.from_iterable(pieces), len)
    trees = chain.from_iterable(network.trees(run, client) for run in runs)
    for words, own in zip(batch, pieces, strict=True):
        tags, phrases = list[str](), list[Phrase]()
        for tree in islice(trees, len(own)):
            phrases += [(label, len(tags) + i, len(tags) + j) for label, i, j in tree.phrases]
            tags += tree.tags
        yield Tree(words, tags, phrases)
