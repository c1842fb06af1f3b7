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
_MARKS = {"at_least": "at least ", "approximate": "about "}
"""A column whose name ends so says this of the figure before it."""
_NOTE = "note"
_MOST_NOTES = 10


def show_table(
    columns: Columns, rows: Iterable[Row], as_json: bool, out: Path | None, size: int | None = None
) -> None:
    """Only JSON and files have the columns that mark figures. A pipe's notes go to standard error.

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
        _show_plainly(columns, rows)


def _mark_of(name: str) -> str | None:
    return next((mark for ending, mark in _MARKS.items() if name.endswith(ending)), None)


def _show_plainly(columns: Columns, rows: Iterable[Row]) -> None:
    shown = [not _mark_of(name) and name != _NOTE for name in columns]
    has_bounds, notes = False, 0
    for row in rows:
        has_bounds |= any(cell is True for cell in row)
        emit("\t".join(_plain(cell) for cell in compress(row, shown)) + "\n")
        if _NOTE in columns and row[-1] and (notes := notes + 1) <= _MOST_NOTES:
            note(printable(f"{row[0]}, {row[1]}: {row[-1]}"))
    if notes > _MOST_NOTES:
        note(f"{notes - _MOST_NOTES:,} more rows have notes; --out or --json gives them")
    if has_bounds:
        note("Some counts are lower bounds; --out or --json says which")


def _plain(cell: object) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _show_aligned(columns: Columns, rows: Sequence[Row]) -> None:
    shown: list[tuple[bool, list[str]]] = []
    for place, (name, kind) in enumerate(columns.items()):
        cells = [row[place] for row in rows]
        if mark := _mark_of(name):
            figures = shown[-1][1]
            for number, is_marked in enumerate(cells, 1):
                if is_marked:
                    figures[number] = mark + figures[number]
        elif name == _NOTE and not any(cells):
            continue
        elif kind is str:
            shown.append((False, [name, *map(printable, cells)]))
        else:
            written = rate if kind is float else "{:,}".format
            figures = ["" if cell is None else written(cell) for cell in cells]
            shown.append((True, [name.replace("_", " "), *figures]))
    padded = [
        [cell.rjust(width) if is_figure else cell.ljust(width) for cell in cells]
        for is_figure, cells in shown
        for width in [max(map(len, cells))]
    ]
    for line in zip(*padded, strict=True):
        print("  ".join(line).rstrip())
