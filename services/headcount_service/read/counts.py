"""Counted rows from published count files."""

import re

import numpy as np

from headcount_service.read import count_rows
from headcount_service.read.count_rows import MAX_COUNT, Layout, split_rows
from headcount_service.read.formats import Format, guess_format
from headcount_service.read.lines import Lines
from headcount_service.store.tables import MAX_ORDER
from headcount_service.words import MAX_WORD_BYTES, Words, byte_array
from headcount_text.errors import InputError
from headcount_text.files import Passage

ALL_YEARS = (0, 9999)
_LAYOUTS = {
    Format.TSV: (count_rows.TAB_COUNT, "ngram<TAB>count"),
    Format.WEB1T: (count_rows.TAB_COUNT, "ngram<TAB>count"),
    Format.SRILM: (count_rows.BLANK_COUNT, "words, then a count"),
    Format.COCA: (count_rows.COUNT_FIRST, "a count, then words and perhaps as many tags"),
    Format.BOOKS: (
        count_rows.YEARS,
        "ngram<TAB>year<TAB>count<TAB>volumes or ngram<TAB>year,count,volumes<TAB>...",
    ),
}
_CAUSES = {
    count_rows.BAD_COUNT: "the count must be a whole number in plain digits",
    count_rows.HUGE_COUNT: f"the count is above the limit of {MAX_COUNT:,}",
    count_rows.LONG_WORD: f"a token is longer than the limit of {MAX_WORD_BYTES:,} bytes",
    count_rows.LONG_NGRAM: f"the n-gram has over {MAX_ORDER} words; --order leaves those out",
}
_COUNT_NAME = r'"?(?:(?:match_)?counts?|freq(?:uency)?|occurrences|total|n)"?'
_HEADER = re.compile(
    rf"\A(\s*)(?:{_COUNT_NAME}\t[a-z].*"
    rf"|[^\t\n]*(?:\t[^\t\n\d]*)*\t{_COUNT_NAME}(?:\t[^\n\d]*)?) *$",
    re.IGNORECASE | re.MULTILINE,
)
_ROW_WITH_QUOTE = re.compile(r'^[^"\n]*".*', re.MULTILINE)
_QUOTED_CELL = re.compile(r'"(?! )((?:[^"\t]|"")+)"\t')


def read_counts(
    passage: Passage, format: Format, *, order: int | None, years: tuple[int, int] | None
) -> Lines:
    if passage.first_line == 1:
        passage = passage._replace(text=_HEADER.sub(r"\1", passage.text, count=1))
        if format is Format.TSV:
            _refuse_quoted_cells(passage)
    text, lines = byte_array(passage.text.encode()), passage.text.count("\n")
    spans = np.empty((len(text) // 2 + 1, 2), np.int64)
    lengths, counts = np.empty(lines, np.int64), np.empty(lines, np.int64)
    layout = Layout(_LAYOUTS[format][0], order or 0, *(years or ALL_YEARS))
    rows, line = split_rows(text, layout, spans, lengths, counts)
    if rows < 0:
        raise _explained(passage, format, rows, line)
    words = Words(text, spans[: lengths[:rows].sum()].copy())
    return Lines(words, lengths[:rows].copy(), counts[:rows].copy())


def _explained(passage: Passage, format: Format, fault: int, line: int) -> InputError:
    *_, row, rest = passage.text.split("\n", line + 1)
    here = Passage(passage.source, passage.first_line + line, f"{row}\n{rest}")
    cause = _CAUSES.get(fault, f"expected {_LAYOUTS[format][1]}") + f", but found {row[:80]!r}"
    if fault not in (count_rows.BAD_COLUMNS, count_rows.BAD_COUNT):
        return here.error(0, _CAUSES[fault])
    if format is Format.COCA and guess_format(here) is Format.COCA:
        return here.error(0, f"{cause}. Give the number of word columns with --order")
    if passage.text[: -len(here.text)].strip() or passage.first_line > 1:
        return here.error(0, cause)
    return here.error(0, cause + _advice(here, row, format))


def _advice(opening: Passage, row: str, format: Format) -> str:
    """For a file whose very first row fails."""
    below = guess_format(opening._replace(text=opening.text[len(row) :]))
    if below and _LAYOUTS[below] == _LAYOUTS[format]:
        return ". If that is a title or a header, remove it"
    if found := guess_format(opening):
        return f". Use {found.command}"
    if "\t" in opening.text:
        return ""
    if re.search(r'[,;|]\s*"?\d+"?\s*$', opening.text[:1000], re.MULTILINE):
        return ". Save the file with tabs between its columns"
    return f". For running text, use {Format.TEXT.command}"


def _refuse_quoted_cells(opening: Passage) -> None:
    """Quotes are words, so a spreadsheet's quoting would become part of the n-grams."""
    rows = list(_ROW_WITH_QUOTE.finditer(opening.text))
    cells = [_QUOTED_CELL.match(row[0]) for row in rows]
    if not rows or not all(cells):
        return
    every_row = 1 < len(rows) == opening.text.count("\n")
    if every_row or any(cell and ('"' in cell[1] or "," in cell[1]) for cell in cells):
        raise opening.error(
            rows[0].start(),
            "the n-grams are in quotes, as a spreadsheet saves them. Save the file without "
            "quoting or, if the quotes belong to the words, use --format srilm",
        )
