"""Gradient descent, in PyTorch, which only this, `torch_layers` and `pretrained` import."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from headcount_parser.arrays import Floats, Ints
from headcount_parser.network.buckets import Bucket, Tensor
from headcount_parser.network.encoder import PREFIX
from headcount_parser.network.examples import Example
from headcount_parser.network.forward import Forward, Sizes
from headcount_parser.network.scorer import flat_rows
from headcount_parser.network.settings import Settings
from headcount_parser.network.torch_layers import TorchLayers, has_bfloat16

if TYPE_CHECKING:
    from headcount_parser.network.pretrained import TorchEncoder

_WARM_UP = 0.04


class Optimizer:
    def __init__(
        self, settings: Settings, sizes: Sizes, encoder: "TorchEncoder | None", specimen: Example
    ) -> None:
        self._settings, self._sizes, self._specimen = settings, sizes, specimen
        self._layers = TorchLayers(settings.dropout, encoder)
        self._is_mixed = has_bfloat16(self._layers.device)
        torch.manual_seed(settings.seed)
        self._loss(specimen)
        self._learnt = {n: w for n, w in self._layers.weights.items() if w.requires_grad}
        pretrained = [w for name, w in self._learnt.items() if name.startswith(PREFIX)]
        new = [w for name, w in self._learnt.items() if not name.startswith(PREFIX)]
        self._adam = torch.optim.AdamW(
            [
                {"params": new, "peak": settings.rate},
                {"params": pretrained, "peak": settings.encoder_rate},
            ],
            betas=(0.9, 0.98),
            weight_decay=settings.decay,
            fused=True,
        )

    def learn(self, number: int, examples: Iterable[tuple[float, Example]]) -> Iterator[float]:
        """One round. Each example comes with the share of the training done, which is yielded."""
        torch.manual_seed(self._settings.seed + 1000 * number)
        for done, example in examples:
            self._loss(example).backward()
            torch.nn.utils.clip_grad_norm_(self._learnt.values(), 5.0, foreach=True)
            for group in self._adam.param_groups:
                group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            self._adam.step()
            self._adam.zero_grad(set_to_none=False)  # Made anew, they would fragment the heap.
            yield done

    def weights(self) -> dict[str, NDArray[np.float16]]:
        return {name: w.detach().half().cpu().numpy() for name, w in self._layers.weights.items()}

    def state(self) -> dict[str, Floats]:
        """All that going on from here needs."""
        return {name: tensor.detach().cpu().numpy() for name, tensor in self._tensors().items()}

    def restore(self, state: dict[str, Floats]) -> None:
        next(self.learn(0, [(0, self._specimen)]))  # Adam makes its tensors in its first step.
        with torch.no_grad():
            for name, tensor in self._tensors().items():
                tensor.copy_(torch.from_numpy(state[name]))

    def _tensors(self) -> dict[str, Tensor]:
        return self._learnt | {
            f"{name}/{part}": kept
            for name, weight in self._learnt.items()
            for part, kept in self._adam.state.get(weight, {}).items()
        }

    def _loss(self, example: Example) -> Tensor:
        bucket, answers, spans, phrases = example
        settings, sizes, error = self._settings, self._sizes, self._error
        forward = Forward(self._layers, settings, sizes, Bucket(*map(self._tensor, bucket)))
        heads, smoothing = self._tensor(flat_rows(answers.heads.clip(0))), settings.smoothing
        with torch.autocast(self._layers.device.type, torch.bfloat16, enabled=self._is_mixed):
            terms = [
                error(forward.word_scores("tags"), answers.tags, smoothing) / 2,
                error(forward.word_scores("feats"), answers.feats, smoothing) / 2,
                error(forward.word_scores("lemmas"), answers.lemmas) / 3,
                error(forward.marker_scores, answers.markers) / 10,
                error(forward.first_arcs, answers.heads) / 2,
                error(forward.arcs, answers.heads),
                error(forward.label_scores(heads), answers.labels, smoothing),
            ]
            if not settings.encoder:
                terms.append(error(forward.early_tag_scores, answers.tags, smoothing) / 4)
            if sizes.tree_tags:
                terms.append(
                    error(forward.word_scores("tree_tags"), answers.tree_tags, smoothing) / 4
                )
            if sizes.phrases:
                ends = map(self._tensor, (spans.firsts, spans.lasts))
                terms.append(error(forward.span_scores(*ends), phrases))
        return sum(terms) / settings.batch_words

    def _error(self, scores: Tensor, right: Ints, smoothing: float = 0) -> Tensor:
        flat, wanted = scores.float().flatten(0, -2), self._tensor(right.reshape(-1))
        return functional.cross_entropy(flat, wanted, reduction="sum", label_smoothing=smoothing)

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self._layers.device)
