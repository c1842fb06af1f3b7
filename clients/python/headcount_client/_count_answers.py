"""The answers about counts, fillers and pairs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress, pairwise, repeat
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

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

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Slots = list[str | list[str] | None]

_FILLERS_AT_A_TIME = 4096

AT_LEAST = Column("at_least", bool, "at_least", "Its count is only a lower bound.")
READING = (
    Column(
        "tokens",
        Slots,
        "tokens",
        "Each query as it was split. Unless `tokenize` is true, it is null for a query that "
        "stayed as it was, and is left out if all did.",
        in_table=False,
    ),
    Column("reason", str, "reasons", "With `explain`: why each zero is zero."),
    Column(
        "remedy",
        dict[str, Any],
        "remedies",
        "With `explain`: the `query` and `ignore_case` of a request that finds something.",
        in_table=False,
    ),
    Column(
        "hint",
        str,
        "hints",
        "With `explain`, if there is any: what a query may have been meant to ask.",
        in_table=False,
    ),
)
"""How each pattern was read. Every question about patterns has these."""
WORD_TOTAL = (
    Column("word_total", int, bound="word_total_at_least"),
    Column("word_total_at_least", bool),
)
_SIZES = ("word_total", "word_total_at_least", "document_total")
RATE = Column("per_million", float, "per_million", "If asked for.", bound="at_least")


class Marked:
    """`at_least` is an attribute and not an item, so a result unpacks into its figures alone."""

    at_least: bool = False
    """Whether the count is only a lower bound, since the index lacks rare n-grams."""

    def marked(self, at_least: bool) -> Self:
        if at_least:
            self.at_least = True
        return self

    def __repr__(self) -> str:
        shown = super().__repr__()
        return f"{shown[:-1]}, at_least=True)" if self.at_least else shown


class _Rated(Answer):
    at_least: Flags = column_view("at_least")
    """For each query, whether its count is only a lower bound."""
    per_million: NDArray[np.float64] = column_view("per_million")
    word_total: int = about_view("word_total")
    """The rates' denominator: the tokens that are no punctuation or sentence mark."""
    word_total_at_least: bool = about_view("word_total_at_least")

    def _derived(self) -> dict[str, Array]:
        names = [name for name in _SIZES if name in self.about]
        return {name: np.full(self.size, self.about[name]) for name in names}


class Rates(_Rated):
    DECLARED = (
        PATTERN,
        Column("count", int, "counts", bound="at_least"),
        AT_LEAST,
        RATE,
        *WORD_TOTAL,
        Column("documents", int, "documents", "If asked for: those that have a match."),
        Column("dp", float, "dp", "With them: Gries's DP, from 0 for an even spread to 1."),
        Column("document_total", int),
        *READING,
    )

    counts: Integers = column_view("count")
    documents: Integers = column_view("documents")
    dp: NDArray[np.float64] = column_view("dp")
    """NaN without a match."""
    document_total: int = about_view("document_total")


class Counts(Rates):
    """Unpacks into `counts` and `at_least`."""

    def __iter__(self) -> Iterator[Array]:
        return iter((self.counts, self.at_least))

    def __getitem__(self, place: int) -> Array:
        return tuple(self)[place]

    def __len__(self) -> int:
        return 2


class _Explained(NamedTuple):
    count: int  # type: ignore[assignment]
    reason: str | None
    """Why the count is zero; None if it is not."""
    tokens: Slots | None
    """The slots that the query was split into, if it was tokenized."""


class Explained(Marked, _Explained):
    """One query's count."""

    hint: str | None = None
    """What the query may have been meant to ask, as for `must|have to`."""


class Explanations(Records[Explained], Rates):
    def _record(self, position: int) -> Explained:
        count, reason, at_least = self._fields(position, "count", "reason", "at_least")
        tokens = self._listed["tokens"][position] if "tokens" in self.values else None
        explained = Explained(count, reason, tokens).marked(at_least)
        if "hint" in self.values:
            explained.hint = self._listed["hint"][position]
        return explained


class _Filler(NamedTuple):
    fill: list[str]
    count: int  # type: ignore[assignment]


