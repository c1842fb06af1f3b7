"""What the calls for rates, collocates, examples, overlap, comparisons and keywords return."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from headcount_client._results import Marked, Query, frame, patterns_of

Record = TypeVar("Record", bound=NamedTuple)
Columns = Mapping[str, type[str | int | float | bool]]
Row = tuple[Any, ...]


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
            word_total_at_least=self.word_total_at_least,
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

    word_count_at_least: bool = False
    score_approximate: bool = False
    """Whether a figure behind the score is only a lower bound."""

    @classmethod
    def from_reply(cls, reply: dict[str, Any], at_least: bool) -> "Collocate":
        collocate = record(cls, reply).marked(at_least)
        collocate.word_count_at_least = reply.get("word_count_at_least", False)
        collocate.score_approximate = reply.get("score_approximate", False)
        return collocate


class _Collocates(NamedTuple):
    total: int
    top: list[Collocate]


class Collocates(Marked, _Collocates):
    """One query's collocates, the best first. `at_least` is about `total`."""


class Collocations(list[Collocates]):
    COLUMNS: ClassVar[Columns] = {
        "pattern": str,
        "total": int,
        "total_at_least": bool,
        "word": str,
        "count": int,
        "at_least": bool,
        "word_count": int,
        "word_count_at_least": bool,
        "score": float,
        "score_approximate": bool,
    }
    queries: Sequence[Query]

    def rows(self) -> list[Row]:
        """One for each collocate."""
        figures = attrgetter(*list(self.COLUMNS)[3:])
        return [
            (pattern, found.total, found.at_least, *figures(collocate))
            for pattern, found in zip(patterns_of(self.queries), self, strict=True)
            for collocate in found.top
        ]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each collocate."""
        return frame_of_rows(self.rows(), self.COLUMNS)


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
    """Those of the document's n-grams that the index has."""
    longest: list[str]
    """Its longest run of tokens that the index has, which `source` is a document of."""
    start: int
    source: str | None


class Overlaps(list[Overlap]):
    def to_pandas(self) -> Any:
        """A DataFrame with a row for each document."""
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

    COLUMNS: ClassVar[Columns] = {
        "pattern": str,
        "index": str,
        "count": int,
        "at_least": bool,
        "per_million": float,
        "word_total": int,
        "word_total_at_least": bool,
        "note": str,
    }

    indexes: list[Corpus]
    counts: NDArray[np.int64]
    per_million: NDArray[np.float64]
    at_least: NDArray[np.bool_]
    notes: NDArray[np.object_]
    """Why a count is zero, and how its index was asked otherwise than as given. Else None."""
    left_out: dict[str, str]
    """If no indexes were named: those that can't be served, each with the cause."""
    queries: Sequence[Query] = field(repr=False)

    def rows(self) -> list[Row]:
        """One for each query in each index."""
        arrays = self.counts, self.at_least, self.per_million, self.notes
        asked = product(patterns_of(self.queries), self.indexes)
        cells = zip(asked, *(array.ravel().tolist() for array in arrays), strict=True)
        return [
            (pattern, index.name, count, at_least, rate, *index[2:], note or "")
            for (pattern, index), count, at_least, rate, note in cells
        ]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each query in each index."""
        return frame_of_rows(self.rows(), self.COLUMNS)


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
    note: str | None
    """How the two differ in the way that they spell words, if they do."""

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each keyword."""
        return frame_of_rows([(" ".join(own.ngram), *own[1:]) for own in self], Keyword._fields)


def record(kind: type[Record], reply: dict[str, Any]) -> Record:
    """A newer server may send more fields."""
    return kind._make(reply[name] for name in kind._fields)


def frame_of_rows(rows: list[Row], names: Iterable[str]) -> Any:
    return frame(**{name: [row[place] for row in rows] for place, name in enumerate(names)})
