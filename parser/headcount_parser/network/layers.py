"""The layers that the network is written in. A layer finds its weights by its name.

`onnx_layers.py` has their form for parsing, and `torch_layers.py` that for training.
"""

from collections.abc import Sequence
from typing import Protocol

from headcount_parser.network.buckets import Tensor

LARGEST_LSTM_INPUT = 5
"""Larger ones are cut, so that rounding has a fixed range. From 3 to 6 is as good as no cut."""


class Layers(Protocol):
    def linear(self, name: str, x: Tensor, size: int, *, zero: bool = False) -> Tensor:
        """With `zero`, training starts it at nothing."""

    def embed(self, name: str, rows: Tensor, shape: tuple[int, int]) -> Tensor:
        """The sum of the table's rows, over the last axis."""

    def bilstm(self, name: str, x: Tensor, lengths: Tensor, size: int) -> Tensor:
        """The states of both directions, side by side. Neither reads the padding."""

    def encode(self, pieces: Tensor) -> Tensor:
        """Each word's state under the pretrained encoder."""

    def dropout(self, x: Tensor, strength: float = 1) -> Tensor: ...

    def join(self, parts: Sequence[Tensor]) -> Tensor: ...

    def take(self, x: Tensor, rows: Tensor) -> Tensor: ...

    def matmul(self, one: Tensor, other: Tensor) -> Tensor:
        """A product of matrices for each sentence."""

    def weigh(self, units: Tensor, by_argument: Tensor, by_head: Tensor) -> Tensor:
        """The sum of each arc's units, weighted by the sum of its two words' weights."""

    def floats(self, x: Tensor) -> Tensor: ...

    def relu(self, x: Tensor) -> Tensor: ...

    def tanh(self, x: Tensor) -> Tensor: ...

    def softmax(self, x: Tensor) -> Tensor: ...
