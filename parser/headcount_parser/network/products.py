"""Products with a matrix that never changes.

BLAS lays both matrices out anew for each product, which for an LSTM's few rows takes as long as
the product itself. Here the weights are laid out once, in panels of columns.
"""

from typing import Any

import numpy as np
from numba.core.registry import cpu_target

from headcount_common.kernels import inline_kernel, kernel
from headcount_parser.arrays import Floats
from headcount_parser.simd import LANES, aligned_zeros, fill, load, multiply_add, store

# A tile must fit the registers, and AVX-512 has four times the room of AVX2.
_HAS_ROOM = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
_SECOND = LANES * _HAS_ROOM
"""Where a panel's second run of lanes starts. With 0, the compiler drops its sums."""
_PANEL = LANES + _SECOND
_TILE_ROWS = 6
_BLOCK_ROWS = 16 * _TILE_ROWS
"""So many rows stay in the cache while all the panels pass."""


class Matrix:
    def __init__(self, weights: Floats, bias: Floats) -> None:
        """`weights` are [output, input]."""
        self._outputs, self._inputs = weights.shape
        padding = -self._outputs % _PANEL
        whole = np.pad(np.column_stack([weights, bias]), ((0, padding), (0, 0)))
        self._panels = aligned_zeros(whole.size // _PANEL, _PANEL)
        self._panels[:] = (
            whole.reshape(-1, _PANEL, self._inputs + 1).swapaxes(1, 2).reshape(-1, _PANEL)
        )

    def times(self, x: Floats) -> Floats:
        """`x @ weights.T + bias`, for any leading axes."""
        if x.shape[-1] != self._inputs:
            raise ValueError(f"expected {self._inputs} inputs, and found {x.shape[-1]}")
        rows = np.ascontiguousarray(x, np.float32).reshape(-1, self._inputs)
        return _multiply(rows, self._panels)[:, : self._outputs].reshape(*x.shape[:-1], -1)


@kernel
def _multiply(x: Floats, panels: Floats) -> Floats:
    """A panel has a row for each input, and then its bias."""
    count = len(panels) // (x.shape[1] + 1)
    product = np.empty((len(x) + _TILE_ROWS, count * _PANEL), np.float32)
    for block in range(0, len(x), _BLOCK_ROWS):
        for panel in range(count):
            for row in range(block, min(block + _BLOCK_ROWS, len(x)), _TILE_ROWS):
                _tile(x, row, panels, panel, product)
    return product[: len(x)]


@inline_kernel
def _tile(x: Floats, row: int, panels: Floats, panel: int, product: Floats) -> None:
    """Six rows by one panel, whose sums stay in registers. The last row repeats as needed."""
    size, last = x.shape[1], len(x) - 1
    start = panel * (size + 1)
    a = b = c = d = e = f = load(panels, start + size, 0), load(panels, start + size, _SECOND)
    xa, xb, xc = x[row], x[min(row + 1, last)], x[min(row + 2, last)]
    xd, xe, xf = x[min(row + 3, last)], x[min(row + 4, last)], x[min(row + 5, last)]
    for at in range(size):
        weights = load(panels, start + at, 0), load(panels, start + at, _SECOND)
        a, b, c = _add(a, xa[at], weights), _add(b, xb[at], weights), _add(c, xc[at], weights)
        d, e, f = _add(d, xd[at], weights), _add(e, xe[at], weights), _add(f, xf[at], weights)
    for offset, sums in enumerate((a, b, c, d, e, f)):
        store(product, row + offset, panel * _PANEL, sums[0])
        if _SECOND:
            store(product, row + offset, panel * _PANEL + _SECOND, sums[1])


@inline_kernel
def _add(sums: Any, number: float, weights: Any) -> Any:
    times = fill(number)
    return multiply_add(times, weights[0], sums[0]), multiply_add(times, weights[1], sums[1])
