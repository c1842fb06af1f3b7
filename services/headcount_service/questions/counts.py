"""How often patterns occur."""

from headcount_client import Counts
from headcount_service.engine.counting import count_all, count_batch
from headcount_service.engine.resolver import Resolved
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import RatedQuestion
from headcount_service.questions.warming import Blanks
from headcount_service.work import Work


class CountsQuestion(RatedQuestion):
    """Each query's count: the sum over the n-grams that match it."""

    ANSWER = Counts

    def find(self, index: Index, asked: Resolved, work: Work) -> Counts:
        counts = count_all(index.store, asked.batch, work, asked.failures)
        at_least = index.bounds(asked, counts, self.ignore_case).total
        return Counts({"count": counts, "at_least": at_least})

    @staticmethod
    def warm(blanks: Blanks) -> None:
        count_batch(blanks.reader, *blanks.batch, blanks.row, *blanks.part)
