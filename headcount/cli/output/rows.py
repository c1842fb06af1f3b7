"""A table on a terminal, tab-separated in a pipe, as JSON, or in a file."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from headcount.cli.output.cells import Kind, Values, are_true, as_list, as_text, written
from headcount.cli.output.streams import MOST_NOTES, as_line, emit, note, printable, rate
from headcount.cli.output.table_files import write_table
from headcount.cli.output.tables import Table, UserColumns

_MARKS = {"at_least": "at least ", "approximate": "about "}
"""A column whose name ends so says this of the figure before it."""
_REMARKS = ("note", "error")
_BREAKS = "\t\r\n"
_AS_SPACES = str.maketrans(dict.fromkeys(_BREAKS, " "))


def show_table(
    table: Table, as_json: bool, out: Path | None, user: UserColumns | None = None
) -> None:
    """Only JSON and files have the columns that mark figures. A pipe's notes go to standard error.

    A query with nothing to list has a row only in a file, and where the user's rows are kept.
    """
    user = user or UserColumns()
    if out:
        write_pages(out, [table], len(table), user)
        return
    if not user:
        table = table.rows(~table.is_bare)
    if as_json:
        _print_objects(user.beside(table), "error" in table.kinds)
    elif sys.stdout.isatty():
        _print_aligned(table)
    else:
        print_lines(piped_lines(table, user))
        _note_what_a_pipe_lacks(table)


def write_pages(out: Path, pages: Iterable[Table], rows: int, user: UserColumns) -> None:
    """There must be at least one page. `rows` is their number in all."""
    joined = (user.beside(batch) for page in pages for batch in page.batches())
    first = next(joined)
    batches = (list(page.cells.values()) for page in chain([first], joined))
    write_table(out, first.kinds, batches, rows)


def piped_lines(table: Table, user: UserColumns) -> list[str]:
    theirs = list(map(_in_one_line, user.at(table.positions)))
    shown = [name for name in user.kept(table.kinds) if not (_mark_of(name) or name in _REMARKS)]
    ours = [_plain(table.cells[name], table.kinds[name]) for name in shown]
    return list(map("\t".join, zip(*theirs, *ours, strict=True)))


def print_lines(lines: Sequence[str]) -> None:
    if lines:
        emit("\n".join(lines))
        emit("\n")


def _in_one_line(values: Values) -> list[str]:
    texts = written(values, as_text)
    whole = "".join(texts)
    if any(mark in whole for mark in _BREAKS):
        return [text.translate(_AS_SPACES) for text in texts]
    return texts


def _plain(values: Values, kind: Kind) -> list[str]:
    if kind is str and all(texts := as_list(values)):
        return texts
    write = "{:.6g}".format if kind is float else str
    return written(values, lambda cell: "" if cell is None else write(cell))


def _mark_of(name: str) -> str | None:
    return next((mark for ending, mark in _MARKS.items() if name.endswith(ending)), None)


def _note_what_a_pipe_lacks(table: Table) -> None:
    if "note" in table.cells:
        noted = table.rows(table.cells["note"].astype(bool))
        first = noted.rows(slice(MOST_NOTES)).columns(["pattern", "index", "note"])
        for pattern, index, text in zip(*first.cells.values(), strict=True):
            note(printable(f"{pattern}, {index}: {text}"))
        if more := len(noted) - len(first):
            note(f"{more:,} more rows have notes; --out or --json gives them")
    if any(are_true(values).any() for name, values in table.cells.items() if _mark_of(name)):
        note("Some counts are lower bounds; --out or --json says which")


def _print_objects(table: Table, reports_errors: bool) -> None:
    for row in zip(*map(as_list, table.cells.values()), strict=True):
        fields = dict(zip(table.kinds, row, strict=True))
        if reports_errors and not fields["error"]:
            del fields["error"]
        emit(as_line(fields))


def _print_aligned(table: Table) -> None:
    columns: list[tuple[bool, list[str]]] = []
    for name, kind in table.kinds.items():
        cells = as_list(table.cells[name])
        if mark := _mark_of(name):
            _, figures = columns[-1]
            for number, is_marked in enumerate(cells, 1):
                if is_marked:
                    figures[number] = mark + figures[number]
        elif kind is bool:
            columns.append((False, [name, *("yes" if cell else "" for cell in cells)]))
        elif kind is not str:
            write = rate if kind is float else "{:,}".format
            figures = ["" if cell is None else write(cell) for cell in cells]
            columns.append((True, [name.replace("_", " "), *figures]))
        elif name not in _REMARKS or any(cells):
            columns.append((False, [name, *(printable(cell or "") for cell in cells)]))
    padded = []
    for is_figure, cells in columns:
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if is_figure else cell.ljust(width) for cell in cells])
    print_lines(["  ".join(line).rstrip() for line in zip(*padded, strict=True)])
