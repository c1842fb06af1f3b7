"""The first pass: every span under the X-bar grammar, cut down to a forest of likely edges.

A span has two layers of symbols. The lower comes from a word or a binary rule, and the upper is the
lower with or without one unary rule.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import fast_math_kernel, kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.constituency.grammar.backbone import EMPTY, START, Backbone
from headcount_parser.constituency.grammar.forest import (
    LEFT,
    NO_RULE,
    RIGHT,
    RULE,
    Forest,
    Numbers,
    empty_forest,
)
from headcount_parser.simd import LANES, aligned_zeros, fill, load, multiply_add, padded, store

_LOWER, _UPPER = 0, 1
_PARENT = 3
_EDGES_PER_WORD = 20_000


class XBar(NamedTuple):
    first_rule: NDArray[np.uint64]
    """At 2A, where A's binary rules start; at 2A + 1, its unary rules."""
    left: NDArray[np.uint32]
    right: NDArray[np.uint32]
    weight: Floats
    first_tag: int
    end_of_tags: int
    width: int

    @classmethod
    def of(cls, backbone: Backbone, weight: Floats) -> "XBar":
        parent, left, right = backbone.rules.T
        width, first_tag = padded(backbone.symbols), backbone.first_tag
        first_rule = np.searchsorted(2 * parent + (right == EMPTY), np.arange(2 * width + 1))
        children = left.astype(np.uint32), right.astype(np.uint32)
        end_of_tags = first_tag + len(backbone.tags)
        return cls(first_rule.astype(np.uint64), *children, weight, first_tag, end_of_tags, width)


class _Chart(NamedTuple):
    """Row `2 * span + layer` of `scores`, times `exp(log_scale[span])`, holds inside scores."""

    words: int
    scores: Floats
    log_scale: NDArray[np.float64]
    factors: Floats
    """For the span in hand, by split point: its halves' scales over its own."""
    pairs: Floats
    """For the span in hand: [B, C], the sum over split points of in(B) in(C)."""


def likely_forest(
    grammar: XBar, place: Ints, symbol: Ints, emission: Floats, threshold: float
) -> Forest | None:
    """The edges whose posterior is above the threshold. Leaves are in the order of their words."""
    words, width = int(place[-1]) + 1, grammar.width
    spans = words * (words + 1) // 2
    scores, pairs = aligned_zeros(2 * spans, width), aligned_zeros(width, width)
    chart = _Chart(words, scores, np.zeros(spans), np.zeros(words, np.float32), pairs)
    scores[2 * place + _LOWER, symbol] = emission
    _fill(grammar, chart)
    if not scores[-1, START] > 0:
        return None
    edges = np.empty((_EDGES_PER_WORD * words + 2 * (len(grammar.weight) + width), 4), np.int32)
    while (found := _likely_edges(grammar, chart, threshold, edges)) < 0:
        threshold = max(10 * threshold, 1e-9)
    leaf_at = np.full((2 * words, width), -1, np.int32)
    leaf_at[2 * place + _LOWER, symbol] = np.arange(len(place))
    return _as_forest(edges[:found], leaf_at.reshape(-1), width, scores.size) if found else None


@kernel
def _span(words: int, start: int, end: int) -> int:
    """Spans are numbered by length, and then from left to right."""
    shorter = end - start - 1
    return shorter * words - shorter * (shorter - 1) // 2 + start


@fast_math_kernel
def _pair_up(grammar: XBar, chart: _Chart, start: int, end: int) -> None:
    """Fill `factors` and `pairs`. Only a span of one word has tags, and no right child is an @."""
    words, scores, log_scale, factors, pairs = chart
    own = log_scale[_span(words, start, end)]
    pairs[:] = 0
    for split in range(start + 1, end):
        left, right = _span(words, start, split), _span(words, split, end)
        factors[split] = factor = np.exp(np.float32(log_scale[left] + log_scale[right] - own))
        left, right = 2 * left + _UPPER, 2 * right + _UPPER
        for lane in range(0, grammar.end_of_tags if split == end - 1 else grammar.first_tag, LANES):
            of_right = multiply_add(fill(factor), load(scores, right, lane), fill(0))
            for low, high in (
                (START + 1, grammar.end_of_tags if split == start + 1 else grammar.first_tag),
                (grammar.end_of_tags, grammar.end_of_tags + grammar.first_tag - 1),
            ):
                for b in range(np.uint64(low), np.uint64(high)):
                    sums = multiply_add(fill(scores[left, b]), of_right, load(pairs, b, lane))
                    store(pairs, b, lane, sums)


