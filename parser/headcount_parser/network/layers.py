"""The layers that the network is written in, and their form for parsing, in numpy.

`torch_layers.py` has their form for training. A layer finds its weights by its name.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.network.buckets import Tensor
from headcount_parser.network.lstm import run_lstm, tanh_of_each
from headcount_parser.network.products import Matrix

_LEAST_EXPONENT = -30
"""Far smaller powers become denormal numbers, on which arithmetic is slow."""


class Layers(Protocol):
    def linear(self, name: str, x: Tensor, size: int, *, zero: bool = False) -> Tensor:
        """With `zero`, training starts it at nothing."""

    def embed(self, name: str, rows: Tensor, shape: tuple[int, int]) -> Tensor:
        """The sum of the table's rows, over the last axis."""

    def lstm(self, name: str, x: Tensor, size: int) -> Tensor: ...

    def encode(self, pieces: Tensor) -> Tensor:
        """Each word's state under the pretrained encoder."""

    def dropout(self, x: Tensor, strength: float = 1) -> Tensor: ...

    def join(self, parts: Sequence[Tensor]) -> Tensor: ...

    def take(self, x: Tensor, rows: Tensor) -> Tensor: ...

    def dot(self, one: Tensor, other: Tensor) -> Tensor: ...

    def floats(self, x: Tensor) -> Tensor: ...

    def relu(self, x: Tensor) -> Tensor: ...

    def tanh(self, x: Tensor) -> Tensor: ...

    def softmax(self, x: Tensor) -> Tensor: ...


class NumpyLayers:
    def __init__(
        self, weights: Mapping[str, Floats], encoder: Callable[[Ints], Floats] | None = None
    ) -> None:
        self._weights, self._matrices, self._encoder = weights, dict[str, Matrix](), encoder

    def _matrix(self, name: str, size: int) -> Matrix:
        if name not in self._matrices:
            weights = self._weights[name].reshape(size, -1)
            bias = self._weights.get(f"{name}.bias", np.zeros(size, np.float32))
            self._matrices[name] = Matrix(weights, bias)
        return self._matrices[name]

    def linear(self, name: str, x: Floats, size: int, *, zero: bool = False) -> Floats:
        return self._matrix(name, size).times(x)

    def embed(self, name: str, rows: Ints, shape: tuple[int, int]) -> Floats:
        table = self._weights[name].reshape(shape)
        total: Floats = table.take(np.moveaxis(rows, -1, 0), axis=0).sum(axis=0)
        return total

    def lstm(self, name: str, x: Floats, size: int) -> Floats:
        gates = self.linear(name, x.swapaxes(0, 1), 4 * size)
        return run_lstm(gates, self._matrix(f"{name}.recurrent", 4 * size), size).swapaxes(0, 1)

    def encode(self, pieces: Ints) -> Floats:
        assert self._encoder
        return self._encoder(pieces)

    def dropout(self, x: Floats, strength: float = 1) -> Floats:
        return x

    def join(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts, axis=-1)

    def take(self, x: Floats, rows: Ints) -> Floats:
        return x.reshape(-1, x.shape[-1]).take(rows, axis=0)

    def dot(self, one: Floats, other: Floats) -> Floats:
        product: Floats = np.einsum("...k,...k->...", one, other)
        return product

    def floats(self, x: Ints) -> Floats:
        return x.astype(np.float32)

    def relu(self, x: Floats) -> Floats:
        return np.maximum(x, 0)

    def tanh(self, x: Floats) -> Floats:
        return tanh_of_each(x.ravel()).reshape(x.shape)

    def softmax(self, x: Floats) -> Floats:
        powers: Floats = np.exp((x - x.max(axis=-1, keepdims=True)).clip(_LEAST_EXPONENT))
        powers /= powers.sum(axis=-1, keepdims=True)
        return powers
