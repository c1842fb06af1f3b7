"""Writing xlsx so that text stays text, and no number is rounded.

The sheet's XML is joined by columns, since a library's call for each cell takes ten times as long.
"""

import datetime
import html
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from pyarrow import compute

from headcount.cli.output.cells import Kind, Values, as_arrow_text, as_text, is_text, written
from headcount.cli.output.workbook_parts import PARTS, SHEET, SHEET_END, SHEET_START, TIME_FORMATS
from headcount_common.errors import HeadcountError
from headcount_common.files.arrow_arrays import (
    TEXT,
    Arrow,
    concatenated,
    from_figures,
    from_texts,
    joined,
    scalar,
)

_MAX_CHARACTERS = 32_767
# All that a spreadsheet keeps of a number, and the start of its calendar.
_DIGITS = 15
_FIRST_YEAR = 1900
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_INSIDE_AN_ESCAPE = re.compile("(?<=_)(?=x[0-9A-Fa-f]{4}_)")
_NOT_PLAIN = "[&<>\x00-\x1f\ufffe\uffff]|_x|^$"
_TEXT_START, _TEXT_END = '<t xml:space="preserve">', "</t>"
# An inline string is never taken for a formula, a number or an error.
_STRING_START, _STRING_END = ' t="inlineStr"><is>', "</is>"


def write_workbook(
    path: Path, columns: Mapping[str, Kind], batches: Iterable[Sequence[Values]]
) -> None:
    """The sheet waits in a file beside `path`, since zip must know if it will pass 2 GB."""
    with (sheet := path.with_name("sheet.xml")).open("wb") as file:
        file.write(SHEET_START.encode())
        header = [from_texts([_cell(name)]) for name in columns]
        rows = (list(map(_cells, batch, columns.values())) for batch in batches)
        file.writelines(_rows(chain([header], rows)))
        file.write(SHEET_END.encode())
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in PARTS.items():
            archive.writestr(name, xml)
        archive.write(sheet, SHEET)


def _rows(batches: Iterable[list[Arrow]]) -> Iterator[bytes]:
    first = 1
    for columns in batches:
        numbers = from_figures(np.arange(first, first := first + len(columns[0]))).cast(TEXT)
        cells = (
            joined(f'<c r="{get_column_letter(place)}', numbers, '"', contents, "</c>")
            for place, contents in enumerate(columns, 1)
        )
        yield concatenated('<row r="', numbers, '">', *cells, "</row>")


def _cells(values: Values, kind: Kind) -> Arrow:
    """`_cell` of each value. Text that needs no escape is passed through whole."""
    if not is_text(kind):
        return from_texts(written(values, _cell))
    texts = as_arrow_text(values, kind)
    is_long = compute.greater(compute.binary_length(texts), scalar(_MAX_CHARACTERS))
    is_odd = compute.or_(is_long, compute.match_substring_regex(texts, _NOT_PLAIN))
    plain = joined(_STRING_START + _TEXT_START, texts, _TEXT_END + _STRING_END)
    odd = from_texts(written(texts.filter(is_odd), _cell))
    return compute.replace_with_mask(plain, is_odd, odd)


def _cell(value: object) -> str | None:
    """What follows the cell's address in its XML, or None for an empty cell."""
    if value is None or value == "":
        return None
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    if isinstance(value, int | float | Decimal) and _keeps_number(value):
        return f"><v>{float(value):.16g}</v>"
    for style, kind in enumerate(TIME_FORMATS, 1):
        if isinstance(value, kind) and _keeps_time(value):
            return f' s="{style}"><v>{to_excel(value):.16g}</v>'
    runs = [_TEXT_START + html.escape(run, False) + _TEXT_END for run in _runs(as_text(value))]
    inside = runs[0] if len(runs) == 1 else "".join(f"<r>{run}</r>" for run in runs)
    return _STRING_START + inside + _STRING_END


def _keeps_number(value: int | float | Decimal) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return len(Decimal(value).as_tuple().digits) <= _DIGITS


def _keeps_time(value: object) -> bool:
    is_early = isinstance(value, datetime.date) and value.year < _FIRST_YEAR
    return not is_early and getattr(value, "tzinfo", None) is None


def _runs(text: str) -> list[str]:
    """The format writes a control character as _x0001_, so text that looks so is cut in two."""
    runs = [
        _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", run)
        for run in _INSIDE_AN_ESCAPE.split(text)
    ]
    if len("".join(runs).encode("utf-16-le")) > 2 * _MAX_CHARACTERS:
        raise HeadcountError(
            f"{text[:40]!r}... is longer than the {_MAX_CHARACTERS:,} characters that a "
            "spreadsheet's cell holds. Write .parquet or .csv"
        )
    return runs
