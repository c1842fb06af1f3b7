"""What the questions about patterns share: reading them, explaining zeros, and giving rates."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from headcount_client import Answer
from headcount_client.answer import FAILED, objects
from headcount_service.engine.answers import add_rates, listed_failures
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.native.memory import Array
from headcount_service.patterns import notation
from headcount_service.questions.index import Index
from headcount_service.questions.phrases import groups_to_offer
from headcount_service.questions.question import (
    AboutCounts,
    BatchQuestion,
    Count,
    Documents,
    IndexQuestion,
    Words,
)
from headcount_service.questions.reasons import reasons_for_zeros
from headcount_service.questions.trying import Trying
from headcount_service.work import Work

Slots = Annotated[list[str | Words | None], Field(fail_fast=True)]
Query = Annotated[str | Slots, Field(union_mode="left_to_right")]


class Reading(BatchQuestion):
    BATCH = ("queries",)

    queries: Annotated[list[Query], Field(fail_fast=True)] = Field(
        description="A query is a string, which may have *, rais*, from|than and *{0,3}, or a "
        "list of slots: a literal word, null for any token, or a list of alternative words.",
        examples=[["raising * from", ["raising", None, "from"]]],
    )
    ignore_case: bool = Field(False, description="Sum over all spellings that differ in case.")
    where: Documents = None
    tokenize: bool | None = Field(
        None,
        description="Split words as the index's text was split. By default strings are, if the "
        "index is of raw text. False leaves them whole.",
    )


class PatternQuestion(IndexQuestion, Reading):
    ABOUT: ClassVar[type[AboutCounts]] = AboutCounts
    TOTAL: ClassVar[str] = "count"
    """The column that has each query's count."""

    explain: bool = Field(False, description="Give the reason for each zero.")

    def ask(self, index: Index, work: Work) -> Answer:
        return self.ask_in(index, index.part(self.where, work), work)

    def patterns(self, index: Index) -> Sequence[notation.Query]:
        """What its queries stand for."""
        return self.queries

    def ask_in(self, index: Index, part: Subcorpus, work: Work) -> Answer:
        patterns, reports = self.patterns(index), self.errors == "report"
        asked = index.resolver.look_up(
            patterns, self.tokenize, self.ignore_case, work, report=reports
        )
        answer = self.find(index, part, asked, work)
        answer.queries, answer.errors = self.queries, listed_failures(asked.failures)
        answer.about |= index.cut_offs | {"unknown": asked.unknown}
        if asked.tokens is not None:
            answer.values["tokens"] = objects(asked.tokens)
        if self.explain:
            totals = without_failures(answer.values[self.TOTAL], asked)
            trying = Trying(index, part, self.ignore_case, self.tokenize, work)
            reasons, remedies = reasons_for_zeros(trying, patterns, totals, asked)
            answer.values |= {"reason": objects(reasons), "remedy": objects(remedies)}
            if any(hints := groups_to_offer(trying, patterns, asked)):
                answer.values["hint"] = objects(hints)
        return answer

    @abstractmethod
    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Answer: ...


class AboutRates(AboutCounts):
    word_total: Count = Field(0, description="With `per_million`: the rates' denominator.")
    word_total_at_least: bool = Field(False, description="It lacks the words that were dropped.")


class RatedQuestion(PatternQuestion):
    ABOUT: ClassVar[type[AboutRates]] = AboutRates
    IN_COLUMNS = True

    per_million: bool = Field(False, description="Give rates per million words too.")

    def ask_in(self, index: Index, part: Subcorpus, work: Work) -> Answer:
        size = index.size(part, work) if self.per_million else {}
        answer = super().ask_in(index, part, work)
        if size:
            answer.about |= size
            add_rates(answer, size["word_total"])
        return answer


def without_failures(totals: Array, asked: Resolved) -> Array:
    """A failed query matches nothing, but is no zero to be explained."""
    totals = totals.copy()
    totals[list(asked.failures)] = FAILED
    return totals
