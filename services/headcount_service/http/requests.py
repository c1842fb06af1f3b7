"""From a request's bytes to its fields."""

import re
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple, cast

import numpy as np

from headcount_client import columns
from headcount_common.serving.bodies import load_json, validate
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits
from headcount_service.http import models
from headcount_service.http.models import PairsRequest
from headcount_service.http.replies import JSON
from headcount_service.native.memory import Array
from headcount_service.patterns.scanned import Queries

Fields = (
    models.QueriesRequest
    | PairsRequest
    | models.CompareRequest
    | models.KeywordsRequest
    | models.OverlapRequest
)
REQUESTS: dict[str, type[Fields]] = {
    "counts": models.CountsRequest,
    "top": models.TopRequest,
    "variants": models.VariantsRequest,
    "collocates": models.CollocatesRequest,
    "examples": models.ExamplesRequest,
    "overlap": models.OverlapRequest,
    "compare": models.CompareRequest,
    "keywords": models.KeywordsRequest,
    "pairs": PairsRequest,
}
_LONGEST_OPENING = 1000
_UP_TO_QUERIES = re.compile(
    rb'\s*\{(?:\s*"(?!queries)\w+"\s*:\s*(?:"[^"\\]*"|\w+)\s*,)*\s*"queries"\s*:\s*(?=\[)'
)


class Request(NamedTuple):
    fields: Fields
    sides: list[Array]
    """For pairs: both sides, as numbers into `words`."""
    is_binary: bool

    @property
    def items(self) -> int:
        batches = (getattr(self.fields, name, None) for name in ("queries", "sentences"))
        return len(self.sides[0] if self.sides else next(filter(None, batches), ()))


def read_request(route: str, body: bytes, body_type: str, limits: Limits) -> Request:
    # Patterns take many times their size once split, and far longer to read than numbers.
    if route != "pairs" and len(body) > limits.max_query_bytes:
        cause = f"the body has over {limits.max_query_bytes:,} bytes (max_query_bytes)"
        raise Problem("too_large", cause)
    queries = None
    if body_type == JSON:
        queries, body = (None, body) if route == "pairs" else _take_queries(body)
        document = load_json(body, limits)
    else:
        try:
            document = columns.decode(body, lambda header: load_json(header, limits))
        except ValueError as error:
            raise Problem("bad_request", f"the body is not {columns.MEDIA_TYPE}: {error}") from None
    arrays = {}
    if isinstance(document, dict):
        _check_length(queries or document.get("queries"), limits.max_queries, "queries")
        _check_length(document.get("sentences"), limits.max_queries, "queries")
        for side in ("first", "second"):
            _check_length(document.get(side), limits.max_pairs, "pairs")
            if isinstance(document.get(side), np.ndarray):
                arrays[side], document[side] = document[side], []
    request = validate(REQUESTS[route], document)
    if queries is not None and isinstance(request, models.Reading):
        request.queries = cast(list[Any], queries)
    if getattr(request, "k", 0) > limits.max_k:
        raise Problem("bad_field", f"k may be {limits.max_k:,} at most (max_k)")
    if isinstance(request, models.ExamplesRequest) and request.cursor and len(request.queries) > 1:
        raise Problem("bad_field", "a cursor belongs to one query; send that query alone")
    sides = _sides(request, arrays) if isinstance(request, PairsRequest) else []
    return Request(request, sides, body_type != JSON)


def _take_queries(body: bytes) -> tuple[Queries | None, bytes]:
    """The queries, and the body without them. A body with any fault in them is left whole."""
    if opening := _UP_TO_QUERIES.match(body, 0, _LONGEST_OPENING):
        with suppress(ValueError):
            queries = Queries(body, opening.end())
            if b'"queries"' not in (rest := body[queries.end :]):
                return queries, b"%b[]%b" % (opening[0], rest)
    return None, body


def _check_length(batch: object, most: int, items: str) -> None:
    if isinstance(batch, list | Queries | np.ndarray):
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
