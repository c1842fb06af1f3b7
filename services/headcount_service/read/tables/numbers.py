"""Counts as programs write them, read exactly or not at all."""

import re
from decimal import Decimal

from headcount_service.read.tables.count_rows import MAX_COUNT

NOT_WHOLE = "the count must be a whole number, in plain digits or as 12.0 or 1e+05"
TOO_LARGE = f"the count is above the limit of {MAX_COUNT:,}"

_SEPARATORS = " '’\u00a0\u202f"
_LIKE_A_NUMBER = re.compile(rf"[-+]?[0-9][0-9.,{_SEPARATORS}]*(?:[eE][-+]?[0-9]+)?")
_DECIMAL = re.compile(r"[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]{1,3})?")
_GROUPED = re.compile(rf"[1-9][0-9]{{0,2}}([.,{_SEPARATORS}])[0-9]{{3}}(?:\1[0-9]{{3}})*")
# Excel shows a number of 12 digits or more, and so saves it to CSV, with six of them at most.
# awk and C's %g keep six of any number.
_ROUNDED = re.compile(r"[1-9][.,](?:[0-9]{1,5}E\+1[1-9]|[0-9]{4}[1-9][eE]\+(?:0[6-9]|1[0-9]))")


def is_number(cell: str) -> bool:
    """Whether it looks like one, though it may be no valid count."""
    return bool(_LIKE_A_NUMBER.fullmatch(cell))


def whole_number(cell: str, delimiter: str = "") -> int:
    """Raises a ValueError that gives the cause. `delimiter` is the one between the file's cells."""
    if grouped := _GROUPED.fullmatch(cell):
        # Where commas part the cells, they are no decimal marks.
        if cell.count(mark := grouped[1]) == 1 and mark in ".," and mark != delimiter:
            raise ValueError(
                f"{mark!r} may mark thousands or decimals; write the count in plain digits"
            )
        cell = cell.replace(mark, "")
    if _ROUNDED.fullmatch(cell):
        raise ValueError("a program has rounded the count; save the table as xlsx, or in full")
    if not _DECIMAL.fullmatch(cell):
        raise ValueError(NOT_WHOLE)
    if (number := Decimal(cell.replace(",", "."))) > MAX_COUNT:
        raise ValueError(TOO_LARGE)
    if number != int(number):
        raise ValueError(NOT_WHOLE)
    return int(number)
