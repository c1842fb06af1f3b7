"""Finding the strings of a batch that were typed as text, and not as tokens.

A batch is first looked up as it stands, so that one of tokens alone costs nothing more.
"""

from typing import NamedTuple

import numpy as np

from headcount_service.memory import Array
from headcount_service.query.patterns import Patterns, Queries
from headcount_service.query.tokenizing import QueryTokenizer
from headcount_service.query.work import Work
from headcount_service.words import Words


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
        found = zip(places.tolist(), words, strict=True)
        return {place: word for place, word in found if not tokenizer.is_token(word, work)}

    is_string = queries.are_strings()
    if not (loose := is_string.any() and loose_among(is_unknown | _has_inner_mark(patterns.words))):
        return Typed([], set())
    owners = np.repeat(np.arange(len(queries)), np.diff(patterns.slots[patterns.queries]))
    is_loose, is_typed = np.zeros((2, len(is_unknown)), np.bool_)
    is_loose[[*loose]] = True
    having = np.unique(owners[is_loose.take(patterns.numbers)])
    positions = having[is_string[having]].tolist()
    is_typed[patterns.numbers[np.isin(owners, positions)]] = True
    held = loose_among(is_typed & ~is_unknown).values()
    return Typed(positions, {word for word in held if not tokenizer.has_clitic(word)})


def _has_inner_mark(words: Words) -> Array:
    """A period or an apostrophe after the first byte. Other known words are surely tokens."""
    starts, ends = words.spans[:, 0], words.spans[:, 1]
    marks = np.flatnonzero((words.text == ord(".")) | (words.text == ord("'")))
    owners = np.searchsorted(ends, marks, "right").clip(max=len(ends) - 1)
    found = np.zeros(len(ends), np.bool_)
    found[owners[starts[owners] < marks] if len(ends) else []] = True
    return found
