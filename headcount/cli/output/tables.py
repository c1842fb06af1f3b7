"""Rows as a table on a terminal, tab-separated in a pipe, as JSON, or in a file."""

import sys
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import length_hint
from pathlib import Path
from typing import Any

from headcount.cli.output.streams import as_line, emit, note, printable, rate
from headcount.cli.output.table_files import Columns, write_rows

Row = Sequence[Any]
_BOUND = "at_least"


def show_table(
    columns: Columns, rows: Iterable[Row], as_json: bool, out: Path | None, size: int | None = None
) -> None:
    """A column such as `at_least` marks the count before it. Only JSON and files have it.

    Rows that are no list come with their `size`.
    """
    if out:
        write_rows(out, columns, iter(rows), length_hint(rows) if size is None else size)
    elif as_json:
        for row in rows:
            emit(as_line(dict(zip(columns, row, strict=True))))
    elif sys.stdout.isatty():
        _show_aligned(columns, list(rows))
    else:
        shown = [not name.endswith(_BOUND) for name in columns]
        has_bounds = False
        for row in rows:
            has_bounds |= any(cell is True for cell in row)
            emit("\t".join(_plain(cell) for cell in compress(row, shown)) + "\n")
        if has_bounds:
            note("Some counts are lower bounds; --out or --json says which")


def _plain(cell: object) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _show_aligned(columns: Columns, rows: Sequence[Row]) -> None:
    shown: list[tuple[bool, list[str]]] = []
    for place, (name, kind) in enumerate(columns.items()):
        cells = [row[place] for row in rows]
        if name.endswith(_BOUND):
            counts = shown[-1][1]
            counts[1:] = [
                "at least " * short + n for short, n in zip(cells, counts[1:], strict=True)
            ]
        elif kind is str:
            shown.append((False, [name, *map(printable, cells)]))
        else:
            written = rate if kind is float else "{:,}".format
            figures = ("" if cell is None else written(cell) for cell in cells)
            shown.append((True, [name.replace("_", " "), *figures]))
    padded = [
        [cell.rjust(width) if is_figure else cell.ljust(width) for cell in cells]
        for is_figure, cells in shown
        for width in [max(map(len, cells))]
    ]
    for line in zip(*padded, strict=True):
        print("  ".join(line).rstrip())
