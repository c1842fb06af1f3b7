"""The X-bar grammar that a treebank's trees are binarized into, and the way back to trees.

`(NP a b c)` becomes `(NP (@NP a b) c)`. A chain of phrases with one child each becomes one unary
rule, which remembers the labels between its ends. So a tree has exactly one derivation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import kernel
from headcount_parser.arrays import Ints, offsets_of
from headcount_parser.constituency.grammar.forest import LEFT, RIGHT, RULE, Forest
from headcount_parser.formats.tree import Phrase, Tree
from headcount_parser.learning.features import symbols

EMPTY, START = 0, 1
_SHARD_ITEMS = 4000
"""Trees are trained on in forests small enough for the processor's cache."""

_Rule = tuple[int, int, int, tuple[str, ...]]
"""Parent, left child, right child, and the labels between a unary rule's ends."""


@dataclass(frozen=True)
class Backbone:
    """Symbols are numbered: EMPTY, START, phrases, tags, then the @ of START and of each phrase."""

    phrases: list[str]
    tags: list[str]
    rules: Ints
    """[rule, (parent, left, right)], by parent, binary rules first."""
    between: list[list[str]]

    @property
    def first_tag(self) -> int:
        return 2 + len(self.phrases)

    @property
    def symbols(self) -> int:
        return self.first_tag + len(self.tags) + 1 + len(self.phrases)

    @cached_property
    def _labels(self) -> list[list[str]]:
        """The phrases that each rule builds, from the lowest up."""
        return [
            [*between, self.phrases[parent - 2]] if START < parent < self.first_tag else between
            for parent, between in zip(self.rules[:, 0].tolist(), self.between, strict=True)
        ]

    def trees(self, words: Sequence[str], derivations: Forest) -> Iterator[Tree]:
        """Undo `binarize`, for derivations of the same words that lie end to end."""
        is_leaf = derivations.leaf >= 0
        tags = [self.tags[tag] for tag in (derivations.symbol[is_leaf] - self.first_tag).tolist()]
        rules, built = derivations.edges[:, RULE], np.flatnonzero(np.diff(derivations.first_edge))
        labelled = self._marks[rules] != 0
        rules, built = rules[labelled], built[labelled]
        starts, ends = _spans(derivations, np.cumsum(is_leaf) - 1)[built].T
        order = np.argsort(ends, kind="stable")
        before = starts // len(words) * len(words)
        columns = (column[order].tolist() for column in (rules, starts - before, ends - before))
        rows = list(zip(*columns, strict=True))
        bounds = [0, *np.searchsorted(built, derivations.roots, side="right").tolist()]
        labels = self._labels
        for number in range(len(derivations.roots)):
            own = rows[bounds[number] : bounds[number + 1]]
            phrases: list[Phrase] = [(name, i, j) for rule, i, j in own for name in labels[rule]]
            yield Tree(words, tags[number * len(words) : (number + 1) * len(words)], phrases)

    def marks(self, forest: Forest, place: Ints) -> NDArray[np.uint64]:
        """For each edge, a hash of the phrases that it builds, or 0. `place` is by leaf."""
        starts, ends = _spans(forest, place[forest.leaf]).T
        of_item = _odd_hash(starts << 20 | ends)
        return np.repeat(of_item, np.diff(forest.first_edge)) * self._marks[forest.edges[:, RULE]]

    @cached_property
    def _marks(self) -> NDArray[np.uint64]:
        """By rule, and then for NO_RULE."""
        labels = [*(" ".join(labels) for labels in self._labels), ""]
        return np.where(np.array(labels) == "", 0, _odd_hash(symbols(labels).astype(np.int64)))


def _odd_hash(numbers: Ints) -> NDArray[np.uint64]:
    mixed: NDArray[np.uint64] = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(31))) | np.uint64(1)


