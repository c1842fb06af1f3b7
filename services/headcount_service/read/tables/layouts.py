"""The layout of a published collection's file, decided once from its opening."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from headcount_common.errors import InputError
from headcount_common.files.passages import Passage
from headcount_service.read.formats import Format
from headcount_service.read.settings import ReadSettings
from headcount_service.read.tables import count_rows
from headcount_service.read.tables.columns import (
    SAMPLE_ROWS,
    are_row_numbers,
    names_a_count,
    numbered_words,
)
from headcount_service.read.tables.count_rows import Layout
from headcount_service.read.tables.numbers import is_number

_BOOKS_ROW = re.compile(r"[^\t]+(?:\t[12]\d{3}(?:\t\d+){2,3}|(?:\t\d{1,4},\d+,\d+)+)\s*")
# COHA numbers its decades from 1, for the 1810s.
_DECADE = re.compile(r"1?[1-9]|[12]0|(?:1[89]|20)\d0")
_FIELD = re.compile(r"\S+", re.ASCII)
_NAME_THEM = "Give --words COLUMN[,COLUMN...] and --count COLUMN, by number, with no --format"


def opening_lines(opening: Passage) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    return (line for line in opening.numbered_lines() if line[1].strip())


def refuse_books(opening: Passage) -> None:
    """Their years would pass for words, and their volumes for counts."""
    lines = list(islice(opening_lines(opening), SAMPLE_ROWS))
    if all(_BOOKS_ROW.fullmatch(line) for _, line in lines):
        cause = f"for rows of Google Books, use {Format.BOOKS.command}; else --words and --count"
        raise InputError(opening.source, lines[0][0], cause)


def published_layout(opening: Passage, settings: ReadSettings) -> tuple[Passage, Layout, str]:
    """The opening without any header, the layout, and what to tell the user of it, if anything."""
    number, first = next(opening_lines(opening))
    names = _FIELD.findall(first)
    count = names[0 if settings.format is Format.COCA else -1]
    remark = ""
    if names_a_count(first.split("\t")) and "\t" in first and not is_number(count.split(",")[0]):
        *above, _, below = opening.text.split("\n", number - opening.first_line + 1)
        opening = opening._replace(text="\n" * (len(above) + 1) + below)
        remark = "skipped the header"
    else:
        names = []
    lines = list(islice(opening_lines(opening), SAMPLE_ROWS))
    order = settings.order or 0
    if settings.format is Format.WEB1T or not lines:
        return opening, Layout(count_rows.TAB_COUNT, order), remark
    if settings.format is Format.BOOKS:
        # The edition of 2009 counts pages too.
        fields = 4 if len(_FIELD.findall(lines[0][1].strip().partition("\t")[2])) == 4 else 3
        is_yearly = "," not in lines[0][1].rpartition("\t")[2]
        layout = Layout(count_rows.YEARS, order, fields if is_yearly else 3, *settings.years or ())
        return opening, layout, remark
    refuse_row_numbers(opening.source, lines)
    if settings.format is Format.SRILM:
        refuse_books(opening)
        return opening, Layout(count_rows.BLANK_COUNT, order), remark
    return opening, *_coca_layout(opening, order or len(numbered_words(names)))


def refuse_row_numbers(source: str, lines: list[tuple[int, str]]) -> None:
    rows = [line.strip().split("\t") if "\t" in line else line.split() for _, line in lines]
    if are_row_numbers([row[0] for row in rows]) and all(
        len(row) > 2 and is_number(row[-1]) for row in rows
    ):
        raise InputError(source, lines[0][0], f"the first column numbers the rows. {_NAME_THEM}")


def _coca_layout(opening: Passage, words: int) -> tuple[Layout, str]:
    """A count, the words, perhaps a tag for each, and in COHA a decade."""
    lines = list(opening_lines(opening))
    rows = [_FIELD.findall(line) for _, line in lines]
    fields = Counter(map(len, rows)).most_common(1)[0][0] - 1
    number, line = lines[0]
    if not fields or not is_number(rows[0][0]):
        cause = f"expected a count, then words and perhaps as many tags, but found {line[:80]!r}"
        raise InputError(opening.source, number, cause)
    decades = sum(bool(_DECADE.fullmatch(row[-1])) for row in rows)
    may_be_dated = fields > 1 and 2 * decades > len(rows)
    if not words and fields % 2 and not may_be_dated:
        words = fields
    if words and may_be_dated and fields - 1 in (words, 2 * words):
        layout = Layout(count_rows.COUNT_TO_DECADE, words, fields)
    elif words and fields in (words, 2 * words):
        layout = Layout(count_rows.COUNT_FIRST, words, fields)
    else:
        others = "tags, and the last a decade" if may_be_dated else "tags"
        raise InputError(
            opening.source,
            number,
            f"of the {fields} columns after the count in {line[:80]!r}, some may be {others}. Give "
            "the number of word columns with --order, or the columns with --words and --count",
        )
    is_dated = layout.kind == count_rows.COUNT_TO_DECADE
    summed = ["tags"] * (fields - is_dated > words) + ["decades"] * is_dated
    taken = f"columns 2 to {words + 1}" if words > 1 else "column 2"
    remark = f"words from {taken}, counts from column 1"
    return layout, remark + (f"; summed over {' and '.join(summed)}" if summed else "")
