"""The answers about how likely texts are."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client.answer import ROWS, Array, Column, Records, about_view, column_view, objects

SENTENCE_END = "</S>"
_TOKENS, _SENTENCES = "token_offsets", "sentence_offsets"
_MODEL = Column("model", str)


class Score(NamedTuple):
    tokens: list[str]
    """With `</S>` between two sentences."""
    log10: list[float]
    """For each token, and for the last sentence's end. So are `lengths` and `unknown`."""
    lengths: list[int]
    unknown: list[bool]
    totals: list[float]
    """For each sentence."""
    total: float
    perplexity: float | None
    """None under Stupid Backoff."""


def _of_score(name: str, kind: type, field: str, meaning: str, rows: str = ROWS) -> Column:
    return Column(name, kind, f"results.{field}", meaning, rows, binary=name, in_table=rows == ROWS)


class Scores(Records[Score]):
    """Text i owns rows `offsets[i]:offsets[i + 1]` of `log10`, `lengths` and `unknown`."""

    DECLARED = (
        _of_score("tokens", str, "tokens", "With `</S>` between two sentences.", _TOKENS),
        Column("sentence", int, rows=ROWS),
        Column("position", int, rows=ROWS),
        Column("token", str, rows=ROWS),
        _of_score("log10", float, "log10", "For each token, and for the last sentence's end."),
        Column("surprisal", float, rows=ROWS),
        Column("penalty", float, rows=ROWS),
        _of_score("length", int, "lengths", "Of the n-gram that gave each score."),
        _of_score("unknown", bool, "unknown", "Whether the index lacks each.")._replace(
            binary="is_unknown"
        ),
        _of_score("totals", float, "totals", "For each sentence.", _SENTENCES),
        Column("total", float, "results.total", "The sum of `log10`.", binary="total"),
        Column("perplexity", float, "results.perplexity", "Of Kneser-Ney.", binary="perplexity"),
        _MODEL,
    )

    model: str = about_view("model")
    """`kneser-ney`, or `stupid-backoff`, whose scores are no probabilities."""
    order: int = about_view("order")
    fallback_orders: list[int] = about_view("fallback_orders")
    """Those with too few n-grams to estimate Kneser-Ney's discounts."""
    total: NDArray[np.float64] = column_view("total")

    @property
    def are_probabilities(self) -> bool:
        return self.model == "kneser-ney"

    def in_bits(self, log10: Array) -> dict[str, Array]:
        """As a table's column of negative log2. Only a probability has a surprisal."""
        return {"surprisal" if self.are_probabilities else "penalty": 0 - math.log2(10) * log10}

    @property
    def perplexity(self) -> NDArray[np.float64]:
        if not self.are_probabilities:
            raise AttributeError("these are Stupid Backoff's scores, which have no perplexity")
        return self.array("perplexity")

    @property
    def offsets(self) -> NDArray[np.int64]:
        return self.values[ROWS]

    @property
    def log10(self) -> NDArray[np.float64]:
        return self.values["log10"]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.values["length"]

    @property
    def unknown(self) -> NDArray[np.bool_]:
        return self.values["unknown"]

    def _record(self, position: int) -> Score:
        def listed(name: str, rows: str = ROWS) -> list[Any]:
            start, end = self.values[rows][position : position + 2]
            return self._listed[name][start:end]

        perplexities = self._listed.get("perplexity")
        return Score(
            listed("tokens", _TOKENS),
            listed("log10"),
            listed("length"),
            listed("unknown"),
            totals=listed("totals", _SENTENCES),
            total=self._listed["total"][position],
            perplexity=perplexities[position] if perplexities else None,
        )

    def _asked(self) -> dict[str, Array]:
        return {}

    def _derived(self) -> dict[str, Array]:
        sizes, tokens = (
            np.diff(self.offsets),
            self._as_cells(self.DECLARED[0], self.values["tokens"]),
        )
        tokens = np.insert(tokens, self.values[_TOKENS][1:][sizes > 0], SENTENCE_END)
        ends = np.flatnonzero(tokens == SENTENCE_END) + 1
        lengths = np.diff(ends, prepend=0)
        sentences = np.arange(len(ends)).repeat(lengths)
        return {
            "sentence": sentences - self.values[_SENTENCES][:-1].repeat(sizes) + 1,
            "position": np.arange(len(tokens)) - (ends - lengths).repeat(lengths) + 1,
            "token": tokens,
            "model": objects([self.model] * self.size),
        } | self.in_bits(self.log10)


class Choice(NamedTuple):
    fill: list[str]
    """What stands in each place that has a choice."""
    total: float
    """The whole text's log10 score with it."""
    unknown: int
    """How many of the text's tokens the index then lacks."""


def _of_choice(name: str, kind: Any, meaning: str) -> Column:
    return Column(name, kind, f"results.choices.{name}", meaning, ROWS, binary=name)


class Choices(Records[list[Choice]]):
    """Each sentence's choices, the best first."""

    DECLARED = (
        Column("sentence", str),
        Column("listed", int, "results.listed", "With `choose`.", binary="listed", in_table=False),
        _of_choice("fill", list[str], "What stands in each place that has a choice."),
        _of_choice("total", float, "The whole text's log10 score with it."),
        _of_choice("unknown", int, "The tokens that the index then lacks.")._replace(
            binary="unknown_tokens"
        ),
        _MODEL,
    )

    model: str = about_view("model")
    order: int = about_view("order")

    def _record(self, position: int) -> list[Choice]:
        return [Choice(*self._fields(row, *Choice._fields)) for row in self._rows(position)]

    def _derived(self) -> dict[str, Array]:
        return {"model": objects([self.model] * self.size)}
