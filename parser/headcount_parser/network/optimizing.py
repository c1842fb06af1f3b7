"""Gradient descent, in PyTorch. Nothing outside this module and `torch_layers` imports it."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from headcount_parser.arrays import Floats
from headcount_parser.network.buckets import Bucket, Tensor
from headcount_parser.network.examples import Example
from headcount_parser.network.forward import Forward, Sizes
from headcount_parser.network.scorer import flat_rows
from headcount_parser.network.settings import Settings
from headcount_parser.network.torch_layers import TorchLayers

_WARM_UP = 0.04


class Optimizer:
    def __init__(self, settings: Settings, sizes: Sizes, first: Example, steps: int) -> None:
        self._settings, self._sizes, self._steps = settings, sizes, steps
        self._layers = TorchLayers(settings.dropout)
        # Where the processor lacks it, bfloat16 is far slower than float32.
        self._is_mixed = torch.cpu._is_avx512_bf16_supported()
        torch.manual_seed(settings.seed)
        self._loss(first)
        self._adam = torch.optim.AdamW(
            self._layers.weights.values(),
            betas=(0.9, 0.98),
            weight_decay=settings.decay,
            fused=True,
        )

    def learn(self, examples: Iterable[Example], first_step: int) -> Iterator[float]:
        """One pass. Yields each step's loss."""
        torch.manual_seed(self._settings.seed + 1000 * first_step)
        for step, example in enumerate(examples, first_step):
            done = (step + 0.5) / self._steps
            (loss := self._loss(example)).backward()
            torch.nn.utils.clip_grad_norm_(self._layers.weights.values(), 5.0, foreach=True)
            share = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            self._adam.param_groups[0]["lr"] = self._settings.rate * share
            self._adam.step()
            self._adam.zero_grad()
            yield loss.item()

    def weights(self) -> dict[str, NDArray[np.float16]]:
        return {name: own.detach().half().numpy() for name, own in self._layers.weights.items()}

    def state(self) -> dict[str, Floats]:
        """All that going on from here needs."""
        return {name: own.detach().numpy() for name, own in self._tensors().items()}

    def restore(self, state: dict[str, Floats], first: Example) -> None:
        next(self.learn([first], 0))  # Adam makes its tensors in its first step.
        with torch.no_grad():
            for name, own in self._tensors().items():
                own.copy_(torch.from_numpy(state[name]))

    def _tensors(self) -> dict[str, Tensor]:
        weights = self._layers.weights
        return weights | {
            f"{name}/{part}": kept
            for name, own in weights.items()
            for part, kept in self._adam.state.get(own, {}).items()
        }

    def _loss(self, example: Example) -> Tensor:
        bucket, answers, spans, phrases = example
        forward = Forward(
            self._layers, self._settings, self._sizes, Bucket(*map(torch.from_numpy, bucket))
        )
        heads = torch.from_numpy(flat_rows(answers.heads.clip(0)))
        smoothing = self._settings.smoothing
        with torch.autocast("cpu", torch.bfloat16, enabled=self._is_mixed):
            terms = [
                _error(forward.word_scores("tags"), answers.tags, smoothing) / 2,
                _error(forward.early_tag_scores, answers.tags, smoothing) / 4,
                _error(forward.word_scores("feats"), answers.feats, smoothing) / 2,
                _error(forward.word_scores("lemmas"), answers.lemmas) / 3,
                _error(forward.marker_scores, answers.markers) / 10,
                _error(forward.first_arcs, answers.heads) / 2,
                _error(forward.arcs, answers.heads),
                _error(forward.label_scores(heads), answers.labels, smoothing),
            ]
            if spans and phrases is not None:
                ends = map(torch.from_numpy, (spans.firsts, spans.lasts))
                terms.append(_error(forward.span_scores(*ends), phrases))
        return sum(terms) / self._settings.batch_words


def _error(scores: Tensor, right: NDArray[np.int64], smoothing: float = 0) -> Tensor:
    flat, wanted = scores.float().flatten(0, -2), torch.from_numpy(right.reshape(-1))
    return functional.cross_entropy(flat, wanted, reduction="sum", label_smoothing=smoothing)
