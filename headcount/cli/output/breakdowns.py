"""Counts by a field: a row for each value, or with --wide, columns for each."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from headcount.cli.output.rows import print_lines, show_table
from headcount.cli.output.tables import Table, UserColumns
from headcount_client import Breakdown
from headcount_client.answer import free_name

_FIGURES = ("count", "per_million", "documents", "dp")


def show_breakdown(
    found: Breakdown,
    texts: Sequence[str],
    is_wide: bool,
    as_json: bool,
    out: Path | None,
    user: UserColumns,
) -> None:
    table = Table.of(found, texts)
    if is_wide and found.parts:
        table = _widened(table, [part.value for part in found.parts])
        if not (as_json or out or sys.stdout.isatty()):  # Only a header can name these columns.
            theirs, ours = user.names_beside(table.kinds)
            print_lines(["\t".join([*theirs, *(name for name in ours if name != "error")])])
    show_table(table, as_json, out, user)


def _widened(table: Table, values: list[str]) -> Table:
    """A query that failed has one row, which then stands for each value's."""
    firsts = np.flatnonzero(np.diff(table.positions, prepend=-1))
    lasts = np.append(firsts[1:], len(table)) - 1
    wide = table.rows(firsts)
    kinds, cells = {"pattern": wide.kinds["pattern"]}, {"pattern": wide.cells["pattern"]}
    for figure in (name for name in _FIGURES if name in table.kinds):
        for place, value in enumerate(values):
            name = free_name(f"{figure}_{value}", kinds)
            kinds[name] = table.kinds[figure]
            cells[name] = table.cells[figure][np.minimum(firsts + place, lasts)]
    if "error" in table.kinds:
        kinds["error"], cells["error"] = str, wide.cells["error"]
    return Table(kinds, cells, wide.positions, wide.is_bare)
