"""From an `Answer` to a reply's bytes, as JSON, binary columns or Arrow."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import orjson

from headcount_client import Answer, Column, columns
from headcount_client.answer import ROWS
from headcount_common.serving.bodies import check_reply_size

Document = dict[str, Any]
JSON = "application/json"
ARROW = "application/vnd.apache.arrow.stream"
MEDIA_TYPES = (columns.MEDIA_TYPE, ARROW, JSON)
_BYTES_AROUND_A_VALUE = 12


def encode(answer: Answer, media_type: str, max_bytes: int) -> bytes:
    about = dict(answer.about)
    if answer.reports_errors:
        about["errors"] = [failure._asdict() for failure in answer.errors]
    if media_type == JSON:
        body = _as_json(answer, about, max_bytes)
    elif media_type == ARROW:
        body = _as_arrow(answer, about, max_bytes)
    else:
        body = _as_columns(answer, about)
    check_reply_size(len(body), max_bytes)
    return body


def _as_columns(answer: Answer, about: Document) -> bytes:
    document = _lists(answer, answer.DECLARED)
    for column in answer.held():
        values = answer.values[column.name]
        if values.dtype.kind in "fO" and not column.is_listed:
            found: Any = answer.spelled(column)
        elif column.rows or not answer.errors:
            found = values
        else:
            found = np.asarray(answer.array(column.name))
        document[column.binary or column.json] = found
    return columns.encode(document | about, orjson.dumps)


def _as_json(answer: Answer, about: Document, max_bytes: int) -> bytes:
    """`counts` is a list, `results.total` lies in one, and `results.top.count` in one in that."""
    document = _lists(answer, [column for column in answer.DECLARED if "." not in column.json])
    nested = [column for column in answer.held() if "." in column.json]
    for column in answer.held():
        if column not in nested:
            values = answer.values[column.name]
            is_plain = column.rows or (column.is_figure and not answer.errors)
            document[column.json] = values if is_plain else answer.spelled(column)
    if nested:
        values_in_rows = sum(len(answer.values[column.name]) for column in nested if column.rows)
        check_reply_size(_size_of_words(answer) + _BYTES_AROUND_A_VALUE * values_in_rows, max_bytes)
        results = _records(answer, [c for c in nested if c.is_listed or not c.rows])
        if by_row := [column for column in nested if column.rows and not column.is_listed]:
            rows, name = _records(answer, by_row), by_row[0].json.split(".")[1]
            ranges = pairwise(answer.values[ROWS].tolist())
            for result, (start, end) in zip(results, ranges, strict=True):
                result[name] = rows[start:end]
        document = {nested[0].json.partition(".")[0]: results} | document
    return orjson.dumps(document | about, np.ndarray.tolist, orjson.OPT_SERIALIZE_NUMPY)


def _as_arrow(answer: Answer, about: Document, max_bytes: int) -> bytes:
    import pyarrow as pa  # It takes long to load.

    check_reply_size(_size_of_words(answer) + answer.size_of_asked(), max_bytes)
    table = answer.to_arrow().replace_schema_metadata({"headcount": orjson.dumps(about)})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def _lists(answer: Answer, flat: Sequence[Column]) -> Document:
    """What says which query each row of these columns belongs to, and what its numbers mean."""
    if not (names := [column.rows for column in flat if column.rows and column.json]):
        return {}
    offsets = {name: answer.values[name] for name in names if name in answer.values}
    return offsets | {"words": answer.words}


def _records(answer: Answer, fields: list[Column]) -> list[Document]:
    records: list[Document] = []
    for column in fields:
        name, is_always_given = column.json.rpartition(".")[2], not column.only_if_true
        values = answer.spelled(column)
        if column.is_listed:
            ranges = pairwise(answer.values[column.rows].tolist())
            values = [values[start:end] for start, end in ranges]
        records = records or [{} for _ in values]
        for record, value in zip(records, values, strict=True):
            if is_always_given or value:
                record[name] = value
    return records


def _size_of_words(answer: Answer) -> int:
    """Rows repeat their words, so long ones are measured before they are written."""
    lengths = np.array([*map(len, answer.words), 0])
    held = ((column, answer.values[column.name]) for column in answer.held())
    return sum(int(lengths[values].sum()) for column, values in held if column.is_numbered(values))
