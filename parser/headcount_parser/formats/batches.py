"""Sentences are parsed a batch at a time, which spreads the cost of a request to the counts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
BATCH_WORDS = 4000
LONGEST_SENTENCE = 250
"""Time grows with the cube of the length, so longer sentences are parsed in pieces."""
_PAUSES = ((".", "!", "?", ";"), (",",))


def in_batches(
    items: Iterable[Item], length: Callable[[Item], int], size: int = BATCH_WORDS
) -> Iterator[list[Item]]:
    """Gather sentences into lists of about `size` words; fewer if the sentences are long."""
    batch: list[Item] = []
    load = 0.0
    for item in items:
        batch.append(item)
        load += max(1, words := length(item), words * words / 50)
        if load >= size:
            yield batch
            batch, load = [], 0
    if batch:
        yield batch


def pieces_of(words: Sequence[str]) -> Iterator[slice]:
    """Cut a sentence into pieces that can be parsed whole, after punctuation where there is any."""
    start = 0
    while len(words) - start > LONGEST_SENTENCE:
        ends = range(start + LONGEST_SENTENCE, start + LONGEST_SENTENCE // 4, -1)
        marked = (end for marks in _PAUSES for end in ends if words[end - 1] in marks)
        yield slice(start, start := next(marked, ends[0]))
    if words:
        yield slice(start, len(words))
