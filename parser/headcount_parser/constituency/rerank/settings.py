"""How a reranker is trained."""

from dataclasses import dataclass

from headcount_common.errors import HeadcountError
from headcount_parser.web_features.sets import FEATURE_SETS

GROUPS = ("logp", "web", "config", "spans")


@dataclass(frozen=True)
class Settings:
    groups: tuple[str, ...] = ("logp", "web", "config")
    features: tuple[str, ...] = FEATURE_SETS["default"]
    """The families of web features."""
    passes: int = 2
    runs: int = 3
    configurational_rate: float = 0.1
    """The size of an update, where the weight of log p is 1."""
    class_rate: float = 0.1
    pair_rate: float = 0.03
    """Lower, since each pair has dozens of web features that say much the same."""
    span_weight: float = 5.0
    """Not learnt: the network has seen the training trees, and would seem always right."""
    margin: float = 8.0
    """What the best tree must win by, for each bracket that it gains."""
    min_count: int = 5
    table_bits: int = 23
    precision: float = 16.0
    """Steps in a typical stored weight."""
    seed: int = 1

    @property
    def log_p_weight(self) -> float:
        return float("logp" in self.groups)


def groups_named(names: str) -> tuple[str, ...]:
    chosen = set(names.lower().replace(" ", "").split(","))
    if unknown := sorted(chosen - set(GROUPS)):
        raise HeadcountError(f"unknown group {unknown[0]!r}; choose among {', '.join(GROUPS)}")
    return tuple(group for group in GROUPS if group in chosen)
