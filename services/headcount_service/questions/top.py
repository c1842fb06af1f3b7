"""What fills patterns' wildcards."""

from headcount_client import Tops
from headcount_service.engine.fillers import find_fillers, spelled, top_batch
from headcount_service.engine.resolver import Resolved
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import RatedQuestion
from headcount_service.questions.question import Among, Most, WordsOnly
from headcount_service.questions.warming import Blanks
from headcount_service.work import Work


class TopQuestion(RatedQuestion):
    """Each query's total, and what most often fills its wildcards."""

    ANSWER = Tops

    k: Most = 10
    among: Among = None
    words_only: WordsOnly = False

    def find(self, index: Index, asked: Resolved, work: Work) -> Tops:
        shown = asked.patterns.wildcards | asked.patterns.terms
        allowed = index.allowed(
            work, among=self.among, words_only=self.words_only, any_case=self.ignore_case
        )
        found = find_fillers(
            index.store, asked.batch, shown, self.k, allowed, work, work.fillers, asked.failures
        )
        totals, distinct, offsets, fillers = found
        words, fill = spelled(index.store, fillers[:, 1:])
        bounds = index.bounds(asked, totals, self.ignore_case)
        values = {
            "count": totals,
            "at_least": bounds.total,
            "distinct": distinct,
            "offsets": offsets,
            "filler": fill,
            "filler_count": fillers[:, 0].copy(),
            "filler_at_least": bounds.fillers,
        }
        return Tops(values, words=words)

    @staticmethod
    def warm(blanks: Blanks) -> None:
        row, rows, flags = blanks.row, blanks.rows, blanks.flags
        top_batch(
            blanks.reader, *blanks.batch, flags, row, rows, flags, flags, rows, rows, *blanks.part
        )
