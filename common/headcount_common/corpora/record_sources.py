"""Each kind of file that has records, as batches of them."""

import datetime
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from headcount_common.corpora import tables
from headcount_common.corpora.extracts import CorpusSettings
from headcount_common.corpora.fields import DEFAULT_FIELDS, find_name, no_such_field
from headcount_common.corpora.json_records import Record, line_records, list_records
from headcount_common.corpora.record_values import as_name
from headcount_common.corpora.records import Batch, RecordSource
from headcount_common.corpora.tables import Table
from headcount_common.errors import InputError
from headcount_common.files.delimited import LINES_ABOVE_A_HEADER, Row
from headcount_common.files.parquet import parquet_columns
from headcount_common.files.passages import OpenFile, Passage
from headcount_common.files.workbooks import CellError, Sheet, open_sheets
from headcount_common.text.layout import STRETCH_CHARACTERS


def of_json_lines(passages: Iterable[Passage]) -> RecordSource:
    batches = ((0, partial(line_records, passage)) for passage in passages)
    return RecordSource("the field {} of JSON Lines", batches)


def of_json_list(passages: Iterable[Passage], longest: int) -> RecordSource:
    def batches() -> Iterator[tuple[int, Batch]]:
        first = 1
        for records in list_records(passages, longest):
            yield first, records.copy
            first += len(records)

    return RecordSource("the field {} of a JSON list", batches(), "record {}")


def of_parquet(file: OpenFile, settings: CorpusSettings) -> RecordSource:
    def columns(schema: Any) -> list[str]:
        wanted = [("--field", field) for field in settings.fields or DEFAULT_FIELDS]
        chosen = []
        for option, field in [*wanted, *settings.labels.items()]:
            places = (find_name(schema.names, name) for name in (field, field.partition(".")[0]))
            if (place := next((place for place in places if place is not None), None)) is None:
                raise no_such_field(file.source, None, field, list(_paths(schema)), option)
            chosen.append(schema.names[place])
        others = (column for column in schema if schema.names.count(column.name) == 1)
        if settings.keeps_cells:
            chosen += [column.name for column in others if not _has_bytes(column.type)]
        elif settings.keeps_fields:
            chosen += [column.name for column in others if _may_describe(column.type)]
        return list(dict.fromkeys(chosen))

    def batches() -> Iterator[tuple[int, Batch]]:
        first = 1
        for batch in parquet_columns(file, columns):
            yield first, partial(_parquet_records, batch)
            first += len(batch)

    return RecordSource("the column {} of Parquet", batches(), "row {}")


def _paths(columns: Any) -> Iterator[str]:
    """Those of a schema or a struct, down to the values."""
    for column in columns:
        kind = column.type
        while hasattr(kind, "value_field"):
            kind = kind.value_type
        if str(kind).startswith("struct"):
            yield from (f"{column.name}.{path}" for path in _paths(kind))
        else:
            yield column.name


def _may_describe(kind: Any) -> bool:
    """Not pictures, vectors and the like, which may be most of the file."""
    return not _has_bytes(kind) and (not kind.num_fields or str(kind).startswith("struct"))


def _has_bytes(kind: Any) -> bool:
    inner = [kind.field(number).type for number in range(kind.num_fields)]
    return any(map(_has_bytes, inner)) if inner else "binary" in str(kind)


def _parquet_records(batch: Any) -> Iterator[Record]:
    import pyarrow

    # Python's own times have no nanoseconds.
    columns = [
        column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
        if pyarrow.types.is_timestamp(column.type)
        else column
        for column in batch.columns
    ]
    return ((None, row) for row in pyarrow.record_batch(columns, batch.schema.names).to_pylist())


def of_table(table: Table, rows: Iterator[Row], settings: CorpusSettings) -> RecordSource:
    rows, notes = tables.without_questions(table.names, rows)
    return RecordSource("the column {} of a table", _batches(table, rows, settings), notes=notes)


def of_workbook(file: OpenFile, settings: CorpusSettings) -> Iterator[RecordSource]:
    """Every sheet that is not hidden and has the columns."""
    with open_sheets(file) as sheets:
        openings = [(sheet, sheet_opening(sheet)) for sheet in sheets if sheet.is_visible]
        found = [
            (sheet, table)
            for sheet, opening in openings
            if (table := tables.sheet_table(file.source, opening, settings))
        ]
        if not found and (filled := [opening for _, opening in openings if opening]):
            raise tables.no_such_column(file.source, filled, settings)
        for sheet, table in found:
            rows, notes = tables.without_questions(table.names, _sheet_rows(sheet, table, settings))
            kind = f"the column {{}} of the sheet {sheet.title!r}"
            place = f"row {{}} of {sheet.title}" if len(found) > 1 else "row {}"
            yield RecordSource(kind, _batches(table, rows, settings), place, notes)


def sheet_opening(sheet: Sheet) -> list[Row]:
    """The rows among which a header may stand, as text."""
    return [(n, list(map(_text, row))) for n, row in islice(sheet.rows(), LINES_ABOVE_A_HEADER)]


def _sheet_rows(sheet: Sheet, table: Table, settings: CorpusSettings) -> Iterator[Row]:
    for number, values in sheet.rows():
        if number <= table.header_line:
            continue
        values += [None] * (len(table.names) - len(values))
        for value in (values[column] for column in table.columns.values()):
            if isinstance(value, CellError) and value.code != "#N/A":
                cause = (
                    f"a cell of the sheet {sheet.title!r} shows {value.code}, as text does that "
                    "was taken for a formula. Put ' before its text, or clear it"
                )
                raise InputError(sheet.file.source, number, cause)
        cells: list[Any] = list(map(_text, values))
        for column, value in enumerate(values if settings.keeps_cells else ()):
            if column not in table.columns.values() and not isinstance(value, CellError):
                cells[column] = _typed(value)
        yield number, cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if isinstance(value, CellError) else as_name(_typed(value)) or ""


def _typed(value: object) -> object:
    """A sheet's dates are all midnights."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value


def _distinct(names: list[str]) -> Iterator[str]:
    """A name that is blank, or not the first of its kind, gets its column's number."""
    for column, name in enumerate(names):
        is_first = name and name.casefold() not in map(str.casefold, names[:column])
        yield name if is_first else f"{name or 'column'}_{column + 1}"


def _batches(
    table: Table, rows: Iterable[Row], settings: CorpusSettings
) -> Iterator[tuple[int, Batch]]:
    columns = list(table.columns.items())
    if settings.keeps_fields or settings.keeps_cells:
        names = _distinct(table.names) if settings.keeps_cells else table.names
        read = {table.columns[field] for field in settings.fields or DEFAULT_FIELDS}
        others = ((name, column) for column, name in enumerate(names) if column not in read)
        columns = list(chain(others, columns))
    batch, size = list[Record](), 0
    for line, cells in rows:
        record = {name: cells[column] for name, column in columns if column < len(cells)}
        batch.append((line, record))
        if (size := size + 16 + sum(map(len, map(str, record.values())))) >= STRETCH_CHARACTERS:
            yield 0, batch.copy
            batch, size = [], 0
    yield 0, batch.copy
