"""The answers about collocates, examples, overlap, comparisons, keywords and tokens."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client._count_answers import AT_LEAST, READING, WORD_TOTAL, Flags, Integers, Marked
from headcount_client.answer import (
    PATTERN,
    ROWS,
    Answer,
    Array,
    Column,
    Records,
    about_view,
    column_view,
    objects,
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


class _Collocates(NamedTuple):
    total: int
    top: list[Collocate]


class Collocates(Marked, _Collocates):
    """One query's collocates, the best first. `at_least` is about `total`."""


def _of_collocate(name: str, kind: type, meaning: str = "", **more: Any) -> Column:
    return Column(name, kind, f"results.top.{name}", meaning, ROWS, **more)


class Collocations(Records[Collocates]):
    DECLARED = (
        PATTERN,
        Column("total", int, "results.total", bound="total_at_least"),
        AT_LEAST._replace(name="total_at_least"),
        _of_collocate("word", str),
        _of_collocate("count", int, "Within the window and the sentence.", bound="at_least"),
        Column("at_least", bool, "collocates_at_least", "Its collocates' counts are lower bounds."),
        _of_collocate("word_count", int, "In the whole corpus.", bound="word_count_at_least"),
        _of_collocate("word_count_at_least", bool, "That is a lower bound.", only_if_true=True),
        _of_collocate("score", float),
        _of_collocate("score_approximate", bool, "It rests on a lower bound.", only_if_true=True),
        *READING,
    )

    def _record(self, position: int) -> Collocates:
        total, at_least, are_short = self._fields(position, "total", "total_at_least", "at_least")
        top = []
        for row in self._rows(position):
            collocate = Collocate(*self._fields(row, *Collocate._fields)).marked(are_short)
            marks = self._fields(row, "word_count_at_least", "score_approximate")
            collocate.word_count_at_least, collocate.score_approximate = marks
            top.append(collocate)
        return Collocates(total, top).marked(at_least)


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


_CONTEXT = ("left", "match", "right")


class Concordance(Records[Examples]):
    DECLARED = (
        PATTERN,
        Column("total", int, "results.total", in_table=False),
        AT_LEAST._replace(in_table=False),
        Column("cursor", int, "cursors", "Where each query's next page starts.", in_table=False),
        Column("sentence", list[str], "results.examples.tokens", rows=ROWS, in_table=False),
        Column("start", int, "results.examples.start", "Of the match.", ROWS, in_table=False),
        Column("end", int, "results.examples.end", "Past the match.", ROWS, in_table=False),
        *(Column(name, str, rows=ROWS) for name in _CONTEXT),
        Column("source", str, "results.examples.source", rows=ROWS),
        *READING,
    )

    @property
    def cursors(self) -> list[int]:
        """For each query, where its next page starts."""
        return self._listed["cursor"]

    def _record(self, position: int) -> Examples:
        examples = [
            Example(*self._fields(row, "sentence", "start", "end", "source"))
            for row in self._rows(position)
        ]
        return Examples(self._listed["total"][position], examples)

    def _derived(self) -> dict[str, Array]:
        lines = [example.in_context for found in self for example in found.examples]
        return dict(zip(_CONTEXT, np.array(lines, object).reshape(-1, 3).T, strict=True))


class Overlap(NamedTuple):
    ngrams: int
    found: int
    """Those of the document's n-grams that the index has."""
    longest: int
    """The length of `match`."""
    start: int
    source: str | None
    match: list[str]
    """Its longest run of tokens that the index has, which `source` is a document of."""


class Overlaps(Records[Overlap]):
    DECLARED = (
        Column("ngrams", int, "results.ngrams"),
        Column("found", int, "results.found", "Those of its n-grams that the index has."),
        Column("longest", int, "results.longest", "The length of `match`."),
        Column("start", int, "results.start", "Where in its tokens `match` starts."),
        Column("source", str, "results.source", "A document that has `match`."),
        Column("match", list[str], "results.match", "Its longest run that the index has."),
    )

    def _record(self, position: int) -> Overlap:
        return Overlap(*self._fields(position, *Overlap._fields))


class Corpus(NamedTuple):
    name: str
    fingerprint: str
    word_total: int
    word_total_at_least: bool


def _corpus(described: dict[str, Any]) -> Corpus:
    return Corpus(*(described[name] for name in Corpus._fields))


class Comparison(Answer):
    """The arrays have a row for each query, and a column for each index."""

    DECLARED = (
        PATTERN,
        Column("index", str, wide=True),
        Column("count", int, "results.counts", "One for each index.", bound="at_least", wide=True),
        Column("at_least", bool, "results.at_least", wide=True),
        Column("per_million", float, "results.per_million", bound="at_least", wide=True),
        *(column._replace(wide=True) for column in WORD_TOTAL),
        Column(
            "note",
            str,
            "results.notes",
            "Why the count is zero, and how this index was asked otherwise than as given.",
            wide=True,
        ),
    )

    counts: Integers = column_view("count")
    per_million: NDArray[np.float64] = column_view("per_million")
    at_least: Flags = column_view("at_least")
    notes: NDArray[np.object_] = column_view("note")
    """Why a count is zero, and how its index was asked otherwise than as given. Else None."""
    left_out: dict[str, str] = about_view("refused")
    """If no indexes were named: those that can't be served, each with the cause."""

    @property
    def indexes(self) -> list[Corpus]:
        return list(map(_corpus, self.about["indexes"]))

    def _sizes(self) -> Array:
        return np.where(self._failed(), 0, len(self.indexes))

    def _derived(self) -> dict[str, Array]:
        indexes = self.indexes
        by_index = {
            "index": objects([index.name for index in indexes]),
            "word_total": np.array([index.word_total for index in indexes], np.int64),
            "word_total_at_least": np.array([index.word_total_at_least for index in indexes], bool),
        }
        return {name: np.tile(values, (self.size, 1)) for name, values in by_index.items()}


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


def _of_keyword(name: str, kind: Any, meaning: str = "", bound: str = "") -> Column:
    return Column(name, kind, f"keywords.{name}", meaning, bound=bound)


class Keywords(Records[Keyword]):
    """The best first. There is no batch, so each keyword stands where a query would."""

    DECLARED = (
        _of_keyword("ngram", list[str]),
        _of_keyword("count", int, bound="at_least"),
        _of_keyword("at_least", bool),
        _of_keyword("per_million", float, bound="at_least"),
        _of_keyword("reference_count", int, bound="reference_at_least"),
        _of_keyword("reference_at_least", bool),
        _of_keyword("reference_per_million", float, bound="reference_at_least"),
        _of_keyword("log_likelihood", float),
        _of_keyword("log_ratio", float, "Log2 of the ratio of the rates; a count of 0 is 0.5."),
    )

    note: str | None = about_view("note")
    """How the two differ in the way that they spell words, if they do."""

    @property
    def corpus(self) -> Corpus:
        return _corpus(self.about["index"])

    @property
    def reference(self) -> Corpus:
        return _corpus(self.about["reference"])

    def _record(self, position: int) -> Keyword:
        return Keyword(*self._fields(position, *Keyword._fields))


class Tokenized(Records[list[str]]):
    """Each text's tokens."""

    DECLARED = (Column("text", str), Column("tokens", list[str], "results.tokens"))

    def _record(self, position: int) -> list[str]:
        tokens: list[str] = self._listed["tokens"][position]
        return tokens
