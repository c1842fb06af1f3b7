"""What the cells of a count table mean, be it CSV, a workbook or Parquet."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from headcount_common.files.delimited import Row
from headcount_service.read.tables.columns import Columns
from headcount_service.read.tables.numbers import whole_number

# Text files can't hold a NUL, so it can mark a typed cell that is neither words nor a count.
_UNUSABLE = "\0"
BLANKS = " \t\n\r\f\v"
NOT_IN_WORDS = "\0\t\n"
_NOT_WORDS = re.compile(f"[{NOT_IN_WORDS}]")
_STRING = re.compile(r"""'(?>[^'\\]|\\.)+'|"(?>[^"\\]|\\.)+\"""")
# A NumPy array has no commas between its items.
_STRINGS = rf"(?:{_STRING.pattern})(?:(?:, ?|\s+)(?:{_STRING.pattern}))*"
_TUPLE = re.compile(rf"\({_STRINGS},?\)|\[{_STRINGS}\]")


def unusable(description: str) -> str:
    return _UNUSABLE + description


def cell_text(value: object, exact_below: int = 1 << 53) -> str:
    """A typed cell as CSV would have it. Floats hold every whole number below `exact_below`."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float) and abs(value) >= exact_below:
        return unusable(f"{value}, a floating-point number too large to be exact")
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list) and all(isinstance(word, str) and word for word in value):
        return " ".join(value)
    return unusable(f"the {type(value).__name__} {value}, not text; give the column the type text")


def has_tuples(rows: Iterable[Row], columns: Columns) -> bool:
    """pandas writes the n-grams of NLTK, or of zip(), as `('of', 'the')`."""
    cells = [cell for _, cells in rows for cell in cells[columns.words[0] :][:1]]
    return len(columns.words) == 1 and bool(cells) and all(map(_TUPLE.fullmatch, cells))


def ngram_and_count(
    cells: Mapping[int, str], columns: Columns, delimiter: str, tuples: bool
) -> tuple[str, str]:
    """Those of a row, with the count in digits. Raises a ValueError that gives the cause."""
    words = [cells[column].strip(BLANKS) for column in columns.words]
    ngram, count = " ".join(words), cells[columns.counts].strip()
    if tuples:
        words = [ngram := _from_tuple(ngram)]
    if not all(words) or _NOT_WORDS.search(ngram):
        raise ValueError(_why_not_words(words, columns))
    return ngram, count if count.isascii() and count.isdigit() else _in_digits(count, delimiter)


def _from_tuple(cell: str) -> str:
    with suppress(SyntaxError, ValueError):
        if _TUPLE.fullmatch(cell):
            return " ".join(map(ast.literal_eval, _STRING.findall(cell)))
    raise ValueError(f"expected a tuple of words, as in the first rows, but found {cell[:80]!r}")


def _why_not_words(words: list[str], columns: Columns) -> str:
    column, cell = next(
        (column, cell)
        for column, cell in zip(columns.words, words, strict=True)
        if not cell or _NOT_WORDS.search(cell)
    )
    if cell.startswith(_UNUSABLE):
        return f"column {columns.label(column)} holds {cell[1:]}"
    if not cell:
        return (
            f"column {columns.label(column)} is empty. A program may have taken a word such as "
            "NA, null or =1 for a missing value or a formula"
        )
    return f"the words {cell[:80]!r} hold a tab, a line end or a NUL. A quote may be unclosed"


def _in_digits(count: str, delimiter: str) -> str:
    if count.startswith(_UNUSABLE):
        raise ValueError(f"the count is {count[1:].partition(', not text')[0]}")
    try:
        return str(whole_number(count, delimiter))
    except ValueError as error:
        raise ValueError(f"{error}, but found {count[:80]!r}") from None
