"""CSV and its kin, as spreadsheets, R and pandas write them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from headcount_common.errors import InputError
from headcount_common.files.passages import MAX_LINE_CHARACTERS, Passage

DELIMITERS = "\t;|,"
LINES_ABOVE_A_HEADER = 20

csv.field_size_limit(MAX_LINE_CHARACTERS)

# Groups are atomic throughout, so that a bad row fails in linear time.
_INSIDE_QUOTES = r'(?>(?:[^"]+|"")*)'
# A quote within a cell is doubled or, by R, written after a backslash.
_QUOTED_CELL = re.compile(r' *"(?! )((?>(?:[^"]|"")+)|(?>(?:\\"(?! *$)|[^"]|"")+))" *')
# Every quote belongs to a cell that is quoted whole. The last may go on in the next passage.
_QUOTED_THROUGHOUT = re.compile(
    rf'(?>(?:(?>[^"]*)(?<![^\t\n])"{_INSIDE_QUOTES}(?:"(?![^\t\n])|\Z))*)[^"]*'
)

Row = tuple[int, list[str]]
"""The number of its first line, and its cells."""


class Header(NamedTuple):
    line: int
    """0 for a file that has none."""
    delimiter: str
    names: list[str]
    is_quoted: bool = False
    keeps_spaces: bool = False
    """Whether those that start a cell are part of it."""


class Block(NamedTuple):
    """Whole rows, which can be parsed apart from the rest of their file."""

    passage: Passage
    delimiter: str
    is_quoted: bool
    """If not, any quotes in it are ordinary characters."""

    def rows(self, *, keep_spaces: bool = False) -> Iterator[Row]:
        """Those that are not empty."""
        text = self.passage.text
        if keep_spaces and self.is_quoted:  # Spaces before a cell's quotes are still no part of it.
            text = re.sub(rf'(?<![^{self.delimiter}\n]) *("{_INSIDE_QUOTES}")', r"\1", text)
        reader = csv.reader(
            io.StringIO(text),
            delimiter=self.delimiter,
            skipinitialspace=not keep_spaces,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
        )
        line = first = self.passage.first_line
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            raise InputError(self.passage.source, line, str(error)) from None


def line_cells(line: str, delimiter: str) -> list[str]:
    """For looking a file over: the cells of one line, whatever the state of its quotes."""
    if delimiter == "\t":
        cells = [cell.strip() for cell in line.split("\t")]
        return [
            cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells
        ]
    rows = csv.reader([_doubled(line, delimiter)], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(rows)]


def header_at(number: int, line: str, delimiter: str) -> Header:
    is_quoted = line.lstrip().startswith('"')
    return Header(number, delimiter, line_cells(line, delimiter), is_quoted)


def find_header(opening: Passage, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first line that, cut at some delimiter, passes for a header. Titles may stand above."""
    filled = (numbered for numbered in opening.numbered_lines() if numbered[1].strip())
    for number, line in islice(filled, LINES_ABOVE_A_HEADER):
        # A table of one column is CSV, whose cells are quoted as they need.
        for delimiter in sorted(",\t;|", key=line.count, reverse=True):
            if is_header((header := header_at(number, line, delimiter)).names):
                return header
    return None


def read_rows(passages: Iterable[Passage], header: Header) -> Iterator[Row]:
    """Each row below the header that is not empty."""
    for block in read_blocks(passages, header):
        yield from block.rows(keep_spaces=header.keeps_spaces)


def read_blocks(passages: Iterable[Passage], header: Header) -> Iterator[Block]:
    """All that stands below the header."""
    below = filter(None, (from_line(passage, header.line + 1) for passage in passages))
    for passage in below:
        # Between tabs or spaces, quotes may be words. The first passage that has any shows it.
        if '"' not in passage.text:
            yield Block(passage, header.delimiter, False)
        elif header.is_quoted or header.delimiter not in "\t " or _are_quoted(passage.text, header):
            yield from _quoted_blocks(chain([passage], below), header.delimiter)
        else:
            yield from (Block(each, header.delimiter, False) for each in chain([passage], below))


def from_line(passage: Passage, line: int) -> Passage | None:
    if line <= passage.first_line:
        return passage
    rest = passage.text.split("\n", line - passage.first_line)[-1]
    return Passage(passage.source, line, rest) if rest else None


def _are_quoted(text: str, header: Header) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    on_every_line = len(lines) > 1 and all('"' in line for line in lines)
    width = len(header.names)
    if header.delimiter == " ":
        return on_every_line or any('"' in line and len(line.split()) > width for line in lines)
    if any(
        line.count("\t") + 1 != width and len(re.split(r"\t[ \t]*", line.strip())) != width
        for line in lines
    ):
        return bool(_QUOTED_THROUGHOUT.fullmatch(text))
    # No cell spans lines. A program quotes either all text, or the cells that it thinks need it.
    cells = (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell)
    is_needed = False
    for cell in cells:
        if not (quoted := _QUOTED_CELL.fullmatch(cell)):
            return False
        is_needed = is_needed or any(character in quoted[1] for character in '", ')
    return is_needed or on_every_line


def _quoted_blocks(passages: Iterable[Passage], delimiter: str) -> Iterator[Block]:
    held, tried = None, 0
    for passage in passages:
        held = held._replace(text=held.text + passage.text) if held else passage
        # Waiting for a long row to double keeps the time linear.
        if len(held.text) >= 2 * tried:
            whole, held = _cut_after_rows(held, delimiter)
            yield Block(whole, delimiter, True)
            if (tried := len(held.text) if held else 0) > MAX_LINE_CHARACTERS:
                break
    if held:
        whole, held = _cut_after_rows(held, delimiter)
        yield Block(whole, delimiter, True)
    if held:
        raise held.error(0, "the row's quotes are not as CSV has them; mend it, or save it again")


def _cut_after_rows(passage: Passage, delimiter: str) -> tuple[Passage, Passage | None]:
    """The sound, whole rows at its start, and the rest."""
    readings = [passage.text]
    if '"' not in passage.text:
        return passage, None
    if '\\"' in passage.text:
        readings.append(_doubled(passage.text, delimiter))
    rows = (text[: _rows(delimiter).match(text).end()] for text in readings)  # type: ignore[union-attr]
    whole = max(rows, key=lambda text: text.count("\n"))
    rest = from_line(passage, passage.first_line + whole.count("\n"))
    return passage._replace(text=whole), rest


def _doubled(text: str, delimiter: str) -> str:
    r"""R's write.table has \" for a quote, and leaves a backslash as it is, even a last one."""
    after_a_cell = r'$| [\d"]' if delimiter == " " else rf"$|[{delimiter}](?! )"
    return re.sub(rf'\\"(?!{after_a_cell})', '""', text, flags=re.MULTILINE)


@cache
def _rows(delimiter: str) -> re.Pattern[str]:
    padding = "" if delimiter == " " else " *"
    cell = rf'(?>{padding}"{_INSIDE_QUOTES}"{padding}|(?!{padding}")[^{delimiter}\n]*)'
    return re.compile(rf"(?>{cell}(?:[{delimiter}]{cell})*\n)*")
