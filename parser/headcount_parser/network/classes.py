"""What a network chooses among, and the right choices for a sentence."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.spans import span_number
from headcount_parser.formats.conllu import FORM, LEMMA, Sentence
from headcount_parser.formats.tags import Tag, is_marker
from headcount_parser.formats.tree import Tree
from headcount_parser.network.lemmas import Lemmas, edit_between, known_key

Value = TypeVar("Value", bound=Hashable)
Row = TypeVar("Row")
IGNORED = -100
NO_PHRASE = 0
_UNSPECIFIED = "dep"
_RAREST_CHAIN = 1 / 50_000
"""Of all phrases. Most chains of labels are rarer, and every span would have to score them."""
_CLOSE = 1.0
"""Between two tags' scores, which are natural logarithms of odds."""


class Analysis(NamedTuple):
    """One sentence's dependencies, its phrases, or both."""

    sentence: Sentence | None
    tree: Tree | None


class Answers(NamedTuple, Generic[Row]):
    """A class for each word; for `heads`, a place in its sentence."""

    tags: Row
    markers: Row
    feats: Row
    lemmas: Row
    heads: Row
    labels: Row
    tree_tags: Row


class Lesson(NamedTuple):
    """A sentence to learn from, in plain values."""

    words: Sequence[str]
    answers: Sequence[Sequence[int]]
    """The rows of `Answers`."""
    phrases: Sequence[Sequence[int]] | None
    """The number and the class of each span that is a phrase. None without a tree."""


