"""Patterns' counts and rates in several indexes."""

from collections import defaultdict
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from headcount_client import Comparison
from headcount_service.engine.answers import listed_failures, per_million
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.patterns.notation import written
from headcount_service.questions.index import Index, is_folded
from headcount_service.questions.pattern_question import Reading, without_failures
from headcount_service.questions.question import (
    Choice,
    Context,
    Corpus,
    NamedIndex,
    choice_of,
)
from headcount_service.questions.reasons import causes_of_zeros, zero_patterns
from headcount_service.work import Work

_ROWS_AN_INDEX, _ROWS_A_WORD = 20_000, 40


class AboutComparison(BaseModel):
    indexes: list[Corpus]
    refused: dict[str, str] = Field(description="Names that can't be compared, with the cause.")


class CompareQuestion(Reading):
    """Each query's count and rate in several indexes."""

    ANSWER = Comparison
    ABOUT = AboutComparison

    indexes: Annotated[list[str], Field(fail_fast=True, max_length=1000)] | None = Field(
        None, description="Each is NAME or NAME@FINGERPRINT. By default, all that you may use."
    )

    def wanted(self) -> list[Choice]:
        return list(map(choice_of, self.indexes or ()))

    def answer(self, context: Context) -> Comparison:
        compared, work = context.indexes, context.work
        if len(self.queries) * len(compared) > work.fillers:
            raise work.refusal(work.fillers // len(compared))
        work.charge(_ROWS_AN_INDEX * len(compared), 0)
        folded = _folded_among(compared)
        corpora, by_index, failures = [], [], dict[int, QueryError]()
        for served in compared:
            with served.reading() as index:
                try:
                    part = index.part(self.where, work)
                    corpora.append(served.described(index) | index.size(part, work))
                    figures, asked = self._ask(index, part, folded, work)
                except QueryError as error:
                    raise _naming(served, error) from None
            by_index.append(figures)
            for position, failure in asked.failures.items():
                failures.setdefault(position, _naming(served, failure))
        values = {name: np.stack([one[name] for one in by_index], 1) for name in by_index[0]}
        about = {"indexes": corpora, "refused": context.refused()}
        answer = Comparison(values, about=about, queries=self.queries)
        answer.errors = listed_failures(failures)
        return answer

    def _ask(
        self, index: Index, part: Subcorpus, folded: str | None, work: Work
    ) -> tuple[dict[str, Array], Resolved]:
        any_case = self.ignore_case
        remarks = ["this index counts arcs"] if index.manifest.arcs else []
        if folded and not any_case and not index.manifest.lowercase:
            any_case = True
            if not is_folded(index.manifest):
                remarks.append(f"in any letter case, as {folded} is lower-cased")
        reports = self.errors == "report"
        asked = index.resolver.look_up(
            self.queries, self.tokenize, any_case, work, as_typed=True, report=reports
        )
        work.charge(_ROWS_A_WORD * len(asked.patterns.numbers), 0)
        counts = Search(part, asked.batch, asked.programs, work).counts(asked.failures)
        notes = np.full(len(counts), "; ".join(remarks) or None, object)
        for position, said in self._notes(index, part, asked, counts, work).items():
            notes[position] = "; ".join(remarks + said)
        figures = {
            "count": counts,
            "at_least": index.bounds(asked, counts, any_case).total,
            "per_million": per_million(counts, index.frequencies_in(part, work).words),
            "note": notes,
        }
        return figures, asked

    def _notes(
        self, index: Index, part: Subcorpus, asked: Resolved, counts: Array, work: Work
    ) -> dict[int, list[str]]:
        """What there is to say of single queries, by position."""
        notes = defaultdict(list)
        if asked.tokens and not index.manifest.tokenizer and self.tokenize is None:
            for position, slots in enumerate(asked.tokens):
                if slots:
                    notes[position].append(f"tokenized as “{written(slots)}”")
        zeros = zero_patterns(self.queries, without_failures(counts, asked), asked.tokens, work)
        for position, cause in causes_of_zeros(index, part, zeros, asked).items():
            notes[position].append(cause)
        return notes


def _folded_among(compared: list[NamedIndex]) -> str | None:
    """The name of an index without capitals, beside which the others must ignore case."""
    for served in compared:
        with served.reading() as index:
            if is_folded(index.manifest):
                return served.name
    return None


def _naming(served: NamedIndex, error: QueryError) -> QueryError:
    return type(error)(error.position, f"in {served.name}, {error.cause}")
