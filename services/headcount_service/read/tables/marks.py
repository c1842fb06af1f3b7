"""How an exported table says what its rows alone would not show.

A lower bound has a leading zero, `big dog<TAB>05`, which other programs read as 5 and which stays
with its row through `sort` and `grep`. A table with a header has a column for it instead.
"""

import re
from collections.abc import Mapping

AT_LEAST_COLUMN = "at_least"
BOUND = "0"
"""What stands before a count that is a lower bound."""
ARCS = "<ARCS>"
"""The word of a row that counts 0, in a table of arcs whose totals do not show it."""

_BOUNDED = re.compile(r"^([^\t\n]+)\t0\d", re.MULTILINE)
_PADDED = re.compile(r"\t00\d")


def bounded_orders(rows: str) -> set[int]:
    """The orders of which some `ngram<TAB>count` is marked as a lower bound."""
    if "\t0" not in rows or _PADDED.search(rows):
        return set()
    return {ngram.strip(" ").count(" ") + 1 for ngram in _BOUNDED.findall(rows)}


def are_totals_of_arcs(totals: Mapping[int, int]) -> bool:
    """Each arc is one trigram and two bigrams. Text has fewer bigrams than words."""
    return totals.keys() == {1, 2, 3} and totals[3] < totals[1] < totals[2] == 2 * totals[3]


def marks_arcs(rows: str) -> bool:
    return f"{ARCS}\t0\n" in rows
