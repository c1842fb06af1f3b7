"""A table with a column of patterns, read whole, so that answers can stand beside its rows."""

import datetime
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from headcount_common.corpora import tables
from headcount_common.corpora.extracts import CorpusSettings
from headcount_common.corpora.fields import find_name, listed
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.record_sources import sheet_opening
from headcount_common.errors import InputError
from headcount_common.files import parquet, workbooks
from headcount_common.files.binary import refuse_binary
from headcount_common.files.delimited import LINES_ABOVE_A_HEADER
from headcount_common.files.passages import OpenFile, open_file
from headcount_common.files.pattern_lists import PatternList, Rows, refuse_several_sheets
from headcount_common.text.layout import STRETCH_CHARACTERS


def read_pattern_table(path: Path, field: str, *, encoding: str = "utf-8") -> PatternList:
    """`field` is the column's name or, in a table without a header, its number."""
    with open_file(path) as file:
        if file.opening().startswith(workbooks.MAGIC):
            return _of_workbook(file, field)
        if file.opening().startswith(parquet.MAGIC):
            return _of_parquet(file, field)
        refuse_binary(file)
        return _of_text(file, field, encoding)


def _of_text(file: OpenFile, field: str, encoding: str) -> PatternList:
    passages = file.passages(encoding=encoding, size=STRETCH_CHARACTERS)
    if not (first := next((passage for passage in passages if passage.text.strip()), None)):
        raise _no_such_column(file.source, field, [])
    opening = Opening.of(first, file.suffix)
    if not (found := tables.table_of(opening, CorpusSettings(fields=(field,)))):
        lines = opening.lines[:LINES_ABOVE_A_HEADER]
        rows = [tables.first_row(opening._replace(lines=[line])).names for line in lines]
        raise _no_such_column(file.source, field, rows)
    table, header = found
    header = header._replace(keeps_spaces=header.delimiter != " ")
    # A row that ends before its pattern is one failed row, so only the first cell is required.
    required = table._replace(columns={field: 0})
    cells = tables.table_rows(chain([first], passages), file.source, required, header)
    return _of_rows(file.source, table.names, table.columns[field], cells)


def _of_workbook(file: OpenFile, field: str) -> PatternList:
    with workbooks.open_sheets(file) as sheets:
        openings = {sheet: sheet_opening(sheet) for sheet in sheets if sheet.is_visible}
        found = {
            sheet: table
            for sheet, opening in openings.items()
            if (table := tables.sheet_table(file.source, opening, CorpusSettings(fields=(field,))))
        }
        if not found:
            opening_rows = [cells for opening in openings.values() for _, cells in opening]
            raise _no_such_column(file.source, field, opening_rows)
        refuse_several_sheets(file.source, list(found))
        sheet, table = found.popitem()
        rows = [(line, cells) for line, cells in sheet.rows() if line > table.header_line]
    read = _of_rows(file.source, table.names, table.columns[field], rows)
    read.columns = [(name, _as_typed(cells)) for name, cells in read.columns]
    return read


def _as_typed(cells: list[object]) -> list[object]:
    """A sheet gives its dates as midnights, and its errors as objects."""
    times = (cell.time() for cell in cells if isinstance(cell, datetime.datetime))
    if all(time == datetime.time() for time in times):
        cells = [cell.date() if isinstance(cell, datetime.datetime) else cell for cell in cells]
    return [cell.code if isinstance(cell, workbooks.CellError) else cell for cell in cells]


def _of_parquet(file: OpenFile, field: str) -> PatternList:
    import pyarrow

    schemas = []

    def every_column(schema: Any) -> list[str]:
        schemas.append(schema)
        return list(schema.names)

    batches = list(parquet.parquet_columns(file, every_column))
    table = pyarrow.Table.from_batches(batches, schemas[0])
    if (place := find_name(table.column_names, field)) is None:
        raise _no_such_column(file.source, field, [table.column_names])
    read = PatternList.of(file.source, range(1, len(table) + 1), table.column(place).to_pylist())
    read.columns = list(zip(table.column_names, table.columns, strict=True))
    read.pattern_column = table.column_names[place]
    return read


def _of_rows(source: str, names: list[str], place: int, rows: Rows) -> PatternList:
    """Rows may be longer or shorter than the header."""
    lines: list[int] = []
    columns: list[list[object]] = [[] for _ in names]
    for line, cells in rows:
        while len(columns) < len(cells):
            columns.append([None] * len(lines))
        lines.append(line)
        for column, cell in zip_longest(columns, cells):
            column.append(cell)
    read = PatternList.of(source, lines, columns[place])
    read.pattern_column = names[place]
    for name, column in zip_longest(names, columns):
        if name or not all(map(workbooks.is_blank, column)):
            read.columns.append((str(name or ""), column))
    return read


def _no_such_column(source: str, field: str, opening: list[list[str]]) -> InputError:
    """The header is taken to be the first of the fullest rows."""
    header = max(opening, key=lambda row: sum(map(bool, row)), default=[])
    found = f", only {listed(list(filter(None, header)))}" if header else ""
    cause = (
        f"there is no column {field!r}{found}. Name that of the patterns with --field, or give "
        "its number if there is no header"
    )
    return InputError(source, None, cause)
