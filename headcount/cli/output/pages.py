"""A table that comes a page at a time, whose user's columns may differ from page to page."""

import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from headcount.cli.output.cells import Kind, as_list, common_kind
from headcount.cli.output.rows import show_table
from headcount.cli.output.streams import note
from headcount.cli.output.table_files import write_table
from headcount.cli.output.tables import Table, UserColumns


class Page(NamedTuple):
    table: Table
    user: UserColumns
    """With a value for each of the table's `positions`."""


def show_pages(pages: Iterable[Page], as_json: bool, out: Path | None) -> None:
    if out:
        _write(pages, out)
        return
    names, note_once = None, cache(note)
    for table, user in pages:
        if not len(table):
            continue
        if not as_json and sys.stdout.isatty():
            table = _for_a_terminal(table)
        elif not as_json:  # Lines have no header, so all must have the same cells.
            names = user.names if names is None else names
            for name in set(user.names).difference(names):
                note_once(f"The first records lack the field {name!r}; --out or --json keeps it")
            user = _with_columns(_by_name(user), names, table)
        user.note_once = note_once
        show_table(table, as_json, None, user)


def _for_a_terminal(table: Table) -> Table:
    """Without what the order of the rows shows."""
    left_out = {"position"}
    if len(table) > 1 and len(set(table.cells["document"])) == 1:
        left_out.add("document")
    return table.columns([name for name in table.kinds if name not in left_out])


def _write(pages: Iterable[Page], out: Path) -> None:
    """A file's columns and their types are known only at the end, so the pages wait on disk."""
    kinds, ours, sizes = dict[str, set[Kind]](), dict[str, Kind](), []
    with tempfile.TemporaryFile(dir=out.resolve().parent) as waiting:
        for table, user in pages:
            pickle.dump((table, _by_name(user)), waiting)
            ours |= table.kinds
            sizes.append(len(table))
            for name, kind, values in zip(user.names, user.kinds, user.values, strict=True):
                has_values = any(value is not None for value in values)
                kinds.setdefault(name, set()).update([kind] if has_values else [])
        theirs = {name: common_kind(found) for name, found in kinds.items()}
        names, _ = UserColumns([(name, []) for name in theirs]).names_beside(ours)

        def batches() -> Iterator[list[object]]:
            waiting.seek(0)
            for size in sizes:
                table, given = pickle.load(waiting)
                user = _with_columns(given, theirs, table)
                for rows in table.batches() if size else ():
                    yield [*user.at(rows.positions), *rows.cells.values()]

        write_table(
            out, dict(zip(names, theirs.values(), strict=True)) | ours, batches(), sum(sizes)
        )


def _by_name(user: UserColumns) -> dict[str, list[object]]:
    return dict(zip(user.names, map(as_list, user.values), strict=True))


def _with_columns(
    given: dict[str, list[object]], names: Iterable[str], table: Table
) -> UserColumns:
    nulls: list[object] = [None] * (table.positions.max(initial=0) + 1)
    return UserColumns([(name, given.get(name, nulls)) for name in names])
