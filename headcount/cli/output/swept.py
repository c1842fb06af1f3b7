"""A sweep's results as the client's answers, so that both are shown alike."""

from collections.abc import Sequence

import numpy as np

from headcount_client import Answer, Query, Rates, Tops, Variants
from headcount_common.errors import HeadcountError
from headcount_service.engine.answers import add_rates, listed_failures
from headcount_service.engine.bounds import lower_bounds
from headcount_service.engine.variants import as_columns
from headcount_service.store.exactness import Exact
from headcount_service.sweep import Swept


def swept_answer(
    swept: Swept, kind: type[Rates] | type[Tops], queries: Sequence[Query], per_million: bool
) -> Answer:
    bounds = lower_bounds(swept.patterns, swept.counts, swept.exact, variants=kind is Variants)
    answer = kind({"count": swept.counts, "at_least": bounds.total}, queries=queries)
    answer.errors = listed_failures(swept.failures)
    answer.reports_errors = True
    if issubclass(kind, Tops):
        best = [[] if position in swept.failures else top for position, top in enumerate(swept.top)]
        offsets, counts, fill, answer.words = as_columns(best)
        answer.values |= {
            "distinct": np.array(swept.distinct, np.int64),
            "offsets": offsets,
            kind.LISTED: fill,
            f"{kind.LISTED}_count": counts,
            f"{kind.LISTED}_at_least": bounds.fillers,
        }
    if per_million:
        if 1 not in swept.exact:
            raise HeadcountError("rates need the counts of single words, which the files lack")
        answer.about["word_total"] = swept.word_total
        answer.about["word_total_at_least"] = swept.exact[1] is not Exact.ALL
        add_rates(answer, swept.word_total or 1)
    return answer
