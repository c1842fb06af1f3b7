"""The network's layers for training. Each makes its weights when it is first called."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch
from torch.nn import functional

from headcount_parser.network.buckets import Tensor
from headcount_parser.network.layers import LARGEST_LSTM_INPUT

if TYPE_CHECKING:
    from headcount_parser.network.pretrained import TorchEncoder

_RECURRENT_STRENGTH = 0.8
"""PyTorch's LSTM can't drop units between steps, so weights are dropped instead."""


def has_bfloat16(device: torch.device) -> bool:
    """Where the processor lacks it, bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class TorchLayers:
    def __init__(self, dropout: float, encoder: "TorchEncoder | None" = None) -> None:
        self.weights: dict[str, Tensor] = encoder.weights if encoder else {}
        self.dropout_rate, self._encoder = dropout, encoder
        self.device = encoder.device if encoder else torch.device("cpu")

    def _weight(self, name: str, make: Callable[[], Tensor]) -> Tensor:
        if name not in self.weights:
            self.weights[name] = make().to(self.device).requires_grad_()
        return self.weights[name]

    def _matrix(self, name: str, rows: int, columns: int, scale: float = 1) -> Tensor:
        return self._weight(name, lambda: torch.randn(rows, columns) * scale / columns**0.5)

    def linear(self, name: str, x: Tensor, size: int, *, zero: bool = False) -> Tensor:
        matrix = self._matrix(name, size, x.shape[-1], 0 if zero else 1)
        return functional.linear(x, matrix, self._weight(f"{name}.bias", lambda: torch.zeros(size)))

    def embed(self, name: str, rows: Tensor, shape: tuple[int, int]) -> Tensor:
        table = self._weight(name, lambda: torch.randn(shape) * 0.03)
        bags = functional.embedding_bag(rows.reshape(-1, rows.shape[-1]), table, mode="sum")
        return bags.reshape(*rows.shape[:-1], shape[1])

    def bilstm(self, name: str, x: Tensor, lengths: Tensor, size: int) -> Tensor:
        x = x.clamp(-LARGEST_LSTM_INPUT, LARGEST_LSTM_INPUT)
        place, last = torch.arange(x.shape[1], device=x.device), lengths[:, None]
        starts = x.shape[1] * torch.arange(len(x), device=x.device)[:, None]
        backwards = (starts + torch.where(place <= last, last - place, place)).reshape(-1)

        def mirrored(x: Tensor) -> Tensor:
            """Padding stays last."""
            return self.take(x, backwards).reshape(x.shape)

        back = mirrored(self._lstm(f"{name}.back", mirrored(x), size))
        return self.join([self._lstm(f"{name}.forth", x, size), back])

    def _lstm(self, name: str, x: Tensor, size: int) -> Tensor:
        remembering = self._weight(
            f"{name}.bias", lambda: torch.tensor([0.0, 1, 0, 0]).repeat_interleave(size)
        )
        recurrent = self._matrix(f"{name}.recurrent", 4 * size, size, 0.7)
        weights = [
            self._matrix(name, 4 * size, x.shape[-1], 0.7),
            functional.dropout(recurrent, self.dropout_rate * _RECURRENT_STRENGTH),
            remembering,
            torch.zeros(4 * size),
        ]
        is_mixed = torch.is_autocast_enabled("cpu")
        x, *weights = (own.bfloat16() if is_mixed else own for own in (x, *weights))
        start = x.new_zeros(1, len(x), size)
        return torch.lstm(x, (start, start), weights, True, 1, 0.0, True, False, True)[0]

    def encode(self, pieces: Tensor) -> Tensor:
        assert self._encoder
        return self._encoder.states(pieces.cpu().numpy())

    def dropout(self, x: Tensor, strength: float = 1) -> Tensor:
        """All of a sentence's words lose the same units."""
        kept = 1 - self.dropout_rate * strength
        shape = (len(x), *[1] * (x.dim() - 2), x.shape[-1])
        return x * ((torch.rand(shape, device=self.device) < kept) / kept).to(x.dtype)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=-1)

    def take(self, x: Tensor, rows: Tensor) -> Tensor:
        return x.reshape(-1, x.shape[-1]).index_select(0, rows)

    def matmul(self, one: Tensor, other: Tensor) -> Tensor:
        return one @ other

    def weigh(self, units: Tensor, by_argument: Tensor, by_head: Tensor) -> Tensor:
        return (units * (by_argument[:, :, None] + by_head[:, None])).sum(-1)

    def floats(self, x: Tensor) -> Tensor:
        return x.float()

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def tanh(self, x: Tensor) -> Tensor:
        return x.tanh()

    def softmax(self, x: Tensor) -> Tensor:
        return x.softmax(-1)
