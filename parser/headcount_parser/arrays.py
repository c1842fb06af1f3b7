"""Names for the parsers' array types, and the layouts that they share."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Keys = NDArray[np.uint32]
Flags = NDArray[np.bool_]
Value = TypeVar("Value", bound=Hashable)


def numbered(values: Sequence[Value]) -> tuple[list[Value], Ints]:
    """The distinct values in their first order, and each value's number among them."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def offsets_of(sizes: ArrayLike) -> Ints:
    """Where each of several runs starts when they lie end to end, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def spread(sizes: Ints) -> tuple[Ints, Ints]:
    """For runs lying end to end: each element's run, and its place within that run."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) - offsets_of(sizes)[run]
