"""Noun chunks of spaCy Docs that have UD's labels. spaCy's rule for English knows only its own.

spaCy keeps one rule for a whole vocabulary, which Docs of both kinds may share. So each Doc's
labels decide.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Chunks = Iterator[tuple[int, int, int]]
"""Each one's start, end and label."""

PARSED_BY_US = "headcount"
"""An empty group in `Doc.spans`, which a `DocBin` keeps. A short Doc's labels may fit both."""

_NOUNS = ("NOUN", "PROPN", "PRON")
_BEFORE_NOUN = ("det", "det:predet", "amod", "nummod", "compound", "nmod:poss", "nmod:desc")
_WITHIN_NAME = ("flat", "flat:name", "flat:foreign", "goeswith")
_ONLY_SPACYS = frozenset(
    """acomp agent attr auxpass csubjpass dative dobj intj meta neg npadvmod nsubjpass oprd pcomp
    pobj poss preconj predet prep prt quantmod relcl""".split()  # noqa: SIM905
)
_ONLY_UDS = frozenset(
    """cop discourse dislocated fixed flat goeswith iobj list obj obl orphan reparandum
    vocative""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class ChunksByLabels:
    """A rule for `Vocab.get_noun_chunks`. Docs with other labels than UD's get the earlier one."""

    earlier: Callable[[Any], Chunks] | None

    def __call__(self, words: Any) -> Chunks:
        if self.earlier and not _has_ud_labels(words.doc):
            return self.earlier(words)
        return _ud_chunks(words)


def _has_ud_labels(doc: Any) -> bool:
    for token in doc:
        if token.dep_ in _ONLY_SPACYS:
            return False
        if token.dep_ in _ONLY_UDS or ":" in token.dep_:
            return True
    return PARSED_BY_US in doc.spans or any(map(_points_as_in_ud, doc))


def _points_as_in_ud(token: Any) -> bool:
    """Three labels that the two schemes share lie on the other side of their heads."""
    if token.i > token.head.i:
        return bool(token.dep_ == "nmod")
    return bool(token.dep_ == "case" or (token.dep_, token.head.dep_) == ("cc", "conj"))


def _ud_chunks(words: Any) -> Chunks:
    """Each noun with the words that lead up to it, unless it is one of those of another noun."""
    label, spans = words.doc.vocab.strings.add("NP"), list[tuple[int, int]]()
    for word in words:
        if word.pos_ in _NOUNS and word.dep_ not in _BEFORE_NOUN + _WITHIN_NAME:
            lefts = (left.left_edge.i for left in word.lefts if left.dep_ in _BEFORE_NOUN)
            rights = (right.i for right in word.rights if right.dep_ in _WITHIN_NAME)
            start, end = min(lefts, default=word.i), max(rights, default=word.i) + 1
            while spans and spans[-1][0] >= start:
                spans.pop()
            if not spans or spans[-1][1] <= start:
                spans.append((start, end))
    return ((start, end, label) for start, end in spans)
