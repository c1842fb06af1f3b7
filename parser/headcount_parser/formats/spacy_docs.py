"""From a spaCy Doc to sentences, and from their parses back into it."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS

from headcount_common.corpora import CorpusSettings
from headcount_common.text.characters import as_seen
from headcount_parser.formats.conllu import FEATS, LEMMA, Sentence
from headcount_parser.formats.naming import single_line
from headcount_parser.formats.noun_chunks import PARSED_BY_US
from headcount_parser.formats.raw_text import RawText, split_document
from headcount_parser.formats.tags import fine_tag

_ATTRIBUTES = ["HEAD", "DEP", "TAG", "POS"]
# As spaCy's own pipelines have them.
_ROOT, _SPACE = "ROOT", ("dep", "_SP", "SPACE")


class DocSentence(NamedTuple):
    sentence: Sentence
    places: list[int]
    """Each word's place in the Doc. White space tokens are no words."""


def sentences_of_doc(doc: Any, settings: CorpusSettings) -> list[DocSentence]:
    """Sentence starts that an earlier component has set or ruled out are kept."""
    words = [token for token in doc if not token.is_space]
    ends = [token.idx + len(token) for token in words]
    marks = [token.is_sent_start for token in words]
    found = set[int]()
    if None in marks:
        split = split_document(RawText(doc.text, settings).document, settings)
        found = {bisect_right(ends, each.offsets[0][0]) for each in split if each.offsets}
    cuts = [
        number
        for number, (token, mark) in enumerate(zip(words, marks, strict=True))
        if not number
        or mark
        or (mark is None and number in found)
        or _follows_marked_space(doc, words[number - 1].i, token.i)
    ]
    runs = (words[start:end] for start, end in pairwise([*cuts, len(words)]))
    return [DocSentence(_sentence(run), [token.i for token in run]) for run in runs]


def _follows_marked_space(doc: Any, earlier: int, place: int) -> bool:
    """spaCy's sentencizer starts a sentence at the line break before its first word."""
    return any(doc[between].is_sent_start for between in range(earlier + 1, place))


def _sentence(tokens: Sequence[Any]) -> Sentence:
    forms = [single_line(as_seen(token.text)) or single_line(token.text) for token in tokens]
    return Sentence.of(forms, [(token.pos_, token.tag_) for token in tokens])


def fill_doc(doc: Any, places: Sequence[Sequence[int]], parsed: Sequence[Sentence]) -> None:
    """White space hangs from the word before it, and so belongs to that word's sentence."""
    if not len(doc):
        return
    arcs: dict[int, tuple[int, str, str, str]] = {}
    for own, sentence in zip(places, parsed, strict=True):
        columns = zip(own, sentence.heads, sentence.labels, sentence.tags, strict=True)
        for place, head, label, tag in columns:
            attachment = (own[head - 1], label) if head else (place, _ROOT)
            arcs[place] = *attachment, fine_tag(tag), tag[0] if tag[0] in UNIVERSAL_TAGS else ""
    rows, last_word = [], min(arcs, default=0)
    arcs.setdefault(last_word, (last_word, _ROOT, *_SPACE[1:]))
    for place in range(len(doc)):
        last_word = place if place in arcs else last_word
        head, *names = arcs.get(place, (last_word, *_SPACE))
        rows.append([(head - place) % 2**64, *map(doc.vocab.strings.add, names)])
    doc.from_array(_ATTRIBUTES, np.array(rows, np.uint64))
    doc.spans[PARSED_BY_US] = []
    for own, sentence in zip(places, parsed, strict=True):
        for place, word in zip(own, sentence.words, strict=True):
            if word[LEMMA] != "_" and not doc[place].lemma:
                doc[place].lemma_ = word[LEMMA]
            if word[FEATS] != "_" and not doc[place].has_morph():
                doc[place].set_morph(word[FEATS])
