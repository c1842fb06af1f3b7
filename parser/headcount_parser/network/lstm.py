"""An LSTM's steps along a batch of sentences, and the tanh that they need."""

import numpy as np

from headcount_common.kernels import fast_math_kernel, inline_kernel
from headcount_parser.arrays import Floats
from headcount_parser.network.products import Matrix

_HALF, _SATURATED = np.float32(0.5), np.float32(6.3)
# Lambert's continued fraction for tanh, cut after nine terms: right to 0.00001.
_ABOVE = tuple(map(np.float32, (1, 990, 135135, 4729725, 34459425)))
_BELOW = tuple(map(np.float32, (45, 13860, 945945, 16216200, 34459425)))


def run_lstm(gates: Floats, recurrent: Matrix, size: int) -> Floats:
    """`gates` has the inputs' share of each gate. It and the states are [place, sentence, unit]."""
    states = np.empty((*gates.shape[:2], size), np.float32)
    cells = np.zeros(states.shape[1:], np.float32)
    for place, own in enumerate(np.ascontiguousarray(gates)):
        carried = recurrent.times(states[place - 1]) if place else np.zeros_like(own)
        _step(own, np.ascontiguousarray(carried), cells, states[place])
    return states


@fast_math_kernel
def _step(gates: Floats, carried: Floats, cells: Floats, states: Floats) -> None:
    """Gates are in PyTorch's order: input, forget, candidate, output."""
    size = cells.shape[1]
    for row in range(len(cells)):
        own, cell, state = gates[row], cells[row], states[row]
        for unit in range(4 * size):
            own[unit] += carried[row, unit]
        entering, kept = own[:size], own[size : 2 * size]
        candidate, leaving = own[2 * size : 3 * size], own[3 * size :]
        for unit in range(size):
            new = _sigmoid(entering[unit]) * _tanh(candidate[unit])
            cell[unit] = _sigmoid(kept[unit]) * cell[unit] + new
            state[unit] = _sigmoid(leaving[unit]) * _tanh(cell[unit])


@fast_math_kernel
def tanh_of_each(numbers: Floats) -> Floats:
    """numpy's takes several times as long without AVX-512."""
    result = np.empty_like(numbers)
    for at in range(len(numbers)):
        result[at] = _tanh(numbers[at])
    return result


@inline_kernel
def _sigmoid(x: np.float32) -> np.float32:
    return _tanh(x * _HALF) * _HALF + _HALF


@inline_kernel
def _tanh(x: np.float32) -> np.float32:
    """The compiler can't vectorize the library's."""
    x = min(max(x, -_SATURATED), _SATURATED)
    square, a, b = x * x, _ABOVE, _BELOW
    above = (((a[0] * square + a[1]) * square + a[2]) * square + a[3]) * square + a[4]
    below = (((b[0] * square + b[1]) * square + b[2]) * square + b[3]) * square + b[4]
    return np.float32(x * above / below)
