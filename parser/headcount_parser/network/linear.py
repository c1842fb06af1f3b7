"""A linear layer, in floats or in 8-bit integers."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats
from headcount_parser.learning.operators import Operator

Linear = Callable[[Floats], Floats]
"""From [row, input] to [row, output]."""

_LARGEST_WEIGHT = 64
"""Without VNNI, a processor adds two products in 16 bits, and 2 * 255 * 64 only just fits."""
_LARGEST_INPUT, _ZERO = np.float32(127), np.float32(128)
_LEAST_RANGE = np.float32(1e-9)
_WITHOUT_SIGN = np.int32(0x7FFFFFFF)


def float_linear(weights: Floats, bias: Floats) -> Linear:
    """`weights` are [output, input]."""
    return Operator("Gemm", np.float32, weights, bias, transB=1)


def integer_linear(weights: Floats, bias: Floats) -> Linear:
    """Each row of the input is rounded to steps of its own, so no word sways another."""
    whole, steps = rounded_weights(weights)
    product = Operator(
        "com.microsoft.MatMulIntegerToFloat",
        *(np.uint8, whole, np.array(1, np.float32), steps, np.array(_ZERO, np.uint8)),
    )

    def linear(x: Floats) -> Floats:
        rows, row_steps = _rounded_rows(np.ascontiguousarray(x))
        return _rescaled(product(rows), row_steps, bias)

    return linear


def rounded_weights(weights: Floats) -> tuple[NDArray[np.int8], Floats]:
    """From [..., output, input], whole numbers by [..., input, output], and each output's step."""
    steps = np.abs(weights).max(axis=-1).clip(_LEAST_RANGE) / _LARGEST_WEIGHT
    return np.rint(weights / steps[..., None]).astype(np.int8).swapaxes(-1, -2), steps


@kernel
def _rounded_rows(x: Floats) -> tuple[NDArray[np.uint8], Floats]:
    count, width = x.shape
    # A float's bits sort as its size does, and only a maximum of integers is vectorized.
    bits, largest = x.view(np.int32), np.empty(count, np.int32)
    for row in range(count):
        most = np.int32(0)
        for at in range(width):
            most = max(most, np.int32(bits[row, at] & _WITHOUT_SIGN))
        largest[row] = most
    steps = np.maximum(largest.view(np.float32), _LEAST_RANGE) / _LARGEST_INPUT
    whole = np.empty(x.shape, np.uint8)
    for row in range(count):
        scale = np.float32(1) / steps[row]
        for at in range(width):
            whole[row, at] = np.int32(np.rint(x[row, at] * scale) + _ZERO)
    return whole, steps


@kernel
def _rescaled(products: Floats, steps: Floats, bias: Floats) -> Floats:
    """In place."""
    for row in range(len(products)):
        step = steps[row]
        for at in range(len(bias)):
            products[row, at] = products[row, at] * step + bias[at]
    return products
