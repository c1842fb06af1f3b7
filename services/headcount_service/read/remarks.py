"""Telling the user how the files were read, in a few lines however many they are."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

Report = Callable[[str], None]
Tally = dict[str, tuple[str, int]]
"""For each remark's text: the first file that it is about, and the number of such files."""


class Remark(NamedTuple):
    source: str
    text: str
    opens_file: bool = True
    """Whether it comes with its file's first piece. Only those are counted."""


def unreported(line: str) -> None:
    """Tell nobody."""


def add_remarks(tally: Tally, remarks: Iterable[Remark]) -> None:
    for source, text, opens_file in remarks:
        add_tally(tally, {text: (source, int(opens_file))})


def add_tally(tally: Tally, other: Mapping[str, tuple[str, int]]) -> None:
    for text, (source, files) in other.items():
        first, earlier = tally.get(text, (source, 0))
        tally[text] = first, earlier + files


def report_tally(tally: Tally, report: Report) -> None:
    for text, (first, files) in tally.items():
        others = f" and {files - 1:,} more" if files > 1 else "" if files else ", further on"
        report(f"{first}{others}: {text}")
