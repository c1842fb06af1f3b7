"""The kinds of input, and telling a user who named the wrong one."""

import re
from enum import StrEnum
from itertools import islice

from headcount_text.files import Passage


class Format(StrEnum):
    TEXT = "text"
    TOKENIZED = "tokenized"
    TSV = "tsv"
    WEB1T = "web1t"
    BOOKS = "books"
    SRILM = "srilm"
    COCA = "coca"
    INDEX = "index"

    @property
    def is_text(self) -> bool:
        return self in (Format.TEXT, Format.TOKENIZED)

    @property
    def command(self) -> str:
        return "`headcount build`" if self.is_text else f"`headcount import --format {self}`"


_SAMPLE_LINES = 50
_LINE = re.compile(r"\S.*")
_SHORT = r"[^\t ]+(?: [^\t ]+){0,7}"
# From the most particular to the least.
_ROWS = {
    Format.BOOKS: re.compile(_SHORT + r"(?:\t[12]\d{3}\t\d+\t\d+|(?:\t\d{1,4},\d+,\d+)+)"),
    Format.TSV: re.compile(_SHORT + r" *\t *\d+"),
    Format.COCA: re.compile(r"\d+(?:\t[^\t ]+){1,16}"),
    Format.SRILM: re.compile(r"(?:\S+\s+){1,8}\d+"),
}
_SRILM_MARK = re.compile(r"<s>\s+\d+|.*</s>\s+\d+")


def guess_format(passage: Passage) -> Format | None:
    """The count format that all the opening lines have, allowing for a header."""
    lines = [found[0].strip() for found in islice(_LINE.finditer(passage.text), _SAMPLE_LINES)]
    for sample in (lines, lines[1:] if len(lines) > 2 else []):
        for candidate, row in _ROWS.items():
            if sample and all(map(row.fullmatch, sample)):
                return candidate
    return None


def check_format(opening: Passage, expected: Format) -> None:
    """Refuse a file that would be read without any fault, and yet give nonsense."""
    found = guess_format(opening)
    if expected.is_text:
        # Prose lines can all end in a number too, so without tabs it takes SRILM's marks.
        lines = opening.text[: 1 << 16].split("\n")
        if found is Format.SRILM and not any(map(_SRILM_MARK.fullmatch, lines)):
            return
    elif (expected, found) != (Format.SRILM, Format.BOOKS):
        return
    if found:
        first = _LINE.search(opening.text)
        cause = f"these are {found} count rows. Use {found.command}"
        raise opening.error(first.start() if first else 0, cause)
