"""The averaged perceptron, over lists of trees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import fast_math_kernel, kernel
from headcount_common.progress import Progress, silent
from headcount_parser.arrays import Floats
from headcount_parser.constituency.rerank.contrasts import Contrasts
from headcount_parser.constituency.rerank.settings import Settings


class Examples(NamedTuple):
    contrasts: Contrasts
    loss: Floats
    """For each tree: how far its F1 falls short of its list's best, in brackets."""


class _Learner(NamedTuple):
    rates: Floats
    weights: Floats
    mean: Floats


def learn_weights(
    batches: Sequence[Examples], rates: Floats, settings: Settings, progress: Progress = silent
) -> Floats:
    """The mean over several runs, each in its own order. The weight of log p is held at 1 or 0."""
    lists = [(b, n) for b in batches for n in range(len(b.contrasts.first_tree) - 1)]
    seen, last_seen = np.zeros(len(rates), np.int32), np.full(len(rates), -1, np.int32)
    for stamp, (batch, number) in enumerate(lists):
        _count_features(batch.contrasts, number, stamp, seen, last_seen)
    learner = _Learner(rates * (seen >= settings.min_count), *np.zeros((2, len(rates)), np.float32))
    random = np.random.default_rng(settings.seed)
    for run in range(settings.runs if learner.rates.any() else 0):
        progress("Training the reranker", run, settings.runs)
        learner.weights[:] = 0
        order = np.concatenate([random.permutation(len(lists)) for _ in range(settings.passes)])
        for moment, at in enumerate(order.tolist()):
            examples, number = lists[at]
            scores = score_list(examples.contrasts, number, learner.weights, settings.log_p_weight)
            lasting = (1 - moment / len(order)) / settings.runs
            _update(learner, examples, number, scores, settings.margin, lasting)
    return learner.mean


@fast_math_kernel
def score_list(contrasts: Contrasts, number: int, weights: Floats, log_p_weight: float) -> Floats:
    """The scores of one list's trees, up to a constant."""
    first_tree, first_part, log_p, (offsets, keys), first_change, part, change = contrasts
    mask, start = np.uint32(len(weights) - 1), first_part[number]
    of_part = np.zeros(first_part[number + 1] - start, np.float32)
    for at in range(len(of_part)):
        total = np.float32(0)
        for key in range(np.uint64(offsets[start + at]), np.uint64(offsets[start + at + 1])):
            total += weights[keys[key] & mask]
        of_part[at] = total
    scores = np.empty(first_tree[number + 1] - first_tree[number], np.float32)
    for at in range(len(scores)):
        tree = first_tree[number] + at
        total = np.float32(log_p_weight) * log_p[tree]
        for entry in range(np.uint64(first_change[tree]), np.uint64(first_change[tree + 1])):
            total += np.float32(change[entry]) * of_part[np.uint64(part[entry] - start)]
        scores[at] = total
    return scores


@kernel
def _update(
    learner: _Learner,
    examples: Examples,
    number: int,
    scores: Floats,
    margin: float,
    lasting: float,
) -> None:
    """Move towards the best tree, unless it beats each other by a margin that grows with the loss.

    `lasting` is the share of the average in which the change will stand.
    """
    (rates, weights, mean), (contrasts, loss) = learner, examples
    first_tree, _, _, (offsets, keys), first_change, part, change = contrasts
    start, mask = first_tree[number], np.uint32(len(weights) - 1)
    best = rival = -1
    for at in range(len(scores)):
        if loss[start + at] == 0 and (best < 0 or scores[at] > scores[best]):
            best = at
        if rival < 0 or scores[at] - scores[rival] > margin * (
            loss[start + rival] - loss[start + at]
        ):
            rival = at
    if loss[start + rival] == 0:
        return
    for tree, sign in ((start + best, 1), (start + rival, -1)):
        for entry in range(first_change[tree], first_change[tree + 1]):
            for at in range(offsets[part[entry]], offsets[part[entry] + 1]):
                place = keys[at] & mask
                move = sign * change[entry] * rates[place]
                weights[place] += move
                mean[place] += move * lasting


@kernel
def _count_features(
    contrasts: Contrasts,
    number: int,
    stamp: int,
    seen: NDArray[np.int32],
    last_seen: NDArray[np.int32],
) -> None:
    """Count the lists in which each feature is among the parts that tell trees apart."""
    (offsets, keys), first_part = contrasts.features, contrasts.first_part
    for at in range(offsets[first_part[number]], offsets[first_part[number + 1]]):
        place = keys[at] & np.uint32(len(seen) - 1)
        seen[place] += last_seen[place] != stamp
        last_seen[place] = stamp
