"""What one index answers to a request."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from headcount_client import columns
from headcount_common.serving.bodies import check_reply_size
from headcount_common.serving.settings import Limits
from headcount_common.text.tokenizer import TOKENIZER
from headcount_service.engine.results import Collocates, Counts, Examples, Tops
from headcount_service.errors import WorkLimitError
from headcount_service.http import models, replies
from headcount_service.http.reasons import reasons_for_zeros
from headcount_service.http.replies import JSON, Document
from headcount_service.http.requests import Request
from headcount_service.native.memory import Array
from headcount_service.questions import Index, Work
from headcount_service.questions.index import Options
from headcount_service.store.exactness import Exact

_BYTES_AROUND_A_COLLOCATE = 120
_ROWS_A_CHARACTER = 20
"""What our own tokenizer takes for running text. Others take longer."""


@dataclass(frozen=True)
class Served:
    name: str
    index: Index

    def described(self) -> Document:
        return {"name": self.name, "fingerprint": self.index.manifest.fingerprint}

    def size(self, work: Work) -> Document:
        """The denominator of its rates."""
        words = self.index.frequencies.get(work).words
        return {"word_total": words, "word_total_at_least": self.index.exact[1] is not Exact.ALL}


def document_for(
    request: Request, served: Served, reply_type: str, limits: Limits, work: Work
) -> Document:
    fields, index = request.fields, served.index
    if isinstance(fields, models.OverlapRequest):
        try:
            return {"results": _overlaps(index, fields, work), "index": served.described()}
        except WorkLimitError as error:
            cause = f"by here the request needs more than the work limit of {work.rows:,} rows"
            remedy = "Send fewer documents at a time, or a long one in parts"
            raise WorkLimitError(error.position, f"{cause}. {remedy}") from None
    if isinstance(fields, models.PairsRequest):
        is_binary = request.is_binary and reply_type == columns.MEDIA_TYPE
        document = _pairs(index, fields, request, is_binary, work)
    elif isinstance(fields, models.CollocatesRequest):
        document = _collocates(index, fields, limits, work)
    elif isinstance(fields, models.ExamplesRequest):
        document = _examples(index, fields, work)
    else:
        assert isinstance(fields, models.CountsRequest)
        document = _counts(served, fields, reply_type, limits, work)
    document["min_count"] = {str(n): o.min_count for n, o in index.orders.items()}
    document["exact"] = {str(n): level.value for n, level in index.exact.items()}
    return document | {"index": served.described()}


def options_of(request: models.Reading, work: Work) -> Options:
    return {"ignore_case": request.ignore_case, "tokenize": request.tokenize, "work": work}


def per_million(count: int, word_total: int) -> float:
    return 1e6 * count / word_total if word_total else 0.0


def _pairs(
    index: Index, fields: models.PairsRequest, request: Request, is_binary: bool, work: Work
) -> Document:
    first, second = request.sides
    options: Document = {"max_gap": fields.max_gap, "k": fields.k, "among": fields.among}
    pairs = index.pairs(fields.words or [], first, second, work=work, **options)
    document = replies.pair_columns(pairs, contexts=fields.k > 0) | {"unknown": pairs.unknown}
    if is_binary:
        return document | {"word_count": pairs.word_counts}
    counts = pairs.word_counts
    return document | {"first_count": counts.take(first), "second_count": counts.take(second)}


def _counts(
    served: Served, request: models.CountsRequest, reply_type: str, limits: Limits, work: Work
) -> Document:
    index, options = served.index, options_of(request, work)
    found: Counts | Tops
    if isinstance(request, models.VariantsRequest):
        if isinstance(request, models.TopRequest):
            among, words_only = request.among, request.words_only
            found = index.top(
                request.queries, request.k, among=among, words_only=words_only, **options
            )
        else:
            found = index.variants(request.queries, request.k, **options)
        if reply_type == JSON:
            document = replies.top_results(found, limits.max_reply_bytes)
        else:
            document = replies.top_columns(found)
        totals, document["fillers_at_least"] = found.total, found.fillers_at_least
    else:
        found = index.counts(request.queries, **options)
        totals, document = found.counts, {"counts": found.counts}
    if request.per_million:
        document |= served.size(work)
        document["per_million"] = [per_million(n, document["word_total"]) for n in totals.tolist()]
        for filler in (own for result in document.get("results", ()) for own in result["top"]):
            filler["per_million"] = per_million(filler["count"], document["word_total"])
    return document | _about_queries(index, request, found, totals, work)


def _collocates(
    index: Index, request: models.CollocatesRequest, limits: Limits, work: Work
) -> Document:
    window = request.model_dump(include={"left", "right", "measure", "min_count", "words_only"})
    found = index.collocates(request.queries, request.k, **window, **options_of(request, work))
    size = sum(map(len, found.words)) + _BYTES_AROUND_A_COLLOCATE * len(found.words)
    check_reply_size(size, limits.max_reply_bytes)
    figures = found.counts.tolist(), found.word_counts.tolist(), found.scores.tolist()
    listed = [
        {"word": word, "count": count, "word_count": word_count, "score": score}
        for word, count, word_count, score in zip(found.words, *figures, strict=True)
    ]
    for place in np.flatnonzero(found.word_counts_at_least).tolist():
        listed[place]["word_count_at_least"] = True
    for place in np.flatnonzero(found.scores_approximate).tolist():
        listed[place]["score_approximate"] = True
    ranges = zip(found.total.tolist(), pairwise(found.offsets.tolist()), strict=True)
    return {
        "results": [{"total": total, "top": listed[start:end]} for total, (start, end) in ranges],
        "collocates_at_least": found.collocates_at_least,
        "token_total": index.frequencies.get().tokens,
        **_about_queries(index, request, found, found.total, work),
    }


def _examples(index: Index, request: models.ExamplesRequest, work: Work) -> Document:
    page = request.model_dump(include={"k", "offset", "seed", "cursor"})
    found = index.examples(request.queries, **page, **options_of(request, work))
    rows = zip(found.total.tolist(), found.examples, strict=True)
    results = [{"total": total, "examples": examples} for total, examples in rows]
    about = _about_queries(index, request, found, found.total, work)
    return {"results": results, "cursors": found.cursors, **about}


def _overlaps(index: Index, request: models.OverlapRequest, work: Work) -> list[Document]:
    # The readers of corpora take a while to load, and other requests need none.
    from headcount_service.patterns.running_text import as_record, split_texts

    index.check_text("overlaps")
    given, manifest = request.sentences, index.manifest
    texts = [document for document in given if isinstance(document, str)]
    rows_a_character = (
        _ROWS_A_CHARACTER if manifest.tokenizer == TOKENIZER else 5 * _ROWS_A_CHARACTER
    )
    work.charge(rows_a_character * sum(map(len, texts)), 0)
    split = iter(split_texts([*map(as_record, texts)], manifest.tokenizer, manifest.conventions))
    documents = [next(split) if isinstance(document, str) else document for document in given]
    found = index.overlaps(documents, request.n, work=work)
    figures = (own.tolist() for own in (found.ngrams, found.found, found.start, found.end))
    return [
        {
            "ngrams": ngrams,
            "found": had,
            "longest": end - start,
            "match": words[start:end],
            "start": start,
            "source": source if end > start else None,
        }
        for words, source, ngrams, had, start, end in zip(
            documents, found.sources, *figures, strict=True
        )
    ]


def _about_queries(
    index: Index,
    request: models.QueriesRequest,
    found: Counts | Tops | Collocates | Examples,
    totals: Array,
    work: Work,
) -> Document:
    document: Document = {"at_least": found.at_least, "unknown": found.unknown}
    if found.tokens is not None:
        document["tokens"] = found.tokens
    if request.explain:
        document |= reasons_for_zeros(index, request, totals, found.unknown, found.tokens, work)
    return document
