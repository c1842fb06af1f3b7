"""A column's values as Python's and Arrow's, and as text. The user's own may be of any type."""

import datetime
import json
from collections.abc import Callable
from contextlib import suppress
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    return common_kind(kinds)


def common_kind(kinds: set[Kind]) -> Kind:
    if kinds == {int, float}:
        return float
    return kinds.pop() if len(kinds) == 1 and kinds <= _ARROW_TYPES.keys() else object


def as_list(values: Values) -> list[Any]:
    """None stands for a missing value."""
    if not hasattr(values, "to_pylist"):
        return list(values) if isinstance(values, list | tuple) else values.tolist()
    import pyarrow as pa

    if pa.types.is_timestamp(values.type):  # Python's own times have no nanoseconds.
        values = values.cast(pa.timestamp("us", values.type.tz), safe=False)
    return [None if cell != cell else cell for cell in values.to_pylist()]  # JSON has no NaN.


def written(values: Values, write: Callable[[Any], str | None]) -> list[Any]:
    """`write` of each value, or of None for a missing one. It is called once for equal figures."""
    if not _are_figures(values):
        return list(map(write, as_list(values)))
    figures = np.asarray(values)
    # By their bits, since 0.0 equals -0.0.
    bits, places = np.unique(figures.view(f"u{figures.itemsize}"), return_inverse=True)
    places[np.ma.getmaskarray(values)] = -1  # type: ignore[no-untyped-call]
    texts = np.array([*map(write, bits.view(figures.dtype).tolist()), write(None)], object)
    return as_list(texts[places])


def are_true(values: Values) -> NDArray[np.bool_]:
    """A missing value is not."""
    return np.asarray(np.ma.filled(values, False), np.bool_)  # type: ignore[no-untyped-call]


def as_text(cell: object) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def arrow_type(kind: Kind) -> Any:
    import pyarrow as pa

    return kind if isinstance(kind, pa.DataType) else pa.type_for_alias(_ARROW_TYPES[kind])


def is_text(kind: Kind) -> bool:
    return kind is str or str(kind) in ("string", "large_string")


def as_arrow(values: Values, kind: Kind) -> Any:
    import pyarrow as pa

    from headcount_common.files.arrow_arrays import from_figures, from_texts

    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if kind in (str, object):
        return from_texts(as_list(values) if kind is str else _as_texts(values))
    if _are_figures(values):
        return from_figures(values).cast(arrow_type(kind))
    return pa.array(values, arrow_type(kind))


def as_arrow_text(values: Values, kind: Kind) -> Any:
    import pyarrow as pa

    from headcount_common.files.arrow_arrays import TEXT, from_texts

    array = as_arrow(values, kind)
    if not pa.types.is_duration(array.type):  # That would be a bare number.
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, records and bytes.
            texts = array.cast(TEXT)
            return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return from_texts(_as_texts(values))


def _are_figures(values: Values) -> bool:
    return isinstance(values, np.ndarray) and values.dtype != object


def _as_texts(values: Values) -> list[str | None]:
    return [None if cell is None else as_text(cell) for cell in as_list(values)]
