"""Making Arrow's arrays and joining their texts, with no Python object for each row.

Wherever pandas is installed, `pyarrow.array` imports it, and so does a compute function that is
given a Python value. That takes as long as writing a million rows, so these work on buffers.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

Arrow = Any
TEXT = pa.large_string()
"""Its offsets can't overflow. Arrays that are joined must be of one type."""


def from_figures(values: NDArray[Any]) -> Arrow:
    """Numbers or truth values, which may be masked."""
    data = np.ascontiguousarray(values)
    buffer = _bits(data) if data.dtype == np.bool_ else pa.py_buffer(data)
    given = _bits(~np.ma.getmaskarray(values))  # type: ignore[no-untyped-call]
    return pa.Array.from_buffers(pa.from_numpy_dtype(data.dtype), len(data), [given, buffer])


def from_texts(texts: Sequence[Any]) -> Arrow:
    """Strings, and None for a missing one."""
    try:
        whole = "".join(texts)
    except TypeError:
        return _with_nulls(np.fromiter(texts, object, len(texts)))
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.fromiter(map(len, texts), np.int64, len(texts)).cumsum(out=offsets[1:])
    data = whole.encode()
    if not whole.isascii():
        # Each byte that continues a character moves all later offsets by one.
        continuing = np.flatnonzero(np.frombuffer(data, np.int8) < -64)
        offsets += (continuing - np.arange(len(continuing))).searchsorted(offsets, "right")
    return from_bytes(data, offsets)


def from_bytes(data: bytes | NDArray[np.uint8], offsets: NDArray[np.int64]) -> Arrow:
    """Text i is data[offsets[i]:offsets[i + 1]], in UTF-8."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


@cache
def scalar(value: str | int) -> Arrow:
    return (from_texts([value]) if isinstance(value, str) else from_figures(np.array([value])))[0]


def joined(*parts: Arrow | str, between: str = "") -> Arrow:
    """Row by row, where a string stands in every row. A row that lacks a part is null."""
    return compute.binary_join_element_wise(*_as_arrow([*parts, between]))


def concatenated(*parts: Arrow | str) -> bytes:
    """The parts of the first row, then those of the second, and so on. A null gives nothing."""
    rows = compute.binary_join_element_wise(*_as_arrow([*parts, ""]), null_handling="replace")
    return _bytes_of(rows)


def having(texts: Arrow, marks: str) -> Arrow:
    """Whether each text has one of these ASCII characters. Mostly none has, which shows at once."""
    if any(map(_bytes_of(texts).__contains__, marks.encode())):
        return compute.match_substring_regex(texts, f"[{marks}]")
    return from_figures(np.zeros(len(texts), np.bool_))


def as_strings(texts: Arrow) -> list[str]:
    """Several times as fast as `to_pylist`. No text may be null."""
    data, offsets = _bytes_of(texts), _offsets_of(texts)
    return [data[start:end].decode() for start, end in pairwise((offsets - offsets[0]).tolist())]


def as_flags(flags: Arrow) -> NDArray[np.bool_]:
    """None may be null."""
    return np.frombuffer(flags.cast(pa.int8()).buffers()[1], np.bool_, len(flags))


def _offsets_of(texts: Arrow) -> NDArray[np.int64]:
    return np.frombuffer(texts.buffers()[1], np.int64, texts.offset + len(texts) + 1)[
        texts.offset :
    ]


def _bytes_of(texts: Arrow) -> bytes:
    offsets = _offsets_of(texts)
    return bytes(memoryview(texts.buffers()[2])[offsets[0] : offsets[-1]])


def _as_arrow(parts: Sequence[Arrow | str]) -> list[Arrow]:
    return [scalar(part) if isinstance(part, str) else part for part in parts]


def _bits(flags: NDArray[np.bool_]) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _with_nulls(texts: NDArray[np.object_]) -> Arrow:
    is_given = np.not_equal(texts, None)  # type: ignore[call-overload]
    given = from_texts(list(map(str, texts[is_given])))
    return compute.replace_with_mask(pa.nulls(len(texts), TEXT), from_figures(is_given), given)
