"""What several indexes answer to one request."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from headcount_service.errors import QueryError
from headcount_service.http.documents import Served, options_of, per_million
from headcount_service.http.models import CompareRequest, KeywordsRequest
from headcount_service.http.replies import Document
from headcount_service.query import Work
from headcount_service.query.scanned import Queries
from headcount_service.store.exactness import Exact

Opening = Callable[[], AbstractContextManager[Served]]
_ROWS_AN_INDEX, _ROWS_A_WORD = 20_000, 40
_INSTEAD_OF_ZERO = 0.5


def compared(request: CompareRequest, openings: Sequence[Opening], work: Work) -> Document:
    if len(request.queries) * len(openings) > work.fillers:
        raise work.refusal(work.fillers // len(openings))
    queries = Queries.of(request.queries)
    work.charge((_ROWS_AN_INDEX + _ROWS_A_WORD * len(queries.numbers)) * len(openings), 0)
    indexes: list[Document] = []
    results: list[Document] = [
        {"counts": [], "per_million": [], "at_least": []} for _ in range(len(request.queries))
    ]
    for opening in openings:
        with opening() as served:
            try:
                size = served.size(work)
                found = served.index.counts(queries, **options_of(request, work))
            except QueryError as error:
                raise type(error)(error.position, f"in {served.name}, {error.cause}") from None
        indexes.append(served.described() | size)
        rows = zip(results, found.counts.tolist(), found.at_least.tolist(), strict=True)
        for result, count, at_least in rows:
            result["counts"].append(count)
            result["per_million"].append(per_million(count, size["word_total"]))
            result["at_least"].append(at_least)
    return {"indexes": indexes, "results": results}


def keywords(request: KeywordsRequest, served: Served, reference: Served, work: Work) -> Document:
    options = request.model_dump(include={"order", "min_count", "words_only"})
    found = served.index.keywords(reference.index, request.k, work=work, **options)
    sides = [own.described() | own.size(work) for own in (served, reference)]
    words, other_words = (side["word_total"] for side in sides)
    exact, other_exact = (
        own.index.manifest.orders[request.order].exact for own in (served, reference)
    )

    def keyword(ngram: list[str], count: int, other: int, score: float) -> Document:
        return {
            "ngram": ngram,
            "count": count,
            "per_million": per_million(count, words),
            "at_least": exact is Exact.NONE,
            "reference_count": other,
            "reference_per_million": per_million(other, other_words),
            "reference_at_least": other_exact is Exact.NONE
            if other
            else other_exact is not Exact.ALL,
            "log_likelihood": score,
            "log_ratio": math.log2(count / words * other_words / (other or _INSTEAD_OF_ZERO)),
        }

    figures = found.counts.tolist(), found.reference_counts.tolist(), found.scores.tolist()
    listed = list(map(keyword, found.ngrams, *figures))
    return {"index": sides[0], "reference": sides[1], "keywords": listed}
