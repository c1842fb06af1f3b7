"""Counted rows from lines in a fixed layout, in which a quote is a word like any other."""

import re
from collections.abc import Sequence

import numpy as np

from headcount_common.errors import InputError
from headcount_common.files.passages import Passage
from headcount_service.native.words import MAX_WORD_BYTES, Words, byte_array
from headcount_service.read.lines import Lines
from headcount_service.read.remarks import Remark
from headcount_service.read.tables import count_rows
from headcount_service.read.tables.columns import SAMPLE_ROWS
from headcount_service.read.tables.count_rows import Layout, split_rows
from headcount_service.read.tables.marks import bounded_orders, marks_arcs
from headcount_service.read.tables.numbers import NOT_WHOLE, TOO_LARGE, whole_number
from headcount_service.store.tables import MAX_ORDER

_LIMITS = {
    count_rows.HUGE_COUNT: TOO_LARGE,
    count_rows.LONG_WORD: f"a token is longer than the limit of {MAX_WORD_BYTES:,} bytes",
    count_rows.LONG_NGRAM: f"the n-gram has over {MAX_ORDER} words; --order leaves those out",
}
_COUNT_LAST = (count_rows.TAB_COUNT, count_rows.BLANK_COUNT)
_FIRST_FIELD = re.compile(r"^([ \t]*)([^ \t\n]+)", re.MULTILINE)
_LAST_FIELD = re.compile(r"([ \t])([^ \t\n]+)(?=[ \t]*\n)")
_ODD_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_EMPTY_CELL = re.compile(r"\t *\t *[^ \t\n]")


def read_count_lines(passage: Passage, layout: Layout, numbers: Sequence[int] = ()) -> Lines:
    """`numbers` are those of the lines, if they did not follow one another in their file."""
    leads = layout.kind in (count_rows.COUNT_FIRST, count_rows.COUNT_TO_DECADE)
    may_have_gaps = leads and ("\t\t" in passage.text or "\t " in passage.text)
    if may_have_gaps and (empty := _EMPTY_CELL.search(passage.text)):
        raise passage.error(empty.start(), "the row has an empty cell")
    found = _split(text := passage.text, layout)
    if not isinstance(found, Lines) and found[0] == count_rows.BAD_COUNT:
        text = (_FIRST_FIELD if leads else _LAST_FIELD).sub(_in_digits, text)
        found = _split(text, layout)
    if isinstance(found, Lines):
        marked = passage.text if layout.kind in _COUNT_LAST else ""
        bounded = bounded_orders(marked)
        orders = bounded.union(np.flatnonzero(np.bincount(found.lengths)).tolist())
        opens_file = (numbers[0] if numbers else passage.first_line) <= SAMPLE_ROWS
        return found._replace(
            orders=tuple((passage.source, order) for order in orders),
            remarks=tuple(Remark(passage.source, said, opens_file) for said in _odd_spaces(text)),
            bounded=bounded,
            arcs_table=passage.source if marks_arcs(marked) else None,
        )
    fault, line = found
    row = passage.text.split("\n", line + 1)[line]
    cause = _LIMITS.get(fault) or f"{_expected(row, fault, layout, leads)}, but found {row[:80]!r}"
    raise InputError(passage.source, numbers[line] if numbers else passage.first_line + line, cause)


def _odd_spaces(text: str) -> list[str]:
    """Rows pasted from a web page or a PDF have them, and look just like those with spaces."""
    return [
        f"some words hold U+{ord(space):04X}, which looks like a space but parts no words. Where "
        "it stands between two, replace it with a space"
        for space in _ODD_SPACES
        if space in text
    ]


def _split(lines: str, layout: Layout) -> Lines | tuple[int, int]:
    """The rows, or a fault and its line."""
    text, most = byte_array(lines.encode()), lines.count("\n")
    spans = np.empty((len(text) // 2 + 1, 2), np.int64)
    lengths, counts = np.empty(most, np.int64), np.empty(most, np.int64)
    rows, line = split_rows(text, layout, spans, lengths, counts)
    if rows < 0:
        return rows, line
    words = Words(text, spans[: lengths[:rows].sum()].copy())
    return Lines(words, lengths[:rows].copy(), counts[:rows].copy())


def _in_digits(field: re.Match[str]) -> str:
    try:
        return field[0] if field[2].isdigit() else f"{field[1]}{whole_number(field[2])}"
    except ValueError:
        return field[0]


def _expected(row: str, fault: int, layout: Layout, leads: bool) -> str:
    if fault == count_rows.BAD_COUNT:
        try:
            whole_number(re.findall(r"[^ \t]+", row)[0 if leads else -1])
        except ValueError as error:
            return str(error)
        return NOT_WHOLE
    if leads and layout.fields:
        return f"expected a count and {layout.fields} more columns, as in the file's other rows"
    pages = "<TAB>pages" * (layout.fields == 4)
    return {
        count_rows.TAB_COUNT: "expected ngram<TAB>count",
        count_rows.BLANK_COUNT: "expected words, then a count",
        count_rows.COUNT_FIRST: "expected a count, then words",
        count_rows.YEARS: f"expected ngram<TAB>year<TAB>count{pages}<TAB>volumes "
        "or ngram<TAB>year,count,volumes<TAB>...",
    }[layout.kind]
