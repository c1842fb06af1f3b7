"""The main pass: scores the parts of a pruned graph, and picks each word's head."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headcount_common.progress import Progress
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.arcs import best_heads
from headcount_parser.learning.features import (
    Column,
    Group,
    Templates,
    hash_features,
    score_all,
    score_parts,
)
from headcount_parser.learning.tokens import Tokens, distance_bin
from headcount_parser.learning.weights import Learner, Weights, mira_update
from headcount_parser.mst import templates
from headcount_parser.mst.graph import Graph, arcs_of, list_parts, tree_parts
from headcount_parser.mst.higher_order import decode_projective
from headcount_parser.mst.nonprojective import climb
from headcount_parser.mst.pairs import between_group, pair_group
from headcount_parser.mst.settings import Settings
from headcount_parser.web_features.features import Evidence


class _PartKind(NamedTuple):
    lowest_order: int
    templates: Templates
    steps: bool
    grandparents: bool


_HIGHER_PARTS = {
    "siblings": _PartKind(2, templates.SIBLINGS, steps=True, grandparents=False),
    "grandparents": _PartKind(3, templates.GRANDPARENTS, steps=False, grandparents=True),
    "grand_siblings": _PartKind(3, templates.GRAND_SIBLINGS, steps=True, grandparents=True),
}


class Batch(NamedTuple):
    tokens: Tokens
    graph: Graph
    web: list[Group]
    """Web features, whose owners are the graph's arcs."""


class Analysis(NamedTuple):
    """A parsed batch, with all that explaining it needs."""

    batch: Batch
    evidence: Evidence | None
    scores: Floats
    chosen: Ints
    """Each position's arc."""

    @property
    def heads(self) -> Ints:
        """Each position's head. Those of positions that hold no word mean nothing."""
        return self.batch.graph.head[self.chosen]


@dataclass(frozen=True)
class Attacher:
    order: int
    projective: bool
    templates: dict[str, Templates]
    weights: Weights

    def groups(self, batch: Batch) -> list[Group]:
        """Every feature of every part of the graph."""
        tokens, graph, web = batch
        arcs = (graph.arc_part, graph.head, graph.argument)
        groups = [
            pair_group(tokens, self.templates["arcs"], *arcs),
            between_group(tokens, self.templates["between"], *arcs),
            *(group._replace(owners=graph.arc_part[group.owners]) for group in web),
        ]
        for name, kind in _HIGHER_PARTS.items():
            if name in self.templates:
                parts = list_parts(graph, steps=kind.steps, grandparents=kind.grandparents)
                # A missing word's -1 picks the last position, which is `tokens.nowhere`.
                roles = dict(zip("ghsa", parts[1:5], strict=True))
                extras: dict[str, Column] = {"dir": parts.side}
                if kind.grandparents:
                    extras["g_dir"] = parts.head > parts.grandparent
                else:
                    inner = np.where(parts.sibling < 0, parts.head, parts.sibling)
                    extras["apart"] = distance_bin(inner, parts.argument) * (parts.argument >= 0)
                groups.append(tokens.group(self.templates[name], parts.number, roles, extras))
        return groups

    def score(self, batch: Batch) -> Floats:
        features = hash_features(self.groups(batch), batch.graph.tables[-1])
        return score_all(self.weights.values, features)

    def decode(self, graph: Graph, scores: Floats, root: int, end: int, chosen: Ints) -> None:
        """Put in `chosen` the arc of each word between the positions `root` and `end`."""
        if self.order > 1:
            decode_projective(graph, scores, root, end, chosen)
            if not self.projective:
                climb(graph, scores, root, end, chosen)
            return
        arcs = np.arange(graph.fans[2 * root], graph.fans[2 * end])
        argument, head = graph.argument[arcs], graph.head[arcs]
        square = np.full((end - root, end - root), -np.inf, np.float32)
        square[argument - root, head - root] = scores[graph.arc_part[arcs]]
        heads = best_heads(square, self.projective)
        in_tree = heads[argument - root] == head - root
        chosen[argument[in_tree]] = arcs[in_tree]

    def best_arcs(self, batch: Batch, scores: Floats) -> Ints:
        """Each position's arc in its sentence's best tree; -1 for roots."""
        chosen = np.full(batch.tokens.nowhere + 1, -1)
        for root, end in pairwise(batch.tokens.roots.tolist()):
            self.decode(batch.graph, scores, root, end, chosen)
        return chosen


def train_attacher(
    examples: Sequence[tuple[Batch, Ints]], settings: Settings, progress: Progress
) -> Attacher:
    """Averaged, cost-augmented MIRA on batches with each position's gold head."""
    chosen = {"arcs": templates.ARCS, "between": templates.BETWEEN} | {
        name: kind.templates
        for name, kind in _HIGHER_PARTS.items()
        if kind.lowest_order <= settings.order
    }
    classes = "classes" in settings.features
    usable = {name: templates.usable(own, classes=classes) for name, own in chosen.items()}
    untrained = Weights(np.zeros(1, np.int16), 1.0)
    attacher = Attacher(settings.order, bool(settings.projective), usable, untrained)
    learner, moment = Learner.of_size(1 << settings.table_bits), 0
    random = np.random.default_rng(settings.seed)
    schedule = np.concatenate([random.permutation(len(examples)) for _ in range(settings.passes)])
    for done, number in enumerate(schedule):
        progress("Training the parser", done, len(schedule))
        batch, heads = examples[number]
        _learn(attacher, learner, batch, arcs_of(batch.graph, heads), random, moment)
        moment += len(batch.tokens.lengths)
    return replace(attacher, weights=Weights.rounded(learner.averaged(moment), settings.precision))


def _learn(
    attacher: Attacher,
    learner: Learner,
    batch: Batch,
    gold: Ints,
    random: np.random.Generator,
    first_moment: int,
) -> None:
    tokens, graph, _ = batch
    features = hash_features(attacher.groups(batch), graph.tables[-1])
    scores, guess = np.empty(graph.tables[-1], np.float32), gold.copy()
    parts = np.empty(16 * (tokens.lengths.max() + 1), np.int64)
    for moment, sentence in enumerate(random.permutation(len(tokens.lengths)), first_moment):
        root, end = tokens.roots[sentence : sentence + 2].tolist()
        score_parts(
            learner.weights, features, graph.tables[2 * root], graph.tables[2 * end], scores
        )
        # Handicapping each gold arc by 1 makes the decoder find the worst violation of the margin.
        scores[graph.arc_part[gold[root + 1 : end]]] -= 1
        attacher.decode(graph, scores, root, end, guess)
        if (guess[root:end] == gold[root:end]).all():
            continue
        count = tree_parts(graph, gold, root, end, parts)
        right = set(parts[:count].tolist())
        wrong = set(parts[: tree_parts(graph, guess, root, end, parts)].tolist())
        differing = np.array([*(right - wrong), *(wrong - right)])
        signs = np.where(np.arange(len(differing)) < len(right - wrong), 1, -1).astype(np.float32)
        if (shortfall := -float(signs @ scores[differing])) > 0:
            mira_update(learner, features, differing, signs, shortfall, moment)
