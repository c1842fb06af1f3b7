"""Association: how much more often than chance two words meet, and how that compares with rivals.

Universal Dependencies attach `debt`, not `from`, to `raising`, so the same is measured between the
head and the function word that leads the argument's phrase. Head rules attach `from`, and there
it is measured between the head and the preposition's object.
"""

import numpy as np
from numpy.typing import NDArray

from headcount_client import Pairs
from headcount_parser.arrays import Ints
from headcount_parser.learning.features import Column, Group, Templates, joined, table
from headcount_parser.learning.tokens import Tokens, distance_bin
from headcount_parser.web_features.lookup import Arcs

_UNSEEN = 100
"""Added to the bins of pairs that were never seen, which go by how often they were expected."""
_NO_RIVAL = 99

TEMPLATES = {
    "association": joined(
        table("""
        ASSOC0 h.pos a.pos, ASSOC h.pos a.pos, ASSOC_GAP h.pos a.pos, ASSOC h.tag a.tag
        ASSOC dist, ASSOC_GAP dist, ASSOC h.pos a.pos dist, ASSOC0 ASSOC
        RIVAL, RIVAL h.pos a.pos, BEST, BEST h.pos a.pos, ASSOC h.pos a.pos a.lead
        """),
        "dir",
    ),
    "preposition": joined(
        table("""
        VIA0 h.pos l.pos, VIA h.pos l.pos, VIA_GAP h.pos l.pos, VIA0 h.pos l.word
        VIA h.pos l.word, VIA0 h.pos l.pos dist, VIA h.pos l.pos dist, VIA0 VIA l.pos
        VIA_RIVAL l.pos, VIA_RIVAL h.pos l.pos, VIA_BEST l.pos, VIA_BEST h.pos l.pos
        """),
        "dir",
    ),
}
"""`ASSOC0` is for adjacent words, `ASSOC` for all gaps together, and `ASSOC_GAP` for the gap that
is nearest to the sentence's. `RIVAL` is `ASSOC` less that of the best nearer candidate head, and
`BEST` less that of the best other one. `VIA` atoms are the same for the head and the partner, l."""


def association(seen: NDArray[np.int64], expected: NDArray[np.float64]) -> NDArray[np.float64]:
    """In bits, and drawn towards 0 where both are small."""
    return np.log2((seen + 0.25) / (expected + 0.25))


def association_group(tokens: Tokens, arcs: Arcs, templates: Templates, corpus_size: int) -> Group:
    head, argument = arcs.head, arcs.argument
    names = ("ASSOC0", "ASSOC", "ASSOC_GAP", "RIVAL", "BEST")
    extras = dict(zip(names, _atoms(arcs, argument, corpus_size), strict=True))
    extras |= {"dir": argument > head, "dist": distance_bin(head, argument)}
    return tokens.group(templates, arcs.numbers, {"h": head, "a": argument}, extras)


def preposition_group(
    tokens: Tokens, arcs: Arcs, partner: Ints, templates: Templates, corpus_size: int
) -> Group:
    """`arcs.counts` are those of each head with `partner`."""
    head, argument = arcs.head, arcs.argument
    names = ("VIA0", "VIA", "VIA_GAP", "VIA_RIVAL", "VIA_BEST")
    extras = dict(zip(names, _atoms(arcs, partner, corpus_size), strict=True))
    extras |= {"dir": argument > head, "dist": distance_bin(head, partner)}
    return tokens.group(templates, arcs.numbers, {"h": head, "a": argument, "l": partner}, extras)


def expected_counts(counts: Pairs, corpus_size: int) -> NDArray[np.float64]:
    """How often each pair would occur at any one gap by chance."""
    return counts.first_count.astype(np.float64) * counts.second_count / corpus_size


def _atoms(arcs: Arcs, queried: Ints, corpus_size: int) -> list[Column]:
    gaps, expected = arcs.counts.gaps, expected_counts(arcs.counts, corpus_size)
    width, anywhere = gaps.shape[1], gaps.sum(axis=1)
    nearest = gaps[np.arange(len(gaps)), np.minimum(np.abs(arcs.head - queried), width) - 1]
    strength = association(anywhere, expected * width)
    return [
        _binned(gaps[:, 0], expected),
        _binned(anywhere, expected * width),
        _binned(nearest, expected),
        *(_lead_over(rival, strength) for rival in _rivals(arcs, strength)),
    ]


def _binned(seen: NDArray[np.int64], expected: NDArray[np.float64]) -> Ints:
    bits = association(seen, expected).clip(-6, 9)
    bins: Ints = np.where(seen > 0, np.floor(bits), _UNSEEN - np.ceil(bits)).astype(np.int64)
    return bins


def _rivals(arcs: Arcs, strength: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """The best strength among the argument's nearer heads on that side, and among all others."""
    side = 2 * arcs.argument + (arcs.argument > arcs.head)
    outward = np.lexsort((np.abs(arcs.argument - arcs.head), side))
    nearer = _best_before(strength, side, outward)
    from_left = _best_before(strength, arcs.argument, outward)
    from_right = _best_before(strength, -arcs.argument, outward[::-1])
    return [nearer, np.maximum(from_left, from_right)]


def _best_before(values: NDArray[np.float64], run: Ints, order: Ints) -> NDArray[np.float64]:
    """The largest earlier value of the same run, where `order` puts the runs in rising order."""
    # Lifting each run above the one before lets one running maximum serve them all.
    lift = run[order] * 1024.0
    running = np.roll(np.maximum.accumulate(np.round(values[order] * 64) / 64 + lift), 1) - lift
    best = np.empty_like(values)
    best[order] = np.where(np.diff(lift, prepend=-np.inf) == 0, running, -np.inf)
    return best


def _lead_over(rival: NDArray[np.float64], strength: NDArray[np.float64]) -> Ints:
    lead = np.floor((strength - rival).clip(-5, 4))
    return np.where(np.isinf(rival), _NO_RIVAL, lead).astype(np.int64)
