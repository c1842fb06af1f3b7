"""Cutting sorted runs into key ranges that each fit in a task's memory.

Bounds are whole keys sampled from the runs. A run holds a key once, so no word is too frequent to
be cut.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from headcount_service.indexing.row_memory import kept_rows, sorted_by, spare_rows
from headcount_service.indexing.runs import Run, sampling_step
from headcount_service.indexing.workers import Workers
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, merge_rows
from headcount_service.store.segment import SEGMENT_ROWS

_MIN_SHARED_ROWS = 1 << 19
_TASKS_PER_WORKER = 2


@dataclass(frozen=True)
class Partition:
    runs: Sequence[Path]
    width: int
    low: list[int]
    high: list[int]

    def merged(self) -> Array:
        """The range's rows, in order."""
        rows, starts = self.read()
        while len(starts) > 2:
            spare = spare_rows(rows, self.width)
            pairs = [*starts[:-1:2], len(rows)]
            for (start, end), middle in zip(itertools.pairwise(pairs), starts[1::2], strict=True):
                merge_rows(rows[start:end], middle - start, spare[start:end])
            rows, starts = spare, pairs
        return rows

    def interleaved(self) -> Array:
        """The same, where the rows of one first id are in order from run to run too."""
        return sorted_by(self.read()[0], 0, 1)

    def read(self) -> tuple[Array, list[int]]:
        """The range's rows from each run in turn, and the bounds between them."""
        runs = [Run(path) for path in self.runs]
        cuts = [(run.search(self.low), run.search(self.high)) for run in runs]
        starts = [0, *itertools.accumulate(high - low for low, high in cuts)]
        rows = kept_rows(starts[-1], self.width)
        for run, (low, _), (start, end) in zip(runs, cuts, itertools.pairwise(starts), strict=True):
            run.read_into(rows[start:end], low)
        return rows, starts


def task_rows(workers: Workers, width: int, rows: int) -> int:
    """The most rows for one task: what fits twice over with some extras, and keeps all busy."""
    fitting = workers.task_bytes // (8 * (width + COUNT_COLUMNS) + 32)
    return min(
        fitting, max(rows // (_TASKS_PER_WORKER * workers.number) * 4 // 3, _MIN_SHARED_ROWS)
    )


def partition_runs(
    runs: Sequence[Path], width: int, workers: Workers, segments: Sequence[list[int]] = ()
) -> list[Partition]:
    """`segments` has the first keys of a base's, which take the other half of a task's room."""
    if segments:
        workers = workers._replace(task_bytes=workers.task_bytes // 2)
    sizes = [Run(path).size for path in runs]
    capacity = task_rows(workers, width, sum(sizes))
    # Each run may put one step more into a range than its samples show: a quarter of a task in all.
    step = sampling_step(capacity // (4 * max(len(runs), 8)))
    samples = sorted(key for path in runs for key in Run(path).samples(step))
    ranges = -(-4 * sum(sizes) // (3 * capacity + 4))
    if ranges > workers.number:
        ranges += -ranges % workers.number  # So that none stands idle in the last round.
    inner = [samples[len(samples) * number // ranges] for number in range(1, ranges)]
    if segments:
        most = max(1, task_rows(workers, width, len(segments) * SEGMENT_ROWS) // SEGMENT_ROWS)
        ranges = -(-len(segments) // most)
        ranges += -ranges % workers.number if ranges > 1 else 0
        inner = sorted([*inner, *(segments[len(segments) * n // ranges] for n in range(1, ranges))])
    bounds = itertools.pairwise([[], *inner, [1 << 32]])
    return [Partition(runs, width, low, high) for low, high in bounds]
