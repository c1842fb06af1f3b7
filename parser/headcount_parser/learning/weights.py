"""Hashed weights: how they are learnt by averaged MIRA, and how they are stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.learning.features import Features

LAG, CHANGE, SQUARES = range(3)
"""The sum of each change times its moment squared; the change under way; past changes squared."""
_PATIENCE = 30
"""After this many updates a weight moves half as readily as at first."""


@dataclass(frozen=True)
class Weights:
    """Weights rounded to whole steps, which compress to a fraction of their size."""

    steps: NDArray[np.int16]
    step: float

    @classmethod
    def rounded(cls, values: Floats, precision: float) -> "Weights":
        """`precision` is the number of steps in a typical weight."""
        sizes = np.abs(values[values != 0])
        step = max(sizes.mean() / precision, sizes.max() / 32000) if len(sizes) else 1
        return cls(np.rint(values / step).astype(np.int16), float(step))

    def fills(self, table_bits: int) -> bool:
        return self.steps.shape == (1 << table_bits,)

    @cached_property
    def values(self) -> Floats:
        return self.steps * np.float32(self.step)


class Learner(NamedTuple):
    """Weights in training."""

    weights: Floats
    history: Floats
    """For each weight, side by side for the cache's sake: the columns LAG, CHANGE and SQUARES."""

    @classmethod
    def of_size(cls, size: int) -> "Learner":
        return cls(np.zeros(size, np.float32), np.zeros((size, 3), np.float32))

    def averaged(self, moments: int) -> Floats:
        """The mean of the weights over all moments so far, in which later ones count for more."""
        return self.weights - self.history[:, LAG] / np.float32(max(moments, 1) ** 2)


@kernel
def mira_update(
    learner: Learner, features: Features, parts: Ints, signs: Floats, shortfall: float, moment: int
) -> None:
    """Make the smallest change that raises the signed sum of the parts' scores by `shortfall`.

    Moving a weight costs more the more it has moved before. Without that, the many web features
    that fire on every arc take up each update, and rarer features learn little.
    """
    weights, history = learner
    offsets, keys = features
    mask = np.uint32(len(weights) - 1)
    for at in range(len(parts)):
        for key in keys[offsets[parts[at]] : offsets[parts[at] + 1]]:
            history[key & mask, CHANGE] += signs[at]
    size = (offsets[parts + 1] - offsets[parts]).sum()
    places, moves, moved, norm = np.empty(size, np.uint32), np.empty(size), 0, 0.0
    for part in parts:
        for key in keys[offsets[part] : offsets[part + 1]]:
            change = history[key & mask, CHANGE]
            if change:
                history[key & mask, CHANGE] = 0
                history[key & mask, SQUARES] += change * change
                move = change / (_PATIENCE + history[key & mask, SQUARES])
                places[moved], moves[moved] = key & mask, move
                moved += 1
                norm += move * change
    for at in range(moved):
        place, move = places[at], moves[at]
        rate = shortfall / norm
        weights[place] += move * rate
        history[place, LAG] += moment**2 * move * rate
