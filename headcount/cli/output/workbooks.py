"""Writing xlsx so that text stays text, and no number is rounded."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from headcount_common.errors import HeadcountError

MAX_ROWS = 1_048_575
"""Below the header."""
_MAX_CHARACTERS = 32_767
# A spreadsheet keeps 15 digits of a number.
_ROUNDED_FROM = 10**15
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_INSIDE_AN_ESCAPE = re.compile("(?<=_)(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(path: Path, header: list[str], rows: Iterable[Sequence[str | float]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.rich_text import CellRichText
    from openpyxl.writer.excel import ExcelWriter

    def cell(value: str | float | None) -> Any:
        if isinstance(value, float | None) or (isinstance(value, int) and value < _ROUNDED_FROM):
            return value
        runs = _runs(str(value))
        made = WriteOnlyCell(sheet, CellRichText(runs) if len(runs) > 1 else runs[0])
        # Left alone, openpyxl takes =1 for a formula, and #N/A for an error.
        made.data_type = "s"
        return made

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("counts")
    sheet.freeze_panes = "A2"
    sheet.column_dimensions["A"].width = 40
    try:
        sheet.append(header)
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
