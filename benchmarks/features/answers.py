"""Reading what a command wrote, and comparing the answers of two versions."""

import json
import math
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineWorkbook


def read_output(path: Path) -> object:
    """A table's columns by name, or an index's fingerprint."""
    if path.is_dir():
        return json.loads((path / "manifest.json").read_text())["fingerprint"]
    if path.suffix == ".xlsx":
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
        return {name: cells for name, *cells in zip(*rows, strict=True)}
    read = pyarrow.parquet.read_table if path.suffix == ".parquet" else pyarrow.csv.read_csv
    table = read(path)
    return dict(zip(table.column_names, table.columns, strict=True))


def difference(ours: Any, theirs: Any, place: str = "answer") -> str | None:
    """The first one, if any. A field that only one version has is passed over."""
    if isinstance(ours, pa.ChunkedArray):
        if ours.equals(theirs.cast(ours.type)):
            return None
        ours, theirs = ours.to_pylist(), theirs.to_pylist()
    # In 0.2.0's tables, a cell with no value held "", 0, true or false.
    if ours == theirs or (ours is None and (not theirs or theirs is True)):
        return None
    if isinstance(ours, dict) and isinstance(theirs, dict):
        if not (shared := [name for name in ours if name in theirs]):
            return f"{place} has {list(ours)}, and the release's {list(theirs)}"
        parts = ((ours[name], theirs[name], f"{place}.{name}") for name in shared)
    elif isinstance(ours, list) and isinstance(theirs, list):
        if len(ours) != len(theirs):
            return f"{place} has {len(ours):,} items, and the release's {len(theirs):,}"
        parts = ((ours[at], theirs[at], f"{place}[{at}]") for at in range(len(ours)))
    elif isinstance(ours, float) and isinstance(theirs, float) and math.isclose(ours, theirs):
        return None
    else:
        return f"{place} is {ours!r:.200}, and the release's {theirs!r:.200}"
    return next(filter(None, (difference(*part) for part in parts)), None)
