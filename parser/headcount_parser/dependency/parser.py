"""Parsing strings, tokens and streams of sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_common.text.languages import ENGLISH
from headcount_parser.dependency.model import LONGEST_SENTENCE, Analysis, DependencyModel
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import DEPREL, FORM, HEAD, UPOS, XPOS, Row, Sentence
from headcount_parser.formats.raw_text import RawText
from headcount_parser.formats.sentence_lists import Sentences
from headcount_parser.formats.tags import Tag, as_tags
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.uses_counts import UsesCounts

_SENTENCE_ENDS = (".", "!", "?", ";")
_LOOSE_LABEL = "parataxis"


class Parser(UsesCounts):
    """A model with its counts. Threads may share one."""

    def __init__(
        self, model: DependencyModel, client: Client | None = None, *, owns_client: bool = False
    ) -> None:
        if model.web:
            model.web.check(client)
        super().__init__(client, owns_client=owns_client)
        self.model = model

    @classmethod
    def load(cls, path: str | Path | None = None, client: Client | None = None) -> "Parser":
        """For a client of your own. `headcount.load_parser` opens the model's counts too."""
        return cls(DependencyModel.load(Path(path) if path else None), client)

    def parse_text(
        self, text: str, *, lines: str | None = None, language: str = ENGLISH
    ) -> Sentences:
        """`lines` and `language` are those of `headcount parse`."""
        settings = CorpusSettings.checked(lines=lines, language=language)
        return Sentences(self.parse(RawText(text, settings)))

    def parse_tokens(
        self, words: Sequence[str], tags: Sequence[str | Tag] | None = None
    ) -> Sentence:
        """Only a model trained with gold tags needs tags: UPOS, XPOS, or pairs of both."""
        return next(self.parse([Sentence.of(words, as_tags(() if tags is None else tags))]))

    def parse(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Fill in the sentences' tags, heads and labels, a batch at a time."""
        for batch in in_batches(map(self.prepared, sentences), lambda each: len(each.words)):
            pieces = [list(split_long(sentence.words)) for sentence in batch]
            for some in in_batches(chain.from_iterable(pieces), len):
                self.annotate(some)
            for sentence, own in zip(batch, pieces, strict=True):
                self.join(own)
                yield sentence

    def annotate(self, pieces: Sequence[Sequence[Row]]) -> Analysis:
        """Parse one batch of runs of words, none empty or too long, and write into their rows."""
        given = Tokens([[word[FORM] for word in piece] for piece in pieces])
        if not self.model.tagger:
            given = given.tagged((word[UPOS], word[XPOS]) for piece in pieces for word in piece)
        analysis = self.model.analyse(given, self.client)
        tokens, heads = analysis.batch.tokens, analysis.heads
        labels = self.model.labeller.label(tokens, heads)
        places = tokens.place[heads[tokens.words]].tolist()
        answers = zip(tokens.tags, places, labels, strict=True)
        for piece in pieces:
            for word, (tag, head, label) in zip(piece, answers, strict=False):
                word[UPOS], word[XPOS] = tag
                word[HEAD], word[DEPREL] = piece[head - 1][0] if head else "0", label
        return analysis

    def prepared(self, sentence: Sentence) -> Sentence:
        """The same sentence, checked, and rid of heads that parsing would not overwrite."""
        if not isinstance(sentence, Sentence):
            raise TypeError(
                f"expected a Sentence, not a {type(sentence).__name__}; "
                "call Parser.parse_text for text, or Parser.parse_tokens for a list of words"
            )
        for word in sentence.words if self.model.tagger is None else ():
            if word[UPOS] == word[XPOS] == "_":
                cause = "the word has no tag, and this model was trained with --gold-tags"
                raise sentence.error(word, cause)
        sentence.clear_other_heads()
        return sentence

    def join(self, pieces: Sequence[Sequence[Row]]) -> None:
        """Hang the later pieces of a long sentence from the root of the first."""
        if len(pieces) < 2:
            return
        known = {label for _, label in self.model.labeller.model.classes}
        root, *others = (word for piece in pieces for word in piece if word[HEAD] == "0")
        for word in others:
            word[HEAD], word[DEPREL] = root[0], _LOOSE_LABEL if _LOOSE_LABEL in known else "dep"


def split_long(words: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Cut a sentence into pieces that can be parsed whole, after punctuation where there is any."""
    start = 0
    while len(words) - start > LONGEST_SENTENCE:
        ends = range(start + LONGEST_SENTENCE, start + LONGEST_SENTENCE // 4, -1)
        marked = (
            e for marks in (_SENTENCE_ENDS, (",",)) for e in ends if words[e - 1][FORM] in marks
        )
        end = next(marked, ends[0])
        yield words[start:end]
        start = end
    if words:
        yield words[start:]
