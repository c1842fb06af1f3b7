"""Stage 3: turn chunks into sorted runs of one order's n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.indexing.bundle import Bundle, Notes
from headcount_service.indexing.partitions import task_rows
from headcount_service.indexing.row_memory import kept_rows, sorted_by
from headcount_service.indexing.runs import write_run
from headcount_service.indexing.stages import Done, Stages, outputs
from headcount_service.indexing.vocabulary import Vocabulary, chunk_ids
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, set_count, sum_repeats
from headcount_service.store.tables import GAP_WIDTH


@dataclass
class _Counting:
    order: int
    only_ends: bool
    shards: list[Path]
    chunks: dict[int, Path] = field(default_factory=dict)
    rows: int = 0


def count_order(
    stages: Stages,
    chunks: Sequence[Done],
    vocabulary: Vocabulary,
    order: int,
    *,
    only_ends: bool = False,
) -> list[Path]:
    """With `only_ends`, rows of the gap table, from text."""

    def plan() -> list[_Counting]:
        sizes = [chunk.notes["rows"].get("1" if only_ends else str(order), 0) for chunk in chunks]
        capacity = task_rows(stages.workers, GAP_WIDTH if only_ends else order, sum(sizes))
        tasks: list[_Counting] = []
        for number in np.flatnonzero(sizes).tolist():
            if not tasks or tasks[-1].rows + sizes[number] > capacity:
                tasks.append(_Counting(order, only_ends, vocabulary.shards))
            tasks[-1].chunks[number] = chunks[number].stem
            tasks[-1].rows += sizes[number]
        return tasks

    title = f"Counting the ends of {order}-grams" if only_ends else f"Counting {order}-grams"
    return outputs(stages.run(title, _count, plan, sorts_rows=True), ".run")


def _count(task: _Counting, stem: Path) -> Notes:
    width = GAP_WIDTH if task.only_ends else task.order
    rows, used = kept_rows(task.rows, width), 0
    for number, path in task.chunks.items():
        chunk = Bundle(path)
        ids = chunk_ids(task.shards, number)[chunk.read("numbers")]
        if task.only_ends:
            used += _add_ends(ids, chunk.read("lengths"), task.order, rows[used:])
        else:
            used += _add_ngrams(ids, chunk.read("lengths"), chunk.read("counts"), rows[used:])
    write_run(stem.with_suffix(".run"), sum_repeats(sorted_by(rows[:used], 0, width), 1))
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
def _add_ngrams(ids: Array, lengths: Array, counts: Array, rows: Array) -> int:
    """Each window of a sentence, or counted row of this length, whose words are all kept."""
    order, used, end = rows.shape[1] - COUNT_COLUMNS, 0, 0
    for line in range(len(lengths)):
        start, end = end, end + lengths[line]
        if len(counts) and lengths[line] != order:
            continue
        for first in range(start, end - order + 1):
            lowest = 0
            for column in range(order):
                rows[used, column] = ids[first + column]
                lowest = min(lowest, ids[first + column])
            set_count(rows, used, counts[line] if len(counts) else 1)
            used += lowest == 0
    return used
