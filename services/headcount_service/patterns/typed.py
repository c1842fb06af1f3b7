"""Finding the strings of a batch that were typed as text, and not as tokens.

A batch is first looked up as it stands, so that one of tokens alone costs nothing more.
"""

from typing import NamedTuple

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.words import byte_set
from headcount_service.patterns.parsing import Patterns
from headcount_service.patterns.scanned import Queries
from headcount_service.patterns.tokenizing import QueryTokenizer
from headcount_service.work import Work

# A known word without one of these after its first byte is surely a token.
_INNER_MARKS = byte_set(b".'")


class Typed(NamedTuple):
    positions: list[int]
    """The strings with a word that tokenizing would change."""
    held: set[str]
    """Those of the words that the index holds all the same, as it does the `No.` of `No. 5`."""


def find_typed(
    queries: Queries, patterns: Patterns, is_unknown: Array, tokenizer: QueryTokenizer, work: Work
) -> Typed:
    def loose_among(chosen: Array) -> dict[int, str]:
        places = np.flatnonzero(chosen)
        words = patterns.words.take(places).strings()
        return {places[at]: words[at] for at in tokenizer.changing(words, work)}

    if not (is_string := queries.are_strings).any():
        return Typed([], set())
    is_doubtful = is_unknown | patterns.words.having(_INNER_MARKS, skip=1)
    is_doubtful[patterns.globs] = False
    if not (loose := loose_among(is_doubtful)):
        return Typed([], set())
    owners = np.repeat(
        np.arange(len(queries)), np.diff(patterns.slots[patterns.shapes[patterns.queries]])
    )
    is_loose, is_typed = np.zeros((2, len(is_unknown)), np.bool_)
    is_loose[[*loose]] = True
    having = np.unique(owners[is_loose.take(patterns.numbers)])
    positions = having[is_string[having]].tolist()
    is_typed[patterns.numbers[np.isin(owners, positions)]] = True
    held = loose_among(is_typed & ~is_unknown).values()
    return Typed(positions, {word for word in held if not tokenizer.is_stray(word)})