@fast_math_kernel
def _fill(grammar: XBar, chart: _Chart) -> None:
    first_rule, left, right, weight, _, _, width = grammar
    words, scores, log_scale, _, pairs = chart
    for length in range(1, words + 1):
        for start in range(words - length + 1):
            end = start + length
            span = _span(words, start, end)
            lower, upper = 2 * span + _LOWER, 2 * span + _UPPER
            if length > 1:
                log_scale[span] = -1e30
                for split in range(start + 1, end):
                    halves = (
                        log_scale[_span(words, start, split)] + log_scale[_span(words, split, end)]
                    )
                    log_scale[span] = max(log_scale[span], halves)
                _pair_up(grammar, chart, start, end)
                for a in range(width):
                    built = np.float32(0)
                    for rule in range(first_rule[2 * a], first_rule[2 * a + 1]):
                        built += weight[rule] * pairs[left[rule], right[rule]]
                    scores[lower, a] = built
            mass = np.float32(1e-30)
            for a in range(width):
                built = scores[lower, a]
                for rule in range(first_rule[2 * a + 1], first_rule[2 * a + 2]):
                    built += weight[rule] * scores[lower, left[rule]]
                scores[upper, a] = built
                mass += built
            log_scale[span] += np.log(mass)
            for row in (lower, upper):
                for a in range(width):
                    scores[row, a] = scores[row, a] / mass if scores[row, a] > mass * 1e-16 else 0


@fast_math_kernel
def _likely_edges(grammar: XBar, chart: _Chart, threshold: float, edges: Numbers) -> int:
    """Share each item's posterior among its edges, from the root down. -1 if `edges` is too small.

    Items are named by their place in the chart, and a missing right child by -1.
    """
    first_rule, left, right, weight, _, _, width = grammar
    words, scores, _, factors, pairs = chart
    inside, posterior = scores.reshape(-1), np.zeros(scores.size, np.float32)
    posterior[scores.size - width + START] = 1
    found = 0
    for length in range(words, 0, -1):
        for start in range(words - length, -1, -1):
            end, paired = start + length, False
            lower = (2 * _span(words, start, end) + _LOWER) * width
            if found + len(weight) + width > len(edges):
                return -1
            for a in range(width):
                item = lower + width + a
                if posterior[item] == 0:
                    continue
                outside = posterior[item] / inside[item]
                first, last = np.int64(first_rule[2 * a + 1]), np.int64(first_rule[2 * a + 2])
                for rule in range(first - 1, last):
                    child = lower + (a if rule < first else np.int64(left[rule]))
                    share = (
                        outside * inside[child] * (np.float32(1) if rule < first else weight[rule])
                    )
                    if share > threshold:
                        posterior[child] += share
                        edges[found, RULE] = NO_RULE if rule < first else rule
                        edges[found, LEFT], edges[found, RIGHT], edges[found, _PARENT] = (
                            child,
                            -1,
                            item,
                        )
                        found += 1
            for a in range(width if length > 1 else 0):
                if posterior[lower + a] == 0:
                    continue
                if not paired:
                    _pair_up(grammar, chart, start, end)
                    paired = True
                outside = posterior[lower + a] / inside[lower + a]
                for rule in range(first_rule[2 * a], first_rule[2 * a + 1]):
                    if outside * weight[rule] * pairs[left[rule], right[rule]] <= threshold:
                        continue
                    if found + length > len(edges):
                        return -1
                    for split in range(start + 1, end):
                        b = (2 * _span(words, start, split) + _UPPER) * width + left[rule]
                        c = (2 * _span(words, split, end) + _UPPER) * width + right[rule]
                        share = outside * weight[rule] * factors[split] * inside[b] * inside[c]
                        if share > threshold:
                            posterior[b] += share
                            posterior[c] += share
                            edges[found, RULE], edges[found, _PARENT] = rule, lower + a
                            edges[found, LEFT], edges[found, RIGHT] = b, c
                            found += 1
    return found


@kernel
def _as_forest(edges: Numbers, leaf_at: Numbers, width: int, places: int) -> Forest:
    """Number the items from the leaves up. A child that no edge builds is item 1, a dead end."""
    renamed, items = np.ones(places + 1, np.int32), 2
    renamed[-1] = 0
    for place in range(len(leaf_at)):
        if leaf_at[place] >= 0:
            renamed[place] = items
            items += 1
    for edge in range(len(edges) - 1, -1, -1):
        if renamed[edges[edge, _PARENT]] == 1:
            renamed[edges[edge, _PARENT]] = items
            items += 1
    forest = empty_forest(items, len(edges), 1)
    symbol, leaf, first_edge, ordered, roots = forest
    for place in range(len(leaf_at)):
        if leaf_at[place] >= 0:
            symbol[renamed[place]], leaf[renamed[place]] = place % width, leaf_at[place]
    for at in range(len(edges)):
        edge = len(edges) - 1 - at
        item = renamed[edges[edge, _PARENT]]
        symbol[item], first_edge[item + 1] = edges[edge, _PARENT] % width, at + 1
        ordered[at, RULE] = edges[edge, RULE]
        ordered[at, LEFT], ordered[at, RIGHT] = (
            renamed[edges[edge, LEFT]],
            renamed[edges[edge, RIGHT]],
        )
    roots[0] = items - 1
    return forest
