"""How a grammar is trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    cycles: int = 5
    """At most 7, so that a substate's number fits a byte."""
    split_iterations: int = 20
    merge_iterations: int = 6
    merge_share: float = 0.5
    noise: float = 0.3
    """How much the halves of a split substate differ at first."""
    smoothing: float = 0.1
    """How far a substate's rules are drawn towards those of its whole symbol."""
    word_smoothing: float = 0.1
    """The same for the words of a tag."""
    word_prior: float = 5.0
    """How many occurrences a word needs to count as much as the words that look like it."""
    seed: int = 1
