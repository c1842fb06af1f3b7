"""The answers about collocates, sketches, overlap, comparisons, keywords and tokens."""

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


class Partner(NamedTuple):
    relation: str
    """`obj` if the partner is the word's object, and `obj_of` if the word is the partner's."""
    relation_count: int
    partner: str
    count: int  # type: ignore[assignment]
    partner_count: int
    score: float
    pattern: str
    """For `examples`: it matches each of these pairs once."""


class Sketch(NamedTuple):
    total: int
    partners: list[Partner]
    """The commonest relation first, and in each the best partner."""


def _of_partner(name: str, kind: type, meaning: str = "") -> Column:
    return Column(name, kind, f"results.partners.{name}", meaning, ROWS)


class Sketches(Records[Sketch]):
    DECLARED = (
        Column("word", str),
        Column("total", int, "results.total"),
        AT_LEAST._replace(in_table=False),
        _of_partner("relation", str, "With `_of` where the partner is the head."),
        _of_partner("relation_count", int, "The word's arcs in this relation."),
        _of_partner("partner", str),
        _of_partner("count", int, "Those of them with this partner."),
        _of_partner("partner_count", int, "In all the documents that were searched."),
        _of_partner("score", float, "logDice."),
        _of_partner("pattern", str, "It matches each of those arcs once."),
        *READING,
    )

    def _record(self, position: int) -> Sketch:
        partners = [Partner(*self._fields(row, *Partner._fields)) for row in self._rows(position)]
        return Sketch(self._listed["total"][position], partners)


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
