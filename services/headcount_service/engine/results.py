"""What the searches for examples, overlap and contexts find."""

from dataclasses import dataclass

from headcount_service.native.memory import Array


@dataclass(frozen=True)
class Example:
    tokens: list[str]
    start: int
    end: int
    source: str


@dataclass(frozen=True)
class Overlaps:
    """By document: its n-grams, those of them that the text has, and its longest match."""

    ngrams: Array
    found: Array
    start: Array
    end: Array
    sources: list[str]


@dataclass(frozen=True)
class Contexts:
    """Pair i has the entries offsets[i] to offsets[i + 1]; `word` is a number in a list."""

    offsets: Array
    word: Array
    count: Array
