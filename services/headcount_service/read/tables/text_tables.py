"""Count tables in text files: plain `ngram<TAB>count`, and CSV in its dialects."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from headcount_common.errors import InputError
from headcount_common.files.delimited import DELIMITERS, Header, Row, line_cells, read_blocks
from headcount_common.files.passages import Passage
from headcount_service.read.formats import Format
from headcount_service.read.pieces import Piece, remark_piece
from headcount_service.read.settings import NamedColumns, ReadSettings
from headcount_service.read.tables import count_rows
from headcount_service.read.tables.columns import (
    NUMBERED_HEADER,
    SAMPLE_ROWS,
    Columns,
    find_columns,
    is_data,
    names_a_count,
)
from headcount_service.read.tables.count_cells import has_tuples
from headcount_service.read.tables.count_lines import read_count_lines
from headcount_service.read.tables.count_rows import Layout
from headcount_service.read.tables.layouts import opening_lines, refuse_books, refuse_row_numbers
from headcount_service.read.tables.numbers import is_number

_PLAIN_ROW = re.compile(r"[ \t]*([^ \t][^\t]*)\t[ \t]*([^ \t]+)[ \t]*")
_PLAIN_COLUMNS = Columns((0,), 1, ["", ""], 0, 2)


def text_table_pieces(
    opening: Passage, rest: Iterator[Passage], settings: ReadSettings
) -> Iterator[Piece]:
    source, named, order = opening.source, settings.columns, settings.order
    lines = dict(islice(opening_lines(opening), SAMPLE_ROWS))
    first = next(iter(lines.values()))
    if not named and _is_plain(first) and not _opens_with_tuples(lines):
        delimiter, columns, tuples = "\t", _PLAIN_COLUMNS, False
        if first.split() == NUMBERED_HEADER:
            remark = "took `0 1` for a row; if it is pandas' header, add --words 0 --count 1"
            yield remark_piece(source, remark)
    else:
        if not named:
            refuse_books(opening)
        delimiter, rows = _cut_into_cells(lines, named)
        if delimiter == " " and _is_from_uniq(first, named):
            yield remark_piece(source, "counts from column 1, words from the rest of each line")
            layout = Layout(count_rows.COUNT_FIRST, order or 0)
            yield from (partial(read_count_lines, each, layout) for each in chain([opening], rest))
            return
        columns = _find_columns(source, delimiter, rows, lines, named)
        tuples = has_tuples((row for row in rows if row[0] > columns.header_line), columns)
        yield remark_piece(source, columns.remark())
    is_quoted = lines.get(columns.header_line, "").lstrip().startswith('"')
    header = Header(columns.header_line, delimiter, columns.names, is_quoted)
    is_plain = (delimiter, columns.words, columns.counts, len(columns.names)) == ("\t", (0,), 1, 2)
    is_said = columns is not _PLAIN_COLUMNS
    for block in read_blocks(chain([opening], rest), header):
        if is_plain and not block.is_quoted and not tuples:
            yield partial(read_count_lines, block.passage, Layout(count_rows.TAB_COUNT, order or 0))
            continue
        if not is_said:
            is_said = True
            yield remark_piece(source, "took the quotes around cells for CSV's, not for words")
        from headcount_service.read.tables.count_columns import CountTable  # It loads pyarrow.

        yield partial(CountTable(source, columns, order, tuples, delimiter).read_rows, block.rows())


def _is_plain(line: str) -> bool:
    found = _PLAIN_ROW.fullmatch(line)
    return bool(found and is_number(found[2]))


def _opens_with_tuples(lines: dict[int, str]) -> bool:
    return has_tuples(((n, line_cells(line, "\t")) for n, line in lines.items()), _PLAIN_COLUMNS)


def _is_from_uniq(line: str, named: NamedColumns) -> bool:
    """`uniq -c` writes an indented count, and then the whole line, however many its words."""
    means_the_rest = not named.words or (named.words == ("2",) and line.startswith(" "))
    return named.count == "1" and means_the_rest and is_number(line.split()[0])


def _cut_into_cells(lines: dict[int, str], named: NamedColumns) -> tuple[str, list[Row]]:
    """By the delimiter that sets a number, or a count's name, apart in the most lines."""

    def evidence(delimiter: str) -> float:
        rows = [cells for _, cells in tables[delimiter] if len(cells) > 1]
        found = sum(
            is_data(cells) or names_a_count(cells) or named.count in cells for cells in rows
        )
        # Spaces also stand between words, and after commas.
        return found / 2 if delimiter == " " else found

    tables = {
        delimiter: [(n, cells) for n in lines if any(cells := line_cells(lines[n], delimiter))]
        for delimiter in DELIMITERS + " "
    }
    delimiter = max(tables, key=evidence)
    rows = tables[delimiter]
    if delimiter == "\t" and not named and all(sum(map(bool, cells)) <= 2 for _, cells in rows):
        # Tabs may be repeated to line two columns up.
        rows = [(n, cells if len(cells) == 2 else list(filter(None, cells))) for n, cells in rows]
    return delimiter, rows


def _find_columns(
    source: str, delimiter: str, rows: list[Row], lines: dict[int, str], named: NamedColumns
) -> Columns:
    first_line, first = next(iter(lines.items()))
    has_table = any(is_data(cells) or names_a_count(cells) for _, cells in rows)
    # Spaces part columns only under a header, or where the user says so.
    is_headed = first.startswith('"') or (
        rows and not is_data(rows[0][1]) and names_a_count(rows[0][1])
    )
    if not has_table or (delimiter == " " and not named and not is_headed):
        refuse_row_numbers(source, list(lines.items()))
        raise InputError(
            source,
            first_line,
            f"expected a table of words and counts, but found {first[:80]!r}. For `of the 12` use "
            f"{Format.SRILM.command}; for `12 of the`, --count 1; for other columns, --words and "
            f"--count; and for running text, {Format.TEXT.command}",
        )
    return find_columns(source, rows, named)
