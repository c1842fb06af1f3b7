"""Each decoder against the enumeration of all trees."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from headcount_parser.decoding.chu_liu_edmonds import chu_liu_edmonds
from headcount_parser.decoding.eisner import eisner
from headcount_parser.decoding.rivals import ProjectiveRivals
from headcount_parser.learning.treebanks import is_projective
from headcount_parser.mst.graph import arcs_of, build_graph, list_parts, tree_parts
from headcount_parser.mst.higher_order import decode_projective
from headcount_parser.mst.nonprojective import climb

OFFSET = 3
"""The sentence under test follows one of two words, as it would in a batch."""


def ancestors(heads, word):
    found = []
    while word and word not in found:
        found.append(word)
        word = heads[word - 1]
    return found if word == 0 else None


def crosses(heads):
    return any(
        head and head not in ancestors(heads, between)
        for word, head in enumerate(heads, 1)
        for between in range(min(head, word) + 1, max(head, word))
    )


@cache
def all_trees(length, projective):
    return [
        heads
        for heads in product(range(length + 1), repeat=length)
        if heads.count(0) == 1
        and all(ancestors(heads, word) for word in range(1, length + 1))
        and not (projective and crosses(heads))
    ]


def named_parts(heads):
    """(is a step, grandparent, head, sibling, argument, side), as `list_parts` gives them."""
    for head in range(len(heads) + 1):
        for side in (0, 1):
            own = [a for a, h in enumerate(heads, 1) if h == head and (a > head) == side]
            own = [OFFSET + a for a in (own if side else own[::-1])]
            for above in (-1, OFFSET + heads[head - 1]) if head else (-1,):
                yield from ((False, above, OFFSET + head, -1, a, side) for a in own)
                for s, a in zip([-1, *own], [*own, -1], strict=True) if head else ():
                    yield True, above, OFFSET + head, s, a, side


class Problem:
    """A random graph with a random score for every part up to an order."""

    def __init__(self, length, order, density, seed):
        random = np.random.default_rng(seed)
        self.arcs = {
            (head, word)
            for head, word in product(range(length + 1), range(1, length + 1))
            if head != word and (head == word - 1 or random.random() < density)
        }
        ends = np.array([(0, 1), (1, 2), *((OFFSET + h, OFFSET + a) for h, a in self.arcs)])
        self.end = OFFSET + length + 1
        self.graph = build_graph(ends[:, 0], ends[:, 1], self.end)
        self.scores = np.zeros(self.graph.tables[-1], np.float32)
        self.numbers = {}
        for steps, grandparents in product((False, True), repeat=2):
            parts = list_parts(self.graph, steps=steps, grandparents=grandparents)
            self.numbers |= {(steps, *rest): n for n, *rest in zip(*parts, strict=True)}
            if order >= (3 if grandparents else 1 + steps):
                self.scores[parts.number] = random.normal(size=len(parts.number))

    def trees(self, length, projective):
        trees = all_trees(length, projective)
        return [t for t in trees if all((h, a) in self.arcs for a, h in enumerate(t, 1))]

    def score(self, heads):
        return sum(float(self.scores[self.numbers[part]]) for part in named_parts(heads))

    def decode(self, *decoders):
        chosen = np.full(self.end, -1)
        for decoder in decoders:
            decoder(self.graph, self.scores, OFFSET, self.end, chosen)
        return tuple(self.graph.head[chosen[OFFSET + 1 :]] - OFFSET)


@pytest.mark.parametrize("length", range(1, 7))
@pytest.mark.parametrize(("decoder", "projective"), [(eisner, True), (chu_liu_edmonds, False)])
def test_first_order_decoders_find_the_best_tree(decoder, projective, length):
    trees = np.array(all_trees(length, projective))
    random = np.random.default_rng(length)
    for trial in range(60):
        scores = random.normal(size=(length + 1, length + 1)).astype(np.float32)
        scores[:, 0] += 5 * (trial % 2)  # every word would like to be a root
        if trial % 3 == 0:
            pruned = random.random(scores.shape) < 0.4
            scores[pruned & ~np.eye(length + 1, k=-1, dtype=bool)] = -np.inf
        best = trees[scores[np.arange(1, length + 1), trees].sum(axis=1).argmax()]
        assert decoder(scores)[1:].tolist() == best.tolist()


@pytest.mark.parametrize("length", range(1, 7))
@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("density", [1.0, 0.6])
def test_higher_order_decoder_finds_the_best_projective_tree(length, order, density):
    for seed in range(6):
        problem = Problem(length, order, density, seed)
        best = max(problem.trees(length, projective=True), key=problem.score)
        assert problem.decode(decode_projective) == best


@pytest.mark.parametrize("order", [2, 3])
def test_climbing_ends_at_a_tree_that_no_change_of_one_head_improves(order):
    crossing = 0
    for seed in range(20):
        problem = Problem(5, order, 0.8, seed)
        trees, found = problem.trees(5, projective=False), problem.decode(decode_projective, climb)
        near = [tree for tree in trees if np.count_nonzero(np.subtract(tree, found)) <= 1]
        assert found == max(near, key=problem.score)
        assert problem.score(found) >= problem.score(problem.decode(decode_projective))
        crossing += crosses(found)
    assert crossing


def test_a_trees_parts_are_its_arcs_and_steps_with_and_without_grandparents():
    problem, found = Problem(4, 3, 1.0, 0), np.empty(40, np.int64)
    for heads in all_trees(4, projective=False):
        chosen = arcs_of(problem.graph, np.array([-1, 0, 1, -1, *np.add(heads, OFFSET)]))
        count = tree_parts(problem.graph, chosen, OFFSET, problem.end, found)
        assert sorted(found[:count]) == sorted(problem.numbers[p] for p in named_parts(heads))


def test_projectivity_agrees_with_its_definition():
    assert all(is_projective(tree) != crosses(tree) for tree in all_trees(5, projective=False))


@pytest.mark.parametrize("length", range(2, 7))
def test_the_best_tree_with_and_without_each_arc(length):
    trees, words = np.array(all_trees(length, True)), np.arange(1, length + 1)
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(size=(length + 1,) * 2).astype(np.float32)
        totals, rivals = scores[words, trees].sum(axis=1), ProjectiveRivals(scores)
        for word, head, has_arc in product(words.tolist(), range(length + 1), (False, True)):
            if word != head:
                fitting = (trees[:, word - 1] == head) == has_arc
                best = trees[fitting][totals[fitting].argmax()]
                assert rivals.tree(word, head, has_arc=has_arc)[1:].tolist() == best.tolist()
