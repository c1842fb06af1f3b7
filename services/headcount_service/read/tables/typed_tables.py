"""Count tables whose cells have types: Excel workbooks and Parquet."""

from collections.abc import Iterator
from decimal import Decimal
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
from headcount_service.read.tables.count_cells import (
    bound_columns,
    cell_text,
    has_tuples,
    read_count_cells,
    unusable,
)

_PIECE_ROWS = 1 << 13


def workbook_pieces(file: OpenFile, settings: ReadSettings) -> Iterator[Piece]:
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
        read = partial(read_count_cells, file.source, tuples=has_tuples(opening, columns))
        padding = [""] * len(columns.names)
        padded = ((line, cells + padding[len(cells) :]) for line, cells in chain(opening, rows))
        while some := list(islice(padded, _PIECE_ROWS)):
            yield partial(read, some, columns, settings.order)


def _sheet_rows(sheet: Sheet) -> Iterator[Row]:
    return ((line, list(map(_sheet_cell, values))) for line, values in sheet.rows())


def _sheet_cell(value: object) -> str:
    return unusable(f"the error {value.code}") if isinstance(value, CellError) else cell_text(value)


def parquet_pieces(file: OpenFile, settings: ReadSettings) -> Iterator[Piece]:
    """Errors give a row's number as its line."""

    def all_names(schema: Any) -> list[str]:
        if len(set(schema.names)) < len(schema.names):
            raise InputError(file.source, None, "two columns have the same name; rename one")
        return list(schema.names)

    batches = parquet_columns(file, all_names)
    if (first := next(batches, None)) is None:
        return
    opening = list(_batch_rows(first[:SAMPLE_ROWS], 1, range(first.num_columns)))
    columns = choose_columns(file.source, (0, first.schema.names), opening, settings.columns)
    yield remark_piece(file.source, columns.remark())
    read, line = partial(read_count_cells, file.source, tuples=has_tuples(opening, columns)), 1
    for batch in chain([first], batches):
        rows = _batch_rows(batch, line, (*columns.words, columns.counts, *bound_columns(columns)))
        yield partial(read, rows, columns, settings.order)
        line += len(batch)


def _batch_rows(batch: Any, first_line: int, wanted: range | tuple[int, ...]) -> Iterator[Row]:
    cells = [
        _column_cells(column) if number in wanted else [""] * len(batch)
        for number, column in enumerate(batch.columns)
    ]
    rows = enumerate(map(list, zip(*cells, strict=True)), first_line)
    yield from (row for row in rows if any(row[1]))


def _column_cells(column: Any) -> list[str]:
    import pyarrow

    if pyarrow.types.is_temporal(column.type):
        return [unusable("a date or a time")] * len(column)
    exact_below = 1 << {"halffloat": 11, "float": 24}.get(str(column.type), 53)
    return [
        # Databases export a sum as a decimal.
        f"{value.normalize():f}" if isinstance(value, Decimal) else cell_text(value, exact_below)
        for value in column.to_pylist()
    ]
