"""Counted rows from the columns of a table. Only a row that is not plain is read by itself."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from itertools import compress
from typing import NamedTuple

import pyarrow as pa
from pyarrow import compute

from headcount_common.errors import InputError
from headcount_common.files.arrow_arrays import (
    TEXT,
    Arrow,
    as_flags,
    as_strings,
    concatenated,
    from_texts,
    having,
    joined,
    scalar,
)
from headcount_common.files.delimited import Row
from headcount_common.files.passages import Passage
from headcount_service.read.lines import Lines
from headcount_service.read.tables.columns import Columns
from headcount_service.read.tables.count_cells import (
    BLANKS,
    NOT_IN_WORDS,
    cell_text,
    ngram_and_count,
    unusable,
)
from headcount_service.read.tables.count_lines import read_count_lines
from headcount_service.read.tables.count_rows import TAB_COUNT, Layout
from headcount_service.read.tables.marks import AT_LEAST_COLUMN, BOUND

Cells = dict[int, Arrow]
"""Texts, by the number of their column."""

_TRUTHS = from_texts(["TRUE", "True", "true", "1", cell_text(True)])


class CountTable(NamedTuple):
    source: str
    columns: Columns
    order: int | None
    tuples: bool
    delimiter: str = ""

    def read_rows(self, rows: Iterable[Row]) -> Lines:
        numbers, table, width = list[int](), list[list[str]](), len(self.columns.names)
        for number, cells in rows:
            if len(cells) != width:
                if len(cells) < self.columns.least or "".join(cells[width:]).strip():
                    self._lines(numbers, self._by_column(table))  # An earlier fault comes first.
                    cause = f"the row has {len(cells)} cells, and the table {width} columns"
                    raise InputError(self.source, number, cause)
                cells = cells + [""] * (width - len(cells))
            numbers.append(number)
            table.append(cells)
        return self._read(numbers, self._by_column(table))

    def read_batch(self, batch: Arrow, first_line: int) -> Lines:
        """Rows in which all that is read is empty are passed over."""
        cells = {column: _as_texts(batch.column(column)) for column in self._wanted()}
        numbers: Sequence[int] = range(first_line, first_line + len(batch))
        is_filled = reduce(compute.or_, map(_is_filled, cells.values()))
        if is_filled.false_count:
            numbers = list(compress(numbers, as_flags(is_filled)))
            cells = {column: texts.filter(is_filled) for column, texts in cells.items()}
        return self._read(numbers, cells)

    def _bounds(self) -> list[int]:
        """The column, if there is one, that says which counts are lower bounds."""
        return [number for number, name in enumerate(self.columns.names) if name == AT_LEAST_COLUMN]

    def _wanted(self) -> list[int]:
        return [*self.columns.words, self.columns.counts, *self._bounds()]

    def _by_column(self, rows: list[list[str]]) -> Cells:
        return {column: from_texts([row[column] for row in rows]) for column in self._wanted()}

    def _read(self, numbers: Sequence[int], cells: Cells) -> Lines:
        passage = Passage(self.source, 1, self._lines(numbers, cells))
        return read_count_lines(passage, Layout(TAB_COUNT, self.order or 0), numbers)

    def _lines(self, numbers: Sequence[int], cells: Cells) -> str:
        """The rows as `ngram<TAB>count`."""
        words = [compute.ascii_trim(cells[column], BLANKS) for column in self.columns.words]
        ngrams, counts = joined(*words, between=" "), cells[self.columns.counts]
        is_plain = reduce(compute.and_, map(_is_filled, words), compute.ascii_is_decimal(counts))
        is_odd = compute.or_(compute.invert(is_plain), having(ngrams, NOT_IN_WORDS))
        if self.tuples:
            is_odd = compute.is_valid(ngrams)
        if is_odd.true_count:
            odd_ngrams, odd_counts = zip(*self._one_by_one(numbers, cells, is_odd), strict=True)
            ngrams = compute.replace_with_mask(ngrams, is_odd, from_texts(odd_ngrams))
            counts = compute.replace_with_mask(counts, is_odd, from_texts(odd_counts))
        if bounds := self._bounds():
            is_bound = compute.is_in(compute.utf8_trim_whitespace(cells[bounds[0]]), _TRUTHS)
            digits = compute.ascii_lpad(compute.ascii_ltrim(counts, "0"), 1, "0")
            counts = compute.if_else(is_bound, joined(BOUND, digits), counts)
        return concatenated(ngrams, "\t", counts, "\n").decode()

    def _one_by_one(
        self, numbers: Sequence[int], cells: Cells, is_chosen: Arrow
    ) -> Iterator[tuple[str, str]]:
        columns = (as_strings(texts.filter(is_chosen)) for texts in cells.values())
        for number, *row in zip(compress(numbers, as_flags(is_chosen)), *columns, strict=True):
            try:
                by_column = dict(zip(cells, row, strict=True))
                yield ngram_and_count(by_column, self.columns, self.delimiter, self.tuples)
            except ValueError as error:
                raise InputError(self.source, number, str(error)) from None


def batch_rows(batch: Arrow) -> list[Row]:
    """Those that are not empty, numbered from 1."""
    columns = (as_strings(_as_texts(column)) for column in batch.columns)
    rows = enumerate(map(list, zip(*columns, strict=True)), 1)
    return [row for row in rows if any(row[1])]


def _is_filled(texts: Arrow) -> Arrow:
    return compute.binary_length(texts).cast(pa.bool_())


def _as_texts(column: Arrow) -> Arrow:
    """A typed column as CSV would have it."""
    if pa.types.is_temporal(column.type):
        return pa.repeat(scalar(unusable("a date or a time")), len(column))
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_integer(kind) or kind in (pa.string(), TEXT):
        return compute.coalesce(column.cast(TEXT), scalar(""))
    with suppress(pa.ArrowNotImplementedError):  # Lists and records.
        coded = column.dictionary_encode()
        return compute.coalesce(_each_as_text(coded.dictionary).take(coded.indices), scalar(""))
    return _each_as_text(column)


def _each_as_text(column: Arrow) -> Arrow:
    exact_below = 1 << {"halffloat": 11, "float": 24}.get(str(column.type), 53)
    texts = [
        # Databases export a sum as a decimal.
        f"{value.normalize():f}" if isinstance(value, Decimal) else cell_text(value, exact_below)
        for value in column.to_pylist()
    ]
    return from_texts(texts)
