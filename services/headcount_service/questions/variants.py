"""Patterns' counts by word form, alternative and length of gap."""

from itertools import pairwise

from headcount_client import Variants
from headcount_service.engine.counting import naming_queries, summed_by_query
from headcount_service.engine.fillers import spelled
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.engine.tally import Listing, list_fillers
from headcount_service.engine.variants import as_columns, best_variants, templates
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import RatedQuestion
from headcount_service.questions.question import ByLayer, Most, WordsOnly
from headcount_service.work import Work

_ROWS_A_VARIANT = 300


class VariantsQuestion(RatedQuestion):
    """Each query's count by form, alternative and length of gap."""

    ANSWER = Variants

    k: Most = 20
    words_only: WordsOnly = False
    by: ByLayer = None

    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Variants:
        patterns, layer = asked.patterns, index.layer(self.by)
        search = Search(part, asked.batch, asked.programs, work, needs_positions=not layer.is_word)
        allowed = index.allowed(work, words_only=self.words_only)
        listing = Listing(patterns.terms, self.k, layer, allowed, templates(patterns, work))
        found = list_fillers(search, listing, work.fillers)
        with naming_queries(asked.batch.queries):
            work.charge_each(_ROWS_A_VARIANT * found.offsets[1:])
        words, fill = spelled(index.layers, found.fillers[:, 1:], layer)
        fills = [[words[word] for word in row if word >= 0] for row in fill.tolist()]
        fillers = list(zip(fills, found.fillers[:, 0].tolist(), strict=True))
        by_shape = [fillers[start:end] for start, end in pairwise(found.offsets.tolist())]
        totals, distinct = (
            summed_by_query(figures, patterns.queries, asked.failures) for figures in found[:2]
        )
        best = best_variants(patterns, by_shape, self.k)
        for position in asked.failures:
            best[position] = []
        offsets, counts, variants, tokens = as_columns(best)
        bounds = index.bounds(asked, totals, self.ignore_case, variants=True)
        values = {
            "count": totals,
            "at_least": bounds.total,
            "distinct": distinct,
            "offsets": offsets,
            "variant": variants,
            "variant_count": counts,
            "variant_at_least": bounds.fillers,
        }
        return Variants(values, words=tokens)
