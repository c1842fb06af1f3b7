"""The layers that the network is written in, and their form for parsing, in numpy.

`torch_layers.py` has their form for training. A layer finds its weights by its name.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.network.buckets import Tensor
from headcount_parser.network.products import Matrix


class Layers(Protocol):
    def linear(self, name: str, x: Tensor, size: int, *, zero: bool = False) -> Tensor:
        """With `zero`, training starts it at nothing."""

    def embed(self, name: str, rows: Tensor, shape: tuple[int, int]) -> Tensor:
        """The sum of the table's rows, over the last axis."""

    def lstm(self, name: str, x: Tensor, size: int) -> Tensor: ...

    def dropout(self, x: Tensor, strength: float = 1) -> Tensor: ...

    def join(self, parts: Sequence[Tensor]) -> Tensor: ...

    def take(self, x: Tensor, rows: Tensor) -> Tensor: ...

    def dot(self, one: Tensor, other: Tensor) -> Tensor: ...

    def relu(self, x: Tensor) -> Tensor: ...

    def tanh(self, x: Tensor) -> Tensor: ...

    def softmax(self, x: Tensor) -> Tensor: ...


class NumpyLayers:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights, self._matrices = weights, dict[str, Matrix]()

    def linear(self, name: str, x: Floats, size: int, *, zero: bool = False) -> Floats:
        if name not in self._matrices:
            weights = self._weights[name].reshape(size, -1)
            bias = self._weights.get(f"{name}.bias", np.zeros(size, np.float32))
            self._matrices[name] = Matrix(weights, bias)
        return self._matrices[name].times(x)

    def embed(self, name: str, rows: Ints, shape: tuple[int, int]) -> Floats:
        table = self._weights[name].reshape(shape)
        total: Floats = table.take(np.moveaxis(rows, -1, 0), axis=0).sum(axis=0)
        return total

    def lstm(self, name: str, x: Floats, size: int) -> Floats:
        """Gates are in PyTorch's order: input, forget, candidate, output."""
        gates = self.linear(name, x.swapaxes(0, 1), 4 * size)
        # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four.
        half = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), size)
        states = np.empty((*gates.shape[:2], size), np.float32)
        cell, offset = np.zeros(states.shape[1:], np.float32), 1 - half
        for step, own in enumerate(gates):
            if step:
                own += self.linear(f"{name}.recurrent", states[step - 1], 4 * size)
            own *= half
            np.tanh(own, out=own)
            own *= half
            own += offset
            cell *= own[:, size : 2 * size]
            cell += own[:, :size] * own[:, 2 * size : 3 * size]
            np.multiply(own[:, 3 * size :], np.tanh(cell), out=states[step])
        return states.swapaxes(0, 1)

    def dropout(self, x: Floats, strength: float = 1) -> Floats:
        return x

    def join(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts, axis=-1)

    def take(self, x: Floats, rows: Ints) -> Floats:
        return x.reshape(-1, x.shape[-1]).take(rows, axis=0)

    def dot(self, one: Floats, other: Floats) -> Floats:
        product: Floats = np.einsum("...k,...k->...", one, other)
        return product

    def relu(self, x: Floats) -> Floats:
        return np.maximum(x, 0)

    def tanh(self, x: Floats) -> Floats:
        return np.tanh(x)

    def softmax(self, x: Floats) -> Floats:
        powers: Floats = np.exp(x - x.max(axis=-1, keepdims=True))
        powers /= powers.sum(axis=-1, keepdims=True)
        return powers
