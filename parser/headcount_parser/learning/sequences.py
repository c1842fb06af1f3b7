"""A linear model that gives each item of a sequence a class: tags to words, labels to siblings.

A class has two halves, such as UPOS and XPOS, which have weights of their own. A feature's weights
for all halves lie side by side from its hash on, so that one vector addition scores them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import fast_math_kernel, kernel
from headcount_parser.arrays import Floats, Ints, Keys
from headcount_parser.learning.weights import LAG, Learner, Weights

Class = tuple[str, str]

_BEAM = 4
_BEAM_DEPTH = 200.0
"""Hypotheses this far behind the best are dropped."""
_ANCHORS = 3
"""The first templates are also joined with the class of the item before."""
_DROPOUT = 0.15
"""The share of features hidden from each step, so that weak ones learn beside strong ones."""


class Items(NamedTuple):
    """Sequence i is the items from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: Ints
    keys: Keys
    """[item, template]"""
    vectors: Floats
    vector_rows: Ints
    """[item, role]: the vectors that are the item's real-valued features, or -1."""


class _Layout(NamedTuple):
    halves: Ints
    """[class, 2]: where each half's weight lies in a feature's row."""
    width: int
    hashed: int
    """Rows that hashes can reach, a power of two. The vectors' rows follow them."""


class _Truth(NamedTuple):
    gold: Ints
    margin: float


@dataclass(frozen=True)
class SequenceModel:
    classes: list[Class]
    table_bits: int
    weights: Weights

    @cached_property
    def _layout(self) -> _Layout:
        return _layout_of(self.classes, self.table_bits)

    def is_sound(self, dimensions: int) -> bool:
        """Whether there is a weight for each hash, and for each of an item's real features."""
        size = self._layout.hashed + (dimensions + 1) * self._layout.width
        return self.weights.steps.shape == (size,)

    def predict(self, items: Items, sequences: Ints | None = None) -> list[Class]:
        chosen = np.arange(len(items.offsets) - 1) if sequences is None else sequences
        guesses = np.full(len(items.keys), -1)
        _predict(self.weights.values, self._layout, items, chosen, guesses)
        return [self.classes[guess] for guess in guesses[guesses >= 0].tolist()]


def train_sequences(
    items: Items,
    answers: Sequence[Class],
    sequences: Ints,
    *,
    passes: int,
    margin: float,
    table_bits: int,
    precision: float,
    seed: int,
) -> SequenceModel:
    """An averaged perceptron, trained on the chosen sequences.

    Each right half must win by `margin`, counted in updates of one weight.
    """
    classes = sorted(set(answers))
    numbers = {answer: number for number, answer in enumerate(classes)}
    gold = np.array([numbers[answer] for answer in answers], np.int64)
    layout = _layout_of(classes, table_bits)
    dense_rows = items.vector_rows.shape[1] * items.vectors.shape[1]
    learner = Learner.of_size(layout.hashed + (dense_rows + 1) * layout.width)
    random = np.random.default_rng(seed)
    for done in range(passes):
        hidden = random.random(items.keys.shape, np.float32) < _DROPOUT
        thinned = items._replace(keys=np.where(hidden, np.uint32(0), items.keys))
        order = random.permutation(sequences)
        _learn(learner, layout, thinned, _Truth(gold, margin), order, done * len(sequences))
    averaged = learner.averaged(passes * len(sequences))
    return SequenceModel(classes, table_bits, Weights.rounded(averaged, precision))


