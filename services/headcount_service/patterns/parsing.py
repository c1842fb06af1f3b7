"""From queries as users write them to slots of words."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.native.words import Words, byte_set, concatenate_words
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.notation import Query, choices_of
from headcount_service.patterns.scanned import Queries, Spelling
from headcount_service.patterns.shapes import Splitting, shapes_of
from headcount_service.store.text import MAX_LENGTH
from headcount_service.work import Work

T = TypeVar("T")
NO_WORD = " "
"""No index holds it."""
_NONE = np.zeros(0, np.int64)
_GLOB_BYTES = byte_set(ANY.encode())
_SIGMA, _INNER_SIGMA, _FINAL_SIGMA = "Σσς"


class Patterns(NamedTuple):
    """Query q has the shapes queries[q] to queries[q + 1]; a slot without words is a wildcard."""

    queries: Array
    shapes: Array
    """Shape s has the slots shapes[s] to shapes[s + 1]."""
    slots: Array
    """Slot s has the entries slots[s] to slots[s + 1] of `numbers`."""
    numbers: Array
    words: Words
    """What the numbers stand for: words and globs."""
    terms: Array
    """Whether each slot was a string's glob or alternatives."""

    @property
    def globs(self) -> Array:
        """Their numbers."""
        return np.flatnonzero(self.words.having(_GLOB_BYTES)) if self.terms.any() else _NONE

    @property
    def wildcards(self) -> Array:
        """By slot."""
        are_empty: Array = self.slots[1:] == self.slots[:-1]
        return are_empty

    def query_of(self, shape: int) -> int:
        return int(np.searchsorted(self.queries, shape, "right")) - 1

    def by_shape(self, by_slot: Array) -> Array:
        """Sums."""
        return np.diff(offsets_of(by_slot)[self.shapes])

    def any_by_query(self, by_shape: Array) -> Array:
        found: Array = np.diff(offsets_of(by_shape)[self.queries]) > 0
        return found


def past_failures(
    parse: Callable[[Sequence[Query]], T], queries: Sequence[Query], length: int, failures: Failures
) -> T:
    """Parses again with `length` unknown words in place of each query that fails."""
    while True:
        try:
            return parse(queries)
        except QueryError as error:
            if error.position in (None, *failures) or isinstance(error, WorkLimitError):
                raise
            failures.add(error.position or 0, error.cause)
            queries = list(queries)
            queries[error.position or 0] = [NO_WORD] * length


def parse_patterns(
    queries: Sequence[Query], spell: Spelling, work: Work, split: Splitting | None = None
) -> Patterns:
    shapes, starts = shapes_of(Queries.of(queries), work, split)
    terms = np.zeros(len(shapes.slots) - 1, np.bool_)
    read = Patterns(starts, shapes.starts, shapes.slots, shapes.numbers, shapes.words(spell), terms)
    return _with_choices(read, shapes, spell) if shapes.special else read


def _with_choices(read: Patterns, shapes: Queries, spell: Spelling) -> Patterns:
    """Each special token of a string gives way to the words and globs that it stands for."""
    choices = [
        [form for choice in choices_of(token) for form in _sigma_forms(choice, spell)]
        for token in shapes.special.values()
    ]
    special, known = list(shapes.special), len(read.words.spans)
    lines = spell("".join(f"{choice}\n" for own in choices for choice in own))
    listed = Words.from_lines(lines.encode())
    if len(listed.spans) == len(special) and ANY not in lines and shapes.are_strings.all():
        return read._replace(words=read.words.replaced(np.array(special), listed))  # Only escapes.
    sizes, firsts = np.zeros((2, known), np.int64)
    is_term = np.zeros(known, np.bool_)
    sizes[special] = list(map(len, choices))
    firsts[special] = known + offsets_of(sizes[special])[:-1]
    is_term[special] = [len(own) > 1 or ANY in own[0] for own in choices]
    changes = shapes.in_string & (sizes[read.numbers] > 0)
    each = np.where(changes, sizes[read.numbers], 1)
    numbers = ranges_of(np.where(changes, firsts[read.numbers], read.numbers), each)
    words = concatenate_words([read.words, listed])
    used, numbers = np.unique(numbers, return_inverse=True)
    terms = np.diff(offsets_of(changes & is_term[read.numbers])[read.slots]) > 0
    slots = offsets_of(each)[read.slots]
    return read._replace(
        slots=slots, numbers=numbers.astype(np.int32), words=words.take(used), terms=terms
    )


def _sigma_forms(choice: str, spell: Spelling) -> list[str]:
    """Greek's small sigma has another form at a word's end, which a star beside it leaves open."""
    if _SIGMA not in choice or ANY not in choice or spell(_SIGMA) == _SIGMA:
        return [choice]
    head, _, tail = choice.rpartition(_SIGMA)
    head = head.replace(_SIGMA + ANY, _INNER_SIGMA + ANY)
    return [head + small + tail for small in (_INNER_SIGMA, _FINAL_SIGMA)]


def parse_words(words: Sequence[str], spell: Spelling) -> Words:
    """Literal words, whatever characters they hold."""
    text = "\n".join(words) + "\n"
    if text.count("\n") != len(words):
        # No stored word holds white space, so any other keeps these words unknown.
        text = "".join(word.replace("\n", " ") + "\n" for word in words)
    return Words.from_lines(spell(text).encode())


def check_lengths(patterns: Patterns, orders: Collection[int]) -> None:
    lengths = np.diff(patterns.shapes)
    held = np.zeros(max(orders, default=0) + 2, np.bool_)
    held[list(orders)] = True
    if not (allowed := held.take(lengths, mode="clip")).all():
        position = patterns.query_of(int(allowed.argmin()))
        own = slice(*patterns.queries[position : position + 2])
        length, can = lengths[own][~allowed[own]].max(), own.stop - own.start > 1
        has, is_ = ("can have", "can be") if can else ("has", "is")
        found = f"{has} length {length}" if length else f"{is_} empty"
        raise QueryError(position, f"the pattern {found}, but {describe_orders(orders)}")


def describe_orders(orders: Collection[int]) -> str:
    if len(orders) == MAX_LENGTH:
        return f"a pattern may have from 1 to {MAX_LENGTH} tokens"
    return f"the orders held are {', '.join(map(str, sorted(orders)))}"
