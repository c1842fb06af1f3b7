"""Telling the user how the files were read, in a few lines however many they are."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

Report = Callable[[str], None]
Tally = dict[str, tuple[str, int]]
"""For each remark's text: the first file that it is about, and the number of such files."""


class Remark(NamedTuple):
    """It comes with one piece of its file."""

    source: str
    text: str


def unreported(line: str) -> None:
    """Tell nobody."""


def add_remarks(tally: Tally, remarks: Iterable[Remark]) -> None:
    for source, text in remarks:
        # A file's name need not be valid text.
        add_tally(tally, {text: (source.encode(errors="replace").decode(), 1)})


def add_tally(tally: Tally, other: Mapping[str, tuple[str, int]]) -> None:
    for text, (source, files) in other.items():
        first, earlier = tally.get(text, (source, 0))
        tally[text] = first, earlier + files


def report_tally(tally: Tally, report: Report) -> None:
    for text, (first, files) in tally.items():
        report(f"{first}{f' and {files - 1:,} more' if files > 1 else ''}: {text}")
