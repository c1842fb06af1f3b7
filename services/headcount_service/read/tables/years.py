"""Rows of Google Books, apart for each year or decade."""

import numpy as np

from headcount_common.files.passages import Passage
from headcount_common.kernels import kernel
from headcount_service.native.memory import Array
from headcount_service.native.rows import ranges_of
from headcount_service.native.words import Words, add_spans, byte_array, line_end
from headcount_service.read.lines import Labels, Lines
from headcount_service.read.tables.count_lines import read_count_lines
from headcount_service.read.tables.count_rows import Layout, next_comma, number_in, words_before_tab

PERIODS = {"year": 1, "decade": 10}


def years_of(part: str) -> tuple[int, int]:
    """From a period's name, such as `1990s`."""
    first = int(part.removesuffix("s"))
    return first, first + 9 * part.endswith("s")


def read_by_period(passage: Passage, layout: Layout, period: int) -> Lines:
    checked = read_count_lines(passage, layout)
    text = byte_array(passage.text.encode())
    spans = np.empty((len(text) // 2 + 1, 2), np.int64)
    rows = np.empty((passage.text.count(",") + passage.text.count("\n"), 4), np.int64)
    first, lengths, years, counts = rows[: _split(text, layout, period, spans, rows)].T.copy()
    years, of_line = np.unique(years, return_inverse=True)
    parts = Labels([f"{year}{'s' * (period > 1)}" for year in years.tolist()], of_line)
    words = Words(text, spans[ranges_of(first, lengths)])
    return checked._replace(words=words, lengths=lengths, counts=counts, parts=parts)


@kernel
def _split(text: Array, layout: Layout, period: int, spans: Array, rows: Array) -> int:
    """Sound rows become their first span, length, period and count. Returns their number."""
    size = used = start = 0
    while start < len(text):
        end = line_end(text, start)
        last = add_spans(text, start, end, spans, used)
        length = words_before_tab(text, spans[used:last]) if last > used else 0
        for field in range(used + length, last if length <= (layout.order or length) else 0):
            comma, stop = next_comma(text, spans[field, 0], spans[field, 1]), spans[field, 1]
            year, is_alone = number_in(text, spans[field, 0], comma), comma == stop
            if is_alone:
                count = number_in(text, spans[field + 1, 0], spans[field + 1, 1])
            else:
                count = number_in(text, comma + 1, next_comma(text, comma + 1, stop))
            if count and layout.first_year <= year <= layout.last_year:
                year -= year % period
                if not size or rows[size - 1, 0] != used or rows[size - 1, 2] != year:
                    rows[size, 0], rows[size, 1], rows[size, 2], rows[size, 3] = (
                        used,
                        length,
                        year,
                        0,
                    )
                    size += 1
                rows[size - 1, 3] += count
            if is_alone:
                break
        used, start = used + length, end + 1
    return size
