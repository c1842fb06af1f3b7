"""The teacher's encoder in 8-bit integers, in which it parses nearly twice as fast."""

from collections.abc import Callable

import torch

from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.linear import integer_linear
from headcount_parser.network.model import Network

_LEAST_SPREAD = 0.01
_SENTENCES_SAMPLED = 64


def round_encoder(teacher: Network, sentences: list[list[str]]) -> None:
    """The first of `sentences` show what each layer's inputs are like."""
    encoder = teacher.pretrained
    assert encoder and teacher.encoder
    inputs = dict[torch.nn.Module, list[torch.Tensor]]()

    def note(layer: torch.nn.Module, arguments: tuple[torch.Tensor]) -> None:
        inputs.setdefault(layer, []).append(arguments[0].flatten(0, -2).float())

    hooks = [layer.register_forward_pre_hook(note) for layer in encoder.linear_layers]
    for words in sentences[:_SENTENCES_SAMPLED]:
        encoder.read(teacher.encoder.rows(Tokens([words]))[None, :-1])
    for hook in hooks:
        hook.remove()
    for layer, seen in inputs.items():
        layer.forward = _rounded(layer.weight.float(), layer.bias.float(), torch.cat(seen))


def _rounded(
    weights: torch.Tensor, bias: torch.Tensor, sample: torch.Tensor
) -> Callable[[torch.Tensor], torch.Tensor]:
    """A few inputs dwarf the rest, and would leave them no bits.

    So each input is centred, and its weights take over half of its scale, as in SmoothQuant
    (Xiao et al. 2023).
    """
    centre = sample.mean(0)
    spread = (sample - centre).abs().amax(0).clamp(min=_LEAST_SPREAD)
    scale = (spread / weights.abs().amax(0)).sqrt()
    product = integer_linear((weights * scale).numpy(), (bias + weights @ centre).numpy())
    factor, shift = 1 / scale, -centre / scale

    def forward(x: torch.Tensor) -> torch.Tensor:
        rows = torch.addcmul(shift, x.flatten(0, -2).float(), factor)
        return torch.from_numpy(product(rows.numpy())).unflatten(0, x.shape[:-1])

    return forward
