"""What the calls return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from headcount_client.columns import dump_json

Query = str | Sequence[str | Sequence[str] | None]
"""`"rais* *{0,2} from|for"`, or a list of slots: a literal word, None for any, or alternatives."""


@dataclass(frozen=True)
class Order:
    """The stored n-grams of one length. None has a count under `min_count`."""

    total: int
    distinct: int
    min_count: int
    exact: str
    """Which answers are exact: "all", only the counts of single n-grams "found", or "none"."""


@dataclass(frozen=True)
class Conventions:
    """How the index spells its tokens."""

    case: str = "kept"
    hyphens: str = "split"
    contractions: str = "treebank"
    quotes: str = "straight"
    brackets: str = "plain"


@dataclass(frozen=True)
class IndexInfo:
    name: str
    fingerprint: str
    orders: dict[int, Order]
    words: int
    lowercase: bool
    tokenizer: str | None
    conventions: Conventions
    has_text: bool = False
    """Then it answers patterns of any length exactly, and gives examples."""
    folded: bool = False
    """Whether it was lower-cased, or its source was."""

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> Self:
        reply = {"folded": reply["lowercase"], "has_text": bool(reply.get("text"))} | reply
        orders = {int(n): Order(**_known(Order, order)) for n, order in reply["orders"].items()}
        conventions = Conventions(**_known(Conventions, reply["conventions"]))
        return cls(**_known(cls, reply | {"orders": orders, "conventions": conventions}))

    def holds(self, length: int) -> bool:
        return self.has_text or length in self.orders

    def cut_off(self, length: int) -> int:
        """The least count above 0 for a length that it holds."""
        return 1 if self.has_text else self.orders[length].min_count


def _known(record: type, reply: dict[str, Any]) -> dict[str, Any]:
    """A newer server may send fields that this client has not heard of."""
    return {known.name: reply[known.name] for known in fields(record)}


class _Counts(NamedTuple):
    counts: NDArray[np.int64]
    at_least: NDArray[np.bool_]
    """Whether each count is only a lower bound."""


class Counts(_Counts):
    queries: Sequence[Query]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each query."""
        return frame(pattern=patterns_of(self.queries), count=self.counts, at_least=self.at_least)


class Marked:
    """`at_least` is an attribute and not an item, so a result unpacks into its figures alone."""

    at_least: bool = False
    """Whether the count is only a lower bound, since the index lacks rare n-grams."""

    def marked(self, at_least: bool) -> Self:
        if at_least:
            self.at_least = True
        return self

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + ", at_least=True" * self.at_least + ")"


class _Explained(NamedTuple):
    count: int  # type: ignore[assignment]
    reason: str | None
    """Why the count is zero; None if it is not."""
    tokens: list[str | list[str] | None] | None
    """The slots that the query was split into, if it was tokenized."""


class Explained(Marked, _Explained):
    """One query's count."""