class Filler(Marked, _Filler):
    """The words in a query's wildcards, and their count there."""


class _Top(NamedTuple):
    total: int
    distinct: int
    top: list[Filler]


class Top(Marked, _Top):
    """One query's commonest fillers. `at_least` is about `total` and `distinct`."""


def _listing(listed: str) -> tuple[Column, ...]:
    bound = f"{listed}_at_least"
    return (
        PATTERN,
        Column("count", int, "results.total", bound="at_least", binary="total"),
        AT_LEAST,
        RATE,
        *WORD_TOTAL,
        *READING,
        Column("distinct", int, "results.distinct", bound="at_least", binary="distinct"),
        Column(listed, list[str], "results.top.fill", rows=ROWS, binary="fill"),
        Column(
            f"{listed}_count", int, "results.top.count", rows=ROWS, bound=bound, binary="counts"
        ),
        Column(bound, bool, "fillers_at_least", "Its fillers' counts are only lower bounds."),
        Column(
            f"{listed}_per_million",
            float,
            "results.top.per_million",
            rows=ROWS,
            bound=bound,
            binary="fillers_per_million",
        ),
    )


class Tops(Records[Top], _Rated):
    """Query i owns rows `offsets[i]:offsets[i + 1]` of `counts` and `fill`, commonest first."""

    LISTED: ClassVar[str] = "filler"
    DECLARED = _listing(LISTED)

    total: Integers = column_view("count")
    distinct: Integers = column_view("distinct")
    __repr__ = Answer.__repr__  # It abridges, and fillers may be millions.

    @property
    def offsets(self) -> Integers:
        return self.values[ROWS]

    @property
    def counts(self) -> Integers:
        return self.values[f"{self.LISTED}_count"]

    @property
    def fill(self) -> NDArray[np.int32]:
        """One column a wildcard: numbers into `words`, padded with -1."""
        return self.values[self.LISTED]

    @property
    def fillers_at_least(self) -> Flags:
        """For each query, whether its fillers' counts are only lower bounds."""
        return self.array(f"{self.LISTED}_at_least")

    @cached_property
    def _listed(self) -> dict[str, list[Any]]:
        """Fillers may be millions, so only those that are asked for are spelled."""
        return {column.name: self.spelled(column) for column in self.held() if not column.rows}

    def _record(self, position: int) -> Top:
        return self._records(position, position + 1)[0]

    def __iter__(self) -> Iterator[Top]:
        ends = self.offsets.searchsorted(range(0, self.offsets[-1], _FILLERS_AT_A_TIME)).tolist()
        for start, end in pairwise([0, *ends, len(self)]):
            with _collector_paused():
                records = self._records(start, end)
            yield from records

    def _records(self, start: int, end: int) -> list[Top]:
        """A run of queries, made by columns, with no Python call for each query or filler."""
        offsets = self.offsets[start : end + 1]
        rows, places = slice(offsets[0], offsets[-1]), (offsets - offsets[0]).tolist()
        fillers = _tuples(Filler, self._words_of(self.fill[rows]), self.counts[rows].tolist())
        names = "count", "distinct", "at_least", f"{self.LISTED}_at_least"
        totals, distinct, at_least, are_short = (self._listed[name][start:end] for name in names)
        records = _tuples(Top, totals, distinct, [fillers[a:b] for a, b in pairwise(places)])
        for record in compress(records, at_least):
            record.at_least = True
        for record in compress(records, are_short):
            for filler in record.top:
                filler.at_least = True
        return records


def _tuples(kind: type[Any], *fields: list[Any]) -> list[Any]:
    """A named tuple's own constructor is written in Python."""
    return list(map(tuple.__new__, repeat(kind), zip(*fields, strict=True)))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """New lists make it search the whole heap for cycles, which takes longer than making them."""
    if not gc.isenabled():  # Another thread may be about to enable it.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Variants(Tops):
    """Each `fill` is a whole variant, as the tokens of a pattern."""

    LISTED = "variant"
    DECLARED = _listing(LISTED)


