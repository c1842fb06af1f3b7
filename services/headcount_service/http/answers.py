"""From a request's bytes to its reply's. This runs in a thread or a worker, never on the loop."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np

from headcount_client import columns
from headcount_service.errors import (
    DamagedIndexError,
    QueryError,
    UnusableIndexError,
    WorkLimitError,
)
from headcount_service.http import replies
from headcount_service.http.catalog import Stamp, Version, open_stamped
from headcount_service.http.models import CountsRequest, PairsRequest, TopRequest
from headcount_service.http.reasons import reasons_for_zeros
from headcount_service.http.replies import JSON, Document
from headcount_service.memory import Array
from headcount_service.query import Index, Work, warm_up
from headcount_serving.bodies import Answer, load_json, validate
from headcount_serving.jobs import Cancellation
from headcount_serving.problems import Problem
from headcount_serving.settings import Limits
from headcount_serving.tokens import Person

REQUESTS: dict[str, type[CountsRequest | PairsRequest]] = {
    "counts": CountsRequest,
    "top": TopRequest,
    "pairs": PairsRequest,
}


class Job(NamedTuple):
    route: str
    body_type: str
    reply_type: str
    person: Person
    versions: tuple[Version, ...]
    refused: frozenset[str]
    limits: Limits


class CountAnswerer:
    def __init__(self) -> None:
        self._indexes: dict[Stamp, Index] = {}

    def warm_up(self) -> None:
        warm_up()

    def lend(self, opened: dict[Version, Index]) -> None:
        """Use the front process's open indexes, some of which may have left the disk."""
        self._indexes = {version.stamp: index for version, index in opened.items()}

    def answer(self, job: Job, body: bytes, cancellation: Cancellation) -> Answer:
        request, sides = _read_request(job, body)
        version = _choose(job, request.index, request.fingerprint)
        index = self._open(version, job.versions)
        work = Work(rows=job.limits.max_rows, fillers=job.limits.max_fillers)
        cancellation.on_cancel(work.cancel)
        try:
            if isinstance(request, PairsRequest):
                items, document = len(sides[0]), _pairs(index, request, sides, job, work)
            else:
                items, document = len(request.queries), _queries(index, request, job, work)
        except QueryError as error:
            over_limit = isinstance(error, WorkLimitError)
            raise Problem(
                "work_limit" if over_limit else "bad_query", error.cause, error.position
            ) from None
        except DamagedIndexError as error:
            raise Problem("damaged_index", str(error)) from None
        document["min_count"] = {str(n): o.min_count for n, o in index.manifest.orders.items()}
        document["exact"] = {str(n): level.value for n, level in index.exact.items()}
        document["index"] = {"name": version.name, "fingerprint": version.fingerprint}
        reply = replies.encode(document, job.reply_type, job.limits.max_reply_bytes)
        logged = {"index": version.name, "fingerprint": version.fingerprint, "items": items}
        return Answer(job.reply_type, [reply], logged)

    def _open(self, version: Version, served: tuple[Version, ...]) -> Index:
        if index := self._indexes.get(version.stamp):
            return index
        try:
            index = open_stamped(version.folder, version.stamp)
        except (UnusableIndexError, OSError):
            raise Problem("index_moved", "the index is being replaced; ask again") from None
        known = self._indexes | {version.stamp: index}
        self._indexes = {v.stamp: known[v.stamp] for v in served if v.stamp in known}
        return index


def _choose(job: Job, name: str | None, fingerprint: str | None) -> Version:
    allowed = [version for version in job.versions if job.person.may_use(version.name)]
    found = [
        version
        for version in allowed
        if name in (None, version.name)
        and (version.current if fingerprint is None else version.fingerprint == fingerprint)
    ]
    if len(found) == 1 or (found and fingerprint):
        return found[0]
    served = ", ".join(f"{v.name} ({v.fingerprint})" for v in allowed if v.current) or "none"
    if found:
        raise Problem("index_needed", f'several indexes are served, so name an "index": {served}')
    for refused in filter(job.person.may_use, job.refused):
        if name == refused or not (name or allowed):
            cause = f"the index {refused} is truncated or damaged; the server's log says how"
            raise Problem("damaged_index", cause)
    named = "" if name is None else f" named {name[:80]!r}"
    marked = "" if fingerprint is None else f" with the fingerprint {fingerprint[:80]}"
    raise Problem("unknown_index", f"found no index{named}{marked}; served: {served}")


