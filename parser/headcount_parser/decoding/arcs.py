"""The best tree from scores of single arcs."""

from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.chu_liu_edmonds import chu_liu_edmonds
from headcount_parser.decoding.eisner import eisner


def best_heads(scores: Floats, projective: bool) -> Ints:
    """Each word's head, from `scores[argument, head]`. Position 0 is the root, and gets -1."""
    return eisner(scores) if projective else chu_liu_edmonds(scores)