@dataclass(frozen=True)
class Classes:
    tags: list[Tag]
    feats: list[str]
    lemmas: Lemmas
    root_label: str
    """Given to the root, and never chosen for another word."""
    labels: list[str]
    phrases: list[tuple[str, ...]]
    """The labels over one span, innermost first. Empty for a network of dependencies alone."""
    tree_tags: list[str] = field(default_factory=list)
    """The trees' own tags, where trees and dependencies came from two treebanks."""
    feats_of_tags: list[list[int]] = field(default_factory=list)
    """The features that each tag has in the treebank. Without this list, any are allowed."""

    @classmethod
    def learn(cls, treebank: Sequence[Analysis]) -> "Classes":
        sentences = [sentence for sentence, _ in treebank if sentence]
        trees = [tree for _, tree in treebank if tree]
        alone = [tree for sentence, tree in treebank if tree and not sentence]
        arcs = [arc for each in sentences for arc in zip(each.heads, each.labels, strict=True)]
        (root_label, *_) = _commonest_first(label for head, label in arcs if not head)
        # An unlabelled treebank has `_` throughout, and keeps it.
        below = (label for head, label in arcs if head and (label != root_label or label == "_"))
        uses = Counter(chain for tree in trees for chain in chains_of(tree).values())
        least = _RAREST_CHAIN * uses.total()
        chains = [chain for chain, count in uses.most_common() if count >= least]
        tags = _commonest_first(tag for sentence in sentences for tag in sentence.tags)
        feats = _commonest_first(feats for sentence in sentences for feats in sentence.feats)
        numbers, of_tag = {each: number for number, each in enumerate(feats)}, defaultdict(set)
        for sentence in sentences:
            for tag, its_feats in zip(sentence.tags, sentence.feats, strict=True):
                of_tag[tag].add(numbers[its_feats])
        return cls(
            tags=tags,
            feats=feats,
            lemmas=Lemmas.learn(sentences),
            root_label=root_label,
            labels=_commonest_first(below) or [_UNSPECIFIED],
            phrases=[(), *chains] if trees else [],
            tree_tags=_commonest_first(tag for tree in alone for tag in tree.tags),
            feats_of_tags=[sorted(of_tag[tag]) for tag in tags],
        )

    @property
    def has_feats(self) -> bool:
        return self.feats != ["_"]

    @property
    def has_dependencies(self) -> bool:
        """False if its arcs are only those that head rules made of its trees."""
        return bool(self.tree_tags) or not self.phrases

    def best_tags(self, forms: NDArray[np.object_], scores: Floats) -> Ints:
        """`scores` are [word, tag]. A close choice goes to a tag that the word is known with."""
        best: Ints = scores.argmax(-1)
        is_close = scores > np.take_along_axis(scores, best[:, None], -1) - _CLOSE
        for word in np.flatnonzero(np.count_nonzero(is_close, -1) > 1).tolist():
            form, rivals = forms[word], np.flatnonzero(is_close[word]).tolist()
            if known := [
                at for at in rivals if known_key(form, self.tags[at]) in self.lemmas.known
            ]:
                best[word] = known[scores[word, known].argmax()]
        return best

    def best_feats(self, tags: Ints, scores: Floats) -> Ints:
        """No noun gets a tense, unless the treebank has such nouns."""
        best: Ints = (scores + self._barred_feats[tags]).argmax(-1)
        return best

    @cached_property
    def _barred_feats(self) -> Floats:
        barred = np.zeros((len(self.tags), len(self.feats)), np.float32)
        for row, allowed in zip(barred, self.feats_of_tags, strict=False):
            row[:] = -np.inf
            row[allowed] = 0
        return barred

    def lesson(self, analysis: Analysis, *, is_silver: bool = False) -> Lesson:
        """A tag or a label that is not among the classes is left unanswered."""
        sentence, tree = analysis
        words = sentence.forms if sentence else tree.words if tree else []
        answers = Answers(*[[IGNORED] * len(words)] * len(Answers._fields))
        if sentence:
            heads, labels = sentence.heads, self._numbered("labels", sentence.labels)
            answers = answers._replace(
                tags=self._numbered("tags", sentence.tags),
                markers=[int(is_marker(tag)) for tag in sentence.tags],
                heads=heads,
                labels=[
                    label if head else IGNORED for head, label in zip(heads, labels, strict=True)
                ],
            )
        # Some parsers leave the features out, which is not to say that the words have none.
        if sentence and not (is_silver and set(sentence.feats) == {"_"}):
            answers = answers._replace(feats=self._numbered("feats", sentence.feats))
        if sentence and not is_silver:
            edits = (
                None if w[LEMMA] == "_" else edit_between(w[FORM], w[LEMMA]) for w in sentence.words
            )
            answers = answers._replace(lemmas=self._numbered("lemmas", edits))
        if not tree:
            return Lesson(words, answers, None)
        chains = chains_of(tree)
        spans = [span_number(start, end, len(words)) for start, end in chains]
        phrases = list(zip(spans, self._numbered("phrases", chains.values()), strict=True))
        answers = answers._replace(tree_tags=self._numbered("tree_tags", tree.tags))
        return Lesson(words, answers, phrases)

    @property
    def outputs(self) -> dict[str, Sequence[Hashable]]:
        return {
            "tags": self.tags,
            "feats": self.feats,
            "lemmas": self.lemmas.edits,
            "labels": self.labels,
            "phrases": self.phrases,
            "tree_tags": self.tree_tags,
        }

    @cached_property
    def _numbers(self) -> dict[str, dict[Hashable, int]]:
        return {
            output: {value: number for number, value in enumerate(values)}
            for output, values in self.outputs.items()
        }

    def _numbered(self, output: str, values: Iterable[Hashable]) -> list[int]:
        numbers = self._numbers[output]
        return [numbers.get(value, IGNORED) for value in values]


def chains_of(tree: Tree) -> dict[tuple[int, int], tuple[str, ...]]:
    """By each span's start and end."""
    spans = groupby(tree.phrases, lambda phrase: phrase[1:])
    return {span: tuple(label for label, _, _ in phrases) for span, phrases in spans}


def _commonest_first(values: Iterable[Value]) -> list[Value]:
    return [value for value, _ in Counter(values).most_common()]
