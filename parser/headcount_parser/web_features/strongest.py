"""A model's strongest web features. Hashing loses their names, so training writes them down."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.learning.features import Group, name_features, row_keys
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.features import WebFeatures

KEPT = 50
_EXAMPLES = 3


@dataclass(frozen=True)
class StrongFeature:
    name: str
    weight: float
    examples: list[str]
    """Gold arcs that fire it, as `head → argument`."""


def strongest_features(
    web: WebFeatures,
    groups: Sequence[Group],
    weights: Floats,
    tokens: Tokens,
    ends: tuple[Ints, Ints],
) -> dict[str, list[StrongFeature]]:
    """For each family, the heaviest features of the arcs whose heads and arguments are `ends`."""
    family_of = {own: name.partition("_")[0] for name, own in web.templates.items()}
    strings, found = web.strings(tokens), dict[str, list[StrongFeature]]()
    for group in groups:
        keys = row_keys(group)
        distinct, times = np.unique(keys, return_counts=True)
        distinct = distinct[times >= _EXAMPLES]
        for key in distinct[np.argsort(-weights[distinct & (len(weights) - 1)])[:KEPT]].tolist():
            rows = np.flatnonzero(keys == key) // keys.shape[1]
            named = next(f for f in name_features(group.only(rows[:1]), strings) if f.key == key)
            pairs = np.column_stack([tokens.type_of[end[group.owners[rows]]] for end in ends])
            pairs, times = np.unique(pairs, axis=0, return_counts=True)
            commonest = pairs[np.argsort(-times, kind="stable")[:_EXAMPLES]].tolist()
            examples = [f"{tokens.types[head]} → {tokens.types[word]}" for head, word in commonest]
            feature = StrongFeature(named.name, float(weights[key & (len(weights) - 1)]), examples)
            found.setdefault(family_of[group.templates], []).append(feature)
    return {name: sorted(own, key=lambda f: -f.weight)[:KEPT] for name, own in found.items()}
