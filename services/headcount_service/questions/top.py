"""What fills patterns' wildcards."""

from headcount_client import Tops
from headcount_service.engine.fillers import spelled, top_batch
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.engine.tally import Listing, list_fillers
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import RatedQuestion
from headcount_service.questions.question import Among, ByLayer, Most, WordsOnly
from headcount_service.questions.warming import Blanks
from headcount_service.work import Work


class TopQuestion(RatedQuestion):
    """Each query's total, and what most often fills its wildcards."""

    ANSWER = Tops

    k: Most = 10
    among: Among = None
    words_only: WordsOnly = False
    by: ByLayer = None

    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Tops:
        layer = index.layer(self.by)
        allowed = index.allowed(
            work,
            among=self.among,
            words_only=self.words_only,
            any_case=self.ignore_case,
            layer=layer,
        )
        search = Search(part, asked.batch, asked.programs, work, needs_positions=not layer.is_word)
        listing = Listing(asked.patterns.shown, self.k, layer, allowed)
        totals, distinct, offsets, fillers = list_fillers(
            search, listing, work.fillers, asked.failures
        )
        words, fill = spelled(index.layers, fillers[:, 1:], layer)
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
