"""A column's values as Python's and Arrow's, and as text. The user's own may be of any type."""

import datetime
import json
from contextlib import suppress
from types import NoneType
from typing import Any

Values = Any
"""A list, a NumPy array that may be masked, or Arrow's."""
Kind = Any
"""A Python type, `object` for a mix of them, or Arrow's type."""

_ARROW_TYPES = {
    str: "string",
    object: "string",
    int: "int64",
    float: "float64",
    bool: "bool",
    datetime.date: "date32",
    datetime.datetime: "timestamp[us]",
    datetime.time: "time64[us]",
    datetime.timedelta: "duration[us]",
}


def kind_of(cells: Values) -> Kind:
    """Of a list, or of Arrow's values."""
    if not isinstance(cells, list):
        return cells.type
    kinds = set(map(type, cells)) - {NoneType}
    # A float holds no more digits.
    if int in kinds and any(isinstance(cell, int) and abs(cell) > 2**53 for cell in cells):
        return object
    if kinds == {int, float}:
        return float
    return kinds.pop() if len(kinds) == 1 else object


def as_list(values: Values) -> list[Any]:
    """None stands for a missing value."""
    if not hasattr(values, "to_pylist"):
        return list(values.tolist() if hasattr(values, "tolist") else values)
    import pyarrow as pa

    if pa.types.is_timestamp(values.type):  # Python's own times have no nanoseconds.
        values = values.cast(pa.timestamp("us", values.type.tz), safe=False)
    return [None if cell != cell else cell for cell in values.to_pylist()]  # JSON has no NaN.


def as_text(cell: object) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def arrow_type(kind: Kind) -> Any:
    import pyarrow as pa

    return kind if isinstance(kind, pa.DataType) else pa.type_for_alias(_ARROW_TYPES[kind])


def as_arrow(values: Values, kind: Kind) -> Any:
    import pyarrow as pa

    if kind is object:
        values = _as_texts(values)
    return values if isinstance(values, pa.ChunkedArray) else pa.array(values, arrow_type(kind))


def as_arrow_text(values: Values, kind: Kind) -> Any:
    import pyarrow as pa

    array = as_arrow(values, kind)
    if not pa.types.is_duration(array.type):  # That would be a bare number.
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, records and bytes.
            return array.cast(pa.string())
    return pa.array(_as_texts(values), pa.string())


def _as_texts(values: Values) -> list[str | None]:
    return [None if cell is None else as_text(cell) for cell in as_list(values)]
