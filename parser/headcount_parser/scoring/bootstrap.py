"""The paired bootstrap over sentences."""

import numpy as np
from numpy.typing import NDArray

from headcount_parser.arrays import Ints

SAMPLES = 10_000


def f1(tallies: Ints) -> NDArray[np.float64]:
    """From [..., (correct, gold, system)]."""
    scores: NDArray[np.float64] = 2 * tallies[..., 0] / tallies[..., 1:].sum(axis=-1).clip(1)
    return scores


def paired_bootstrap(system: Ints, baseline: Ints) -> float:
    """The share of resampled test sets on which the system does not beat the baseline.

    Each array is [sentence, tally], and a test set scores the F1 of its sums.
    One is added to both sides of the fraction, so that the p-value is never 0.
    """
    random, size = np.random.default_rng(0), len(system)
    both = np.hstack([system, baseline]).astype(np.float64)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(SAMPLES))
    ours, theirs = np.hsplit(np.array([draw @ both for draw in draws]).astype(np.int64), 2)
    return (int(np.count_nonzero(f1(ours) <= f1(theirs))) + 1) / (SAMPLES + 1)
