"""CSV files, TSV files and sheets with a column of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from headcount_common.corpora.extracts import CorpusSettings
from headcount_common.corpora.fields import DEFAULT_FIELDS, find_name, listed, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.errors import InputError
from headcount_common.files.delimited import (
    DELIMITERS,
    Header,
    Row,
    find_header,
    header_at,
    read_rows,
)
from headcount_common.files.passages import Passage

SUFFIXES = (".csv", ".tsv", ".tab")
NAME_THE_COLUMN = "Name the column of text with --field, or give its number if there is no header"
_R_HEADER = re.compile(r'"[\w.]+"(?: "[\w.]+")+')
_ROWS_BELOW_A_TITLE = 3
_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")
_QUESTIONS = {("StartDate", "Start Date"), ("ResponseId", "Response ID"), ("V1", "ResponseID")}


class Table(NamedTuple):
    header_line: int
    """The rows are those below it."""
    names: list[str]
    """In a table without a header, the columns' numbers."""
    columns: dict[str, int]
    """The place of each that an option names."""


def table_of(opening: Opening, settings: CorpusSettings) -> tuple[Table, Header] | None:
    """None unless the file is a table with the columns of text."""
    source, first, fields = opening.passage.source, first_row(opening), settings.fields
    if are_numbers(fields):
        header = first._replace(line=first.line - 1, is_quoted=False)
        table = _bare_table(source, header.line, len(first.names), settings)
        return table and (table, header)
    has_fields = partial(_has_fields, fields)
    is_first = has_fields(first.names)
    found = first if is_first else find_header(opening.passage, has_fields)
    if not found or not (is_first or _is_title(first.names, found.names)):
        return None
    is_sure = fields or opening.suffix in SUFFIXES
    if not is_sure and not has_rows(opening, found, 1 if is_first else _ROWS_BELOW_A_TITLE):
        return None
    if len(found.names) == 1:
        found = found._replace(delimiter="," if opening.suffix == ".csv" else "\t")
    return _table(source, found.line, found.names, settings), found


def sheet_table(source: str, opening: Sequence[Row], settings: CorpusSettings) -> Table | None:
    """The same, from a sheet's first rows."""
    if are_numbers(settings.fields):
        width = max((len(cells) for _, cells in opening), default=0)
        return _bare_table(source, 0, width, settings)
    for line, names in opening:
        is_first = line == opening[0][0]
        if _has_fields(settings.fields, names) and (is_first or _is_title(opening[0][1], names)):
            return _table(source, line, names, settings)
    return None


def no_such_column(source: str, sheets: list[list[Row]], settings: CorpusSettings) -> InputError:
    """Each sheet's header is taken to be the first of its fullest rows."""
    headers = [max((row for _, row in rows), key=lambda r: sum(map(bool, r))) for rows in sheets]
    names = list(dict.fromkeys(name for header in headers for name in header if name))
    cause = (
        f"no sheet has the column {listed(settings.fields or DEFAULT_FIELDS)}, only "
        f"{listed(names)}. {NAME_THE_COLUMN}"
    )
    return InputError(source, None, cause)


def table_rows(
    passages: Iterable[Passage], source: str, table: Table, header: Header
) -> Iterator[Row]:
    width, shift = len(header.names), None
    # R quotes its header, and gives its row numbers no name.
    is_from_r, last = header.is_quoted, max(table.columns.values())
    for line, row in read_rows(passages, header):
        if shift is None:
            shift = int(is_from_r and len(row) == width + 1 and row[0].isdecimal())
        if len(row) <= last + shift or any(cell.strip(" ") for cell in row[width + shift :]):
            cause = (
                f"the row has {len(row) - shift} cells, and the first has {width}; a text "
                f"that holds {header.delimiter!r} or a line break must be in quotes"
            )
            raise InputError(source, line, cause)
        yield line, row[shift:]


def without_missing(rows: Iterator[Row], header: Header) -> Iterator[Row]:
    """R, which quotes its header, writes NA for a missing text."""
    if not header.is_quoted:
        return rows
    return ((line, ["" if cell == "NA" else cell for cell in row]) for line, row in rows)


def without_questions(
    names: list[str], rows: Iterator[Row]
) -> tuple[Iterator[Row], tuple[str, ...]]:
    """Qualtrics writes a survey's questions below the header and then, but in xlsx, their ids."""
    opening, passed = list(islice(rows, 3)), 0
    for number, (_, cells) in enumerate(opening, 1):
        has_questions = number == 1 and not _QUESTIONS.isdisjoint(zip(names, cells, strict=False))
        ids = sum(bool(_IMPORT_ID.match(str(cell))) for cell in cells)
        if has_questions or 2 * ids > sum(map(bool, cells)):
            passed = number
    notes = ("passed over the rows in which Qualtrics describes the questions",) if passed else ()
    return chain(opening[passed:], rows), notes


def are_numbers(fields: Sequence[str]) -> bool:
    return bool(fields) and all(field.isdecimal() and int(field[:9]) for field in fields)


def _has_fields(fields: Sequence[str], names: list[str]) -> bool:
    return all(find_name(names, field) is not None for field in fields or DEFAULT_FIELDS)


def _is_title(first: list[str], header: list[str]) -> bool:
    """Above a header stand only titles. Else it is a row that happens to hold the field's name."""
    return sum(map(bool, first)) < max(2, sum(map(bool, header)))


def _bare_table(source: str, line: int, width: int, settings: CorpusSettings) -> Table | None:
    if max(int(field[:9]) for field in settings.fields) > width:
        return None
    return _table(source, line, [str(number + 1) for number in range(width)], settings)


def _table(source: str, line: int, names: list[str], settings: CorpusSettings) -> Table:
    fields = [("--field", field) for field in settings.fields or DEFAULT_FIELDS]
    columns = {}
    for option, field in [*fields, *settings.labels.items()]:
        place = find_name(names, field)
        if place is None and are_numbers([field]):
            place = int(field[:9]) - 1
        if place is None or place >= len(names):
            raise no_such_field(source, None, field, names, option)
        columns[field] = place
    return Table(line, names, columns)


def first_row(opening: Opening) -> Header:
    """The first line, cut at its likeliest delimiter."""
    line = opening.lines[0]
    # Prose has commas of its own, but those have a space after them.
    delimiter = "\t" if "\t" in line else max(DELIMITERS, key=re.sub(". ", "", line).count)
    return header_at(opening.first_line, line, " " if _R_HEADER.fullmatch(line) else delimiter)


def has_rows(opening: Opening, header: Header, least: int) -> bool:
    """Whether that line and those below it read as a table, and not as prose that lists things."""
    text = opening.text.split("\n", header.line - opening.passage.first_line)[-1]
    line, delimiter, width = text.partition("\n")[0], header.delimiter, len(header.names)
    is_prose = delimiter in ",;|" and re.match(r" |\d{3}\b", line.partition(delimiter)[2])
    if width < 2 or is_prose:
        return False
    if delimiter == "\t" and '\t"' not in text:
        text = text.replace('"', "")
    rows = list(filter(None, csv.reader(io.StringIO(text), delimiter=delimiter)))
    widths = (width, width + 1) if header.is_quoted else (width,)
    fitting = sum(len(row) in widths for row in rows[1:])
    # A row or two may be faulty, or cut off here.
    return fitting >= least and fitting >= 0.9 * len(rows) - 2
