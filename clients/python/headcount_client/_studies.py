"""What the calls for rates, collocates, examples, overlap, comparisons and keywords return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from headcount_client._results import Marked, Query, frame, patterns_of

Record = TypeVar("Record", bound=NamedTuple)


@dataclass(frozen=True, eq=False)
class Rates:
    counts: NDArray[np.int64]
    per_million: NDArray[np.float64]
    at_least: NDArray[np.bool_]
    word_total: int
    """The denominator: the tokens that are no punctuation or sentence mark."""
    word_total_at_least: bool
    queries: Sequence[Query] = field(repr=False)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each query."""
        return frame(
            pattern=patterns_of(self.queries),
            count=self.counts,
            at_least=self.at_least,
            per_million=self.per_million,
            word_total=self.word_total,
        )


class _Collocate(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    """Within the window."""
    word_count: int
    """In the whole corpus."""
    score: float


class Collocate(Marked, _Collocate):
    """A word beside a pattern."""


class _Collocates(NamedTuple):
    total: int
    top: list[Collocate]


class Collocates(Marked, _Collocates):
    """One query's collocates, the best first. `at_least` is about `total`."""


class Collocations(list[Collocates]):
    queries: Sequence[Query]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each collocate."""
        rows = [
            (pattern, own.total, *collocate, collocate.at_least)
            for pattern, own in zip(patterns_of(self.queries), self, strict=True)
            for collocate in own.top
        ]
        return frame_of_rows(rows, ["pattern", "total", *Collocate._fields, "at_least"])


class Example(NamedTuple):
    tokens: list[str]
    start: int
    end: int
    """The match is `tokens[start:end]`."""
    source: str

    @property
    def in_context(self) -> tuple[str, str, str]:
        """What stands before the match, the match, and what follows."""
        tokens, start, end, _ = self
        return " ".join(tokens[:start]), " ".join(tokens[start:end]), " ".join(tokens[end:])


class Examples(NamedTuple):
    total: int
    examples: list[Example]


class Concordance(list[Examples]):
    queries: Sequence[Query]
    cursors: list[int]
    """For each query, where its next page starts."""

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each example."""
        rows = [
            (pattern, *example.in_context, example.source)
            for pattern, own in zip(patterns_of(self.queries), self, strict=True)
            for example in own.examples
        ]
        return frame_of_rows(rows, ["pattern", "left", "match", "right", "source"])


class Overlap(NamedTuple):
    ngrams: int
    found: int
    """Those of the sentence's n-grams that the index has."""
    longest: list[str]
    """Its longest run of tokens that the index has, which `source` is a document of."""
    start: int
    source: str | None


class Overlaps(list[Overlap]):
    def to_pandas(self) -> Any:
        """A DataFrame with a row for each sentence."""
        rows = [(*own[:2], " ".join(own.longest), *own[3:]) for own in self]
        return frame_of_rows(rows, Overlap._fields)


class Corpus(NamedTuple):
    name: str
    fingerprint: str
    word_total: int
    word_total_at_least: bool


@dataclass(frozen=True, eq=False)
class Comparison:
    """The arrays have a row for each query, and a column for each index."""

    indexes: list[Corpus]
    counts: NDArray[np.int64]
    per_million: NDArray[np.float64]
    at_least: NDArray[np.bool_]
    queries: Sequence[Query] = field(repr=False)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each query in each index."""
        return frame(
            pattern=patterns_of(self.queries).repeat(len(self.indexes)),
            index=[index.name for index in self.indexes] * len(self.queries),
            count=self.counts.ravel(),
            at_least=self.at_least.ravel(),
            per_million=self.per_million.ravel(),
            word_total=[index.word_total for index in self.indexes] * len(self.queries),
        )


class Keyword(NamedTuple):
    ngram: list[str]
    count: int  # type: ignore[assignment]
    per_million: float
    at_least: bool
    reference_count: int
    reference_per_million: float
    reference_at_least: bool
    log_likelihood: float
    log_ratio: float


class Keywords(list[Keyword]):
    """The best first."""

    corpus: Corpus
    reference: Corpus

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each keyword."""
        return frame_of_rows([(" ".join(own.ngram), *own[1:]) for own in self], Keyword._fields)


def record(kind: type[Record], reply: dict[str, Any]) -> Record:
    """A newer server may send more fields."""
    return kind._make(reply[name] for name in kind._fields)


def frame_of_rows(rows: list[tuple[Any, ...]], names: Sequence[str]) -> Any:
    return frame(**{name: [row[place] for row in rows] for place, name in enumerate(names)})
