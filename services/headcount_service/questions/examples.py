"""The sentences behind patterns' counts."""

import numpy as np
from pydantic import Field

from headcount_client import Answer, Concordance
from headcount_common.serving.problems import Problem
from headcount_service.engine.counting import count_all
from headcount_service.engine.examples import find_examples, find_sentences, read_sentences
from headcount_service.engine.lookup import Batch
from headcount_service.engine.plans import PLAN
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.sampling import Page, sample
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import PatternQuestion
from headcount_service.questions.question import Most
from headcount_service.questions.warming import Blanks
from headcount_service.store.text import read_notes
from headcount_service.work import Work


class ExamplesQuestion(PatternQuestion):
    """A random sample of the sentences that match each query."""

    ANSWER = Concordance
    TOTAL = "total"

    k: Most = 20
    offset: int = Field(0, ge=0, lt=2**62, description="Pass over so many, to get a later page.")
    seed: int = Field(0, ge=0, lt=2**62, description="Each gives another random order.")
    cursor: int = Field(
        0, ge=0, lt=2**53, description="For one query: go on where a reply's `cursors` says."
    )

    def ask(self, index: Index, work: Work) -> Answer:
        if self.cursor and len(self.queries) > 1:
            raise Problem("bad_field", "a cursor belongs to one query; send that query alone")
        index.check_text("examples")
        return super().ask(index, work)

    def find(self, index: Index, asked: Resolved, work: Work) -> Concordance:
        totals = count_all(index.store, asked.batch, work, asked.failures)
        page = Page(self.seed, self.cursor, self.offset)
        found = find_examples(index.store, asked.batch, totals, self.k, page, work)
        return Concordance(found | {"total": totals, "at_least": np.zeros(len(totals), np.bool_)})

    @staticmethod
    def warm(blanks: Blanks) -> None:
        reader, row, rows = blanks.reader, blanks.row, blanks.rows
        batch = Batch(blanks.zeros, row, row, row)
        sample(reader, np.zeros(1, PLAN)[0], batch, 0, 0, Page(0, 0, 0), rows, blanks.meter)
        read_sentences(reader, rows, find_sentences(reader, rows), 0)
        read_notes(reader, 0, row, row)
