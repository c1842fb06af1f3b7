"""Writing xlsx so that text stays text, and no number is rounded."""

import datetime
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from headcount.cli.output.cells import as_text
from headcount_common.errors import HeadcountError

MAX_ROWS = 1_048_575
"""Below the header."""
_MAX_CHARACTERS = 32_767
# All that a spreadsheet keeps of a number, and the start of its calendar.
_DIGITS = 15
_FIRST_YEAR = 1900
# No formula, error, escape or control character.
_PLAIN_TEXT = re.compile("[^=#_\x00-\x1f\ufffe\uffff]{1,1000}")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_INSIDE_AN_ESCAPE = re.compile("(?<=_)(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.rich_text import CellRichText
    from openpyxl.writer.excel import ExcelWriter

    def cell(value: object) -> Any:
        if _is_held_as_it_is(value):
            return value
        runs = _runs(as_text(value))
        made = WriteOnlyCell(sheet, CellRichText(runs) if len(runs) > 1 else runs[0])
        # Left alone, openpyxl takes =1 for a formula, and #N/A for an error.
        made.data_type = "s"
        return made

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("counts")
    sheet.freeze_panes = "A2"
    sheet.column_dimensions["A"].width = 40
    try:
        sheet.append(list(map(cell, header)))
        for row in rows:
            sheet.append(list(map(cell, row)))
        sheet.close()
    except OSError as error:
        cause = f"{error.strerror} in {tempfile.gettempdir()}, where its rows wait; set TMPDIR"
        raise OSError(error.errno, f"{cause} to a folder with room") from None
    finally:
        # Left open after a failure, the sheet fails again when it is collected, with a traceback.
        with suppress(Exception):
            sheet.close()
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:  # `workbook.save` would leave it open too.
        ExcelWriter(workbook, archive).save()


def _is_held_as_it_is(value: object) -> bool:
    if isinstance(value, str):
        return _PLAIN_TEXT.fullmatch(value) is not None
    if isinstance(value, int):
        return len(str(abs(value))) <= _DIGITS
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= _DIGITS
    if isinstance(value, datetime.date) and value.year < _FIRST_YEAR:
        return False
    if isinstance(value, datetime.datetime):
        return value.tzinfo is None
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta | None)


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
