"""Hashed weights: how they are learnt by averaged MIRA, and how they are stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_parser.arrays import Floats, Ints
from headcount_parser.features import Features
from headcount_text.kernels import kernel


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

    @cached_property
    def values(self) -> Floats:
        return self.steps * np.float32(self.step)


class Learner(NamedTuple):
    """Weights in training. `lag` sums each change times the moment at which it was made."""

    weights: Floats
    lag: Floats
    change: Floats
    """All zeros between updates."""

    @classmethod
    def of_size(cls, size: int) -> "Learner":
        return cls(*(np.zeros(size, np.float32) for _ in cls._fields))

    def averaged(self, moments: int) -> Floats:
        """The mean of the weights over all moments so far."""
        return self.weights - self.lag / np.float32(max(moments, 1))


@kernel
def mira_update(
    learner: Learner, features: Features, parts: Ints, signs: Floats, shortfall: float, moment: int
) -> None:
    """Make the smallest change that raises the signed sum of the parts' scores by `shortfall`."""
    weights, lag, change = learner
    offsets, keys = features
    mask = np.uint32(len(weights) - 1)
    norm = 0.0
    for at in range(len(parts)):
        for key in keys[offsets[parts[at]] : offsets[parts[at] + 1]]:
            norm += 2 * signs[at] * change[key & mask] + 1
            change[key & mask] += signs[at]
    rate = shortfall / norm if norm > 0 else 0.0
    for part in parts:
        for key in keys[offsets[part] : offsets[part + 1]]:
            weights[key & mask] += rate * change[key & mask]
            lag[key & mask] += moment * rate * change[key & mask]
            change[key & mask] = 0
