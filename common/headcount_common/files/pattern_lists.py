"""Lists of query patterns, as people keep them: one a line, or one column of a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from headcount_common.errors import InputError
from headcount_common.files import parquet, workbooks
from headcount_common.files.binary import refuse_binary
from headcount_common.files.passages import OpenFile, open_file

_Rows = Iterator[tuple[int, Sequence[object]]]
_LINES_TO_JUDGE = 100
# A semicolon that is a word of the pattern has a space beside it.
_BETWEEN_CELLS = {"\t": re.compile("\t"), ";": re.compile("(?<! );(?! )")}


def read_patterns(path: Path, *, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each pattern's line number, and the pattern with single spaces. Skips blank lines."""
    with open_file(path) as file:
        for number, cells in _rows(file, encoding):
            if len(cells) > 1:
                cells = [cell for cell in cells if not workbooks.is_blank(cell)]
            if len(cells) > 1:
                cause = (
                    f"expected one pattern a row, and found {len(cells)} columns; keep only one, "
                    "with spaces between a pattern's words"
                )
                raise InputError(file.source, number, cause)
            if cells and not workbooks.is_blank(cells[0]):
                yield number, single_spaced(_text(cells[0], file.source, number))


def single_spaced(pattern: str) -> str:
    # Not str.split(), which also splits at U+00A0; that may stand inside a token.
    return " ".join(filter(None, pattern.replace("\t", " ").split(" ")))


def _rows(file: OpenFile, encoding: str) -> _Rows:
    if file.opening().startswith(workbooks.MAGIC):
        return _sheet_rows(file)
    if file.opening().startswith(parquet.MAGIC):
        batches = parquet.parquet_columns(file, lambda schema: schema.names)
        return enumerate((list(row.values()) for rows in batches for row in rows.to_pylist()), 1)
    refuse_binary(file)
    if file.suffix == ".csv":
        return _csv_rows(file, encoding)
    passages = file.passages(encoding=encoding, size=1 << 20)
    return ((n, line.split("\t")) for passage in passages for n, line in passage.numbered_lines())


def _sheet_rows(file: OpenFile) -> _Rows:
    with workbooks.open_sheets(file) as sheets:
        filled = [sheet for sheet in sheets if sheet.is_visible and any(sheet.rows())]
        if len(filled) > 1:
            titles = " and ".join(repr(sheet.title) for sheet in filled)
            cause = f"the sheets {titles} all hold something; keep or show only that of patterns"
            raise InputError(file.source, None, cause)
        for sheet in filled:
            yield from sheet.rows()


def _csv_rows(file: OpenFile, encoding: str) -> _Rows:
    delimiter = None
    for passage in file.passages(encoding=encoding, size=1 << 20):
        delimiter = delimiter or _delimiter(passage.text)
        for number, line in passage.numbered_lines():
            if number == 1 and line == f"sep={delimiter}":  # Excel's hint.
                continue
            try:
                yield number, next(csv.reader([line.strip(" ")], delimiter=delimiter, strict=True))
            except csv.Error as error:
                raise InputError(file.source, number, f"not a row of CSV ({error})") from None


def _delimiter(text: str) -> str:
    if hint := re.match(r"sep=([,;|\t])\n", text):
        return hint[1]
    lines = list(filter(str.strip, text.split("\n", _LINES_TO_JUDGE)[:_LINES_TO_JUDGE]))
    for delimiter, between in _BETWEEN_CELLS.items():
        if 2 * sum(bool(between.search(line)) for line in lines) > len(lines):
            return delimiter
    return ","


def _text(cell: object, source: str, number: int) -> str:
    if isinstance(cell, str):
        return cell.replace("\r", " ").replace("\n", " ")
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return str(cell).removesuffix(".0")
    shown = cell.code if isinstance(cell, workbooks.CellError) else str(cell)[:80]
    cause = f"the cell holds {shown}, not text; give the column the type text, and type it again"
    raise InputError(source, number, cause)
