"""Everything that can be chosen about training. A model keeps a copy."""

from dataclasses import dataclass

from headcount_parser.web_features.sets import BIN_FACTOR, FEATURE_SETS


@dataclass(frozen=True, kw_only=True)
class Settings:
    order: int = 3
    """1 scores arcs, 2 adds neighbouring siblings, and 3 adds grandparents to both."""
    projective: bool | None = None
    """None lets the training trees decide."""
    features: tuple[str, ...] = FEATURE_SETS["default"]
    """The families of web features; none are used without counts."""
    bin_factor: float = BIN_FACTOR
    gold_tags: bool = False
    passes: int = 4
    seed: int = 1
    table_bits: int = 23
    """The parser has 2 to this power of weights, and the tagger and the labeller half as many."""
    precision: float = 8.0
    """Stored weights are rounded to this many steps in a typical one. Fewer make a smaller file."""