def _layout_of(classes: Sequence[Class], table_bits: int) -> _Layout:
    places: dict[tuple[int, str], int] = {}
    halves = [[places.setdefault(half, len(places)) for half in enumerate(c)] for c in classes]
    return _Layout(np.array(halves, np.int64), -(-len(places) // 8) * 8, 1 << table_bits)


@kernel
def _history_row(layout: _Layout, keys: Keys, item: int, anchor: int, last: int, older: int) -> int:
    """The row for an anchor with the last class or, past the anchors, for the last two classes."""
    context = np.int64(keys[item, anchor]) if anchor < _ANCHORS else older
    mixed = (context * 1_000_003 + last + 2) * 0x2545F4914F6CDD1D
    return int((mixed >> 32) & (layout.hashed - 1))


@fast_math_kernel
def _add_row(weights: Floats, start: int, scale: float, total: Floats) -> None:
    for half in range(len(total)):
        total[half] += np.float32(scale) * weights[np.uint64(start + half)]


@fast_math_kernel
def _score_item(weights: Floats, layout: _Layout, items: Items, item: int, total: Floats) -> None:
    keys, vectors, vector_rows = items.keys, items.vectors, items.vector_rows
    total[:] = 0
    for template in range(keys.shape[1]):
        if keys[item, template]:
            _add_row(weights, keys[item, template] & (layout.hashed - 1), 1.0, total)
    for role in range(vector_rows.shape[1]):
        if vector_rows[item, role] >= 0:
            for axis in range(vectors.shape[1]):
                start = layout.hashed + (1 + role * vectors.shape[1] + axis) * layout.width
                _add_row(weights, start, vectors[vector_rows[item, role], axis], total)


@kernel
def _search(
    weights: Floats, layout: _Layout, items: Items, sequence: int, truth: _Truth, guesses: Ints
) -> None:
    """Beam search. Given a margin, the gold halves are handicapped by it."""
    gold, margin = truth
    start, end = items.offsets[sequence], items.offsets[sequence + 1]
    halves, keys = layout.halves, items.keys
    # Step 0 holds the one empty hypothesis, and each step's hypotheses are sorted best first.
    scores = np.full((end - start + 1, _BEAM), -np.inf, np.float32)
    classes = np.full(scores.shape, -1, np.int64)
    parents = np.zeros(scores.shape, np.int64)
    scores[0, 0] = 0
    own, total = np.empty(layout.width, np.float32), np.empty(layout.width, np.float32)
    for step in range(end - start):
        item = start + step
        _score_item(weights, layout, items, item, own)
        if margin:
            own[halves[gold[item], 0]] -= margin
            own[halves[gold[item], 1]] -= margin
        for parent in range(_BEAM):
            if scores[step, parent] < scores[step, 0] - _BEAM_DEPTH:
                break
            last, older = classes[step, parent], classes[max(step - 1, 0), parents[step, parent]]
            for half in range(layout.width):
                total[half] = own[half] + scores[step, parent] / 2
            for anchor in range(_ANCHORS + 1):
                _add_row(weights, _history_row(layout, keys, item, anchor, last, older), 1.0, total)
            for guess in range(len(halves)):
                score = total[np.uint64(halves[guess, 0])] + total[np.uint64(halves[guess, 1])]
                rank = _BEAM
                while rank and score > scores[step + 1, rank - 1]:
                    rank -= 1
                    if rank + 1 < _BEAM:
                        scores[step + 1, rank + 1] = scores[step + 1, rank]
                        classes[step + 1, rank + 1] = classes[step + 1, rank]
                        parents[step + 1, rank + 1] = parents[step + 1, rank]
                    scores[step + 1, rank] = score
                    classes[step + 1, rank], parents[step + 1, rank] = guess, parent
    rank = 0
    for step in range(end - start, 0, -1):
        guesses[start + step - 1], rank = classes[step, rank], parents[step, rank]


@kernel
def _predict(weights: Floats, layout: _Layout, items: Items, chosen: Ints, guesses: Ints) -> None:
    for sequence in chosen:
        _search(weights, layout, items, sequence, _Truth(guesses, 0.0), guesses)


@kernel
def _learn(
    learner: Learner, layout: _Layout, items: Items, truth: _Truth, order: Ints, moment: int
) -> None:
    weights, history = learner
    halves, keys, vectors, vector_rows = layout.halves, items.keys, items.vectors, items.vector_rows
    gold, guesses = truth.gold, truth.gold.copy()

    def change(at: int, amount: float) -> None:
        weights[at] += amount
        history[at, LAG] += moment * moment * amount

    for sequence in order:
        _search(weights, layout, items, sequence, truth, guesses)
        start = items.offsets[sequence]
        for item in range(start, items.offsets[sequence + 1]):
            for path, sign in ((gold, 1.0), (guesses, -1.0)):
                last = path[item - 1] if item > start else -1
                older = path[item - 2] if item > start + 1 else -1
                for side in range(2):
                    half = halves[path[item], side]
                    for anchor in range(_ANCHORS + 1):
                        change(_history_row(layout, keys, item, anchor, last, older) + half, sign)
                    if halves[gold[item], side] == halves[guesses[item], side]:
                        continue
                    for template in range(keys.shape[1]):
                        if keys[item, template]:
                            change((keys[item, template] & (layout.hashed - 1)) + half, sign)
                    for role in range(vector_rows.shape[1]):
                        for axis in range(vectors.shape[1] * (vector_rows[item, role] >= 0)):
                            row = (
                                layout.hashed + (1 + role * vectors.shape[1] + axis) * layout.width
                            )
                            change(row + half, sign * vectors[vector_rows[item, role], axis])
        moment += 1
