"""The sentences behind patterns' counts."""

from typing import Annotated

import numpy as np
from pydantic import Field

from headcount_client import Answer, Concordance
from headcount_common.corpora.layers import HEAD
from headcount_common.serving.problems import Problem
from headcount_service.engine.code_sets import layer_named
from headcount_service.engine.concordance import (
    Context,
    Shown,
    find_spans,
    read_examples,
    read_spans,
)
from headcount_service.engine.examples import find_examples
from headcount_service.engine.lookup import Batch
from headcount_service.engine.ordering import Sort
from headcount_service.engine.plans import PLAN
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.sampling import Page, sample, shuffled_page
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import PatternQuestion
from headcount_service.questions.question import AboutCounts, Most, Words
from headcount_service.questions.warming import Blanks
from headcount_service.store.text import read_notes
from headcount_service.work import Work

Names = Annotated[Words, Field(max_length=1000)]


class AboutExamples(AboutCounts):
    layers: list[str] = Field(description="Those that each example has.")
    fields: list[str] = Field(description="Those that each example has.")


class ExamplesQuestion(PatternQuestion):
    """The sentences that match each query, in a random order or sorted."""

    ANSWER = Concordance
    ABOUT = AboutExamples
    TOTAL = "total"

    k: Most = 20
    offset: int = Field(0, ge=0, lt=2**62, description="Pass over so many, to get a later page.")
    seed: int = Field(0, ge=0, lt=2**62, description="Each gives another random order.")
    cursor: int = Field(
        0, ge=0, lt=2**53, description="For one query: go on where a reply's `cursors` says."
    )
    sort: Sort | None = Field(
        None, description="By the match's words, by those to one side of it, or as in the text."
    )
    context: int = Field(0, ge=0, le=100, description="Further sentences on each side.")
    layers: Names = Field([], description="Give each token's value of these, such as `lemma`.")
    fields: Names | None = Field(None, description="Of the document's fields, only these.")

    def ask(self, index: Index, work: Work) -> Answer:
        if self.cursor and len(self.queries) > 1:
            raise Problem("bad_field", "a cursor belongs to one query; send that query alone")
        index.check_text("examples")
        return super().ask(index, work)

    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Concordance:
        shown, page = self._shown(index, work), Page(self.seed, self.cursor, self.offset)
        search = Search(part, asked.batch, asked.programs, work, needs_positions=bool(self.sort))
        found = find_examples(search, self.k, page, self.sort, asked.failures)
        values = read_examples(index.text, found.matches, found.offsets, shown, work) | {
            "total": found.totals,
            "at_least": np.zeros(search.size, np.bool_),
            "cursor": found.turns,
            "offsets": found.offsets,
        }
        return Concordance(values, about={"layers": shown.layers, "fields": list(shown.fields)})

    def _shown(self, index: Index, work: Work) -> Shown:
        layers = [
            HEAD
            if name == HEAD and index.layers.has_heads
            else layer_named(index.layers, name).name
            for name in dict.fromkeys(map(str.lower, self.layers))
        ]
        names = index.fields.names if self.fields is None else self.fields
        fields = [index.fields.named(name, work) for name in names]
        return Shown(self.context, layers, {field.name: field for field in fields})

    @staticmethod
    def warm(blanks: Blanks) -> None:
        reader, layout, row, rows = blanks.reader, blanks.layout, blanks.row, blanks.rows
        batch = Batch(blanks.zeros, row, row, row)
        sample(reader, np.zeros(1, PLAN)[0], batch, 0, 0, Page(0, 0, 0), rows, blanks.meter)
        shuffled_page(0, 0, 0, 0)
        read_spans(reader, layout, find_spans(reader, layout, Context(0), rows), 0)
        read_notes(reader, 0, row, row)
