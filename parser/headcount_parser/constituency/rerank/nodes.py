"""All the nodes of a batch's candidate trees as columns, from which templates draw their atoms."""

import copy
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import kernel
from headcount_parser.arrays import Flags, Ints, offsets_of, spread
from headcount_parser.constituency.heads import CONJUNCTIONS, head_child
from headcount_parser.formats.tags import PUNCTUATION
from headcount_parser.formats.tree import ROOT, Tree
from headcount_parser.learning.features import Column, Group, Templates, symbols
from headcount_parser.learning.tokens import NOWHERE, Tokens

Hashes = NDArray[np.uint64]

_LENGTH_BINS = np.array([0, 1, 2, 3, 3, 5, 5, 5, 8, 8, 8, 8, 8, 13, 13, 13, 13, 13, 13, 13, 20])


class Links(NamedTuple):
    """Nodes are numbered children first. -1, for no node, indexes one last node that is empty."""

    parent: Ints
    previous: Ints
    following: Ints
    last_child: Ints
    first_word: Ints
    """The node of the first word under this one."""
    last_word: Ints


class Nodes:
    """A tagged word is one node. `tokens` has the sentences, with their first trees' tags."""

    def __init__(self, lists: Sequence[Sequence[Tree]]) -> None:
        firsts = [trees[0] for trees in lists]
        tags = (("_", tag) for tree in firsts for tag in tree.tags)
        self.tokens = Tokens([tree.words for tree in firsts]).tagged(tags)
        self.sizes = np.array([len(trees) for trees in lists], np.int64)
        self.tree, self.start, self.end, self.is_word, self._names, self._name = _flatten(
            list(chain.from_iterable(lists))
        )
        self.sentence = np.repeat(np.arange(len(lists)), self.sizes)[self.tree]
        self.links = links = _link(self.start, self.is_word, self.tree)
        label = symbols(self._names)[self._name].astype(np.uint64)
        rule, left_edge, right_edge = _describe(links, label)
        self.head_child, self.head_word, spine = _lexicalize(links, self._head_places(rule), rule)
        # The root's position comes before a sentence's words.
        self.start += self.tokens.roots[self.sentence] + 1
        self.end += self.tokens.roots[self.sentence] + 1
        self.start[-1] = self.end[-1] = self.tokens.nowhere
        self.position = self.start[self.head_word]
        self.is_punctuation = self._named(PUNCTUATION)
        self.is_conjunction = self._named(CONJUNCTIONS)
        word, words = self.tokens["word"], np.append(np.flatnonzero(self.is_word), -1)
        place = np.cumsum(self.is_word) - 1
        beside = (
            words[place[links.first_word] - 1],
            words[(place[links.last_word] + 1) % len(words)],
        )
        self.before, self.after = (np.where(self.tree[at] == self.tree, at, -1) for at in beside)
        self.columns: dict[str, Column] = {
            "label": label,
            "coarse": symbols([name[:2] for name in self._names])[self._name],
            "rule": rule,
            "left_edge": left_edge,
            "right_edge": right_edge,
            "spine": spine,
            "word": word[self.position],
            "tag": label[self.head_word],
            "length": _LENGTH_BINS.take(self.end - self.start, mode="clip"),
        }
        self.columns = {name: column.astype(np.uint32) for name, column in self.columns.items()}

    def with_classes(self, tokens: Tokens) -> "Nodes":
        """The same nodes, each with the classes that its head word has in `tokens`."""
        added = copy.copy(self)
        added.columns = self.columns | {n: tokens[n][self.position] for n in ("class", "subclass")}
        return added

    def modifiers(self) -> Ints:
        """The nodes that are not their parent's head."""
        parent = self.links.parent
        return np.flatnonzero((parent >= 0) & (self.head_child[parent] != np.arange(len(parent))))

    def group(
        self, templates: Templates, roles: Mapping[str, Ints], extras: Mapping[str, Column]
    ) -> Group:
        """A row for each node in the role `n`. Atoms are `extras`, or like `p.label`."""

        def column(atom: str) -> Column:
            role, _, name = atom.partition(".")
            return self.columns[name][roles[role]] if name else extras[atom]

        return Group(templates, self.tree[roles["n"]], column)

    def _named(self, names: Sequence[str] | frozenset[str]) -> Flags:
        return np.array([name in names for name in self._names])[self._name]

    def _head_places(self, rule: Hashes) -> Ints:
        """For each phrase, how many children follow its head."""
        phrases = np.flatnonzero(self.links.last_child >= 0)
        _, examples, kind = np.unique(rule[phrases], return_index=True, return_inverse=True)
        after = []
        for node in phrases[examples].tolist():
            children, child = [], self.links.last_child[node]
            while child >= 0:
                children.append(self._names[self._name[child]])
                child = self.links.previous[child]
            head = head_child(self._names[self._name[node]], tuple(reversed(children)))
            after.append(len(children) - 1 - head)
        places = np.zeros(len(rule), np.int64)
        places[phrases] = np.array(after)[kind]
        return places


