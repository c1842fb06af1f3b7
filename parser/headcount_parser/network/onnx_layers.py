"""The network's layers for parsing: numpy arrays, with their arithmetic in ONNX Runtime."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from headcount_common.kernels import fast_math_kernel, kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.learning.operators import Operator, matmul
from headcount_parser.network.linear import Linear, float_linear, integer_linear
from headcount_parser.network.lstm import BiLstm

_LEAST_ROUNDED_INPUTS = 64
"""With fewer, rounding takes longer than it saves."""
_LEAST_CHANCE = 1e-13
"""Far smaller ones become denormal numbers, on which arithmetic is slow."""

_tanh = Operator("Tanh", np.float32)
_softmax = Operator("Softmax", np.float32)
_without_tiny = Operator("ThresholdedRelu", np.float32, alpha=_LEAST_CHANCE)


class OnnxLayers:
    def __init__(
        self, weights: Mapping[str, Floats], encoder: Callable[[Ints], Floats] | None = None
    ) -> None:
        self._weights, self._encoder = weights, encoder
        self._linears, self._lstms = dict[str, Linear](), dict[str, BiLstm]()

    def linear(self, name: str, x: Floats, size: int, *, zero: bool = False) -> Floats:
        if name not in self._linears:
            matrix = self._weights[name].reshape(size, x.shape[-1])
            bias = self._weights[f"{name}.bias"].reshape(size)
            # An encoder takes nearly all the time, and a few of its units dwarf the rest.
            is_rounded = x.shape[-1] >= _LEAST_ROUNDED_INPUTS and not self._encoder
            self._linears[name] = (integer_linear if is_rounded else float_linear)(matrix, bias)
        return self._linears[name](x.reshape(-1, x.shape[-1])).reshape(*x.shape[:-1], size)

    def embed(self, name: str, rows: Ints, shape: tuple[int, int]) -> Floats:
        table = self._weights[name].reshape(shape)
        bags = np.ascontiguousarray(rows).reshape(-1, rows.shape[-1])
        return _sums_of_rows(table, bags).reshape(*rows.shape[:-1], -1)

    def bilstm(self, name: str, x: Floats, lengths: Ints, size: int) -> Floats:
        if name not in self._lstms:
            self._lstms[name] = BiLstm(self._weights, name, x.shape[-1], size)
        return self._lstms[name](x, lengths)

    def encode(self, pieces: Ints) -> Floats:
        assert self._encoder
        return self._encoder(pieces)

    def dropout(self, x: Floats, strength: float = 1) -> Floats:
        return x

    def join(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts, axis=-1)

    def take(self, x: Floats, rows: Ints) -> Floats:
        return x.reshape(-1, x.shape[-1]).take(rows, axis=0)

    def matmul(self, one: Floats, other: Floats) -> Floats:
        return matmul(one, other)

    def weigh(self, units: Floats, by_argument: Floats, by_head: Floats) -> Floats:
        return _weigh(units, by_argument, by_head)

    def floats(self, x: Ints) -> Floats:
        return x.astype(np.float32)

    def relu(self, x: Floats) -> Floats:
        return np.maximum(x, 0)

    def tanh(self, x: Floats) -> Floats:
        return _tanh(x)

    def softmax(self, x: Floats) -> Floats:
        return softmax(x)


def softmax(x: Floats) -> Floats:
    return _without_tiny(_softmax(x))


@kernel
def _sums_of_rows(table: Floats, bags: Ints) -> Floats:
    sums = np.zeros((len(bags), table.shape[1]), np.float32)
    for bag in range(len(bags)):
        for row in bags[bag]:
            for unit in range(table.shape[1]):
                sums[bag, unit] += table[row, unit]
    return sums


@fast_math_kernel
def _weigh(units: Floats, by_argument: Floats, by_head: Floats) -> Floats:
    """Without counts, all sentences share the units of one."""
    count, size, width = by_head.shape
    sums = np.empty((count, size, size), np.float32)
    for sentence in range(count):
        arcs = units[sentence % len(units)]
        for argument in range(size):
            for head in range(size):
                total = np.float32(0)
                for unit in range(width):
                    weight = by_argument[sentence, argument, unit] + by_head[sentence, head, unit]
                    total += weight * arcs[argument, head, unit]
                sums[sentence, argument, head] = total
    return sums
