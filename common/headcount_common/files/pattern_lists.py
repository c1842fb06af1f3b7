"""Lists of query patterns, as people keep them: one a line, or one column of a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, repeat
from pathlib import Path
from typing import Any, Self

from headcount_common.errors import InputError
from headcount_common.files import parquet, workbooks
from headcount_common.files.binary import refuse_binary
from headcount_common.files.passages import OpenFile, open_file

Rows = Iterable[tuple[int, Sequence[object]]]
"""Each with its number in the file."""

_CHARACTERS_AT_A_TIME = 1 << 20
_LINES_TO_JUDGE = 100
_MARKS_OF_CSV = '",;|\t'
# A semicolon that is a word of the pattern has a space beside it.
_BETWEEN_CELLS = {"\t": re.compile("\t"), ";": re.compile("(?<! );(?! )")}


@dataclass
class PatternList:
    source: str
    patterns: list[str] = field(default_factory=list)
    lines: Sequence[int] = ()
    faults: dict[int, str] = field(default_factory=dict)
    """By position, why a cell is no pattern. It stands in `patterns` as an empty one."""
    columns: list[tuple[str, Any]] = field(default_factory=list)
    """Those of a table, each with its name. The values are a list or, from Parquet, Arrow's."""
    pattern_column: str | None = None

    @classmethod
    def of(cls, source: str, lines: Sequence[int], cells: list[Any]) -> Self:
        texts, faults = cells.copy(), {}
        for position, cell in enumerate(cells):
            if isinstance(cell, str) and cell.strip():
                continue
            if isinstance(cell, int | float) and not isinstance(cell, bool):
                texts[position] = str(cell).removesuffix(".0")
            else:
                texts[position], faults[position] = "", _why_no_pattern(cell)
        text = "\n".join([*(text.replace("\n", " ") for text in texts), ""])
        return cls(source, _single_spaced_lines(text.replace("\r", " ")), lines, faults)


def _why_no_pattern(cell: object) -> str:
    if workbooks.is_blank(cell):
        return "the row has no pattern"
    shown = cell.code if isinstance(cell, workbooks.CellError) else str(cell)[:80]
    return f"the cell holds {shown}, not text; format the column as text, and type it again"


def read_patterns(path: Path, *, encoding: str = "utf-8") -> PatternList:
    """A file of one column, with no header. Blank lines are passed over."""
    with open_file(path) as file:
        if file.opening().startswith(workbooks.MAGIC):
            return _of_rows(file.source, _sheet_rows(file))
        if file.opening().startswith(parquet.MAGIC):
            return _of_rows(file.source, _parquet_rows(file))
        refuse_binary(file)
        passages = file.passages(encoding=encoding, size=_CHARACTERS_AT_A_TIME)
        text = "".join(passage.text for passage in passages)
    if file.suffix == ".csv" and any(mark in text for mark in _MARKS_OF_CSV):
        return _of_rows(file.source, _csv_rows(file.source, text))
    if "\t" in text:
        return _of_rows(file.source, enumerate((row.split("\t") for row in text.split("\n")), 1))
    lines = _single_spaced_lines(text)
    filled = list(map(str.strip, lines))
    if all(filled):
        return PatternList(file.source, lines, range(1, len(lines) + 1))
    return PatternList(file.source, [*compress(lines, filled)], [*compress(count(1), filled)])


def single_spaced(pattern: str) -> str:
    return _single_spaced_lines(pattern.replace("\n", " ") + "\n")[0]


def _single_spaced_lines(text: str) -> list[str]:
    """Each line must have its end. Not str.split(): U+00A0 may stand inside a token."""
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    lines = text.split("\n")
    lines.pop()
    return list(map(str.strip, lines, repeat(" ")))


def refuse_several_sheets(source: str, sheets: Sequence[workbooks.Sheet]) -> None:
    if len(sheets) > 1:
        titles = " and ".join(repr(sheet.title) for sheet in sheets)
        cause = f"the sheets {titles} may all hold patterns; keep or show only one"
        raise InputError(source, None, cause)


def _of_rows(source: str, rows: Rows) -> PatternList:
    lines, found = [], []
    for line, cells in rows:
        filled = [cell for cell in cells if not workbooks.is_blank(cell)]
        if len(filled) > 1:
            raise _several_columns(source, line, filled)
        if filled:
            lines.append(line)
            found.append(filled[0])
    return PatternList.of(source, lines, found)


def _several_columns(source: str, line: int | None, names: Sequence[object]) -> InputError:
    shown = ", ".join(repr(str(name)[:40]) for name in names)
    cause = (
        f"expected one pattern a row, and found {len(names)} columns: {shown}. Name that of the "
        "patterns with --field, or give its number if there is no header"
    )
    return InputError(source, line, cause)


def _sheet_rows(file: OpenFile) -> Rows:
    with workbooks.open_sheets(file) as sheets:
        filled = [sheet for sheet in sheets if sheet.is_visible and any(sheet.rows())]
        refuse_several_sheets(file.source, filled)
        return [row for sheet in filled for row in sheet.rows()]


def _parquet_rows(file: OpenFile) -> Rows:
    def only_column(schema: Any) -> list[str]:
        # pandas stores the row labels of a filtered table as a column.
        names = [name for name in schema.names if not name.startswith("__index_level_")]
        if len(names) != 1:
            raise _several_columns(file.source, None, names)
        return names

    batches = parquet.parquet_columns(file, only_column)
    return enumerate(([cell] for batch in batches for cell in batch[0].to_pylist()), 1)


def _csv_rows(source: str, text: str) -> Iterator[tuple[int, list[str]]]:
    delimiter = _delimiter(text)
    for number, line in enumerate(text.split("\n"), 1):
        if number == 1 and line == f"sep={delimiter}":  # Excel's hint.
            continue
        if '"' not in line:
            yield number, line.strip(" ").split(delimiter)
            continue
        try:
            yield number, next(csv.reader([line.strip(" ")], delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise InputError(source, number, f"not a row of CSV ({error})") from None


def _delimiter(text: str) -> str:
    if hint := re.match(r"sep=([,;|\t])\n", text):
        return hint[1]
    lines = list(filter(str.strip, text.split("\n", _LINES_TO_JUDGE)[:_LINES_TO_JUDGE]))
    for delimiter, between in _BETWEEN_CELLS.items():
        if 2 * sum(bool(between.search(line)) for line in lines) > len(lines):
            return delimiter
    return ","