def _flatten(trees: Sequence[Tree]) -> tuple[Ints, Ints, Ints, Flags, list[str], Ints]:
    """Each node's tree, span, and whether it is a word; the labels, and each node's among them."""
    rooted = [[*tree.phrases, (ROOT, 0, len(tree.words))] for tree in trees]
    phrases = list(chain.from_iterable(rooted))
    labels = [*chain.from_iterable(tree.tags for tree in trees), *(p[0] for p in phrases), NOWHERE]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(labels))}
    name = np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))
    lengths = np.array([len(tree.words) for tree in trees])
    of_word, place = spread(lengths)
    of_phrase = np.repeat(np.arange(len(trees)), [len(own) for own in rooted])
    tree = np.concatenate([of_word, of_phrase, [-1]])
    start = np.concatenate([place, [phrase[1] for phrase in phrases], [0]])
    end = np.concatenate([place + 1, [phrase[2] for phrase in phrases], [1]])
    order = np.argsort(offsets_of(lengths)[tree] + end, kind="stable")
    return tree[order], start[order], end[order], order < len(place), list(numbers), name[order]


@kernel
def _link(start: Ints, is_word: Flags, tree: Ints) -> Links:
    parent, previous, following, last_child, first_word, last_word = (
        np.full(len(start), -1, np.int64),
        np.full(len(start), -1, np.int64),
        np.full(len(start), -1, np.int64),
        np.full(len(start), -1, np.int64),
        np.arange(len(start)),
        np.arange(len(start)),
    )
    stack, depth = np.empty(len(start), np.int64), 0
    for node in range(len(start) - 1):
        if tree[node] != tree[node - 1]:
            depth = 0
        later = -1
        while not is_word[node] and depth and start[stack[depth - 1]] >= start[node]:
            depth -= 1
            child = stack[depth]
            parent[child], following[child], first_word[node] = node, later, first_word[child]
            if later < 0:
                last_child[node], last_word[node] = child, last_word[child]
            else:
                previous[later] = child
            later = child
        stack[depth] = node
        depth += 1
    return Links(parent, previous, following, last_child, first_word, last_word)


@kernel
def chained(earlier: np.uint64, value: np.uint64) -> np.uint64:
    """The hash of a sequence, from that of all but its last value."""
    mixed = earlier * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) + value


@kernel
def _describe(links: Links, label: Hashes) -> tuple[Hashes, Hashes, Hashes]:
    """Hashes of labels: a node's and its children's; those up its left edge; up its right edge."""
    rule, left_edge, right_edge = label.copy(), label.copy(), label.copy()
    for node in range(len(label)):
        parent = links.parent[node]
        if parent >= 0:
            rule[parent] = chained(rule[parent], label[node])
            if links.previous[node] < 0:
                left_edge[parent] = chained(left_edge[node], label[parent])
            if links.following[node] < 0:
                right_edge[parent] = chained(right_edge[node], label[parent])
    return rule, left_edge, right_edge


@kernel
def _lexicalize(links: Links, after_head: Ints, rule: Hashes) -> tuple[Ints, Ints, Hashes]:
    """Each node's head child and head word, and the hash of the rules from that word up to it."""
    head, word, spine = links.last_child.copy(), np.arange(len(rule)), rule.copy()
    for node in range(len(rule)):
        for _ in range(after_head[node]):
            head[node] = links.previous[head[node]]
        if head[node] >= 0:
            word[node], spine[node] = word[head[node]], chained(spine[head[node]], rule[node])
    return head, word, spine