def _read_request(job: Job, body: bytes) -> tuple[CountsRequest | PairsRequest, list[Array]]:
    """The request and, for pairs, both sides as numbers into its `words`."""
    limits = job.limits
    # Patterns take many times their size once split, and far longer to read than numbers.
    if job.route != "pairs" and len(body) > limits.max_query_bytes:
        cause = f"the body has over {limits.max_query_bytes:,} bytes (max_query_bytes)"
        raise Problem("too_large", cause)
    if job.body_type == JSON:
        document = load_json(body, limits)
    else:
        try:
            document = columns.decode(body, lambda header: load_json(header, limits))
        except ValueError as error:
            raise Problem("bad_request", f"the body is not {columns.MEDIA_TYPE}: {error}") from None
    arrays = {}
    if isinstance(document, dict):
        _check_length(document.get("queries"), limits.max_queries, "queries")
        for side in ("first", "second"):
            _check_length(document.get(side), limits.max_pairs, "pairs")
            if isinstance(document.get(side), np.ndarray):
                arrays[side], document[side] = document[side], []
    request = validate(REQUESTS[job.route], document)
    if getattr(request, "k", 0) > limits.max_k:
        raise Problem("bad_field", f"k may be {limits.max_k:,} at most (max_k)")
    return request, _sides(request, arrays) if isinstance(request, PairsRequest) else []


def _check_length(batch: object, most: int, items: str) -> None:
    if isinstance(batch, list | np.ndarray):
        size = batch.size if isinstance(batch, np.ndarray) else len(batch)
        if size > most:
            cause = f"{size:,} {items} came, and a request may have {most:,} (max_{items})"
            raise Problem("too_large", cause)


def _sides(request: PairsRequest, arrays: dict[str, Array]) -> list[Array]:
    sides: list[Any] = [arrays.get("first", request.first), arrays.get("second", request.second)]
    if any(side.ndim != 1 for side in arrays.values()) or len(sides[0]) != len(sides[1]):
        raise Problem("bad_field", "first and second must be two lists of the same length")
    if any(len(side) and isinstance(side[0], str) != (request.words is None) for side in sides):
        raise Problem("bad_field", "first and second hold numbers with `words`, and words without")
    if request.words is None:
        request.words = list(dict.fromkeys(sides[0] + sides[1]))
        number = dict(zip(request.words, count()))
        return [np.fromiter(map(number.__getitem__, side), np.int32, len(side)) for side in sides]
    sides = [np.asarray(side, getattr(side, "dtype", np.int32)) for side in sides]
    for side in sides:
        if len(side) and not 0 <= side.min() <= side.max() < len(request.words):
            position = int(np.argmax((side < 0) | (side >= len(request.words))))
            cause = f"{side[position]} is outside the {len(request.words):,} words"
            raise Problem("bad_query", cause, position)
    return sides


def _pairs(
    index: Index, request: PairsRequest, sides: list[Array], job: Job, work: Work
) -> Document:
    first, second = sides
    options: Document = {"max_gap": request.max_gap, "k": request.k, "among": request.among}
    pairs = index.pairs(request.words or [], first, second, work=work, **options)
    document = replies.pair_columns(pairs, contexts=request.k > 0) | {"unknown": pairs.unknown}
    if job.body_type == job.reply_type == columns.MEDIA_TYPE:
        return document | {"word_count": pairs.word_counts}
    counts = pairs.word_counts
    return document | {"first_count": counts.take(first), "second_count": counts.take(second)}


def _queries(index: Index, request: CountsRequest, job: Job, work: Work) -> Document:
    options: Document = {"ignore_case": request.ignore_case, "tokenize": request.tokenize}
    if isinstance(request, TopRequest):
        tops = index.top(request.queries, request.k, among=request.among, work=work, **options)
        totals, unknown, tokens = tops.total, tops.unknown, tops.tokens
        if job.reply_type == JSON:
            document = replies.top_results(tops, job.limits.max_reply_bytes)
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
