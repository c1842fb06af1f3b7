"""What a network chooses among, and the right choices for a treebank."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np

from headcount_parser.arrays import Ints
from headcount_parser.formats.conllu import FEATS, FORM, LEMMA, Sentence
from headcount_parser.formats.tags import Tag, is_marker
from headcount_parser.formats.tree import Tree
from headcount_parser.network.lemmas import Lemmas, edit_between

Value = TypeVar("Value", bound=Hashable)
IGNORED = -100
NO_PHRASE = 0
_UNSPECIFIED = "dep"


class Answers(NamedTuple):
    """A class for each word of a treebank; for `heads`, a place in its sentence."""

    tags: Ints
    markers: Ints
    feats: Ints
    lemmas: Ints
    heads: Ints
    labels: Ints


@dataclass(frozen=True)
class Classes:
    tags: list[Tag]
    feats: list[str]
    lemmas: Lemmas
    root_label: str
    """Given to the root, and never chosen for another word."""
    labels: list[str]
    phrases: list[tuple[str, ...]]
    """The labels over one span, innermost first. Empty for a network of dependencies."""

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> "Classes":
        words = [word for sentence in sentences for word in sentence.words]
        tags = [tag for sentence in sentences for tag in sentence.tags]
        arcs = [arc for each in sentences for arc in zip(each.heads, each.labels, strict=True)]
        (root_label, *_) = _commonest_first(label for head, label in arcs if not head)
        # An unlabelled treebank has `_` throughout, and keeps it.
        below = (label for head, label in arcs if head and (label != root_label or label == "_"))
        chains = _commonest_first(chain for tree in trees for chain in chains_of(tree).values())
        return cls(
            _commonest_first(tags),
            _commonest_first(word[FEATS] for word in words),
            Lemmas.learn((w[FORM], tag, w[LEMMA]) for w, tag in zip(words, tags, strict=True)),
            root_label,
            _commonest_first(below) or [_UNSPECIFIED],
            [(), *chains] if trees else [],
        )

    @property
    def has_feats(self) -> bool:
        return self.feats != ["_"]

    def answers(self, sentences: Sequence[Sentence]) -> Answers:
        words = [word for sentence in sentences for word in sentence.words]
        tags = [tag for sentence in sentences for tag in sentence.tags]
        heads = np.concatenate([sentence.heads for sentence in sentences])
        edits = (None if w[LEMMA] == "_" else edit_between(w[FORM], w[LEMMA]) for w in words)
        labels = numbers_in(self.labels, (label for each in sentences for label in each.labels))
        return Answers(
            numbers_in(self.tags, tags),
            np.array(list(map(is_marker, tags)), np.int64),
            numbers_in(self.feats, (word[FEATS] for word in words)),
            numbers_in(self.lemmas.edits, edits),
            heads,
            np.where(heads > 0, labels, IGNORED),
        )


def chains_of(tree: Tree) -> dict[tuple[int, int], tuple[str, ...]]:
    """By each span's start and end."""
    spans = groupby(tree.phrases, lambda phrase: phrase[1:])
    return {span: tuple(label for label, _, _ in own) for span, own in spans}


def numbers_in(classes: Sequence[Hashable], values: Iterable[Hashable]) -> Ints:
    numbers = {value: number for number, value in enumerate(classes)}
    return np.array([numbers.get(value, IGNORED) for value in values], np.int64)


def _commonest_first(values: Iterable[Value]) -> list[Value]:
    return [value for value, _ in Counter(values).most_common()]