@kernel
def _spans(forest: Forest, place: Ints) -> Ints:
    """[item, (start, end)], given the place of each item that is a leaf."""
    _, leaf, first_edge, edges, _ = forest
    spans = np.zeros((len(leaf), 2), np.int64)
    for item in range(1, len(leaf)):
        if leaf[item] >= 0:
            spans[item, 0], spans[item, 1] = place[item], place[item] + 1
        for edge in range(first_edge[item], first_edge[item + 1]):
            left, last = edges[edge, LEFT], edges[edge, RIGHT] or edges[edge, LEFT]
            if spans[left, 1] and spans[last, 1]:  # Pruning leaves items that nothing builds.
                spans[item, 0], spans[item, 1] = spans[left, 0], spans[last, 1]
                break
    return spans


class Treebank(NamedTuple):
    backbone: Backbone
    words: list[tuple[str, int]]
    """Each distinct word with its tag's number. The forests' leaves point into this."""
    forests: list[Forest]


def binarize(trees: Sequence[Tree]) -> Treebank:
    phrases = sorted({phrase[0] for tree in trees for phrase in tree.phrases})
    tags = sorted({tag for tree in trees for tag in tree.tags})
    builder = _Builder(phrases, tags)
    shards = list(builder.shards(trees))
    found = sorted(builder.rules, key=lambda rule: (rule[0], rule[2] == EMPTY, rule))
    renamed = np.argsort([builder.rules[rule] for rule in found])
    for shard in shards:
        shard.edges[:, RULE] = renamed[shard.edges[:, RULE]]
    rules = np.array([rule[:3] for rule in found], np.int64)
    backbone = Backbone(phrases, tags, rules, [list(rule[3]) for rule in found])
    return Treebank(backbone, list(builder.words), shards)


class _Chain(NamedTuple):
    """An item, and the phrases above it that have no other child."""

    item: int
    labels: tuple[str, ...] = ()


class _Builder:
    def __init__(self, phrases: list[str], tags: list[str]) -> None:
        self._phrases = {label: 2 + number for number, label in enumerate(phrases)}
        self._tags = {tag: number for number, tag in enumerate(tags)}
        self._first_tag = 2 + len(phrases)
        self._to_partial = self._first_tag + len(tags) - START
        self.rules: dict[_Rule, int] = {}
        self.words: dict[tuple[str, int], int] = {}
        self._items = [(EMPTY, -1)]
        self._edges: list[tuple[int, int, int]] = []

    def shards(self, trees: Sequence[Tree]) -> Iterator[Forest]:
        roots = []
        for number, tree in enumerate(trees, 1):
            roots.append(self._add(tree))
            if len(self._items) >= _SHARD_ITEMS or number == len(trees):
                symbol, leaf = np.array(self._items, np.int32).T.copy()
                first_edge = np.append(0, offsets_of(leaf[1:] < 0)).astype(np.int32)
                edges = np.array(self._edges, np.int32)
                yield Forest(symbol, leaf, first_edge, edges, np.array(roots, np.int32))
                self._items, self._edges, roots = [(EMPTY, -1)], [], []

    def _add(self, tree: Tree) -> int:
        def leaf(place: int) -> _Chain:
            tag = self._tags[tree.tags[place]]
            entry = self.words.setdefault((tree.words[place], tag), len(self.words))
            self._items.append((self._first_tag + tag, entry))
            return _Chain(len(self._items) - 1)

        def join(label: str, children: list[_Chain]) -> _Chain:
            if len(children) == 1:
                return _Chain(children[0].item, (*children[0].labels, label))
            return _Chain(self._phrase(self._phrases[label], children))

        top = tree.fold(leaf, join)
        if len(top) > 1:
            return self._phrase(START, top)
        return self._apply(START, top[0].item, EMPTY, top[0].labels)

    def _phrase(self, symbol: int, children: list[_Chain]) -> int:
        left, *middle, last = (
            self._apply(self._phrases[labels[-1]], item, EMPTY, labels[:-1]) if labels else item
            for item, labels in children
        )
        for item in middle:
            left = self._apply(symbol + self._to_partial, left, item)
        return self._apply(symbol, left, last)

    def _apply(self, parent: int, left: int, right: int, between: tuple[str, ...] = ()) -> int:
        rule = parent, self._items[left][0], self._items[right][0], between
        self._edges.append((self.rules.setdefault(rule, len(self.rules)), left, right))
        self._items.append((parent, -1))
        return len(self._items) - 1
