"""CSV and its kin, as spreadsheets, R and pandas write them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from headcount_text.errors import InputError
from headcount_text.files import MAX_LINE_CHARACTERS, Passage

DELIMITERS = "\t,;|"
_LINES_ABOVE_A_HEADER = 20

csv.field_size_limit(MAX_LINE_CHARACTERS)


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(opening: Passage, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first line that, cut at some delimiter, passes for a header. Titles may stand above."""
    filled = (numbered for numbered in opening.numbered_lines() if numbered[1].strip())
    for number, line in islice(filled, _LINES_ABOVE_A_HEADER):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if is_header(names := [cell.strip() for cell in cells]):
                return Header(number, delimiter, names)
    return None


def read_rows(passages: Iterable[Passage], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header that is not empty, with the number of its first line."""
    source, number = "", header.line

    def lines() -> Iterator[str]:
        nonlocal source
        # Between tabs, quotes may be plain characters. The first passage that has any shows it.
        are_plain = None if header.delimiter == "\t" else False
        for passage in passages:
            source = passage.source
            below = [line for at, line in passage.numbered_lines() if at > header.line]
            if are_plain is None and '"' in (text := "\n".join(below)):
                are_plain = not _QUOTED_THROUGHOUT.fullmatch(text)
            for line in below:
                yield (_quoted(line) if are_plain and '"' in line else line) + "\n"

    reader = csv.reader(lines(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield number + 1, cells
            number = header.line + reader.line_num
    except csv.Error as error:
        cause = f"the row's quotes are not as CSV has them ({error}); mend it, or save it again"
        raise InputError(source, number + 1, cause) from None


# Every quote belongs to a cell that is quoted whole. The last may go on in the next passage.
_QUOTED_THROUGHOUT = re.compile(
    r'(?>(?:(?>[^"]*)(?<![^\t\n])"(?>(?:[^"]+|"")*)(?:"(?![^\t\n])|\Z))*)[^"]*'
)


def _quoted(line: str) -> str:
    return '"' + line.replace('"', '""').replace("\t", '"\t"') + '"'
