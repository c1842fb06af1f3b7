"""From the engine's arrays to a reply's bytes, as JSON or as binary columns."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import orjson

from headcount_client import columns
from headcount_common.serving.bodies import check_reply_size
from headcount_service.questions import Pairs, Query, Tops

Document = dict[str, Any]
JSON = "application/json"
ARROW = "application/vnd.apache.arrow.stream"
MEDIA_TYPES = (columns.MEDIA_TYPE, ARROW, JSON)
IN_COLUMNS = ("counts", "top", "variants", "pairs")
"""The routes that have more than JSON to offer."""
_BYTES_AROUND_A_FILLER = 25


def encode(
    document: Document, queries: Sequence[Query] | None, media_type: str, max_bytes: int
) -> bytes:
    if media_type == JSON:
        body = orjson.dumps(document, np.ndarray.tolist, orjson.OPT_SERIALIZE_NUMPY)
    elif media_type == ARROW:
        from headcount_service.http import arrow  # pyarrow takes long to load.

        body = arrow.stream(document, queries, max_bytes)
    else:
        body = columns.encode(document, orjson.dumps)
    check_reply_size(len(body), max_bytes)
    return body


def top_columns(tops: Tops) -> Document:
    names = ("total", "distinct", "offsets", "counts", "fill", "words")
    return {name: getattr(tops, name) for name in names}


def top_results(tops: Tops, max_bytes: int) -> Document:
    # Each filler repeats its words, so long ones are measured before they are written.
    lengths = np.array([*map(len, tops.words), 0])
    check_reply_size(
        int(lengths[tops.fill].sum()) + _BYTES_AROUND_A_FILLER * len(tops.fill), max_bytes
    )
    fills = np.array([*tops.words, None], object)[tops.fill].tolist()
    if tops.fill.min(initial=0) < 0:
        widths = (tops.fill >= 0).sum(axis=1).tolist()
        fills = [fill[:width] for fill, width in zip(fills, widths, strict=True)]
    fillers = [
        {"fill": fill, "count": count}
        for fill, count in zip(fills, tops.counts.tolist(), strict=True)
    ]
    rows = zip(
        tops.total.tolist(), tops.distinct.tolist(), pairwise(tops.offsets.tolist()), strict=True
    )
    return {
        "results": [
            {"total": total, "distinct": distinct, "top": fillers[start:end]}
            for total, distinct, (start, end) in rows
        ]
    }


def pair_columns(pairs: Pairs, *, contexts: bool) -> Document:
    document = {"gaps": pairs.gaps, "words": pairs.words}
    for place in ("before", "between", "after") if contexts else ():
        for column in ("offsets", "word", "count"):
            document[f"{place}_{column}"] = getattr(getattr(pairs, place), column)
    return document