class Contexts(NamedTuple):
    """Pair i owns rows `offsets[i]:offsets[i + 1]`, commonest first."""

    offsets: Integers
    word: NDArray[np.int32]
    """Numbers into `Pairs.words`."""
    count: Integers  # type: ignore[assignment]


_MOST_GAPS = 4


def _context_names(place: str) -> tuple[str, str, str]:
    """Those in `values` of the parts of `Contexts`."""
    return f"{place}_offsets", f"{place}_words", f"{place}_counts"


def _context_columns(place: str) -> tuple[Column, Column]:
    offsets, words, counts = _context_names(place)
    return (
        Column(words, str, f"{place}_word", "Numbers into `words`.", offsets),
        Column(counts, int, f"{place}_count", rows=offsets),
    )


def _contexts_view(place: str) -> Any:
    return property(lambda pairs: pairs._contexts(place))


class Pairs(Answer):
    """`words` are the context words."""

    PLACES = ("before", "between", "after")
    DECLARED = (
        Column("first", str),
        Column("second", str),
        Column("first_count", int, "first_count", bound="first_count_at_least"),
        Column("second_count", int, "second_count", bound="second_count_at_least"),
        Column("gaps", int, "gaps", "Its count at each gap.", wide=True, in_table=False),
        *(Column(f"gap_{gap}", int, bound="at_least") for gap in range(_MOST_GAPS)),
        Column("at_least", bool),
        Column("first_count_at_least", bool),
        Column("second_count_at_least", bool),
        *(column for place in PLACES for column in _context_columns(place)),
    )
    numbered: tuple[list[str], Array, Array]
    """Some words, and each pair's first and second as numbers into them."""

    before: Contexts = _contexts_view("before")
    between: Contexts = _contexts_view("between")
    after: Contexts = _contexts_view("after")
    gaps: Integers = column_view("gaps")
    """`gaps[i, g]` counts pair i with exactly g words between."""
    first_count: Integers = column_view("first_count")
    second_count: Integers = column_view("second_count")

    @property
    def exact(self) -> dict[int, str]:
        """`Order.exact` for each length. It covers the word counts (1) and the contexts (3) too."""
        return {int(length): level for length, level in self.about["exact"].items()}

    @property
    def gaps_at_least(self) -> Flags:
        """Which of `gaps` are only lower bounds."""
        gaps = self.values["gaps"]
        short = np.empty(gaps.shape, np.bool_)
        short[:] = [self.exact[gap + 2] != "all" for gap in range(gaps.shape[-1])]
        short[:, 0] = self._are_short(gaps[:, 0], 2)
        return short

    def replaced(self, **parts: Array | Contexts) -> "Pairs":
        """A copy with other counts or contexts, which are named as the attributes are."""
        pairs = Pairs(dict(self.values), words=self.words, about=self.about)
        pairs.numbered, pairs.errors = self.numbered, self.errors
        for name, part in parts.items():
            if isinstance(part, Contexts):
                pairs.values |= zip(_context_names(name), part, strict=True)
            else:
                pairs.values[name] = part
        return pairs

    def _contexts(self, place: str) -> Contexts:
        if f"{place}_offsets" in self.values:
            return Contexts(*(self.values[name] for name in _context_names(place)))
        offsets = np.zeros(self.size + 1, np.int64)
        return Contexts(offsets, np.empty(0, np.int32), np.empty(0, np.int64))

    def _are_short(self, counts: Integers, length: int) -> Flags:
        """For the counts of single n-grams."""
        if self.exact[length] == "found":
            return np.equal(counts, 0)
        return np.full(len(counts), self.exact[length] != "all")

    def _asked(self) -> dict[str, Array]:
        words, first, second = self.numbered
        return {"first": objects(words)[first], "second": objects(words)[second]}

    def _derived(self) -> dict[str, Array]:
        return {
            **{f"gap_{gap}": counts for gap, counts in enumerate(self.values["gaps"].T)},
            "at_least": np.any(self.gaps_at_least, axis=1),
            "first_count_at_least": self._are_short(self.values["first_count"], 1),
            "second_count_at_least": self._are_short(self.values["second_count"], 1),
        }
