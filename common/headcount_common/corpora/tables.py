"""CSV and TSV files with a column of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from headcount_common.corpora.fields import DEFAULT_FIELDS, find_name, no_such_field
from headcount_common.corpora.opening import Opening
from headcount_common.errors import InputError
from headcount_common.files.delimited import DELIMITERS, Header, find_header, header_at, read_rows
from headcount_common.files.passages import Passage

SUFFIXES = (".csv", ".tsv", ".tab")
_R_HEADER = re.compile(r'"[\w.]+"(?: "[\w.]+")+')
_ROWS_BELOW_A_TITLE = 3


class Table(NamedTuple):
    source: str
    header: Header
    columns: list[int]

    def cells(self, passages: Iterable[Passage]) -> Iterator[tuple[int, list[str]]]:
        """Each row's line, and its cells in the columns that are read."""
        width, shift = len(self.header.names), None
        # R quotes its header, gives its row numbers no name, and writes NA for a missing text.
        is_from_r = self.header.is_quoted
        for line, row in read_rows(passages, self.header):
            if shift is None:
                shift = int(is_from_r and len(row) == width + 1 and row[0].isdecimal())
            if len(row) <= max(self.columns) + shift or any(row[width + shift :]):
                cause = (
                    f"the row has {len(row) - shift} cells, and the first has {width}; a text "
                    f"that holds {self.header.delimiter!r} or a line break must be in quotes"
                )
                raise InputError(self.source, line, cause)
            cells = [row[column + shift] for column in self.columns]
            yield line, [cell * (cell != "NA") for cell in cells] if is_from_r else cells


def table_of(opening: Opening, fields: Sequence[str], labels: Mapping[str, str]) -> Table | None:
    """None unless the file is a table with those columns. Numbers name those of a bare table."""
    if not (table := _text_table(opening, fields)):
        return None
    names = table.header.names
    for option, label in labels.items():
        place = int(label[:9]) - 1 if label.isdecimal() else find_name(names, label)
        if place is None or not 0 <= place < len(names):
            raise no_such_field(table.source, None, label, names, option)
        table.columns.append(place)
    return table


def _text_table(opening: Opening, fields: Sequence[str]) -> Table | None:
    source, first = opening.passage.source, first_row(opening)
    if fields and all(field.isdecimal() and int(field[:9]) for field in fields):
        header = first._replace(line=first.line - 1, is_quoted=False)
        columns = [int(field[:9]) - 1 for field in fields]
        return Table(source, header, columns) if max(columns) < len(first.names) else None

    def places(names: list[str]) -> list[int | None]:
        return [find_name(names, field) for field in fields or DEFAULT_FIELDS]

    is_first = None not in places(first.names)
    found = first if is_first else find_header(opening.passage, lambda n: None not in places(n))
    if not found:
        return None
    # Above a header stand only titles. Else it is a row that happens to hold the field's name.
    if not is_first and sum(map(bool, first.names)) >= max(2, len(found.names)):
        return None
    is_sure = fields or opening.suffix in SUFFIXES
    if not is_sure and not has_rows(opening, found, 1 if is_first else _ROWS_BELOW_A_TITLE):
        return None
    if len(found.names) == 1:
        found = found._replace(delimiter="," if opening.suffix == ".csv" else "\t")
    return Table(source, found, [place for place in places(found.names) if place is not None])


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
