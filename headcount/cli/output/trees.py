"""Printing phrase trees, and lists of them."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from headcount.cli.output.partial import counting_output
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import as_line, emit

if TYPE_CHECKING:
    from headcount_parser.formats.kbest import Candidates


def print_lists(lists: Iterator["Candidates"], *, whole: bool, as_json: bool) -> None:
    """Whole lists, or the first tree of each."""
    with show_progress() as progress:
        for done, candidates in enumerate(counting_output(lists), 1):
            if as_json:
                emit(as_line(candidates.as_dicts() if whole else candidates.first.as_dict()))
            else:
                emit(candidates.berkeley() if whole else candidates.first.brackets() + "\n")
            if sys.stdout.isatty():
                sys.stdout.flush()
            elif done % 100 == 0:
                progress("Sentences", done, 0)
