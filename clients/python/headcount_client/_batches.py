"""Removing a batch's repeats before it is sent."""

import math
import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client.answer import Query
from headcount_client.columns import dump_json

Integers = NDArray[np.integer[Any]]
Reply = dict[str, Any]

# If a third of a batch's queries are repeats, its sample shows one 99 times in 100.
_SAMPLING_FACTOR = 4


class Distinct(NamedTuple):
    """Which of a batch's items are sent, and which answer each item gets. None: all, as given."""

    size: int
    answer_of: Integers | None = None

    def position(self, sent: int) -> int:
        """Where the caller first gave the item that was sent in this place."""
        return sent if self.answer_of is None else int(np.argmax(self.answer_of == sent))

    def spread(self, answers: NDArray[Any]) -> NDArray[Any]:
        return answers if self.answer_of is None else answers.take(self.answer_of, axis=0)


def distinct_queries(given: list[Query]) -> tuple[list[Query], Distinct]:
    if not _seems_to_repeat(given):
        return given, Distinct(len(given))
    try:
        kept, answer_of = _first_occurrences(given, len(given))
    except TypeError:
        kept, answer_of = _first_occurrences(map(dump_json, given), len(given))
    return list(map(given.__getitem__, kept.tolist())), Distinct(len(kept), answer_of)


def _seems_to_repeat(queries: list[Query]) -> bool:
    """Finding all repeats takes as long as answering them, so a large batch is only sampled."""
    queries = list(map(queries.__getitem__, _sample_of(len(queries))))
    try:
        return len(set(queries)) < len(queries)
    except TypeError:
        return len(set(map(dump_json, queries))) < len(queries)


@lru_cache(16)
def _sample_of(size: int) -> list[int]:
    return random.Random(0).sample(range(size), min(size, _SAMPLING_FACTOR * math.isqrt(size)))


def _first_occurrences(keys: Iterable[Hashable], size: int) -> tuple[Integers, Integers]:
    seen: dict[Hashable, int] = {}
    first = np.fromiter(map(seen.setdefault, keys, count()), np.intp, size)
    is_first = first == np.arange(size)
    return is_first.nonzero()[0], (is_first.cumsum() - 1)[first]


def number_words(lists: Iterable[Sequence[str]]) -> tuple[list[str], list[Integers]]:
    """The distinct words, and for each list its words' numbers among them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    parts: list[Integers] = [
        np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)) for words in lists
    ]
    return list(numbers), parts


def distinct_pairs(
    first: Integers, second: Integers, words: int
) -> tuple[Integers, Integers, Distinct]:
    keys = first.astype(np.int64) * words + second.astype(np.int64, copy=False)
    if (keys[1:] > keys[:-1]).all():
        return first, second, Distinct(len(keys))
    keys, answer_of = np.unique(keys, return_inverse=True)
    return keys // words, keys % words, Distinct(len(keys), answer_of)


def pairs_request(
    words: Sequence[str], first: Integers, second: Integers
) -> tuple[Reply, Integers]:
    """One chunk of pairs with only the words that it uses, and those words' numbers."""
    used = np.zeros(len(words), np.bool_)
    used[first] = used[second] = True
    numbers = used.nonzero()[0]
    if len(numbers) < len(words):
        renumbered = used.cumsum(dtype=np.int32) - 1
        first, second = renumbered.take(first), renumbered.take(second)
    sent = list(map(words.__getitem__, numbers.tolist()))
    return {"words": sent, "first": first, "second": second}, numbers
