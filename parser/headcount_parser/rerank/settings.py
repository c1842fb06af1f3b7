"""How a reranker is trained."""

from dataclasses import dataclass

from headcount_parser.web.sets import FAMILIES
from headcount_text.errors import HeadcountError

GROUPS = ("logp", "web", "config")


@dataclass(frozen=True)
class Settings:
    groups: tuple[str, ...] = GROUPS
    features: tuple[str, ...] = FAMILIES
    """The families of web features."""
    passes: int = 3
    runs: int = 1
    rate: float = 0.01
    """The size of an update, beside the weight of log p."""
    margin: float = 1.0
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
