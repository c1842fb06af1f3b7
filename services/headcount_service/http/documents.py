"""What an index answers to a request."""

from headcount_client import columns
from headcount_common.serving.settings import Limits
from headcount_service.http import replies
from headcount_service.http.models import CountsRequest, PairsRequest, TopRequest
from headcount_service.http.reasons import reasons_for_zeros
from headcount_service.http.replies import JSON, Document
from headcount_service.http.requests import Request
from headcount_service.native.memory import Array
from headcount_service.query import Index, Work


def reply_to(
    request: Request, index: Index, name: str, reply_type: str, limits: Limits, work: Work
) -> bytes:
    """`name` is the one that the index is served under."""
    if isinstance(request.fields, PairsRequest):
        is_binary = request.is_binary and reply_type == columns.MEDIA_TYPE
        document = _pairs(index, request.fields, request.sides, is_binary, work)
    else:
        document = _queries(index, request.fields, reply_type, limits, work)
    document["min_count"] = {str(n): o.min_count for n, o in index.manifest.orders.items()}
    document["exact"] = {str(n): level.value for n, level in index.exact.items()}
    document["index"] = {"name": name, "fingerprint": index.manifest.fingerprint}
    queries = getattr(request.fields, "queries", None)
    return replies.encode(document, queries, reply_type, limits.max_reply_bytes)


def _pairs(
    index: Index, request: PairsRequest, sides: list[Array], is_binary: bool, work: Work
) -> Document:
    first, second = sides
    options: Document = {"max_gap": request.max_gap, "k": request.k, "among": request.among}
    pairs = index.pairs(request.words or [], first, second, work=work, **options)
    document = replies.pair_columns(pairs, contexts=request.k > 0) | {"unknown": pairs.unknown}
    if is_binary:
        return document | {"word_count": pairs.word_counts}
    counts = pairs.word_counts
    return document | {"first_count": counts.take(first), "second_count": counts.take(second)}


def _queries(
    index: Index, request: CountsRequest, reply_type: str, limits: Limits, work: Work
) -> Document:
    options: Document = {"ignore_case": request.ignore_case, "tokenize": request.tokenize}
    if isinstance(request, TopRequest):
        tops = index.top(request.queries, request.k, among=request.among, work=work, **options)
        totals, unknown, tokens = tops.total, tops.unknown, tops.tokens
        if reply_type == JSON:
            document = replies.top_results(tops, limits.max_reply_bytes)
        else:
            document = replies.top_columns(tops)
        document |= {"at_least": tops.at_least, "fillers_at_least": tops.fillers_at_least}
    else:
        found = index.counts(request.queries, work=work, **options)
        totals, unknown, tokens = found.counts, found.unknown, found.tokens
        document = {"counts": totals, "at_least": found.at_least}
    document["unknown"] = unknown
    if tokens is not None:
        document["tokens"] = tokens
    if request.explain:
        document["reasons"] = reasons_for_zeros(index, request, totals, unknown, tokens, work)
    return document
