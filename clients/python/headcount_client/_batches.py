"""Removing a batch's repeats before it is sent, and joining its chunks' answers in its order."""

import math
import random
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from headcount_client._results import AskedPairs, Contexts, Pairs, Query, Tops
from headcount_client.columns import dump_json

Integers = NDArray[np.integer[Any]]
Reply = dict[str, Any]
Listed = TypeVar("Listed", bound=Tops)
Item = TypeVar("Item")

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

    def spread_items(self, answers: list[Item]) -> list[Item]:
        return [answers[place] for place in self.spread(np.arange(self.size)).tolist()]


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


def number_words(words: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct words, and each given word's number among them."""
    kept, numbers = _first_occurrences(words, len(words))
    return list(map(words.__getitem__, kept.tolist())), numbers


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
    renumbered = used.cumsum(dtype=np.int32) - 1
    numbers = used.nonzero()[0]
    sent = list(map(words.__getitem__, numbers.tolist()))
    return {"words": sent, "first": renumbered[first], "second": renumbered[second]}, numbers


def join_column(replies: list[Reply], name: str, distinct: Distinct) -> NDArray[np.int64]:
    parts = [reply[name] for reply in replies]
    if distinct.answer_of is None:
        return np.concatenate(parts, dtype=np.int64)
    joined = distinct.spread(np.concatenate(parts) if len(parts) > 1 else parts[0])
    return joined.astype(np.int64, copy=False)


def join_bounds(replies: list[Reply], name: str, distinct: Distinct) -> NDArray[np.bool_]:
    return distinct.spread(np.concatenate([reply[name] for reply in replies]) > 0)


def join_tops(
    kind: type[Listed], replies: list[Reply], distinct: Distinct, queries: list[Query]
) -> Listed:
    words, renumberings = _join_words(replies)
    offsets, rows = _join_ranges(replies, "offsets", distinct)
    width = max(reply["fill"].shape[1] for reply in replies)
    fills = [np.full((len(reply["fill"]), width), -1, np.int32) for reply in replies]
    for fill, reply, renumbered in zip(fills, replies, renumberings, strict=True):
        fill[:, : reply["fill"].shape[1]] = renumbered[reply["fill"]]
    return kind(
        total=join_column(replies, "total", distinct),
        distinct=join_column(replies, "distinct", distinct),
        offsets=offsets,
        counts=join_column(replies, "counts", rows),
        fill=rows.spread(np.concatenate(fills)),
        words=words,
        at_least=join_bounds(replies, "at_least", distinct),
        fillers_at_least=join_bounds(replies, "fillers_at_least", distinct),
        queries=queries,
    )


def join_pairs(
    replies: list[Reply],
    distinct: Distinct,
    asked: AskedPairs,
    word_counts: NDArray[np.int64],
    exact: dict[int, str],
) -> Pairs:
    words, renumberings = _join_words(replies)

    def contexts(place: str) -> Contexts:
        if f"{place}_offsets" not in replies[0]:
            zeros = np.zeros(len(gaps) + 1, np.int64)
            return Contexts(zeros, np.empty(0, np.int32), np.empty(0, np.int64))
        offsets, rows = _join_ranges(replies, f"{place}_offsets", distinct)
        word = [new[r[f"{place}_word"]] for r, new in zip(replies, renumberings, strict=True)]
        counts = join_column(replies, f"{place}_count", rows)
        return Contexts(offsets, rows.spread(np.concatenate(word)), counts)

    gaps = join_column(replies, "gaps", distinct)
    before, between, after = map(contexts, ("before", "between", "after"))
    first_count, second_count = word_counts[asked.first], word_counts[asked.second]
    return Pairs(gaps, first_count, second_count, words, before, between, after, exact, asked)


def _join_words(replies: list[Reply]) -> tuple[list[str], list[NDArray[np.int32]]]:
    """One word list for all replies, and each reply's numbers in it; -1 maps to itself."""
    words = [word for reply in replies for word in reply["words"]]
    words, numbers = number_words(words) if len(replies) > 1 else (words, np.arange(len(words)))
    ends = np.cumsum([len(reply["words"]) for reply in replies])
    return words, [np.append(part, -1).astype(np.int32) for part in np.split(numbers, ends[:-1])]


def _join_ranges(
    replies: list[Reply], name: str, distinct: Distinct
) -> tuple[NDArray[np.int64], Distinct]:
    """The caller's offsets, and which received row goes to each of the caller's rows."""
    received = np.concatenate([np.diff(reply[name]) for reply in replies], dtype=np.int64)
    lengths = distinct.spread(received)
    offsets = np.concatenate([[0], lengths.cumsum()])
    if distinct.answer_of is None:
        return offsets, Distinct(int(offsets[-1]))
    starts = distinct.spread(received.cumsum() - received)
    rows = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return offsets, Distinct(int(received.sum()), rows)
