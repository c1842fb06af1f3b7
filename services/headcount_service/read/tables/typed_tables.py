"""Count tables whose cells have types: Excel workbooks and Parquet."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from headcount_common.errors import InputError
from headcount_common.files.delimited import Row
from headcount_common.files.parquet import parquet_columns
from headcount_common.files.passages import OpenFile
from headcount_common.files.workbooks import CellError, Sheet, open_sheets
from headcount_service.read.pieces import Piece, remark_piece
from headcount_service.read.settings import ReadSettings
from headcount_service.read.tables.columns import SAMPLE_ROWS, choose_columns, find_columns, is_data
from headcount_service.read.tables.count_cells import cell_text, has_tuples, unusable

_PIECE_ROWS = 1 << 13


def workbook_pieces(file: OpenFile, settings: ReadSettings) -> Iterator[Piece]:
    from headcount_service.read.tables.count_columns import CountTable  # It loads pyarrow.

    with open_sheets(file) as sheets:
        tables = [s for s in sheets if any(is_data(cells) for _, cells in _sheet_rows(s))]
        if len(tables) != 1:
            titles = " and ".join(repr(sheet.title) for sheet in tables)
            cause = f"the sheets {titles} all hold figures; save each table as a file of its own"
            raise InputError(file.source, None, cause if tables else "no sheet holds counts")
        rows = _sheet_rows(tables[0])
        opening = list(islice(rows, SAMPLE_ROWS))
        columns = find_columns(file.source, opening, settings.columns)
        yield remark_piece(file.source, f"sheet {tables[0].title!r}: {columns.remark()}")
        opening = [row for row in opening if row[0] > columns.header_line]
        table = CountTable(file.source, columns, settings.order, has_tuples(opening, columns))
        padding = [""] * len(columns.names)
        padded = ((line, cells + padding[len(cells) :]) for line, cells in chain(opening, rows))
        while some := list(islice(padded, _PIECE_ROWS)):
            yield partial(table.read_rows, some)


def _sheet_rows(sheet: Sheet) -> Iterator[Row]:
    return ((line, list(map(_sheet_cell, values))) for line, values in sheet.rows())


def _sheet_cell(value: object) -> str:
    return unusable(f"the error {value.code}") if isinstance(value, CellError) else cell_text(value)


def parquet_pieces(file: OpenFile, settings: ReadSettings) -> Iterator[Piece]:
    """Errors give a row's number as its line."""
    from headcount_service.read.tables.count_columns import CountTable, batch_rows

    def all_names(schema: Any) -> list[str]:
        if len(set(schema.names)) < len(schema.names):
            raise InputError(file.source, None, "two columns have the same name; rename one")
        return list(schema.names)

    batches = parquet_columns(file, all_names)
    if (first := next(batches, None)) is None:
        return
    opening = batch_rows(first[:SAMPLE_ROWS])
    columns = choose_columns(file.source, (0, first.schema.names), opening, settings.columns)
    yield remark_piece(file.source, columns.remark())
    table, line = CountTable(file.source, columns, settings.order, has_tuples(opening, columns)), 1
    for batch in chain([first], batches):
        yield partial(table.read_batch, batch, line)
        line += len(batch)
