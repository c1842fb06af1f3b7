"""The sheets of an xlsx workbook, a row at a time."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from headcount_common.errors import InputError
from headcount_common.files.passages import OpenFile

MAGIC = b"PK\3\4"
_ROWS_AT_A_TIME = 100
# How a workbook writes the characters that XML can't hold. Only before a line feed is _x000D_
# surely one: text that has been through a spreadsheet is full of it.
_ESCAPED = re.compile(r"_x(000[1-8EF]|001[0-9A-F]|FFF[EF]|000D(?=_\n))_")


class CellError(NamedTuple):
    """What a spreadsheet shows for a formula that failed, or for text that it took for one."""

    code: str


class Sheet(NamedTuple):
    file: OpenFile
    worksheet: Any

    @property
    def title(self) -> str:
        return str(self.worksheet.title)

    @property
    def is_visible(self) -> bool:
        return bool(self.worksheet.sheet_state == "visible")

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """The number and the values of each row that is not blank."""
        # Some programs record too small a size, and the rows beyond it would be lost.
        self.worksheet.reset_dimensions()
        rows = enumerate(self.worksheet.iter_rows(), 1)
        while True:
            with self.file.reporting_damage(None, Exception), _quietly():
                some = [(n, list(map(_value, row))) for n, row in islice(rows, _ROWS_AT_A_TIME)]
            if not some:
                return
            yield from (row for row in some if not all(map(is_blank, row[1])))


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


@contextmanager
def open_sheets(file: OpenFile) -> Iterator[list[Sheet]]:
    from openpyxl import load_workbook

    with file.seekable() as binary:
        try:
            with _quietly():
                worksheets = load_workbook(binary, read_only=True, data_only=True).worksheets
        except Exception as error:  # Those of zip, zlib, XML and openpyxl's own checks.
            cause = (
                f"this is no xlsx workbook, or a damaged one ({error}). Save a spreadsheet as xlsx "
                "or CSV, and any other office document or e-book as plain text"
            )
            raise InputError(file.source, None, cause) from None
        yield [Sheet(file, worksheet) for worksheet in worksheets]


def _quietly() -> "warnings.catch_warnings[None]":
    """openpyxl warns of each feature that it passes over."""
    return warnings.catch_warnings(action="ignore")


def _value(cell: Any) -> object:
    if cell.data_type == "e":
        return CellError(cell.value)
    if isinstance(cell.value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), cell.value)
    return cell.value
