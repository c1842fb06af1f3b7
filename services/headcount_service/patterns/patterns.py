"""A batch of patterns as arrays, and the ways to rewrite it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from headcount_service.native.globs import ANY
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.native.words import Words, byte_set, concatenate_words
from headcount_service.patterns.conditions import MARK
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.notation import Term
from headcount_service.patterns.scanner import LITERAL, TERM, TOKEN, WILDCARD

Slot = str | list[str] | tuple[str, ...] | None
"""As in `Slots`. A tuple has the words and globs that a term stands for."""
NO_WORD = "\v"
"""All that a failed query asks for. No index holds it, and no query can."""
_KINDS = {type(None): WILDCARD, str: LITERAL, list: LITERAL, Term: TOKEN, tuple: TERM}
_GLOB_BYTES = byte_set(ANY.encode())
CONDITION_BYTES = byte_set(MARK.encode())
_BLANK = re.compile(r"[\t-\r]")


class Patterns(NamedTuple):
    """`a|b *{0,1}` is one query with two shapes, `a|b` and `a|b *`. They have three slots."""

    queries: Array
    """Query q has the shapes queries[q] to queries[q + 1], and counts their sum."""
    shapes: Array
    """Shape s has the slots shapes[s] to shapes[s + 1]."""
    slots: Array
    """Slot s matches any of the entries slots[s] to slots[s + 1] of `numbers`."""
    kinds: Array
    """By slot."""
    numbers: Array
    words: Words
    """What the numbers stand for: words, globs and conditions."""
    failures: Failures
    """A batch shares them with all that it is rewritten to."""

    @classmethod
    def of(cls, queries: Iterable[Sequence[Sequence[Slot]]]) -> "Patterns":
        """Each query is given as its shapes."""
        queries = list(queries)
        shapes = list(chain.from_iterable(queries))
        slots = list(chain.from_iterable(shapes))
        if {*map(type, slots)} == {str}:  # As nearly all that tokenizing gives are.
            spelled: Iterable[Any] = slots
            offsets: Array = np.arange(len(slots) + 1)
            kinds: Array = np.full(len(slots), LITERAL, np.uint8)
        else:
            entries = list(map(_words_of, slots))
            spelled, offsets = chain.from_iterable(entries), _offsets(entries)
            kinds = np.array([_KINDS[type(slot)] for slot in slots], np.uint8)
        words, numbers = intern(Words.of(spelled))
        return cls(
            queries=_offsets(queries),
            shapes=_offsets(shapes),
            slots=offsets,
            kinds=kinds,
            numbers=numbers,
            words=words,
            failures=Failures(),
        )

    @property
    def wildcards(self) -> Array:
        """By slot, as the next two are."""
        return np.equal(self.kinds, WILDCARD)

    @property
    def terms(self) -> Array:
        return np.equal(self.kinds, TERM)

    @property
    def shown(self) -> Array:
        """Whether what it matches is part of a filler."""
        return np.logical_or(self.wildcards, self.terms)

    @property
    def globs(self) -> Array:
        """Their numbers."""
        if not np.count_nonzero(self.terms):
            return np.zeros(0, np.int64)
        return np.flatnonzero(self.words.having(_GLOB_BYTES))

    @property
    def conditions(self) -> Array:
        """Their numbers. Each is the only word of its slots."""
        if not np.count_nonzero(self.terms):
            return np.zeros(0, np.int64)
        return np.flatnonzero(self.words.having(CONDITION_BYTES))

    def query_of(self, shape: int) -> int:
        return int(run_of(self.queries, shape))

    def by_shape(self, by_slot: Array) -> Array:
        """Sums."""
        return np.diff(offsets_of(by_slot)[self.shapes])

    def any_by_query(self, by_shape: Array) -> Array:
        found: Array = np.diff(offsets_of(by_shape)[self.queries]) > 0
        return found

    def repeating(self, by_shape: Array) -> Array:
        """The queries in which two shapes have the same figure."""
        owners = np.repeat(np.arange(len(self.queries) - 1), np.diff(self.queries))
        keys = np.sort(owners << 32 | by_shape)
        found: Array = np.unique(keys[1:][keys[1:] == keys[:-1]] >> 32)
        return found

    def joined(self, others: "Patterns") -> "Patterns":
        """These queries, and then the others."""
        return self._replace(
            queries=_chained(self.queries, others.queries),
            shapes=_chained(self.shapes, others.shapes),
            slots=_chained(self.slots, others.slots),
            kinds=np.concatenate([self.kinds, others.kinds]),
            numbers=np.concatenate([self.numbers, others.numbers + len(self.words.spans)]),
            words=concatenate_words([self.words, others.words]),
        )

    def rearranged(self, queries: Array, shapes: Array, chosen: Array) -> "Patterns":
        """New queries and shapes, made of the chosen slots. Words that none of them has go."""
        slots, entries = take_runs(self.slots, chosen)
        numbers = self.numbers.take(entries)
        is_used = np.zeros(len(self.words.spans), np.bool_)
        is_used[numbers] = True
        return self._replace(
            queries=queries,
            shapes=shapes,
            slots=slots,
            kinds=self.kinds.take(chosen),
            numbers=is_used.cumsum(dtype=np.int32).take(numbers) - 1,
            words=self.words.take(np.flatnonzero(is_used)),
        )

    def replaced(self, changes: Mapping[int, Sequence[Sequence[Slot]]]) -> "Patterns":
        """Some queries, by position, get other shapes."""
        if not changes:
            return self
        pool, size = self.joined(Patterns.of(changes.values())), len(self.queries) - 1
        chosen = np.arange(size)
        chosen[list(changes)] = np.arange(size, size + len(changes))
        queries, shapes = take_runs(pool.queries, chosen)
        changed = pool.rearranged(queries, *take_runs(pool.shapes, shapes))
        words, numbers = intern(changed.words.take(changed.numbers))
        return changed._replace(words=words, numbers=numbers)

    def failing(self, causes: Iterable[tuple[int, str]]) -> "Patterns":
        """The queries at these positions fail too. None that has failed matches anything."""
        for position, cause in causes:
            self.failures.add(position, cause)
        return self.replaced(dict.fromkeys(self.failures, ((NO_WORD,),)))


def run_of(offsets: Array, items: Array | int) -> Array:
    """The run that each item lies in, such as a slot's shape."""
    return offsets[1:].searchsorted(items, "right")


def take_runs(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The offsets of the chosen runs, end to end, and where their items come from."""
    starts = offsets.take(chosen)
    sizes = offsets.take(chosen + 1) - starts
    return offsets_of(sizes), ranges_of(starts, sizes)


def _chained(offsets: Array, others: Array) -> Array:
    return np.concatenate([offsets[:-1], others + offsets[-1]])


def _offsets(runs: Sequence[Sequence[object]]) -> Array:
    return np.fromiter(accumulate(map(len, runs), initial=0), np.int64)


def _words_of(slot: Slot) -> Sequence[str]:
    if isinstance(slot, str):
        return (slot,)
    if isinstance(slot, list):  # As the scanner has them.
        return [_BLANK.sub(" ", word) for word in slot]
    return slot or ()
