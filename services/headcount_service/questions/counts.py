"""How often patterns occur, and in which documents."""

import numpy as np
from pydantic import BaseModel, Field

from headcount_client import Answer, Breakdown, Column, Counts
from headcount_service.engine.counting import count_batch
from headcount_service.engine.dispersion import Cells, Spread, find_spread, spread_matches
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.errors import QueryError
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import AboutRates, RatedQuestion
from headcount_service.questions.question import Count
from headcount_service.questions.warming import Blanks
from headcount_service.store.documents import NO_SEGMENTS
from headcount_service.work import Work


class FieldValue(BaseModel):
    value: str
    word_total: Count
    document_total: Count


class AboutSpread(AboutRates):
    document_total: Count = Field(0, description="With `documents`: all that were searched.")
    by: str = Field("", description="With `by`: the field's name.")
    values: list[FieldValue] = Field([], description="With `by`: the field's values, in order.")


class CountsQuestion(RatedQuestion):
    """Each query's count: the sum over the n-grams that match it."""

    ANSWER = Counts
    ABOUT = AboutSpread

    documents: bool = Field(False, description="Say how many documents match, and how evenly.")
    by: str | None = Field(None, description="A field: give a count and a rate for each value too.")

    @classmethod
    def declared(cls) -> tuple[Column, ...]:
        return *Counts.DECLARED, *Breakdown.DECLARED

    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Answer:
        if not self.by and not self.documents:
            counts = Search(part, asked.batch, asked.programs, work).counts(asked.failures)
            at_least = index.bounds(asked, counts, self.ignore_case).total
            return Counts({"count": counts, "at_least": at_least})
        index.check_text("documents' fields" if self.by else "counts of documents")
        search = Search(part, asked.batch, asked.programs, work, needs_positions=True)
        if self.by:
            return self._breakdown(index, search, self.by)
        spread, sizes = find_spread(search, 1, np.zeros(len(part.is_chosen), np.int64))
        counts, documents, dp = (figures.ravel() for figures in spread)
        values = {"count": counts, "at_least": counts < 0, "documents": documents, "dp": dp}
        return Counts(values, about={"document_total": int(sizes.documents[0])})

    def _breakdown(self, index: Index, search: Search, by: str) -> Breakdown:
        if by.lower() in index.layers.names and by not in index.fields.names:
            raise QueryError(None, f"{by} is a layer; fillers, variants and collocates go by those")
        field = index.fields.named(by, search.work)
        labels, of_segment = field.parts(search.part.is_chosen)
        spread, sizes = find_spread(search, len(labels), of_segment)
        values = {
            "count": spread.counts.sum(axis=1),
            "at_least": np.zeros(search.size, np.bool_),
            "value_count": spread.counts,
            "value_per_million": 1e6 * spread.counts / sizes.words.clip(1),
        }
        if self.documents:
            values |= {"value_documents": spread.documents, "value_dp": spread.dp}
        rows = zip(labels, sizes.words.tolist(), sizes.documents.tolist(), strict=True)
        described = [dict(zip(FieldValue.model_fields, row, strict=True)) for row in rows]
        return Breakdown(values, about={"by": field.name, "values": described})

    @staticmethod
    def warm(blanks: Blanks) -> None:
        row, rows = blanks.row, blanks.rows
        count_batch(blanks.reader, *blanks.batch, row, *blanks.part)
        cells, spread = Cells(NO_SEGMENTS, row, row, np.zeros(0)), Spread(rows, rows, 1.0 * rows)
        spread_matches(blanks.batch, blanks.matches, cells, spread, blanks.meter)
