"""Names for the parsers' array types, and the ragged layout that they share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Keys = NDArray[np.uint32]
Flags = NDArray[np.bool_]


def offsets_of(sizes: ArrayLike) -> Ints:
    """Where each of several runs starts when they lie end to end, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def spread(sizes: Ints) -> tuple[Ints, Ints]:
    """For runs lying end to end: each element's run, and its place within that run."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) - offsets_of(sizes)[run]
