"""The binary encoding of requests and replies: a JSON header, then arrays of numbers.

    4 bytes   the header's length, little-endian
    header    {"fields": {...}, "columns": [{"name": "gaps", "type": "int32", "shape": [9, 4]}]}
    columns   in the header's order, little-endian, row by row

The header and each column are padded so that the next part starts at a multiple of 8 bytes.
"""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import orjson

MEDIA_TYPE = "application/vnd.headcount.columns"
INTEGERS: dict[str, np.dtype[Any]] = {"int32": np.dtype("<i4"), "int64": np.dtype("<i8")}
_TYPES = INTEGERS | {"float64": np.dtype("<f8")}
_NARROW = {np.dtype(np.int32), np.dtype(np.bool_)}
_ALIGNMENT = 8


def dump_json(document: object) -> bytes:
    try:
        return orjson.dumps(document)
    except TypeError:
        # Such as a lone surrogate or a huge number, of which the server says what is wrong.
        return json.dumps(document).encode()


def encode(document: Mapping[str, Any], dumps: Callable[[Any], bytes] = dump_json) -> bytes:
    """Arrays become columns, 32 bits wide where they fit. Other values stay in the header."""
    fields, columns = {}, []
    parts: list[Any] = []
    for name, value in document.items():
        if not isinstance(value, np.ndarray):
            fields[name] = value
            continue
        kind = _type_for(value)
        column = np.ascontiguousarray(value, _TYPES[kind])
        columns.append({"name": name, "type": kind, "shape": column.shape})
        parts += [column, bytes(-column.nbytes % _ALIGNMENT)]
    header = dumps({"fields": fields, "columns": columns})
    header += b" " * (-(4 + len(header)) % _ALIGNMENT)
    return b"".join([len(header).to_bytes(4, "little"), header, *parts])


def _type_for(values: np.ndarray[Any, Any]) -> str:
    if values.dtype.kind == "f":
        return "float64"
    fits = values.dtype in _NARROW or np.maximum.reduce(values, None, initial=0) < 2**31
    return "int32" if fits else "int64"


def decode(
    data: bytes,
    loads: Callable[[bytes], Any] = orjson.loads,
    types: Mapping[str, np.dtype[Any]] = _TYPES,
) -> dict[str, Any]:
    """Fields and columns by name; columns are views of `data`. Raises ValueError if malformed."""
    offset = 4 + int.from_bytes(data[:4], "little")
    try:
        header = loads(data[4:offset])
        document = {**header["fields"]}
        for column in header["columns"]:
            kind, shape = types[column["type"]], column["shape"]
            if len(shape) > 2 or {*map(type, shape)} - {int} or min(shape, default=0) < 0:
                raise ValueError("a shape is one or two whole numbers")
            values = np.frombuffer(data, kind, math.prod(shape), offset)
            document[str(column["name"])] = values.reshape(shape)
            offset += values.nbytes + -values.nbytes % _ALIGNMENT
    except (KeyError, TypeError, OverflowError):
        raise ValueError("the header does not describe its fields and columns") from None
    if offset != len(data):
        raise ValueError(f"the header describes {offset:,} bytes, and {len(data):,} came")
    return document
