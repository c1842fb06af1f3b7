"""A sweep's results in the form of the client's, so that both are shown alike."""

from collections.abc import Sequence

from headcount_client import Explained, Filler, Query, Top
from headcount_service.indexing.pruning import Rows, swept_exactness
from headcount_service.query.bounds import lower_bounds
from headcount_service.query.patterns import parse_patterns
from headcount_service.read.settings import ReadSettings
from headcount_service.sweep import Swept


def swept_answers(
    queries: Sequence[Query], swept: Swept, reading: ReadSettings
) -> tuple[list[Explained], list[Top]]:
    by_order = {
        order: swept_exactness(reading.format, Rows(*rows), folded=reading.lowercase)
        for order, rows in swept.rows.items()
    }
    bounds = lower_bounds(parse_patterns(queries, str), swept.counts, by_order)
    answers = [
        Explained(count, None, None).marked(at_least)
        for count, at_least in zip(swept.counts.tolist(), bounds.total, strict=True)
    ]
    tops = [
        Top(
            answer.count, distinct, [Filler(list(fill), n).marked(at_least) for fill, n in best]
        ).marked(answer.at_least)
        for answer, distinct, best, at_least in zip(
            answers, swept.distinct, swept.top, bounds.fillers, strict=False
        )
    ]
    return answers, tops
