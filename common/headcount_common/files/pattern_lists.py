"""Lists of query patterns, as people keep them: one a line, or one column of a spreadsheet."""

import csv
from collections.abc import Iterator
from pathlib import Path

from headcount_common.errors import InputError
from headcount_common.files.passages import read_passages, source_name


def read_patterns(path: Path, *, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each pattern's line number, and the pattern with single spaces. Skips blank lines."""
    is_csv = ".csv" in (suffix.lower() for suffix in path.suffixes)
    for passage in read_passages(path, encoding=encoding, size=1 << 20):
        for number, line in enumerate(passage.text.split("\n"), passage.first_line):
            text = _only_cell(path, number, line) if is_csv else line
            if text.strip():
                yield number, single_spaced(text)


def single_spaced(pattern: str) -> str:
    # Not str.split(), which also splits at U+00A0; that may stand inside a token.
    return " ".join(filter(None, pattern.replace("\t", " ").split(" ")))


def _only_cell(path: Path, number: int, line: str) -> str:
    try:
        cells = [cell for cell in next(csv.reader([line], strict=True), []) if cell.strip()]
    except csv.Error as error:
        raise InputError(source_name(path), number, f"not a row of CSV ({error})") from None
    if len(cells) > 1:
        cause = f"expected one pattern a row, and found {len(cells)} columns; keep only one"
        raise InputError(source_name(path), number, cause)
    return "".join(cells)
