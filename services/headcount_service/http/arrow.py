"""Answers as one table in an Arrow stream, which R, Julia and pandas read in one call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from pyarrow import compute

from headcount_common.serving.bodies import check_reply_size
from headcount_service.http.replies import Document
from headcount_service.questions import Query

_ABOUT = ("index", "unknown", "min_count", "exact", "word_total", "word_total_at_least")


def stream(document: Document, queries: Sequence[Query] | None, max_bytes: int) -> bytes:
    """`document` is in columns, and without `queries` it is one of pairs."""
    # The table repeats words and patterns, so long ones are measured before they are written.
    lengths = np.array([*map(len, document.get("words", ())), 0])
    numbers = (own for name, own in document.items() if name == "fill" or name.endswith("_word"))
    check_reply_size(sum(int(lengths[own].sum()) for own in numbers), max_bytes)
    if queries is None:
        columns = _pairs(document)
    else:
        patterns = [own if isinstance(own, str) else orjson.dumps(own).decode() for own in queries]
        columns = {"pattern": pa.array(patterns, pa.string())}
        columns["count"] = pa.array(document["total" if "fill" in document else "counts"])
        columns["at_least"] = pa.array(document["at_least"])
        if "per_million" in document:
            columns["per_million"] = pa.array(document["per_million"], pa.float64())
        if "reasons" in document:
            columns["reason"] = pa.array(document["reasons"], pa.string())
        if "fill" in document:
            check_reply_size(int(np.diff(document["offsets"]) @ [*map(len, patterns)]), max_bytes)
            columns = _with_fillers(columns, document)
    about = {
        "headcount": orjson.dumps({name: document[name] for name in _ABOUT if name in document})
    }
    table, sink = pa.table(columns, metadata=about), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def _with_fillers(columns: dict[str, Any], document: Document) -> dict[str, Any]:
    """A row for each filler, and one with nulls for a pattern that has none."""
    listed, fill = np.diff(document["offsets"]), document["fill"]
    owners = np.repeat(np.arange(len(listed)), listed.clip(1))
    has_filler = listed[owners] > 0
    rows = pa.array(has_filler.cumsum() - 1, mask=~has_filler)
    starts = np.concatenate([[0], (fill >= 0).sum(axis=1).cumsum()])
    words = pa.ListArray.from_arrays(starts, _words(document).take(fill[fill >= 0]))
    return {name: column.take(owners) for name, column in columns.items()} | {
        "distinct": document["distinct"][owners],
        "filler": compute.binary_join(words, " ").take(rows),
        "filler_count": pa.array(document["counts"]).take(rows),
        "filler_at_least": document["fillers_at_least"][owners],
    }


def _pairs(document: Document) -> dict[str, Any]:
    columns = {f"gap_{gap}": counts for gap, counts in enumerate(document["gaps"].T)}
    columns |= {name: document[name] for name in ("first_count", "second_count")}
    for place in ("before", "between", "after") if "before_word" in document else ():
        words = _words(document).take(document[f"{place}_word"])
        for name, values in ("words", words), ("counts", document[f"{place}_count"]):
            lists = pa.ListArray.from_arrays(document[f"{place}_offsets"], values)
            columns[f"{place}_{name}"] = lists
    return columns


def _words(document: Document) -> Any:
    return pa.array(document["words"], pa.string())
