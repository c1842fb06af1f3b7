"""How a line of a vertical file is cut into cells."""

import re
from typing import NamedTuple, Self

from headcount_common.corpora.fields import find_name
from headcount_common.corpora.word_columns import WORD_NAMES, Row
from headcount_common.files.delimited import LINES_ABOVE_A_HEADER, line_cells

_OTHER_NAME = re.compile(r"\w*[ _.-]?id|lemma|[ux]?pos|tag|label|ner")
_WORD_NAME = re.compile(rf"\b(?:{'|'.join(WORD_NAMES)})\b", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?:^|\t)"[^"\t]+"(?:\t|$)')


class Dialect(NamedTuple):
    delimiter: str
    is_quoted: bool

    @classmethod
    def of(cls, lines: list[str], has_tags: bool) -> Self:
        """Only a header shows that commas or semicolons part the cells."""
        if has_tags or not lines or any("\t" in line for line in lines):
            return cls("\t", 2 * sum(map(bool, map(_QUOTED_CELL.search, lines))) > len(lines))
        maybe_headers = list(filter(_WORD_NAME.search, lines[:LINES_ABOVE_A_HEADER]))
        for delimiter in ",;":
            if any(is_header(line_cells(line, delimiter)) for line in maybe_headers):
                return cls(delimiter, True)
        return cls(" " if all(" " in line.strip(" ") for line in lines) else "\t", False)

    def cells(self, line: str) -> Row:
        cells = line.split(self.delimiter)
        if self.delimiter == " ":
            return list(filter(None, cells)) if "" in cells else cells
        if self.is_quoted and '"' in line:
            cells = line_cells(line, self.delimiter)
            if self.delimiter != "\t":
                return cells
            return ['"' if cell in ('""', '\\"') else cell for cell in cells]
        return [cell.strip() for cell in cells] if " " in line else cells

    @property
    def cell(self) -> str:
        """A regular expression for one."""
        plain = rf"[^{self.delimiter}\n]*+"
        return rf'(?>(?:"[^"\n]*+")+|{plain})' if self.is_quoted else plain

    @property
    def gap(self) -> str:
        """A regular expression for what parts two cells."""
        return " ++" if self.delimiter == " " else self.delimiter

    def up_to(self, column: int) -> str:
        """A regular expression for all that stands before a column."""
        return f"(?:{self.cell}{self.gap}){{{column}}}"

    def runs(self, columns: list[int]) -> re.Pattern[str]:
        """Matches lines that agree in these columns, much faster than splitting each."""
        places = range(columns[-1] + 1)
        first = (f"(?P<c{n}>{self.cell})" if n in columns else self.cell for n in places)
        later = (f"(?P=c{n})" if n in columns else self.cell for n in places)
        rest = f"(?:{self.gap}.*)?"
        # In Python 3.11.2, `(?:...)*+` keeps a part of the line that fails to match.
        lines = f"(?P<first>{self.gap.join(first)}{rest})\n(?>(?:{self.gap.join(later)}{rest}\n)*)"
        return re.compile(f"^{lines}", re.MULTILINE)


def is_header(row: Row) -> bool:
    others = (_OTHER_NAME.fullmatch(cell.lower()) for cell in row)
    return word_column(row) is not None and any(others)


def word_column(names: list[str]) -> int | None:
    found = (find_name(names, name) for name in WORD_NAMES)
    return next((column for column in found if column is not None), None)
