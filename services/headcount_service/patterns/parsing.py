"""From queries as users write them to slots of words, spelled as an index spells them."""

import string
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.words import Words, byte_set
from headcount_service.patterns.groups import read_groups
from headcount_service.patterns.notation import Query, Spelling
from headcount_service.patterns.patterns import CONDITION_BYTES, Patterns, run_of
from headcount_service.patterns.queries import Queries
from headcount_service.patterns.shapes import Splitting, expand
from headcount_service.store.text import MAX_LENGTH
from headcount_service.work import Work

# Every index spells a word without these as it stands.
_RESPELLED_BYTES = byte_set([*b"<", *string.ascii_uppercase.encode(), *range(0x80, 0x100)])


def parse_patterns(
    queries: Sequence[Query], spell: Spelling, work: Work, *, report: bool = False
) -> Patterns:
    tokens = (scanned := Queries.of(queries)).tokens(report=report)
    return parse_tokens(
        tokens.replaced(read_groups(scanned, tokens, spell, None, work)), spell, work
    )


def parse_tokens(
    tokens: Patterns, spell: Spelling, work: Work, split: Splitting | None = None
) -> Patterns:
    patterns = expand(tokens, spell, work, split)
    if not len(unusual := patterns.words.having(_RESPELLED_BYTES).nonzero()[0]):
        return patterns
    unusual = unusual[~patterns.words.take(unusual).having(CONDITION_BYTES)]
    lines = patterns.words.take(unusual).lines().tobytes().decode()
    spelled = Words.from_lines(spell(lines).encode())
    return patterns._replace(words=patterns.words.replaced(unusual, spelled))


def parse_words(words: Sequence[str], spell: Spelling) -> Words:
    """Literal words, whatever characters they hold."""
    text = "\n".join(words) + "\n"
    if text.count("\n") != len(words):
        # No stored word holds white space, so any other keeps these words unknown.
        text = "".join(word.replace("\n", " ") + "\n" for word in words)
    return Words.from_lines(spell(text).encode())


def length_faults(patterns: Patterns, orders: Collection[int]) -> Iterator[tuple[int, str]]:
    """The position and cause of each further query that has a shape of some other length."""
    lengths = patterns.shapes[1:] - patterns.shapes[:-1]
    is_lacking = _lacking_lengths(*orders).take(lengths, mode="clip")
    if not np.count_nonzero(is_lacking):
        return
    longest = np.full(len(patterns.queries) - 1, -1)
    np.maximum.at(longest, run_of(patterns.queries, is_lacking.nonzero()[0]), lengths[is_lacking])
    sizes, held = np.diff(patterns.queries), describe_orders(orders)
    for position in np.flatnonzero(longest >= 0).tolist():
        if position not in patterns.failures:
            has, is_ = ("can have", "can be") if sizes[position] > 1 else ("has", "is")
            found = f"{has} length {longest[position]}" if longest[position] else f"{is_} empty"
            yield position, f"the pattern {found}, but {held}"


@cache
def _lacking_lengths(*orders: int) -> Array:
    """By length; the last stands for all that are longer."""
    return np.isin(np.arange(max(orders, default=0) + 2), orders, invert=True)


def describe_orders(orders: Collection[int]) -> str:
    if len(orders) == MAX_LENGTH:
        return f"a pattern may have from 1 to {MAX_LENGTH} tokens"
    return f"the orders held are {', '.join(map(str, sorted(orders)))}"
