"""A sentence in pieces that are short enough to parse, and the writing of their parses."""

from typing import NamedTuple

from headcount_parser.formats.batches import pieces_of
from headcount_parser.formats.conllu import (
    DEPREL,
    FEATS,
    HEAD,
    ID,
    LEMMA,
    UPOS,
    XPOS,
    Annotation,
    Row,
    Sentence,
)


class Piece(NamedTuple):
    words: list[Row]
    keeps_lemmas: bool
    keeps_feats: bool

    def fill_in(self, annotation: Annotation, first: int = 0) -> None:
        """Write the piece's share of a batch's annotation, which starts at `first`."""
        tags, heads, labels, lemmas, feats = annotation
        for at, word in enumerate(self.words, first):
            word[UPOS], word[XPOS] = tags[at]
            word[HEAD] = self.words[heads[at] - 1][ID] if heads[at] else "0"
            word[DEPREL] = labels[at]
            if lemmas and not self.keeps_lemmas:
                word[LEMMA] = lemmas[at]
            if feats and not self.keeps_feats:
                word[FEATS] = feats[at]


def split_long(sentence: Sentence, *, predict: bool = False) -> list[Piece]:
    """Unless `predict` is given, a column is kept if the sentence has anything in it."""
    has_lemmas = not predict and _has_any(sentence.lemmas)
    # Where lemmas are given, `_` says that a word has no features.
    has_feats = has_lemmas or (not predict and _has_any(sentence.feats))
    return [
        Piece(sentence.words[span], has_lemmas, has_feats) for span in pieces_of(sentence.forms)
    ]


def _has_any(column: list[str]) -> bool:
    return column.count("_") < len(column)
