"""The paper's affinity features: how often two words occur with 0 to 3 words between them."""

import numpy as np

from headcount_parser.arrays import spread
from headcount_parser.learning.features import Column, Group, Templates, table
from headcount_parser.learning.tokens import Tokens, distance_bin
from headcount_parser.web_features.lookup import Arcs, count_bin

# Fine tags, or every variant joined with every other, make so many rare features that they overfit.
TEMPLATES = {
    "affinity": table("ADJ dir, ADJ h.pos a.pos dir, ADJ h.pos a.pos count dir"),
    "affinity_nearest": table("""
        ADJ count dir dist, ADJ h.pos a.pos count dir dist, ADJ count h_count, ADJ count a_count
    """),
    "affinity_cumulative": table("ADJ h.pos a.pos at_least dir"),
}
"""`ADJ` is the gap, `count` its bin, and `h_count` and `a_count` the bins of the words alone."""


def affinity_groups(
    tokens: Tokens, arcs: Arcs, templates: dict[str, Templates], bin_factor: float
) -> list[Group]:
    head, argument, counts = arcs.head, arcs.argument, arcs.counts
    bins = count_bin(counts.gaps, bin_factor)
    rightward = argument > head
    first, second = (count_bin(c, bin_factor) for c in (counts.first_count, counts.second_count))
    of_arc: dict[str, Column] = {
        "dir": rightward,
        "dist": distance_bin(head, argument),
        "h_count": np.where(rightward, first, second),
        "a_count": np.where(rightward, second, first),
    }

    def group(name: str, arc: Column, gap: Column, **more: Column) -> Group:
        extras = {atom: column[arc] for atom, column in of_arc.items()} | more
        extras |= {"ADJ": gap, "count": bins[arc, gap]}
        roles = {"h": head[arc], "a": argument[arc]}
        return tokens.group(templates[name], arcs.numbers[arc], roles, extras)

    arc, gap = np.nonzero(bins)
    nearest_gap = np.minimum(np.abs(head - argument), bins.shape[1]) - 1
    seen, lower_bin = spread(bins[arc, gap])
    return [
        group("affinity", arc, gap),
        group("affinity_nearest", np.arange(len(head)), nearest_gap),
        group("affinity_cumulative", arc[seen], gap[seen], at_least=lower_bin + 1),
    ]
