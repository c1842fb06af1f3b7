"""The figures of `store/smoothing.py`, which are taken from the rows while they are being packed.

Each part of a table gives sums, which add up by hash. Only the n-grams at a part's ends can't be
weighed there, and those are put together afterwards.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.stages import Done, Stages, discard, outputs
from headcount_service.indexing.suffixes import pieces_of
from headcount_service.native.memory import Array, load32, load64, signed
from headcount_service.native.rows import COUNT_COLUMNS
from headcount_service.store import smoothing
from headcount_service.store.smoothing import (
    BACKOFF,
    ENTRY,
    FREQUENT,
    HIGHEST,
    LEVELS,
    LOWER,
    TOTAL,
    WEIGHT,
    hash_ids,
)
from headcount_service.store.tables import MAX_ORDER
from headcount_service.store.vocabulary import hash_bounds

# A sum has a hash, an n-gram's weight or a context's total, and how many n-grams with the weights
# 1, 2, and 3 or more follow that context.
_SUM_COLUMNS = 6
_HASH, _WEIGHT, _TOTAL, _ONCE, _TWICE, _OFTEN = range(_SUM_COLUMNS)
_WEIGHTS_SEEN = 6
_PART_ROWS = 1 << 18
_WORKING_BYTES_A_SUM = 200
_SUMS_WORTH_SHARING = 1 << 18


End = tuple[list[int], int]
"""An n-gram that may go on in other parts, and its rows in one."""


class Summary(NamedTuple):
    level: int
    order: int
    sums: Array
    seen: Array
    """How many n-grams have each weight; the last is for all higher ones."""


def summarise(stem: Path, rows: Array, rotation: int, start: int) -> Notes:
    """Of sorted rows in rotation 0 or 1. `start` is the id of the mark that opens a sentence."""
    summaries, ends = [], list[End]()
    openings = range(*(bisect_left(rows[:, 0], word) for word in (start, start + 1)))

    def sums() -> Iterator[Array]:
        for level, part, order in _parts(rows, rotation, openings, ends):
            found = _summary(level, part, order)
            summaries.append((level, order, len(found.sums), found.seen.tolist()))
            yield found.sums[found.sums[:, _HASH].argsort()]

    write_bundle(stem.with_suffix(".sums"), sums=sums())
    return {
        "summaries": summaries,
        "ends": ends,
        "openings": _total(rows[openings.start : openings.stop]),
    }


def _parts(
    rows: Array, rotation: int, openings: range, ends: list[End]
) -> Iterator[tuple[int, Array, int]]:
    """Each with its level and its n-grams' order. What is left out is added to `ends`."""
    width = rows.shape[1] - COUNT_COLUMNS
    cuts = {*range(0, len(rows), _PART_ROWS), openings.start, openings.stop, len(rows)}
    for first, end in pairwise(sorted(cuts)):
        part, opens = rows[first:end], first in openings
        if rotation == 0 and not opens:
            yield HIGHEST, part, width
        elif rotation == 0 and width > 1:
            # Nothing stands before these, so they keep their counts at a lower level too.
            yield from ((level, part, width) for level in LEVELS)
        elif not opens:
            inner, at_ends = _without_ends(part, width - 1)
            ends += at_ends
            yield LOWER, inner, width - 1


def _without_ends(rows: Array, order: int) -> tuple[Array, list[End]]:
    first, last = rows[[0, -1], :order].tolist()
    start = bisect_left(rows, True, key=lambda row: row[:order].tolist() > first)
    end = bisect_left(rows, True, start, key=lambda row: row[:order].tolist() == last)
    sizes = (first, start), (last, len(rows) - end)
    return rows[start:end], [(ids, size) for ids, size in sizes if size]


def _total(rows: Array) -> int:
    return int(rows[:, -COUNT_COLUMNS:].view(np.int64).sum())


