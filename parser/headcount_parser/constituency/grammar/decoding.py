"""The k best derivations of a forest, by the product of their edges' scores."""

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import kernel
from headcount_parser.arrays import Ints
from headcount_parser.constituency.grammar.forest import LEFT, RIGHT, RULE, Forest, empty_forest

Scores = NDArray[np.float64]

_SEARCHED = 10
"""Derivations looked at for each that is wanted."""


def best_derivations(
    forest: Forest, log_scores: Scores, marks: NDArray[np.uint64], words: int, k: int
) -> Forest:
    """One sentence's derivations, best first and end to end, as a forest with a root for each.

    Of those whose edges' `marks` have the same sum, only the best is kept.
    """
    best, regret = _viterbi(forest, log_scores)
    # A word has a lower and an upper edge at most, and so has each of the spans above the words.
    steps = _enumerate(forest, best, regret, 4 * words, k * _SEARCHED if k > 1 else 1)
    sums = np.append(marks, np.uint64(0))[steps].sum(axis=1)
    firsts = np.sort(np.unique(sums, return_index=True)[1])
    return _unfolded(forest, steps[firsts[:k]], words)


@kernel
def _viterbi(forest: Forest, log_scores: Scores) -> tuple[Ints, Scores]:
    """Each item's best edge, or -1; and how much each edge scores below its item's best."""
    _, leaf, first_edge, edges, _ = forest
    score, best = np.zeros(len(leaf)), np.full(len(leaf), -1, np.int64)
    regret = np.empty(len(edges))
    for item in range(1, len(leaf)):
        score[item] = 0.0 if leaf[item] >= 0 else -np.inf
        for edge in range(first_edge[item], first_edge[item + 1]):
            regret[edge] = log_scores[edge] + score[edges[edge, LEFT]] + score[edges[edge, RIGHT]]
            if regret[edge] > score[item]:
                score[item], best[item] = regret[edge], edge
        for edge in range(first_edge[item], first_edge[item + 1]):
            regret[edge] = score[item] - regret[edge]
    return best, regret


@kernel
def _enumerate(forest: Forest, best: Ints, regret: Scores, longest: int, k: int) -> Ints:
    """[derivation, step]: its edges from the root down and from right to left, padded with -1.

    Each derivation after the first copies an earlier one up to some step, takes another edge there,
    and only best edges after it (Lawler 1972). Every derivation arises in exactly one such way.
    """
    _, leaf, first_edge, edges, roots = forest
    found = np.full((k, longest), -1, np.int64)
    if best[roots[0]] < 0:
        return found[:0]
    # The queue, in order of cost: the derivation to copy, the step to turn off at, and the edge.
    cost, queue = np.full(k, np.inf), np.full((k, 3), -1, np.int64)
    cost[0] = 0
    stack = np.empty(longest + 2, np.int64)
    for number in range(k):
        if cost[number] == np.inf:
            return found[:number]
        source, turn, other = queue[number, 0], queue[number, 1], queue[number, 2]
        stack[0], depth, step = roots[0], 1, 0
        while depth:
            depth -= 1
            item = stack[depth]
            if item == 0 or leaf[item] >= 0:
                continue
            edge = found[source, step] if step < turn else other if step == turn else best[item]
            found[number, step] = edge
            stack[depth], stack[depth + 1] = edges[edge, LEFT], edges[edge, RIGHT]
            depth += 2
            for rival in range(first_edge[item], first_edge[item + 1] if step > turn else 0):
                worse, at = cost[number] + regret[rival], k - 1
                if rival == edge or not worse < cost[at]:
                    continue
                while cost[at - 1] > worse:
                    cost[at] = cost[at - 1]
                    for column in range(3):
                        queue[at, column] = queue[at - 1, column]
                    at -= 1
                cost[at], queue[at, 0], queue[at, 1], queue[at, 2] = worse, number, step, rival
            step += 1
    return found


@kernel
def _unfolded(forest: Forest, steps: Ints, words: int) -> Forest:
    """Read backwards, the steps build each derivation from left to right, children first."""
    size = int(np.count_nonzero(steps >= 0))
    trees = empty_forest(1 + size + words * len(steps), size, len(steps))
    symbol, leaf, first_edge, edges, roots = trees
    parent = np.empty(len(forest.edges), np.int32)
    for item in range(len(forest.leaf)):
        parent[forest.first_edge[item] : forest.first_edge[item + 1]] = item
    stack, depth, item, at = np.empty(steps.shape[1], np.int32), 0, 0, 0
    for number in range(len(steps)):
        for edge in steps[number, ::-1]:
            if edge < 0:
                continue
            # Only the edge that leads up to a word's upper layer has a leaf as its child.
            for side in (RIGHT, LEFT):
                child = forest.edges[edge, side]
                if forest.leaf[child] >= 0:
                    item += 1
                    symbol[item], leaf[item] = forest.symbol[child], forest.leaf[child]
                    edges[at, side], first_edge[item + 1] = item, at
                elif child:
                    depth -= 1
                    edges[at, side] = stack[depth]
            edges[at, RULE] = forest.edges[edge, RULE]
            item, at = item + 1, at + 1
            symbol[item], first_edge[item + 1], stack[depth] = forest.symbol[parent[edge]], at, item
            depth += 1
        roots[number], depth = item, 0
    return trees
