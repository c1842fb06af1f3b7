"""The columns before a vertical file's words, which number them or name their sentence or text."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode
from typing import NamedTuple, Self

from headcount_common.corpora.word_columns import Row

_LAST_NUMBER = re.compile(r"\d{1,18}$")
NO_WORD = re.compile(r"\d+[-.]\d+")
"""The number of a multiword token or an empty node."""


class IdColumns(NamedTuple):
    width: int
    """The words stand in the next."""
    groups: list[int]
    """Those that stay the same throughout a text or a sentence."""
    has_numbers: bool
    """Whether one goes up from word to word."""
    counter: int | None
    """One that starts again in each sentence or text."""
    first_number: str

    @classmethod
    def of(cls, rows: Sequence[Row], word: int | None) -> Self:
        """`word` is the column of words, if a header names it."""
        groups, has_numbers, counter, first_number = [], False, None, ""
        usual = mode(map(len, rows)) if rows else 0
        columns = list(zip(*(row for row in rows if len(row) >= usual), strict=False))
        width = max(len(columns) - 1, 0) if word is None else word
        for column, cells in enumerate(columns[:width]):
            if first := _counted_from(cells):
                has_numbers, counter, first_number = True, column, first
            elif _go_up(cells):
                has_numbers = True
            elif _come_in_runs(cells):
                groups.append(column)
            elif word is None:
                width = column
                break
        if word is None and groups and not has_numbers and _may_be_counts(columns[0]):
            return cls(0, [], False, None, "")
        return cls(width, groups, has_numbers, counter, first_number)

    def restart_at(self, row: Row) -> bool:
        return self.counter is not None and row[self.counter :][:1] == [self.first_number]


def _counted_from(cells: Sequence[str]) -> str | None:
    """`0` or `1`, if the column counts from there, again and again."""
    words = [cell for cell in cells if not NO_WORD.fullmatch(cell)]
    if not words or words[0] not in ("0", "1") or not all(map(_LAST_NUMBER.fullmatch, words)):
        return None
    steps = list(pairwise(map(int, words)))
    rising = sum(after == before + 1 for before, after in steps)
    restarts = sum(after == int(words[0]) for _, after in steps)
    return words[0] if rising + restarts == len(steps) and 2 * rising >= len(steps) else None


def _go_up(cells: Sequence[str]) -> bool:
    """As `88103`, `w12` and offsets do, which may start again in each text."""
    numbers = [int(found[0]) for cell in cells if (found := _LAST_NUMBER.search(cell[-18:]))]
    rising = sum(after > before for before, after in pairwise(numbers))
    return len(numbers) == len(cells) > 1 and 4 * rising >= 3 * (len(cells) - 1)


def _come_in_runs(cells: Sequence[str]) -> bool:
    same = sum(before == after for before, after in pairwise(cells))
    return len(cells) > 1 and 3 * same >= 2 * (len(cells) - 1)


def _may_be_counts(cells: Sequence[str]) -> bool:
    """A table of n-grams may have its counts first, from the highest down."""
    numbers = [int(cell) for cell in cells if _LAST_NUMBER.fullmatch(cell)]
    return len(set(numbers)) > 1 and numbers == sorted(numbers, reverse=True)
