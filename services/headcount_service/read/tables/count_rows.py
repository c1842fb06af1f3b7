"""The kernels that split the rows of count files. A negative result is one of the faults below."""

from typing import NamedTuple

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array
from headcount_service.native.words import MAX_WORD_BYTES, add_spans, is_blank, line_end
from headcount_service.store.tables import MAX_ORDER

TAB_COUNT, BLANK_COUNT, YEARS, COUNT_FIRST, COUNT_TO_DECADE = range(5)
BAD_COLUMNS, BAD_COUNT, HUGE_COUNT, LONG_WORD, LONG_NGRAM = range(-1, -6, -1)
MAX_COUNT = (1 << 63) - 1
_TAB, _COMMA, _ZERO = b"\t,0"


class Layout(NamedTuple):
    """What holds for all the rows of a file."""

    kind: int
    order: int = 0
    """The longest n-gram to keep, or 0 for all. With a leading count and `fields`, the words."""
    fields: int = 0
    """How many follow a leading count (0 for any), or the n-gram in a row for one year."""
    first_year: int = 0
    last_year: int = 9999


@kernel
def split_rows(
    text: Array, layout: Layout, spans: Array, lengths: Array, counts: Array
) -> tuple[int, int]:
    """Fill the arrays, and return the number of rows; or a fault, and the number of its line."""
    rows = used = start = line = 0
    while start < len(text):
        end = line_end(text, start)
        fields = add_spans(text, start, end, spans, used) - used
        if fields:
            length, count = _split_row(text, layout, spans[used : used + fields])
            if min(length, count) < 0:
                return min(length, count), line
            if count and (length <= layout.order or not layout.order):
                if length > MAX_ORDER:
                    return LONG_NGRAM, line
                lengths[rows], counts[rows] = length, count
                # Books 2012 has a row for each year, and mostly keeps an n-gram's rows together.
                if rows and _repeats(text, spans, used, lengths[rows - 1], length):
                    if count > MAX_COUNT - counts[rows - 1]:
                        return HUGE_COUNT, line
                    counts[rows - 1] += count
                else:
                    rows, used = rows + 1, used + length
        start, line = end + 1, line + 1
    return rows, line


@kernel
def _split_row(text: Array, layout: Layout, fields: Array) -> tuple[int, int]:
    """Leave the words at the front of `fields`, and return their number and their count."""
    before_tab, length = words_before_tab(text, fields), len(fields) - 1
    if layout.kind in (COUNT_FIRST, COUNT_TO_DECADE):
        count = number_in(text, fields[0, 0], fields[0, 1])
        if layout.fields and length != layout.fields:
            return BAD_COLUMNS, 0
        if layout.kind == COUNT_TO_DECADE and number_in(text, fields[-1, 0], fields[-1, 1]) < 0:
            return BAD_COLUMNS, 0
        if layout.fields:
            length = layout.order
        for word in range(length):
            fields[word, 0], fields[word, 1] = fields[word + 1, 0], fields[word + 1, 1]
    elif layout.kind == YEARS:
        length, count = before_tab, _sum_years(text, layout, fields[before_tab:])
    elif layout.kind == TAB_COUNT and before_tab != length:
        return BAD_COLUMNS, 0
    else:
        count = number_in(text, fields[length, 0], fields[length, 1])
    for word in range(length):
        if fields[word, 1] - fields[word, 0] > MAX_WORD_BYTES:
            return LONG_WORD, 0
    return length or BAD_COLUMNS, count


@kernel
def _sum_years(text: Array, layout: Layout, fields: Array) -> int:
    """Either year, count, perhaps pages, and volumes, or any number of `year,count,volumes`."""
    if (
        len(fields) == layout.fields
        and next_comma(text, fields[0, 0], fields[0, 1]) == fields[0, 1]
    ):
        year = number_in(text, fields[0, 0], fields[0, 1])
        count = number_in(text, fields[1, 0], fields[1, 1])
        if year < 0 or number_in(text, fields[-1, 0], fields[-1, 1]) < 0:
            return BAD_COLUMNS
        return count if layout.first_year <= year <= layout.last_year else min(count, 0)
    total = 0 if len(fields) else BAD_COLUMNS
    for field in range(len(fields)):
        start, end = fields[field, 0], fields[field, 1]
        first = next_comma(text, start, end)
        second = next_comma(text, min(first + 1, end), end)
        year, count = number_in(text, start, first), number_in(text, first + 1, second)
        if year < 0 or number_in(text, second + 1, end) < 0:
            return BAD_COLUMNS
        if count < 0 or count > MAX_COUNT - total:
            return count if count < 0 else HUGE_COUNT
        if layout.first_year <= year <= layout.last_year:
            total += count
    return total


@kernel
def number_in(text: Array, start: int, end: int) -> int:
    value = 0 if start < end else BAD_COUNT
    for position in range(start, end):
        digit = text[position] - _ZERO
        if not 0 <= digit <= 9:
            return BAD_COUNT
        if value >= MAX_COUNT // 10 and value > (MAX_COUNT - digit) // 10:
            return HUGE_COUNT
        value = 10 * value + digit
    return value


@kernel
def next_comma(text: Array, start: int, end: int) -> int:
    while start < end and text[start] != _COMMA:
        start += 1
    return start


@kernel
def words_before_tab(text: Array, fields: Array) -> int:
    words = 1
    while words < len(fields) and not _follows_tab(text, fields, words):
        words += 1
    return words


@kernel
def _follows_tab(text: Array, fields: Array, field: int) -> bool:
    position = fields[field, 0] - 1
    while text[position] != _TAB and is_blank(text[position]):
        position -= 1
    is_tab: bool = text[position] == _TAB
    return is_tab


@kernel
def _repeats(text: Array, spans: Array, used: int, last_length: int, length: int) -> bool:
    start, last_start = spans[used, 0], spans[used - last_length, 0]
    size = spans[used + length - 1, 1] - start
    if length != last_length or size != spans[used - 1, 1] - last_start:
        return False
    while size and text[start + size - 1] == text[last_start + size - 1]:
        size -= 1
    return not size
