"""Answers, in columns."""

from dataclasses import dataclass

from headcount_service.native.memory import Array
from headcount_service.patterns.notation import Tokenized


@dataclass(frozen=True)
class Counts:
    counts: Array
    unknown: list[str]
    """The batch's words that the index lacks."""
    tokens: Tokenized
    at_least: Array
    """Whether each count is only a lower bound."""


@dataclass(frozen=True)
class Tops:
    """Query i has the fillers offsets[i] to offsets[i + 1], the commonest first."""

    total: Array
    distinct: Array
    offsets: Array
    counts: Array
    fill: Array
    """A row a filler: a number in `words` for each wildcard, then -1."""
    words: list[str]
    unknown: list[str]
    tokens: Tokenized
    at_least: Array
    """Whether each query's total and its number of distinct fillers are only lower bounds."""
    fillers_at_least: Array
    """The same for its fillers' counts."""


@dataclass(frozen=True)
class Collocates:
    """Query i has the collocates offsets[i] to offsets[i + 1], the best first."""

    total: Array
    offsets: Array
    words: list[str]
    counts: Array
    word_counts: Array
    scores: Array
    unknown: list[str]
    tokens: Tokenized
    at_least: Array
    collocates_at_least: Array
    """By query, as `at_least` is. The next two are by collocate."""
    word_counts_at_least: Array
    scores_approximate: Array
    """Whether a figure behind each score is only a lower bound."""


@dataclass(frozen=True)
class Keywords:
    """The best first."""

    ngrams: list[list[str]]
    counts: Array
    reference_counts: Array
    scores: Array


@dataclass(frozen=True)
class Example:
    tokens: list[str]
    start: int
    end: int
    source: str


@dataclass(frozen=True)
class Examples:
    total: Array
    examples: list[list[Example]]
    cursors: Array
    unknown: list[str]
    tokens: Tokenized
    at_least: Array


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
    """Pair i has the entries offsets[i] to offsets[i + 1]; `word` is a number in Pairs.words."""

    offsets: Array
    word: Array
    count: Array


@dataclass(frozen=True)
class Pairs:
    gaps: Array
    """A row a pair: its counts with 0, 1, ... words between."""
    word_counts: Array
    unknown: list[str]
    words: list[str]
    before: Contexts
    between: Contexts
    after: Contexts
