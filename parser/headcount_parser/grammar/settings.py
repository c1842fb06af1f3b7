"""How a grammar is trained."""

from dataclasses import dataclass

MAX_CYCLES = 7
"""A substate's number fits a byte."""


@dataclass(frozen=True)
class Settings:
    cycles: int = 5
    split_iterations: int = 30
    merge_iterations: int = 10
    merge_share: float = 0.5
    noise: float = 0.3
    smoothing: float = 0.03
    """How far a substate's rules are drawn towards those of its whole symbol."""
    word_smoothing: float = 0.1
    """The same for the words of a tag."""
    word_prior: float = 2.0
    """How many occurrences a word needs to count as much as the words that look like it."""
    seed: int = 1
