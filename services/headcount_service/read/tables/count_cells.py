"""Counted rows from the cells of a table: CSV, a workbook or Parquet."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress

from headcount_common.errors import InputError
from headcount_common.files.delimited import Row
from headcount_common.files.passages import Passage
from headcount_service.read.lines import Lines
from headcount_service.read.tables.columns import Columns
from headcount_service.read.tables.count_lines import read_count_lines
from headcount_service.read.tables.count_rows import TAB_COUNT, Layout
from headcount_service.read.tables.marks import AT_LEAST_COLUMN, as_bound
from headcount_service.read.tables.numbers import whole_number

# Text files can't hold a NUL, so it can mark a typed cell that is neither words nor a count.
_UNUSABLE = "\0"
_BLANKS = " \t\n\r\f\v"
_NOT_WORDS = re.compile("[\0\t\n]")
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


def bound_columns(columns: Columns) -> list[int]:
    """The column, if there is one, that says which counts are lower bounds."""
    return [number for number, name in enumerate(columns.names) if name == AT_LEAST_COLUMN]


def read_count_cells(
    source: str,
    rows: Iterable[Row],
    columns: Columns,
    order: int | None,
    *,
    delimiter: str = "",
    tuples: bool = False,
) -> Lines:
    lines, numbers, width = list[str](), list[int](), len(columns.names)
    marks, truths = bound_columns(columns), ("TRUE", "True", "true", "1", cell_text(True))
    for number, cells in rows:
        try:
            if len(cells) < columns.least or (
                len(cells) > width and "".join(cells[width:]).strip()
            ):
                raise ValueError(f"the row has {len(cells)} cells, and the table {width} columns")
            words = [cells[column].strip(_BLANKS) for column in columns.words]
            ngram, count = " ".join(words), cells[columns.counts].strip()
            if tuples:
                words = [ngram := _from_tuple(ngram)]
            if not all(words) or _NOT_WORDS.search(ngram):
                raise ValueError(_why_not_words(words, columns))
            if not (count.isascii() and count.isdigit()):
                count = _in_digits(count, delimiter)
            if marks and marks[0] < len(cells) and cells[marks[0]].strip() in truths:
                count = as_bound(int(count))
        except ValueError as error:
            raise InputError(source, number, str(error)) from None
        lines.append(f"{ngram}\t{count}\n")
        numbers.append(number)
    return read_count_lines(
        Passage(source, 1, "".join(lines)), Layout(TAB_COUNT, order or 0), numbers
    )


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