class Explanations(list[Explained]):
    queries: Sequence[Query]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each query."""
        return frame(
            pattern=patterns_of(self.queries),
            count=np.array([answer.count for answer in self], np.int64),
            at_least=np.array([answer.at_least for answer in self], np.bool_),
            reason=[answer.reason for answer in self],
        )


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


@dataclass(frozen=True, eq=False)
class Tops:
    """Query i owns rows `offsets[i]:offsets[i + 1]` of `counts` and `fill`, commonest first."""

    total: NDArray[np.int64]
    distinct: NDArray[np.int64]
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]
    fill: NDArray[np.int32]
    """One column a wildcard: numbers into `words`, padded with -1."""
    words: list[str]
    at_least: NDArray[np.bool_]
    """For each query, whether `total` and `distinct` are only lower bounds."""
    fillers_at_least: NDArray[np.bool_]
    """For each query, whether its fillers' counts are."""
    queries: Sequence[Query] = field(repr=False)

    def __len__(self) -> int:
        return len(self.total)

    def __getitem__(self, position: int) -> Top:
        position = range(len(self))[position]
        rows = slice(self.offsets[position], self.offsets[position + 1])
        short = bool(self.fillers_at_least[position])
        fillers = [
            Filler([self.words[word] for word in fill if word >= 0], count).marked(short)
            for fill, count in zip(
                self.fill[rows].tolist(), self.counts[rows].tolist(), strict=True
            )
        ]
        top = Top(int(self.total[position]), int(self.distinct[position]), fillers)
        return top.marked(self.at_least[position])

    def __iter__(self) -> Iterator[Top]:
        return map(self.__getitem__, range(len(self)))

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each filler. A query with none has one row, with no words."""
        sizes = np.diff(self.offsets)
        query = np.repeat(np.arange(len(self)), sizes.clip(1))
        is_filled = sizes[query] > 0
        fillers, counts = np.full(len(query), "", object), np.zeros(len(query), np.int64)
        fillers[is_filled] = [
            " ".join([self.words[word] for word in fill if word >= 0])
            for fill in self.fill.tolist()
        ]
        counts[is_filled] = self.counts
        return frame(
            pattern=patterns_of(self.queries)[query],
            count=self.total[query],
            at_least=self.at_least[query],
            filler=fillers,
            filler_count=counts,
            filler_at_least=np.where(is_filled, self.fillers_at_least[query], self.at_least[query]),
        )


class Variants(Tops):
    """Each `fill` is a whole variant, as the tokens of a pattern."""

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each variant."""
        return super().to_pandas().rename(columns=lambda name: name.replace("filler", "variant"))


class Contexts(NamedTuple):
    """Pair i owns rows `offsets[i]:offsets[i + 1]`, commonest first."""

    offsets: NDArray[np.int64]
    word: NDArray[np.int32]
    """Numbers into `Pairs.words`."""
    count: NDArray[np.int64]  # type: ignore[assignment]


class AskedPairs(NamedTuple):
    words: Sequence[str]
    first: NDArray[np.integer[Any]]
    second: NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Pairs:
    gaps: NDArray[np.int64]
    """`gaps[i, g]` counts pair i with exactly g words between."""
    first_count: NDArray[np.int64]
    second_count: NDArray[np.int64]
    words: list[str]
    """The context words."""
    before: Contexts
    between: Contexts
    after: Contexts
    exact: dict[int, str]
    """`Order.exact` for each length. It covers the word counts (1) and the contexts (3) too."""
    asked: AskedPairs = field(repr=False)

    @property
    def gaps_at_least(self) -> NDArray[np.bool_]:
        """Which of `gaps` are only lower bounds."""
        short = np.empty(self.gaps.shape, np.bool_)
        short[:] = [self.exact[gap + 2] != "all" for gap in range(self.gaps.shape[-1])]
        short[:, 0] = self._are_short(self.gaps[:, 0], 2)
        return short

    def _are_short(self, counts: NDArray[np.int64], length: int) -> NDArray[np.bool_]:
        """For the counts of single n-grams."""
        if self.exact[length] == "found":
            return np.equal(counts, 0)
        return np.full(len(counts), self.exact[length] != "all")

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each pair: its words, their counts, and a count a gap."""
        words = np.array(self.asked.words, object)
        return frame(
            first=words[self.asked.first],
            second=words[self.asked.second],
            first_count=self.first_count,
            second_count=self.second_count,
            **{f"gap{gap}": counts for gap, counts in enumerate(self.gaps.T)},
            at_least=self.gaps_at_least.any(axis=1),
            first_count_at_least=self._are_short(self.first_count, 1),
            second_count_at_least=self._are_short(self.second_count, 1),
        )


def patterns_of(queries: Sequence[Query]) -> NDArray[np.object_]:
    """A list of slots is shown as the JSON that `headcount query` takes."""
    listed = (q if isinstance(q, str) else dump_json(q).decode() for q in queries)
    return np.fromiter(listed, object, len(queries))


def frame(**columns: object) -> Any:
    import pandas as pd

    return pd.DataFrame(columns)
