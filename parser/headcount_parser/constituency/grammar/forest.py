"""Inside and outside scores over a forest: a parser's pruned chart, or a treebank's own trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import fast_math_kernel, kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.simd import LANES, aligned_zeros, fill, load, multiply_add, store, total

Numbers = NDArray[np.int32]

RULE, LEFT, RIGHT = range(3)
NO_RULE = -1
"""The rule of an edge that hands a symbol up as it is, where a unary rule might have stood."""
_SMALLEST = 1e-30


class Forest(NamedTuple):
    """Items, children before parents, each with the edges that can build it.

    Item 0 is the empty symbol, the right child of every edge that has only one child.
    """

    symbol: Numbers
    leaf: Numbers
    """For a tagged word, its row of emissions. -1 for other items."""
    first_edge: Numbers
    edges: Numbers
    """[edge, (RULE, LEFT, RIGHT)]"""
    roots: Numbers


class Rules(NamedTuple):
    """A rule is a run of rows, one for each pair of its children's substates that occurs."""

    substates: Ints
    first_row: NDArray[np.uint32]
    children: NDArray[np.uint8]
    """[row, (left substate, right substate)]"""
    weights: Floats
    """[row, parent's substate], padded to whole lanes."""


class Inside(NamedTuple):
    """An item's inside scores are `scores * exp(log_scale)`, where `scores` sum to 1."""

    scores: Floats
    log_scale: NDArray[np.float64]
    factor: Floats
    """For each edge: its children's scales over its parent's."""


@fast_math_kernel
def inside_scores(forest: Forest, rules: Rules, emissions: Floats) -> Inside:
    symbol, leaf, first_edge, edges, _ = forest
    substates, first_row, children, weights = rules
    scores = aligned_zeros(len(symbol), weights.shape[1])
    log_scale, factor = np.zeros(len(symbol)), np.zeros(len(edges), np.float32)
    scores[0, 0] = 1
    for item in range(1, len(symbol)):
        own = range(first_edge[item], first_edge[item + 1])
        largest = 0.0 if leaf[item] >= 0 else -1e30
        for edge in own:
            largest = max(largest, log_scale[edges[edge, LEFT]] + log_scale[edges[edge, RIGHT]])
        for edge in own:
            below = log_scale[edges[edge, LEFT]] + log_scale[edges[edge, RIGHT]] - largest
            factor[edge] = np.exp(np.float32(below)) if below > -60 else 0
        mass = np.float32(0)
        for lane in range(0, substates[symbol[item]], LANES):
            sums = load(emissions, leaf[item], lane) if leaf[item] >= 0 else fill(0)
            for edge in own:
                rule = edges[edge, RULE]
                left, right = np.uint32(edges[edge, LEFT]), np.uint32(edges[edge, RIGHT])
                if rule == NO_RULE:
                    built = load(scores, left, lane)
                else:
                    # in(A) = sum over B and C of in(B) in(C) p(A -> B C)
                    built = fill(0)
                    for row in range(np.uint64(first_row[rule]), np.uint64(first_row[rule + 1])):
                        both = scores[left, children[row, 0]] * scores[right, children[row, 1]]
                        built = multiply_add(fill(both), load(weights, row, lane), built)
                sums = multiply_add(fill(factor[edge]), built, sums)
            store(scores, item, lane, sums)
            mass += total(sums)
        shrink = np.float32(1) / mass if mass > _SMALLEST else np.float32(0)
        log_scale[item] = largest + np.log(mass) if mass > _SMALLEST else -np.inf
        for lane in range(0, substates[symbol[item]], LANES):
            store(scores, item, lane, multiply_add(fill(shrink), load(scores, item, lane), fill(0)))
        for edge in own:
            factor[edge] *= shrink
    return Inside(scores, log_scale, factor)


