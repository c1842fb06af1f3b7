"""The parser's question: pairs of words, at each distance and with the words around them."""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from headcount_client import Answer, Pairs
from headcount_common.serving.problems import Problem
from headcount_service.engine.answers import listed_failures
from headcount_service.engine.counting import count_gaps
from headcount_service.engine.lookup import unknown_words
from headcount_service.engine.pairs import find_contexts, find_gaps
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.parsing import describe_orders
from headcount_service.questions.index import Index
from headcount_service.questions.question import (
    AboutCounts,
    Among,
    Context,
    Documents,
    IndexQuestion,
    Words,
)
from headcount_service.questions.warming import Blanks
from headcount_service.store.layers import WORD_LAYER
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work

_MOST_WORDS = 2**31
_ROWS_A_FAILURE = 2000
Numbers = Annotated[list[Annotated[int, Field(ge=0, lt=_MOST_WORDS)]], Field(fail_fast=True)]
Side = Annotated[
    Words | Numbers,
    Field(description="One side of each pair: all words, or all numbers into `words`."),
]


class AboutPairs(AboutCounts):
    words: list[str] = Field(description="The context words, which come when k > 0.")


class PairsQuestion(IndexQuestion):
    """For word pairs: counts at each gap, and the words around them."""

    ANSWER = Pairs
    ABOUT = AboutPairs
    IN_COLUMNS = True
    BATCH = ("first", "second")

    first: Side = Field(examples=[["raising"]])
    second: Side = Field(examples=[["from"]])
    words: Words | None = Field(None, description="The list of words that the numbers stand for.")
    max_gap: int = Field(3, ge=0, le=3, description="Count with 0 to this many words between.")
    k: int = Field(0, ge=0, description="The most words to return before, between and after.")
    among: Among = None
    where: Documents = None

    def answer(self, context: Context) -> Answer:
        answer = super().answer(context)
        assert isinstance(answer, Pairs)
        counts, (_, first, second) = answer.about.pop("word_count"), answer.numbered
        if context.is_binary:
            answer.about["word_count"] = counts[: None if self.words is None else len(self.words)]
        else:
            answer.values |= {"first_count": counts[first], "second_count": counts[second]}
        return answer

    def ask(self, index: Index, work: Work) -> Pairs:
        """Each word's own count is in `about`, once."""
        words, first, second = self._numbered()
        size, failures = len(words), Failures(report=self.errors == "report")
        first, second = (_within(side, size, failures, work) for side in (first, second))
        if failures:
            words = [*words, ""]  # No index has it, so its pairs match nothing.
        self._check_orders(index.resolver.lengths)
        spelled, ids = index.find_words(words, False, work)
        if (part := index.part(self.where, work)).is_whole:
            counts = index.word_counts(ids, work)
        else:
            counts = np.where(ids == UNKNOWN, 0, part.value_counts(WORD_LAYER, work)[ids])
        about = {
            "word_count": counts,
            "unknown": unknown_words(spelled, (ids == UNKNOWN) & (np.arange(len(ids)) < size)),
        }
        pairs = ids.take(np.stack([first, second]))
        gaps = find_gaps(part, pairs, self.max_gap, work)
        answer = Pairs({"gaps": gaps}, about=about | index.cut_offs)
        answer.numbered, answer.errors = (words, first, second), listed_failures(failures)
        if not self.k:
            return answer
        allowed = index.allowed(work, among=self.among)
        answer.words, contexts = find_contexts(part, pairs, self.k, allowed, work)
        return answer.replaced(**dict(zip(Pairs.PLACES, contexts, strict=True)))

    def _check_orders(self, orders: Collection[int]) -> None:
        for order in range(1, max(self.max_gap + 2, 3 if self.k else 0) + 1):
            if order not in orders:
                need = f"pairs with max_gap {self.max_gap} and k {self.k} need order {order}"
                raise QueryError(None, f"{need}, but {describe_orders(orders)}")

    def _numbered(self) -> tuple[list[str], Array, Array]:
        """The sides come as lists, or as arrays in a binary request."""
        sides: list[Any] = [self.first, self.second]
        if any(getattr(side, "ndim", 1) != 1 for side in sides) or len(sides[0]) != len(sides[1]):
            raise Problem("bad_field", "first and second must be two lists of the same length")
        if any(len(side) and isinstance(side[0], str) != (self.words is None) for side in sides):
            cause = "first and second hold numbers with `words`, and words without"
            raise Problem("bad_field", cause)
        if self.words is not None:
            first, second = (np.asarray(side, getattr(side, "dtype", np.int32)) for side in sides)
            return self.words, first, second
        numbers = dict(zip(dict.fromkeys([*sides[0], *sides[1]]), count()))
        first, second = (np.fromiter(map(numbers.get, side), np.int32, len(side)) for side in sides)
        return list(numbers), first, second

    @classmethod
    def item_form(cls, request: Mapping[str, Any]) -> tuple[Any, object]:
        return (Words, "") if request.get("words") is None else (Numbers, _MOST_WORDS - 1)

    @staticmethod
    def warm(blanks: Blanks) -> None:
        count_gaps(blanks.reader, blanks.rows, blanks.rows, *blanks.part)


def _within(side: Array, words: int, failures: Failures, work: Work) -> Array:
    """A number that is outside the words fails, and stands for one more word."""
    if not len(side) or 0 <= side.min() <= side.max() < words:
        return side
    is_outside = (side < 0) | (side >= words)
    for position in np.flatnonzero(is_outside).tolist():
        failures.add(position, f"{side[position]} is outside the {words:,} words")
        work.charge(_ROWS_A_FAILURE, position)
    return np.where(is_outside, words, side)
