"""From strings or words to phrase trees."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_common.text.languages import ENGLISH
from headcount_parser.formats.arguments import checked_sentences, checked_words
from headcount_parser.formats.raw_text import RawText, split_texts
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.model_files import Where
from headcount_parser.models import PhraseModel
from headcount_parser.parsing.base import BaseParser
from headcount_parser.parsing.loading import load_phrase_model


class PhraseParser(BaseParser[PhraseModel]):
    """A model of phrases with its counts. Threads may share one."""

    @classmethod
    def load(
        cls,
        grammar: Where | None = None,
        reranker: Where | None = None,
        client: Client | None = None,
    ) -> "PhraseParser":
        """For a client of your own. `headcount.load_phrase_parser` opens the model's counts too."""
        return cls(load_phrase_model(grammar, reranker), client)

    def parse_text(
        self, text: str, *, lines: str | None = None, language: str = ENGLISH
    ) -> list[Tree]:
        settings = CorpusSettings.checked(lines=lines, language=language)
        return list(self.parse_all(sentence.forms for sentence in RawText(text, settings)))

    def parse_texts(
        self, texts: Iterable[str], *, lines: str | None = None, language: str = ENGLISH
    ) -> list[list[Tree]]:
        """What `parse_text` gives for each text, in batches that span texts."""
        split = split_texts(texts, CorpusSettings.checked(lines=lines, language=language))
        trees = self.parse_all(sentence.forms for sentence in chain.from_iterable(split))
        return [list(islice(trees, len(sentences))) for sentences in split]

    def parse(self, words: Iterable[str]) -> Tree:
        return next(self.parse_all([checked_words(words)]))

    def parse_all(self, sentences: Iterable[Iterable[str]]) -> Iterator[Tree]:
        """Much faster than a call for each."""
        return self.model.trees(checked_sentences(sentences), self.client)