@fast_math_kernel
def outside_scores(
    forest: Forest, rules: Rules, inside: Inside, floor: float, uses: Floats
) -> tuple[Floats, Floats]:
    """Outside scores, scaled so that inside times outside is a posterior; each edge's posterior.

    Items less likely than `floor` are passed over. Unless `uses` is empty, each rule's expected
    counts, divided by its weights, are added to it.
    """
    symbol, _, first_edge, edges, roots = forest
    substates, first_row, children, weights = rules
    scores, _, factor = inside
    outside = aligned_zeros(len(symbol), weights.shape[1])
    posterior = np.zeros(len(edges), np.float32)
    for root in roots:
        outside[root, 0] = 1
    for item in range(len(symbol) - 1, 0, -1):
        width, sums = substates[symbol[item]], fill(0)
        for lane in range(0, width, LANES):
            sums = multiply_add(load(outside, item, lane), load(scores, item, lane), sums)
        if total(sums) <= floor:
            continue
        for edge in range(first_edge[item], first_edge[item + 1]):
            rule, scale, share = edges[edge, RULE], factor[edge], np.float32(0)
            left, right = np.uint32(edges[edge, LEFT]), np.uint32(edges[edge, RIGHT])
            for lane in range(0, width, LANES):
                above = multiply_add(fill(scale), load(outside, item, lane), fill(0))
                if rule == NO_RULE:
                    store(
                        outside, left, lane, multiply_add(fill(1), above, load(outside, left, lane))
                    )
                    share += total(multiply_add(above, load(scores, left, lane), fill(0)))
                    continue
                # out(B) = sum over A and C of out(A) in(C) p(A -> B C), and the same for C
                for row in range(np.uint64(first_row[rule]), np.uint64(first_row[rule + 1])):
                    b, c = children[row, 0], children[row, 1]
                    in_b, in_c = scores[left, b], scores[right, c]
                    down = total(multiply_add(above, load(weights, row, lane), fill(0)))
                    outside[left, b] += down * in_c
                    outside[right, c] += down * in_b
                    share += down * (in_b * in_c)
                    if len(uses):
                        added = multiply_add(fill(in_b * in_c), above, load(uses, row, lane))
                        store(uses, row, lane, added)
            posterior[edge] = share
    return outside, posterior


@kernel
def pruned(forest: Forest, posterior: Floats, threshold: float) -> tuple[Forest, Floats]:
    """The edges above the threshold that one sentence's root still reaches; their posteriors."""
    symbol, leaf, first_edge, edges, roots = forest
    reached = np.zeros(len(symbol), np.bool_)
    reached[0] = reached[roots[0]] = True
    items = size = 0
    for item in range(len(symbol) - 1, -1, -1):
        items += reached[item]
        for edge in range(first_edge[item], first_edge[item + 1]):
            if reached[item] and posterior[edge] > threshold:
                reached[edges[edge, LEFT]] = reached[edges[edge, RIGHT]] = True
                size += 1
    kept, shares = empty_forest(items, size, 1), np.empty(size, np.float32)
    renamed = np.empty(len(symbol), np.int32)
    items = size = 0
    for item in range(len(symbol)):
        if not reached[item]:
            continue
        for edge in range(first_edge[item], first_edge[item + 1]):
            if posterior[edge] > threshold:
                kept.edges[size, RULE] = edges[edge, RULE]
                kept.edges[size, LEFT] = renamed[edges[edge, LEFT]]
                kept.edges[size, RIGHT] = renamed[edges[edge, RIGHT]]
                shares[size] = posterior[edge]
                size += 1
        renamed[item], kept.symbol[items], kept.leaf[items] = items, symbol[item], leaf[item]
        items += 1
        kept.first_edge[items] = size
    kept.roots[0] = renamed[roots[0]]
    return kept, shares


@kernel
def empty_forest(items: int, edges: int, roots: int) -> Forest:
    return Forest(
        np.zeros(items, np.int32),
        np.full(items, -1, np.int32),
        np.zeros(items + 1, np.int32),
        np.zeros((edges, 3), np.int32),
        np.zeros(roots, np.int32),
    )
