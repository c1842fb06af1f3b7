"""Parsing strings, tokens and streams of sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_common.garbage import collector_paused
from headcount_common.text.languages import ENGLISH
from headcount_parser.errors import ModelError
from headcount_parser.formats.arguments import items_of, unexpected
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import DEPREL, FORM, HEAD, ID, UPOS, XPOS, Sentence
from headcount_parser.formats.raw_text import RawText, split_texts
from headcount_parser.formats.sentence_lists import Sentences, Texts
from headcount_parser.formats.tags import Tag
from headcount_parser.learning.model_files import Where
from headcount_parser.learning.tokens import Tokens
from headcount_parser.models import DependencyModel
from headcount_parser.parsing.base import BaseParser
from headcount_parser.parsing.loading import load_dependency_model
from headcount_parser.parsing.pieces import Piece, split_long

_LOOSE_LABEL = "parataxis"


class Parser(BaseParser[DependencyModel]):
    """A model of dependencies with its counts. Threads may share one."""

    @classmethod
    def load(cls, path: Where | None = None, client: Client | None = None) -> "Parser":
        """For a client of your own. `headcount.load_parser` opens the model's counts too."""
        return cls(load_dependency_model(path), client)

    def parse_text(
        self, text: str, *, lines: str | None = None, language: str = ENGLISH
    ) -> Sentences:
        """`lines` and `language` are those of `headcount parse`."""
        settings = CorpusSettings.checked(lines=lines, language=language)
        return Sentences(self.parse(RawText(text, settings)))

    def parse_texts(
        self, texts: Iterable[str], *, lines: str | None = None, language: str = ENGLISH
    ) -> Texts:
        """What `parse_text` gives for each text, in batches that span texts."""
        split = split_texts(texts, CorpusSettings.checked(lines=lines, language=language))
        parsed = self.parse(chain.from_iterable(split))
        index = getattr(texts, "axes", [None])[0]  # Only a Series has axes; a list has `index` too.
        return Texts((Sentences(islice(parsed, len(sentences))) for sentences in split), index)

    def parse_tokens(
        self, words: Iterable[str], tags: Iterable[str | Tag] | None = None
    ) -> Sentence:
        """Only a model trained with gold tags needs tags: UPOS, XPOS, or pairs of both."""
        return next(self.parse([Sentence.of(words, tags)]))

    def parse(self, sentences: Iterable[Sentence], *, predict: bool = False) -> Iterator[Sentence]:
        """Fill in the sentences' tags, heads and labels, a batch at a time.

        A network adds lemmas and features where there are none or, with `predict`, everywhere.
        """
        if predict and not self.model.predicts_morphology:
            raise ModelError(
                "this model predicts no lemmas or features; "
                "that takes a network, trained on a treebank that has them"
            )
        given = enumerate(items_of(sentences, "sentences", "an iterable of Sentence"))
        prepared = (self.prepared(sentence, f"sentences[{place}]") for place, sentence in given)
        batches = in_batches(prepared, _length, self.model.words_at_once)
        while True:
            # A list for each word would soon have the collector search all of the caller's objects.
            with collector_paused():
                self._parse_batch(batch := next(batches, []), predict)
            if not batch:
                return
            yield from batch

    def _parse_batch(self, batch: list[Sentence], predict: bool) -> None:
        pieces = [split_long(sentence, predict=predict) for sentence in batch]
        for some in in_batches(chain.from_iterable(pieces), _length, self.model.words_at_once):
            annotation, first = self.model.annotate(self.tokens_of(some), self.client), 0
            for piece in some:
                piece.fill_in(annotation, first)
                first += len(piece.words)
        for its_pieces in pieces:
            self.join(its_pieces)

    def tokens_of(self, pieces: Sequence[Piece]) -> Tokens:
        tokens = Tokens([[word[FORM] for word in piece.words] for piece in pieces])
        if not self.model.needs_tags:
            return tokens
        return tokens.tagged((word[UPOS], word[XPOS]) for piece in pieces for word in piece.words)

    def prepared(self, sentence: object, name: str = "sentence") -> Sentence:
        """The same sentence, checked, and rid of heads that parsing would not overwrite."""
        if not isinstance(sentence, Sentence):
            remedy = "call Parser.parse_text for text, or Parser.parse_tokens for a list of words"
            raise unexpected(name, sentence, f"a Sentence; {remedy}")
        for word in sentence.words if self.model.needs_tags else ():
            if word[UPOS] == word[XPOS] == "_":
                cause = "the word has no tag, and this model was trained with --gold-tags"
                raise sentence.error(word, cause)
        sentence.clear_other_heads()
        return sentence

    def join(self, pieces: Sequence[Piece]) -> None:
        """Hang the later pieces of a long sentence from the root of the first."""
        if len(pieces) < 2:
            return
        loose = _LOOSE_LABEL if _LOOSE_LABEL in self.model.labels else "dep"
        root, *others = (word for piece in pieces for word in piece.words if word[HEAD] == "0")
        for word in others:
            word[HEAD], word[DEPREL] = root[ID], loose


def _length(sentence: Sentence | Piece) -> int:
    return len(sentence.words)
