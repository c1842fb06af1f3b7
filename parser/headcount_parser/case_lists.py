"""Lists of attachment cases, as people keep them: one a line, in a text file or a spreadsheet."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from headcount_text.errors import InputError
from headcount_text.files import read_lines, source_name
from headcount_text.tokenizer import composed


class Case(NamedTuple):
    words: list[str]
    answer: str | None


def read_cases(path: Path, size: int, choices: Sequence[str], encoding: str) -> Iterator[Case]:
    """Rows of `size` words. Either every row has the right choice after them, or none has."""
    first_line, answered = 0, False
    for number, line in read_lines(path, encoding=encoding):
        if line.startswith("#") or not line.strip().strip('\t ,;"'):
            continue
        case = _case(composed(line), size, choices)
        if case and not first_line:
            first_line, answered = number, bool(case.answer)
        if not case:
            cause = f"expected {size} words and perhaps {' or '.join(choices)}, not {line[:60]!r}"
        elif bool(case.answer) != answered:
            cause = f"only one of this row and line {first_line} gives the right choice"
        else:
            yield case
            continue
        raise InputError(source_name(path), number, f"{cause}; start a title or header with #")


def _case(line: str, size: int, choices: Sequence[str]) -> Case | None:
    """By the first separator that gives the right number of cells."""
    for separator in "\t;, " if len(line) < csv.field_size_limit() else "":
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
        words = [cell for cell in cells if cell]
        if len(words) == size + 1 and words[-1].lower() in choices:
            return Case(words[:-1], words[-1].lower())
        if len(words) == size:
            return Case(words, None)
    return None