def _summary(level: int, rows: Array, order: int, least: int = FREQUENT) -> Summary:
    seen = np.zeros(_WEIGHTS_SEEN, np.int64)
    sums = np.empty((2 * min(len(rows), _total(rows) // least) + 2, _SUM_COLUMNS), np.int64)
    return Summary(level, order, sums[: _sum_rows(rows, order, least, seen, sums)], seen)


@kernel
def _sum_rows(rows: Array, order: int, least: int, seen: Array, sums: Array) -> int:
    """An n-gram weighs its count or, if the rows have a further id, its number of rows.

    The first and the last context always get a sum. Returns the number of sums.
    """
    by_rows, used, last = order < rows.shape[1] - COUNT_COLUMNS, 0, len(rows) - 1
    count = weight = total = once = twice = kinds = 0
    context_count, start, size = least, signed(rows.ctypes.data), 4 * rows.shape[1]
    # The ends of n-grams and contexts can't be predicted, so masks stand in for branches.
    for row in range(len(rows)):
        here, below = start + row * size, start + min(row + 1, last) * size
        changes = signed(row == last)
        for column in range(MAX_ORDER - 1):  # A fixed number, so that the loop is unrolled.
            if column < order - 1:
                changes |= load32(here + 4 * column) ^ load32(below + 4 * column)
        ends_context = changes != 0
        ends_ngram = ends_context | (load32(here + 4 * order - 4) != load32(below + 4 * order - 4))
        found = load64(here + size - 4 * COUNT_COLUMNS)
        count, context_count = count + found, context_count + found
        weight, total = weight + (1 if by_rows else found), total + (1 if by_rows else found)
        finished = weight & -ends_ngram
        once, twice, kinds = once + (finished == 1), twice + (finished == 2), kinds + ends_ngram
        seen[np.uint8(min(finished, _WEIGHTS_SEEN - 1))] += 1
        if (count & -ends_ngram) >= least:
            _set(sums[used], hash_ids(rows[row], 0, order), weight, 0, 0, 0, 0)
            used += 1
        if (context_count & -ends_context) >= least or row == last:
            context = hash_ids(rows[row], 0, order - 1)
            _set(sums[used], context, 0, total, once, twice, kinds - once - twice)
            used += 1
        in_ngram, in_context = ends_ngram - 1, ends_context - 1
        count, weight = count & in_ngram, weight & in_ngram
        context_count, total = context_count & in_context, total & in_context
        once, twice, kinds = once & in_context, twice & in_context, kinds & in_context
    return used


@borrowing_kernel
def _set(row: Array, key: int, weight: int, total: int, once: int, twice: int, often: int) -> None:
    row[_HASH], row[_WEIGHT], row[_TOTAL] = key, weight, total
    row[_ONCE], row[_TWICE], row[_OFTEN] = once, twice, often


class _Stored(NamedTuple):
    level: int
    order: int
    path: Path
    rows: range


@dataclass(frozen=True)
class _Packing:
    stored: list[_Stored]
    ends: list[Summary]
    discounts: Array
    """By order less one, by level, and by weight."""
    shard: int
    shards: int


def pack_smoothing(stages: Stages, tasks: Sequence[Done], order: int) -> list[Iterable[Array]]:
    """The part's arrays, in pieces. `tasks` have summed the n-grams up to this order."""
    tasks = [task for task in tasks if "summaries" in task.notes]
    ends, seen = _joined_ends(tasks), np.zeros((order, len(LEVELS), _WEIGHTS_SEEN), np.int64)
    stored, size = [], 0
    for task, path in zip(tasks, outputs(tasks, ".sums"), strict=True):
        first = 0
        for level, length, sums, weights in task.notes["summaries"]:
            stored.append(_Stored(level, length, path, range(first, first := first + sums)))
            seen[length - 1, level] += weights
        size += first
    for summary in ends:
        seen[summary.order - 1, LOWER] += summary.seen
    discounts = np.array([[*map(smoothing.discounts_for, levels)] for levels in seen])
    shards = math.ceil(_WORKING_BYTES_A_SUM * (size + 1) / stages.workers.task_bytes)
    if size > _SUMS_WORTH_SHARING:
        shards += -shards % stages.workers.number
    done = stages.run(
        "Packing frequent n-grams",
        _pack,
        lambda: [_Packing(stored, ends, discounts, shard, shards) for shard in range(shards)],
    )
    discard(outputs(tasks, ".sums"))
    return [[discounts.ravel()], *(pieces_of(path, "entries") for path in outputs(done, ".shard"))]


def _joined_ends(tasks: Sequence[Done]) -> list[Summary]:
    by_order = defaultdict[int, Counter[tuple[int, ...]]](Counter)
    for ids, weight in (end for task in tasks for end in task.notes["ends"]):
        by_order[len(ids)][tuple(ids)] += weight
    return [
        _summary(LOWER, np.array([(*ids, n, 0) for ids, n in sorted(ends.items())], "u4"), order, 1)
        for order, ends in by_order.items()
    ]


def _pack(task: _Packing, stem: Path) -> Notes:
    found = [*_sums_of_shard(task)]
    hashes, places = np.unique(
        np.concatenate([s[:, _HASH] for *_, s in found]), return_inverse=True
    )
    figures, done = np.zeros((len(hashes), len(LEVELS), 3)), 0
    for level, order, sums in found:
        # No hash occurs twice in one summary.
        owners, done = places[done : done + len(sums)], done + len(sums)
        figures[owners, level, WEIGHT] += sums[:, _WEIGHT]
        figures[owners, level, TOTAL] += sums[:, _TOTAL]
        figures[owners, level, BACKOFF] += sums[:, _ONCE:] @ task.discounts[order - 1, level, 1:]
    figures[..., BACKOFF] /= figures[..., TOTAL].clip(1)
    entries = np.empty(len(hashes), ENTRY)
    entries["hash"], entries["figures"] = hashes, figures
    packed = smoothing.pack_entries(entries, task.shards)
    write_bundle(stem.with_suffix(".shard"), entries=packed.view(np.int64))
    return {}


def _sums_of_shard(task: _Packing) -> Iterator[tuple[int, int, Array]]:
    low, high = hash_bounds(task.shard, task.shards)
    for level, order, path, rows in task.stored:
        bundle = Bundle(path)
        start, end = (bundle.search("sums", [bound], rows) for bound in (low, high))
        yield level, order, bundle.read("sums", start, end)
    for level, order, sums, _ in task.ends:
        yield level, order, sums[(low <= sums[:, _HASH]) & (sums[:, _HASH] <= high - 1)]
