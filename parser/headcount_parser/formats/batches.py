"""Sentences are parsed a batch at a time, which spreads the cost of a request to the counts."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
BATCH_WORDS = 4000


def in_batches(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Gather sentences into lists of about BATCH_WORDS words; fewer if the sentences are long."""
    batch: list[Item] = []
    load = 0.0
    for item in items:
        batch.append(item)
        load += max(1, words := length(item), words * words / 50)
        if load >= BATCH_WORDS:
            yield batch
            batch, load = [], 0
    if batch:
        yield batch
