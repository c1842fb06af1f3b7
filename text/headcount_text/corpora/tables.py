"""CSV and TSV files with a column of text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from headcount_text.corpora.fields import DEFAULT_FIELDS, find_name
from headcount_text.corpora.opening import Opening
from headcount_text.delimited import DELIMITERS, Header, find_header, read_rows
from headcount_text.errors import InputError
from headcount_text.files import Passage

SUFFIXES = (".csv", ".tsv", ".tab")
_NAME = re.compile(r"(?:[\w.:#()-]+(?: [\w.:#()-]+){0,2})?")


class Table(NamedTuple):
    source: str
    header: Header
    columns: list[int]

    def cells(self, passages: Iterable[Passage]) -> Iterator[tuple[int, list[str]]]:
        """Each row's line, and its cells in the columns that are read."""
        width, shift = len(self.header.names), None
        for line, row in read_rows(passages, self.header):
            if shift is None:  # R gives its column of row numbers no name.
                shift = int(len(row) == width + 1 and row[0].isdecimal() and width > 1)
            if len(row) <= max(self.columns) + shift or any(row[width + shift :]):
                cause = (
                    f"the row has {len(row) - shift} cells, and the first has {width}; a text "
                    f"that holds {self.header.delimiter!r} or a line break must be in quotes"
                )
                raise InputError(self.source, line, cause)
            yield line, [row[column + shift] for column in self.columns]


def table_of(opening: Opening, fields: Sequence[str]) -> Table | None:
    """None unless the file is a table with those columns. Numbers name those of a bare table."""
    source = opening.passage.source
    if fields and all(field.isdecimal() and int(field[:9]) for field in fields):
        delimiter, names = first_row(opening)
        header = Header(opening.passage.first_line - 1, delimiter, names)
        columns = [int(field[:9]) - 1 for field in fields]
        return Table(source, header, columns) if max(columns) < len(names) else None

    def places(names: list[str]) -> list[int | None]:
        return [find_name(names, field) for field in fields or DEFAULT_FIELDS]

    found = find_header(opening.passage, lambda names: None not in places(names))
    if not found or not (fields or opening.suffix in SUFFIXES or _is_header(found, opening)):
        return None
    if len(found.names) == 1 and opening.suffix != ".csv":
        found = found._replace(delimiter="\t")
    return Table(source, found, [place for place in places(found.names) if place is not None])


def first_row(opening: Opening) -> tuple[str, list[str]]:
    """The likeliest delimiter, and the first line's cells."""
    line = opening.lines[0]
    # Prose has commas of its own, but those have a space after them.
    delimiter = "\t" if "\t" in line else max(DELIMITERS, key=re.sub(". ", "", line).count)
    return delimiter, next(csv.reader([line], delimiter=delimiter))


def has_names(delimiter: str, cells: list[str], line: str) -> bool:
    """Whether a line reads as the names of columns, and not as prose that lists things."""
    is_spaced = delimiter != "\t" and delimiter + " " in line
    return len(cells) > 1 and not is_spaced and all(map(_NAME.fullmatch, cells))


def _is_header(header: Header, opening: Opening) -> bool:
    """In a file whose name does not say that it is a table, prose may hold the word `text`."""
    line = next(text for at, text in opening.passage.numbered_lines() if at == header.line)
    return has_names(header.delimiter, header.names, line)
