"""What several indexes answer to one request."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from headcount_service.errors import QueryError
from headcount_service.http.documents import Served, options_of, per_million
from headcount_service.http.models import CompareRequest, KeywordsRequest, is_folded
from headcount_service.http.reasons import cause_of_zero, zero_patterns
from headcount_service.http.replies import Document
from headcount_service.patterns.notation import written
from headcount_service.patterns.scanned import Queries
from headcount_service.questions import Counts, Index, Work
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest

Opening = Callable[[], AbstractContextManager[Served]]
_ROWS_AN_INDEX, _ROWS_A_WORD = 20_000, 40
_INSTEAD_OF_ZERO = 0.5


def compared(request: CompareRequest, openings: Sequence[Opening], work: Work) -> Document:
    if len(request.queries) * len(openings) > work.fillers:
        raise work.refusal(work.fillers // len(openings))
    queries = Queries.of(request.queries)
    work.charge((_ROWS_AN_INDEX + _ROWS_A_WORD * len(queries.numbers)) * len(openings), 0)
    folded = _folded_among(openings)
    indexes: list[Document] = []
    results: list[Document] = [
        {"counts": [], "per_million": [], "at_least": [], "notes": []} for _ in range(len(queries))
    ]
    for opening in openings:
        with opening() as served:
            options = options_of(request, work)
            options["as_typed"] = True
            remarks = ["this index counts arcs"] if served.index.manifest.arcs else []
            if folded and not request.ignore_case and not served.index.manifest.lowercase:
                options["ignore_case"] = True
                if not is_folded(served.index.manifest):
                    remarks.append(f"in any letter case, as {folded} is lower-cased")
            try:
                size = served.size(work)
                found = served.index.counts(queries, **options)
                notes = _notes(served.index, request, found, remarks, work)
            except QueryError as error:
                raise type(error)(error.position, f"in {served.name}, {error.cause}") from None
        indexes.append(served.described() | size)
        rows = zip(results, found.counts.tolist(), found.at_least.tolist(), notes, strict=True)
        for result, count, at_least, note in rows:
            result["counts"].append(count)
            result["per_million"].append(per_million(count, size["word_total"]))
            result["at_least"].append(at_least)
            result["notes"].append(note)
    return {"indexes": indexes, "results": results}


def _folded_among(openings: Sequence[Opening]) -> str | None:
    """The name of an index without capitals, beside which the others must ignore case."""
    for opening in openings:
        with opening() as served:
            if is_folded(served.index.manifest):
                return served.name
    return None


def _notes(
    index: Index, request: CompareRequest, found: Counts, remarks: list[str], work: Work
) -> list[str | None]:
    """`remarks` hold for all queries."""
    particular: dict[int, list[str]] = defaultdict(list)
    if found.tokens and not index.manifest.tokenizer and request.tokenize is None:
        for position, slots in enumerate(found.tokens):
            if slots:
                particular[position].append(f"tokenized as “{written(slots)}”")
    unknown = set(found.unknown)
    for position, slots in zero_patterns(request.queries, found.counts, found.tokens, work).items():
        particular[position].append(cause_of_zero(index, slots, unknown))
    notes = ["; ".join(remarks) or None] * len(found.counts)
    for position, said in particular.items():
        notes[position] = "; ".join(remarks + said)
    return notes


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
    note = _differences(served.index.manifest, reference.index.manifest)
    return {"index": sides[0], "reference": sides[1], "keywords": listed, "note": note}


def _differences(one: Manifest, other: Manifest) -> str | None:
    unlike = [name for name, style in one.conventions if style != getattr(other.conventions, name)]
    if one.tokenizer != other.tokenizer:
        cause = "the two were split into words by different tools"
    elif unlike:
        cause = "the two follow different conventions"
    else:
        return None
    if unlike:
        cause += f", and differ in {' and '.join(unlike)}"
    return f"{cause}, so a keyword may be only a difference of spelling"
