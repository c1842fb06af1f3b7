"""Stage 3: turn chunks into sorted runs of n-grams."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.indexing.bundle import Bundle, Notes
from headcount_service.indexing.partitions import task_rows
from headcount_service.indexing.row_memory import kept_rows, sorted_by, spare_rows
from headcount_service.indexing.runs import write_run
from headcount_service.indexing.stages import Done, Stages, outputs
from headcount_service.indexing.vocabulary import Vocabulary, chunk_ids
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, get_count, set_count, sum_repeats
from headcount_service.store.tables import GAP_WIDTH


@dataclass
class _Counting:
    orders: Sequence[int]
    vocabulary: Vocabulary
    chunks: dict[int, Path] = field(default_factory=dict)
    rows: int = 0

    def read(self) -> Iterator[tuple[Array, Bundle]]:
        """Each chunk, with its tokens' ids."""
        for number, path in self.chunks.items():
            chunk = Bundle(path)
            yield chunk_ids(self.vocabulary.shards, number)[chunk.read("numbers")], chunk


def count_orders(
    stages: Stages, chunks: Sequence[Done], vocabulary: Vocabulary, orders: Sequence[int]
) -> dict[int, list[Path]]:
    """Several orders must be from sentences, where one sort of the longest n-grams serves all."""
    lengths = f"{orders[0]}- to {orders[-1]}" if orders[1:] else orders[0]
    done = stages.run(
        f"Counting {lengths}-grams",
        _count,
        lambda: _plan(stages, chunks, _Counting(orders, vocabulary), orders[0], orders[-1]),
        sorts_rows=True,
    )
    return {order: outputs(done, f".{order}-run") for order in orders}


def count_ends(
    stages: Stages, chunks: Sequence[Done], vocabulary: Vocabulary, order: int
) -> list[Path]:
    """Rows of the gap table, from sentences."""
    done = stages.run(
        f"Counting the ends of {order}-grams",
        _count_ends,
        lambda: _plan(stages, chunks, _Counting([order], vocabulary), 1, GAP_WIDTH),
        sorts_rows=True,
    )
    return outputs(done, ".run")


def _plan(
    stages: Stages, chunks: Sequence[Done], empty: _Counting, order: int, width: int
) -> list[_Counting]:
    """A task needs a row of this width for each n-gram of this order."""
    sizes = [chunk.notes["rows"].get(str(order), 0) for chunk in chunks]
    capacity = task_rows(stages.workers, width, sum(sizes))
    tasks: list[_Counting] = []
    for number in np.flatnonzero(sizes).tolist():
        if not tasks or tasks[-1].rows + sizes[number] > capacity:
            tasks.append(replace(empty, chunks={}))
        tasks[-1].chunks[number] = chunks[number].stem
        tasks[-1].rows += sizes[number]
    return tasks


def _count(task: _Counting, stem: Path) -> Notes:
    width, no_word = task.orders[-1], task.vocabulary.size
    rows, used = kept_rows(task.rows, width), 0
    for ids, chunk in task.read():
        lines = chunk.read("lengths"), chunk.read("counts")
        used += _add_ngrams(ids, *lines, task.orders[0], no_word, rows[used:])
    rows = sorted_by(rows[:used], 0, width)
    for order in task.orders:
        sums = spare_rows(rows, order)
        size = sum_beginnings(rows, order, no_word, sums)
        write_run(stem.with_suffix(f".{order}-run"), sums[:size])
    return {}


def _count_ends(task: _Counting, stem: Path) -> Notes:
    rows, used = kept_rows(task.rows, GAP_WIDTH), 0
    for ids, chunk in task.read():
        used += _add_ends(ids, chunk.read("lengths"), task.orders[0], rows[used:])
    write_run(stem.with_suffix(".run"), sum_repeats(sorted_by(rows[:used], 0, GAP_WIDTH), 1))
    return {}


@kernel
def _add_ends(ids: Array, lengths: Array, order: int, rows: Array) -> int:
    used = end = 0
    for length in lengths:
        end += length
        for first in range(end - length, end - order + 1):
            rows[used, 0], rows[used, 1], rows[used, 2] = ids[first + order - 1], ids[first], order
            set_count(rows, used, 1)
            used += 1
    return used


@kernel
def _add_ngrams(
    ids: Array, lengths: Array, counts: Array, shortest: int, no_word: int, rows: Array
) -> int:
    """Each window of a sentence, or counted row of this length, with `shortest` words or more.

    A row has `no_word` from its sentence's end on, or from a word that is not kept.
    """
    order, used, end = rows.shape[1] - COUNT_COLUMNS, 0, 0
    for line in range(len(lengths)):
        start, end = end, end + lengths[line]
        if len(counts) and lengths[line] != order:
            continue
        stop = start
        for first in range(start, end - shortest + 1):
            stop = max(stop, first)
            while stop < end and ids[stop] >= 0:
                stop += 1
            if stop - first >= shortest:
                for column in range(order):
                    rows[used, column] = ids[first + column] if first + column < stop else no_word
                set_count(rows, used, counts[line] if len(counts) else 1)
                used += 1
    return used


@kernel
def sum_beginnings(rows: Array, width: int, no_word: int, sums: Array) -> int:
    """Sum sorted rows by their first `width` ids, but for shorter ones. Returns how many sums."""
    used = total = 0
    for row in range(len(rows)):
        if rows[row, width - 1] == no_word:
            continue
        # No branch, which would often be mispredicted: a repeat overwrites its sum.
        above, is_new = max(row - 1, 0), row == 0
        for column in range(width):
            is_new |= rows[row, column] != rows[above, column]
        used += is_new
        total = get_count(rows, row) + (0 if is_new else total)
        for column in range(width):
            sums[used - 1, column] = rows[row, column]
        set_count(sums, used - 1, total)
    return used
