"""The cheap first pass, which leaves each word a few candidate heads.

It is a softmax over each word's possible heads, and uses no counts, so it cuts look-ups too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_common.progress import Progress
from headcount_parser.arrays import Flags, Floats, Ints, offsets_of, spread
from headcount_parser.decoding.eisner import eisner
from headcount_parser.learning.features import (
    Features,
    Templates,
    hash_features,
    score_all,
    score_parts,
)
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.weights import Weights
from headcount_parser.mst.graph import Graph, build_graph
from headcount_parser.mst.pairs import pair_group
from headcount_parser.mst.templates import PRUNER

_TABLE_BITS = 19
_PASSES = 2
_RATE = 0.1
_LEAST_GRADIENT = 0.005


class _Pairs(NamedTuple):
    """For each word in turn, every position of its sentence as the head."""

    offsets: Ints
    head: Ints
    argument: Ints
    features: Features


@dataclass(frozen=True)
class Pruner:
    templates: Templates
    weights: Weights
    least_odds: float = 0.015
    """A head stays if its probability is at least this share of the best head's."""
    most_heads: int = 10

    def is_sound(self) -> bool:
        return self.weights.fills(_TABLE_BITS)

    def candidates(self, tokens: Tokens, gold_heads: Ints | None = None) -> Graph:
        """The likely arcs and those of the best projective tree, so that a tree always exists."""
        pairs = _all_pairs(tokens, self.templates)
        scores = score_all(self.weights.values, pairs.features)
        scores[pairs.head == pairs.argument] = -np.inf
        keep = _select(scores, tokens.lengths, np.log(self.least_odds), self.most_heads)
        if gold_heads is not None:
            keep |= gold_heads[pairs.argument] == pairs.head
        return build_graph(pairs.head[keep], pairs.argument[keep], tokens.nowhere)


def train_pruner(
    batches: Sequence[tuple[Tokens, Ints]], precision: float, progress: Progress
) -> Pruner:
    """AdaGrad on batches of tokens with each position's gold head."""
    weights, squares = np.zeros(1 << _TABLE_BITS, np.float32), np.ones(1 << _TABLE_BITS, np.float32)
    for done, (tokens, heads) in enumerate(list(batches) * _PASSES):
        progress("Training the first pass", done, len(batches) * _PASSES)
        _learn(weights, squares, _all_pairs(tokens, PRUNER), heads)
    return Pruner(PRUNER, Weights.rounded(weights, precision))


def _all_pairs(tokens: Tokens, templates: Templates) -> _Pairs:
    sentence = tokens.sentence[tokens.words]
    sizes = tokens.lengths[sentence] + 1
    word, place = spread(sizes)
    head, argument = tokens.roots[sentence][word] + place, tokens.words[word]
    group = pair_group(tokens, templates, np.arange(len(head)), head, argument)
    return _Pairs(offsets_of(sizes), head, argument, hash_features([group], len(head)))


@kernel
def _select(scores: Floats, lengths: Ints, least_difference: float, most_heads: int) -> Flags:
    keep = np.zeros(len(scores), np.bool_)
    start = 0
    for length in lengths:
        square = np.zeros((length + 1, length + 1), np.float32)
        for at in range(length * (length + 1)):
            square[1 + at // (length + 1), at % (length + 1)] = scores[start + at]
        tree = eisner(square)
        for word in range(1, length + 1):
            keep[start + tree[word]] = True
            row = square[word]
            least = row.max() + least_difference
            for _ in range(most_heads):
                head = row.argmax()
                if row[head] < least:
                    break
                keep[start + head], row[head] = True, -np.inf
            start += length + 1
    return keep


@kernel
def _learn(weights: Floats, squares: Floats, pairs: _Pairs, gold_heads: Ints) -> None:
    offsets, keys = pairs.features
    mask = np.uint32(len(weights) - 1)
    scores = np.empty(len(pairs.head), np.float32)
    for word in range(len(pairs.offsets) - 1):
        start, end = pairs.offsets[word], pairs.offsets[word + 1]
        score_parts(weights, pairs.features, start, end, scores)
        scores[start + pairs.argument[start] - pairs.head[start]] = -np.inf
        best, total = scores[start:end].max(), 0.0
        for pair in range(start, end):
            scores[pair] = np.exp(scores[pair] - best)
            total += scores[pair]
        for pair in range(start, end):
            gradient = (gold_heads[pairs.argument[pair]] == pairs.head[pair]) - scores[pair] / total
            if abs(gradient) > _LEAST_GRADIENT:
                for key in keys[offsets[pair] : offsets[pair + 1]]:
                    squares[key & mask] += gradient * gradient
                    weights[key & mask] += _RATE * gradient / np.sqrt(squares[key & mask])
